#include "backends/d3d12/spirv/passes.h"

#include <bit>

#include <spirv_cross/GLSL.std.450.h>

namespace barrier::backends::d3d12::spirv {
namespace {

/// Direct3D's plain minimum and maximum already pass over a NaN.
constexpr std::pair<GLSLstd450, GLSLstd450> same_instructions[] = {
    {GLSLstd450NMin, GLSLstd450FMin},
    {GLSLstd450NMax, GLSLstd450FMax},
    {GLSLstd450NClamp, GLSLstd450FClamp}};

/// The remainder with the sign of the divisor.
Id signed_modulo(Module& m, const Instruction& each) {
    const Id type = m.ints(m.part_count(each.type));
    const Id zero = m.splat(type, 0);
    const Id divisor = m.cast(type, each.operands.at(1));
    const Id rest = m.apply(OpSRem, m.cast(type, each.operands[0]), divisor);
    const Id differs = m.compare(OpSLessThan, m.apply(OpBitwiseXor, rest, divisor), zero);
    const Id mended = m.select(differs, m.apply(OpIAdd, rest, divisor), rest);
    return m.cast(each.type, m.select(m.compare(OpIEqual, rest, zero), zero, mended));
}

Id high_product(Module& m, Id one, Id other) {
    const Id half = m.splat(m.type_of(one), 16);
    const auto high = [&](Id value) { return m.apply(OpShiftRightLogical, value, half); };
    const auto low = [&](Id value) {
        return m.apply(OpBitwiseAnd, value, m.splat(m.type_of(one), 0xffff));
    };
    const auto multiply_add = [&](Id first, Id second, Id more) {
        return m.apply(OpIAdd, m.apply(OpIMul, first, second), more);
    };
    const Id lowest = m.apply(OpIMul, low(one), low(other));
    const Id middle = multiply_add(high(one), low(other), high(lowest));
    const Id crossed = multiply_add(low(one), high(other), low(middle));
    return multiply_add(high(one), high(other), m.apply(OpIAdd, high(middle), high(crossed)));
}

/// An operation whose result is two words wide.
Id extended(Module& m, const Instruction& each) {
    const Id part = m.part_type(each.type);
    const Id type = m.uints(m.part_count(part));
    const Id one = m.cast(type, each.operands.at(0));
    const Id other = m.cast(type, each.operands.at(1));
    const auto is_less = [&](Id first, Id second) {
        return m.select(m.compare(OpULessThan, first, second), m.splat(type, 1), m.splat(type, 0));
    };
    const Id low = m.apply(each.op == OpIAddCarry    ? OpIAdd
                           : each.op == OpISubBorrow ? OpISub
                                                     : OpIMul,
                           one, other);
    Id high = each.op == OpIAddCarry    ? is_less(low, one)
              : each.op == OpISubBorrow ? is_less(one, other)
                                        : high_product(m, one, other);
    if (each.op == OpSMulExtended) {
        for (const auto& [sign, by] : {std::pair(one, other), std::pair(other, one)}) {
            const Id negative = m.apply(OpShiftRightLogical, sign, m.splat(type, 31));
            high = m.apply(OpISub, high, m.apply(OpIMul, negative, by));
        }
    }
    return m.emit(OpCompositeConstruct, each.type, {m.cast(part, low), m.cast(part, high)});
}

/// HLSL counts and finds bits as unsigned numbers, and SPIRV-Cross takes them for the operand's
/// type. A detour through the other sign makes it write the cast.
Id with_explicit_sign(Module& m, const Instruction& each) {
    const std::uint32_t width = m.part_count(each.type);
    const Id other = each.type == m.ints(width) ? m.uints(width) : m.ints(width);
    return m.cast(each.type, m.emit(each.op, other, each.operands));
}

Id standard_instruction(Module& m, Instruction& each) {
    Id& number = each.operands.at(1);
    for (const auto& [from, to] : same_instructions) {
        number = number == from ? Id{to} : number;
    }
    if (number == GLSLstd450FSign) {
        // HLSL's is an integer.
        const Id one = m.splat(each.type, std::bit_cast<std::uint32_t>(1.0F));
        return m.apply(OpFMul, m.emit(OpExtInst, each.type, each.operands), one);
    }
    return number >= GLSLstd450FindILsb && number <= GLSLstd450FindUMsb
               ? with_explicit_sign(m, each)
               : Module::kept;
}

/// HLSL's != holds for a NaN.
Id ordered_unequal(Module& m, const Words& operands) {
    return m.apply(OpLogicalOr, m.compare(OpFOrdLessThan, operands.at(0), operands.at(1)),
                   m.compare(OpFOrdLessThan, operands[1], operands[0]));
}

/// HLSL takes the kind of a minimum or a maximum from the variable's type.
void require_matching_sign(const Module& m, const Instruction& each) {
    const bool is_signed = m[m.pointee(each.operands.at(0))].operands.at(1) != 0;
    if (is_signed != (each.op == OpAtomicSMin || each.op == OpAtomicSMax)) {
        reject("an atomic minimum or maximum whose sign is not that of its variable");
    }
}

/// With one invocation, each of these gives its operand back.
bool is_idempotent(spv::Op op) {
    return (op >= OpGroupNonUniformSMin && op <= OpGroupNonUniformBitwiseOr) ||
           op == OpGroupNonUniformLogicalAnd || op == OpGroupNonUniformLogicalOr;
}

Id in_lone_subgroup(Module& m, const Instruction& each) {
    const Words& operands = each.operands;
    if (each.op == OpGroupNonUniformElect || each.op == OpGroupNonUniformAllEqual) {
        return m.shared(OpConstantTrue, m.bools(), {});
    }
    if (each.op == OpGroupNonUniformAll || each.op == OpGroupNonUniformAny ||
        each.op == OpGroupNonUniformBroadcastFirst) {
        return operands.at(1);
    }
    if (is_idempotent(each.op) && operands.at(1) <= spv::GroupOperationInclusiveScan) {
        return operands.at(2);
    }
    const Id zero = m.number(0);
    if (each.op == OpGroupNonUniformBallot) {
        return m.join({m.select(operands.at(1), m.number(1), zero), zero, zero, zero});
    }
    if (each.op == OpGroupNonUniformBallotBitCount &&
        operands.at(1) == spv::GroupOperationExclusiveScan) {
        return zero;
    }
    reject("subgroup operations that count or address invocations");
}

} // namespace

void lower_arithmetic(Module& module) {
    module.rewrite([&](Instruction& each) {
        switch (each.op) {
        case OpSMod: return signed_modulo(module, each);
        case OpIAddCarry:
        case OpISubBorrow:
        case OpUMulExtended:
        case OpSMulExtended: return extended(module, each);
        case OpFOrdNotEqual: return ordered_unequal(module, each.operands);
        case OpFUnordEqual:
            return module.emit(OpLogicalNot, each.type, {ordered_unequal(module, each.operands)});
        case OpAtomicSMin:
        case OpAtomicSMax:
        case OpAtomicUMin:
        case OpAtomicUMax: require_matching_sign(module, each); break;
        case OpBitCount: return with_explicit_sign(module, each);
        case OpExtInst: return standard_instruction(module, each);
        default: break;
        }
        return Module::kept;
    });
}

void lower_subgroups(Module& module, ShaderStage stage) {
    module.rewrite([&](const Instruction& each) {
        if (each.op < OpGroupNonUniformElect || each.op > OpGroupNonUniformQuadSwap) {
            return Module::kept;
        }
        // Only of fragments can no program know which share a subgroup.
        if (stage != ShaderStage::Fragment) {
            reject("subgroup operations outside a fragment shader");
        }
        return in_lone_subgroup(module, each);
    });
}

} // namespace barrier::backends::d3d12::spirv
