#include "backends/d3d12/spirv/vkd3d.h"

#include <algorithm>
#include <span>

#include "backends/d3d12/spirv/image_call.h"

namespace barrier::backends::d3d12::spirv {
namespace {

constexpr const char* missing_functions = R"(
#define isnan(x) ((asuint(x) & 0x7fffffffu) > 0x7f800000u)
#define isinf(x) ((asuint(x) & 0x7fffffffu) == 0x7f800000u)
)";

constexpr std::uint32_t most_paths = 128;

constexpr std::pair<std::uint32_t, std::uint32_t> bit_swaps[] = {
    {1, 0x55555555}, {2, 0x33333333}, {4, 0x0f0f0f0f}, {8, 0x00ff00ff}, {16, 0x0000ffff}};

/// It has no reversebits.
Id reverse_bits(Module& m, const Instruction& each) {
    const Id type = m.uints(m.part_count(each.type));
    Id value = m.cast(type, each.operands.at(0));
    for (const auto& [distance, low_bits] : bit_swaps) {
        const Id by = m.splat(type, distance);
        const Id low = m.splat(type, low_bits);
        value = m.apply(OpBitwiseOr,
                        m.apply(OpBitwiseAnd, m.apply(OpShiftRightLogical, value, by), low),
                        m.apply(OpShiftLeftLogical, m.apply(OpBitwiseAnd, value, low), by));
    }
    return m.cast(each.type, value);
}

/// It takes a comparison's depth for its offset, and its result for a vector.
Id compare_plainly(Module& m, const StageSlots& stage, ImageCall call,
                   std::vector<Sampling>& samplings) {
    if (const Id offset = call.take(spv::ImageOperandsConstOffsetShift)) {
        const std::uint32_t image = image_register(m, call.image);
        const Id type = m.floats(call.axes);
        const Id size =
            m.emit(OpConvertUToF, type, {m.slice(load_sizes(m, stage, image), 0, call.axes)});
        shift_coordinate(m, call, m.apply(OpFDiv, m.emit(OpConvertSToF, type, {offset}), size));
        if (call.op == OpImageSampleDrefImplicitLod) {
            samplings.push_back({image, sampler_register(m, call.image), true});
        }
    }
    const Id result = m.variable(spv::StorageClassPrivate, call.type);
    m.store(result, call.emit(m));
    return m.load(result);
}

/// A pointer that goes into a vector or a matrix at an index that only the device knows. The
/// compiler can't store there, and loads by a dot product, which a NaN in another component spoils.
struct ComputedPart {
    Id whole = 0;
    Words indices;
};

std::optional<ComputedPart> find_computed_part(Module& m, const StageSlots& stage, Id pointer) {
    Words path;
    for (; is_access_chain(m[pointer].op); pointer = m[pointer].operands.at(0)) {
        path.insert(path.begin(), m[pointer].operands.begin() + 1, m[pointer].operands.end());
    }
    // A hull shader's phases get each other's array lengths, so it can't index arrays either.
    const bool avoids_arrays = stage.shader.stage == ShaderStage::TessellationControl &&
                               m[m.type_of(pointer)].operands.at(0) != spv::StorageClassUniform;
    Id type = m.pointee(pointer);
    for (auto index = path.begin(); index != path.end(); ++index) {
        if (!m.known(*index) && (m[type].op != OpTypeArray || avoids_arrays)) {
            return ComputedPart{m.reach(pointer, {path.begin(), index}), {index, path.end()}};
        }
        type = m.part_type(type, m.known(*index).value_or(0));
    }
    return std::nullopt;
}

Id is_index(Module& m, Id index, std::uint32_t number) {
    return m.compare(OpIEqual, index, m.splat(m.type_of(index), number));
}

/// HLSL chooses only between scalars and vectors.
Id choose(Module& m, Id condition, Id yes, Id no) {
    const Id type = m.type_of(yes);
    if (m[type].op <= OpTypeVector) {
        return m.select(condition, yes, no);
    }
    Words parts;
    for (std::uint32_t index = 0; index < m.part_count(type); ++index) {
        parts.push_back(choose(m, condition, m.part(yes, index), m.part(no, index)));
    }
    return m.emit(OpCompositeConstruct, type, parts);
}

Id pick_part(Module& m, Id whole, std::span<const Id> indices) {
    if (indices.empty()) {
        return whole;
    }
    const std::uint32_t count = m.part_count(m.type_of(whole));
    const std::optional<std::uint32_t> fixed = m.known(indices[0]);
    Id value =
        pick_part(m, m.part(whole, std::min(fixed.value_or(0), count - 1)), indices.subspan(1));
    for (std::uint32_t other = 1; !fixed && other < count; ++other) {
        value = choose(m, is_index(m, indices[0], other),
                       pick_part(m, m.part(whole, other), indices.subspan(1)), value);
    }
    return value;
}

Id with_part(Module& m, Id whole, std::span<const Id> indices, Id value) {
    if (indices.empty()) {
        return value;
    }
    const std::optional<std::uint32_t> fixed = m.known(indices[0]);
    Words parts;
    for (std::uint32_t index = 0; index < m.part_count(m.type_of(whole)); ++index) {
        const Id old = m.part(whole, index);
        const Id changed =
            fixed.value_or(index) == index ? with_part(m, old, indices.subspan(1), value) : old;
        parts.push_back(fixed ? changed : choose(m, is_index(m, indices[0], index), changed, old));
    }
    return m.emit(OpCompositeConstruct, m.type_of(whole), parts);
}

Id store_computed_part(Module& m, const StageSlots& stage, Id pointer, Id value) {
    // Other invocations may be writing the other parts.
    const bool is_shared = m[m.type_of(pointer)].operands.at(0) == spv::StorageClassWorkgroup;
    const std::optional<ComputedPart> part =
        is_shared ? std::nullopt : find_computed_part(m, stage, pointer);
    if (!part) {
        return Module::kept;
    }
    m.store(part->whole, with_part(m, m.load(part->whole), part->indices, value));
    return Module::dropped;
}

/// The same value, as an expression of its own. The sizes of `nothing`, a register, are all 0.
Id set_apart(Module& m, const StageSlots& stage, Id value, std::uint32_t nothing) {
    const Id type = m.type_of(value);
    const std::uint32_t width = m.part_count(type);
    const Id bits = m[m.scalar_type(type)].op == OpTypeFloat ? m.uints(width) : type;
    const Id zero = m.cast(bits, m.slice(load_sizes(m, stage, nothing), 0, width));
    return m.cast(type, m.apply(OpBitwiseXor, m.cast(bits, value), zero));
}

/// It joins conversions of one vector's components into one, even if they are to different types.
/// So no value is left that is converted to more than one.
void keep_conversions_apart(Module& m, const StageSlots& stage) {
    m.rewrite([&](Instruction& each) {
        const auto is_float = [&](Id type) { return m[m.scalar_type(type)].op == OpTypeFloat; };
        Words& operands = each.operands;
        if (each.op >= OpConvertFToU && each.op <= OpConvertUToF) {
            const std::uint32_t width = m.part_count(each.type);
            const Id from = each.op == OpConvertSToF   ? m.ints(width)
                            : each.op == OpConvertUToF ? m.uints(width)
                                                       : m.floats(width);
            operands[0] =
                set_apart(m, stage, m.cast(from, operands.at(0)),
                          each.op == OpConvertFToU ? push_constants_register : arguments_register);
        } else if (each.op == OpSelect && is_float(each.type) &&
                   m[operands.at(2)].op >= OpConstant && m[operands[2]].op <= OpConstantNull) {
            // SPIRV-Cross writes a choice between 1 and 0 as a conversion.
            operands[2] = set_apart(m, stage, operands[2], arguments_register);
        } else if (each.op == OpBitcast && is_float(m.type_of(operands.at(0)))) {
            return m.cast(each.type, m.cast(m.uints(m.part_count(each.type)), operands[0]));
        }
        return Module::kept;
    });
}

/// It folds a float's negation or absolute value into the next instruction, even if that takes the
/// bits as an integer. So a choice that it can't foresee goes between.
void keep_signs_from_integers(Module& m, const StageSlots& stage) {
    m.rewrite([&](Instruction& each) {
        if (each.op != OpBitcast) {
            return Module::kept;
        }
        const Id value = each.operands.at(0);
        const Id type = m.type_of(value);
        if (m[m.scalar_type(type)].op == OpTypeFloat && m[value].op != OpBitcast &&
            !m.known(value)) {
            const Id zero = m.part(load_sizes(m, stage, arguments_register), 0);
            each.operands[0] =
                m.select(m.compare(OpIEqual, zero, m.number(0)), value, m.splat(type, 0));
        }
        return Module::kept;
    });
}

/// The same value, behind a swizzle that the compiler can't fold away.
Id behind_swizzle(Module& m, Id value) {
    const Id type = m.type_of(value);
    const std::uint32_t width = m.part_count(type);
    const auto reversed = [&](Id vector) {
        Words operands{vector, vector};
        for (std::uint32_t index = width; index-- != 0;) {
            operands.push_back(index);
        }
        return m.emit(OpVectorShuffle, m.uints(width), operands);
    };
    const Id inverse = m.emit(OpNot, m.uints(width), {m.cast(m.uints(width), value)});
    if (width == 1) {
        return m.cast(type, m.part(m.emit(OpNot, m.uints(2), {m.join({inverse, inverse})}), 1));
    }
    return m.cast(type, reversed(m.emit(OpNot, m.uints(width), {reversed(inverse)})));
}

/// For each choice between two values, it walks every path through the expressions behind them,
/// also through variables. A chain of hashes has billions, and only a swizzle stops the walk.
void cut_long_expressions(Module& m) {
    std::unordered_map<Id, std::uint32_t> paths;
    std::uint32_t condition = 0;
    const auto variable_of = [&](Id pointer) {
        while (is_access_chain(m[pointer].op)) {
            pointer = m[pointer].operands.at(0);
        }
        return pointer;
    };
    m.rewrite([&](const Instruction& each) {
        // A branch may become a choice between a variable's old value and its new one.
        if (each.op == OpBranchConditional) {
            condition = paths[each.operands.at(0)];
        } else if (each.op == OpStore) {
            std::uint32_t& stored = paths[variable_of(each.operands.at(0))];
            stored = std::min(stored + condition + paths[each.operands.at(1)], 2 * most_paths);
        }
        if (each.type == 0) {
            return Module::kept;
        }
        // A literal that is taken for an id only makes the count too high.
        std::uint32_t count = each.op == OpLoad  ? paths[variable_of(each.operands.at(0))]
                              : each.op == OpPhi ? condition
                                                 : 1;
        const bool expands = each.op == OpExtInst || each.op == OpSDiv || each.op == OpSRem;
        for (const Id operand : each.op == OpLoad ? Words{} : each.operands) {
            count += paths[operand] * (expands ? 4 : 1);
        }
        const spv::Op scalar = m[m.scalar_type(each.type)].op;
        const bool is_number = scalar == OpTypeInt || scalar == OpTypeFloat;
        if (count <= most_paths || !is_number || each.op == OpPhi) {
            paths[each.id] = std::min(count, 2 * most_paths);
            return Module::kept;
        }
        return behind_swizzle(m, m.emit(each.op, each.type, each.operands));
    });
}

/// A loop whose last block decides whether it goes on.
struct LateTest {
    Id header = 0;
    Id merge = 0;
    Id continuing = 0;
    Id last = 0;
};

std::vector<LateTest> find_late_tests(const Module& m) {
    std::map<Id, LateTest> loops;
    std::vector<LateTest> found;
    Id block = 0;
    for (const Instruction& each : m.code) {
        block = each.op == OpLabel ? each.id : block;
        if (each.op == OpLoopMerge) {
            loops[block] = {block, each.operands.at(0), each.operands.at(1)};
        }
        for (std::size_t at = 1; each.op == OpBranchConditional && at <= 2; ++at) {
            const auto loop = loops.find(each.operands.at(at));
            if (loop != loops.end() && loop->second.merge == each.operands.at(3 - at)) {
                found.push_back(loop->second);
                found.back().last = block;
            }
        }
    }
    return found;
}

/// The last block leaves its verdict in a variable, which the next round tests and resets.
void test_at_start(Module& m, const LateTest& loop) {
    const Id ends = m.variable(spv::StorageClassPrivate, m.uints());
    const Id continuing = loop.continuing == loop.header ? m.new_id() : loop.continuing;
    Id block = 0;
    m.rewrite([&](const Instruction& each) {
        block = each.op == OpLabel ? each.id : block;
        if (each.op == OpLabel && block == loop.header) {
            const Id test = m.new_id();
            const Id body = m.new_id();
            m.label(loop.header);
            m.emit(OpLoopMerge, {loop.merge, continuing, 0});
            m.emit(OpBranch, {test});
            m.label(test);
            const Id has_ended = m.compare(OpINotEqual, m.load(ends), m.number(0));
            m.store(ends, m.number(0));
            m.emit(OpBranchConditional, {has_ended, loop.merge, body});
            m.label(body);
        } else if (each.op == OpBranchConditional && block == loop.last) {
            const bool goes_on_if_true = each.operands.at(1) == loop.header;
            m.store(ends, m.select(each.operands[0], m.number(goes_on_if_true ? 0 : 1),
                                   m.number(goes_on_if_true ? 1 : 0)));
            if (continuing != loop.continuing) {
                m.emit(OpBranch, {continuing});
                m.label(continuing);
            }
            m.emit(OpBranch, {loop.header});
        } else if (each.op != OpLoopMerge || block != loop.header) {
            return Module::kept;
        }
        return Module::dropped;
    });
}

/// It can spend minutes on trying to unroll a loop. SPIRV-Cross can't forbid that for a do-while,
/// which it makes of a loop with a late test, and of a switch that has only a default.
void forbid_unrolling(Module& m) {
    const std::vector<LateTest> loops = find_late_tests(m);
    if (!loops.empty()) {
        demote_phis(m, [](Id /*block*/) { return true; });
    }
    for (const LateTest& loop : loops) {
        test_at_start(m, loop);
    }
    for (Instruction& each : m.code) {
        Words& operands = each.operands;
        if (each.op == OpLoopMerge) {
            operands = {operands.at(0), operands.at(1), spv::LoopControlDontUnrollMask};
        } else if (each.op == OpSwitch && operands.size() == 2) {
            operands = {operands[0], operands[1], 1, operands[1]};
        }
    }
}

} // namespace

void work_around_vkd3d(Module& module, const StageSlots& stage, std::vector<Sampling>& samplings) {
    module.rewrite([&](Instruction& each) {
        switch (each.op) {
        case OpBitReverse: return reverse_bits(module, each);
        case OpImageSampleDrefImplicitLod:
        case OpImageSampleDrefExplicitLod:
            return compare_plainly(module, stage, {module, each}, samplings);
        case OpVectorExtractDynamic:
            return pick_part(module, each.operands.at(0), Words{each.operands.at(1)});
        case OpVectorInsertDynamic:
            return with_part(module, each.operands.at(0), Words{each.operands.at(2)},
                             each.operands[1]);
        case OpStore:
            return store_computed_part(module, stage, each.operands.at(0), each.operands.at(1));
        case OpLoad:
            if (const auto part = find_computed_part(module, stage, each.operands.at(0))) {
                return pick_part(module, module.load(part->whole), part->indices);
            }
            break;
        default: break;
        }
        return Module::kept;
    });
    cut_long_expressions(module);
    keep_conversions_apart(module, stage);
    keep_signs_from_integers(module, stage);
    forbid_unrolling(module);
}

std::string vkd3d_prelude(bool is_software_device) {
    return std::string(missing_functions) +
           (is_software_device ? "#define globallycoherent\n" : "");
}

} // namespace barrier::backends::d3d12::spirv
