#include "replay/instrument/marker.h"

#include <spirv/unified1/GLSL.std.450.h>

namespace barrier::replay {

using spv::Op;

Marker::Marker(SpirvWriter& writer, const sync::SpirvModule& module, std::uint32_t set_number)
    : integer(writer.type(Op::OpTypeInt, {32, 0})), boolean(writer.type(Op::OpTypeBool)),
      nothing(writer.type(Op::OpTypeVoid)), writer_(writer), function_(writer.fresh()) {
    using spv::Decoration;
    const std::uint32_t words = writer.distinct_type(Op::OpTypeRuntimeArray, {integer});
    writer.annotate(Op::OpDecorate, {words, raw(Decoration::ArrayStride), sizeof(std::uint32_t)});
    const auto buffer = [&](std::uint32_t binding, bool is_read_only) {
        const std::uint32_t block = writer.distinct_type(Op::OpTypeStruct, {words});
        const std::uint32_t variable = writer.variable(spv::StorageClass::StorageBuffer, block);
        writer.annotate(Op::OpDecorate, {block, raw(Decoration::Block)});
        writer.annotate(Op::OpMemberDecorate, {block, 0, raw(Decoration::Offset), 0});
        if (is_read_only) {
            writer.annotate(Op::OpMemberDecorate, {block, 0, raw(Decoration::NonWritable)});
        }
        writer.annotate(Op::OpDecorate, {variable, raw(Decoration::Restrict)});
        writer.annotate(Op::OpDecorate, {variable, raw(Decoration::DescriptorSet), set_number});
        writer.annotate(Op::OpDecorate, {variable, raw(Decoration::Binding), binding});
        return variable;
    };
    table_ = buffer(mark_table::binding, false);
    facts_ = buffer(command_facts::binding, true);
    for (const sync::SpirvInstruction& instruction : module.instructions()) {
        // Under that model, the scope of the device takes a capability.
        if (instruction.op == Op::OpMemoryModel &&
            instruction.literal(1) == raw(spv::MemoryModel::Vulkan)) {
            scope_ = spv::Scope::QueueFamily;
        }
    }
}

std::uint32_t Marker::at_most(std::uint32_t value, std::uint32_t limit) {
    return writer_.standard(GLSLstd450UMin, integer, {value, limit});
}

std::uint32_t Marker::word_in(std::uint32_t buffer, std::uint32_t word) {
    return writer_.value(Op::OpAccessChain,
                         writer_.pointer_to(spv::StorageClass::StorageBuffer, integer),
                         {buffer, number(0), word});
}

std::uint32_t Marker::fact_at(std::uint32_t word) {
    return writer_.value(Op::OpLoad, integer, {word_in(facts_, word)});
}

std::uint32_t Marker::atomic(Op op, std::uint32_t word, std::uint32_t operand) {
    const std::uint32_t relaxed = number(0);
    SpirvWords operands{word_in(table_, word), number(raw(scope_)), relaxed, operand};
    if (op == Op::OpAtomicCompareExchange) {
        operands.insert(operands.end() - 1, relaxed);
        operands.push_back(number(0));
    }
    return writer_.value(op, integer, std::move(operands));
}

void Marker::mark(const Mark& mark) {
    writer_.value(
        Op::OpFunctionCall, nothing,
        {function_, mark.ticket, mark.element, mark.position, mark.level, mark.row, mark.bits});
}

std::uint32_t Marker::scramble(std::uint32_t value) {
    constexpr std::uint32_t odd = 0x9e3779b1;
    const std::uint32_t product = apply(Op::OpIMul, value, number(odd));
    return apply(Op::OpBitwiseXor, product, apply(Op::OpShiftRightLogical, product, number(15)));
}

/// The first word of an entry other than the first.
std::uint32_t Marker::entry_at(std::uint32_t hash) {
    const std::uint32_t index =
        apply(Op::OpBitwiseAnd, hash, fact_at(number(command_facts::entry_mask_word)));
    return apply(Op::OpIMul, writer_.standard(GLSLstd450UMax, integer, {index, number(1)}),
                 number(mark_table::entry_words));
}

std::uint32_t Marker::begin_if(std::uint32_t condition, std::uint32_t body) {
    const std::uint32_t after = writer_.fresh();
    writer_.statement(Op::OpSelectionMerge, {after, 0});
    writer_.statement(Op::OpBranchConditional, {condition, body, after});
    writer_.statement(Op::OpLabel, {body});
    return after;
}

void Marker::go_on_at(std::uint32_t after) {
    writer_.statement(Op::OpBranch, {after});
    writer_.statement(Op::OpLabel, {after});
}

/// Nobody waits: a word of a key is written once, so all agree on whose entry it has become, even
/// if two invocations each won some of its words. No value leaves the loop: older lavapipes give
/// a wrong one to the invocations that leave early.
void Marker::insert(const Key& key, std::uint32_t hash, std::uint32_t word, std::uint32_t bits,
                    std::uint32_t from) {
    constexpr std::uint32_t most_probes = 32;
    const std::uint32_t loop = writer_.fresh();
    const std::uint32_t body = writer_.fresh();
    const std::uint32_t again = writer_.fresh();
    const std::uint32_t done = writer_.fresh();
    const std::uint32_t next_probe = writer_.fresh();
    const std::uint32_t step = apply(Op::OpBitwiseOr, scramble(hash), number(1));
    writer_.statement(Op::OpBranch, {loop});

    writer_.statement(Op::OpLabel, {loop});
    const std::uint32_t probe =
        writer_.value(Op::OpPhi, integer, {number(0), from, next_probe, again});
    writer_.statement(Op::OpLoopMerge, {done, again, raw(spv::LoopControlMask::DontUnroll)});
    writer_.statement(Op::OpBranch, {body});

    writer_.statement(Op::OpLabel, {body});
    const std::uint32_t entry = entry_at(apply(Op::OpIAdd, hash, apply(Op::OpIMul, probe, step)));
    std::uint32_t is_ours = 0;
    std::uint32_t was_free = 0;
    for (std::uint32_t index = 0; index < key.size(); ++index) {
        const std::uint32_t old = atomic(Op::OpAtomicCompareExchange,
                                         apply(Op::OpIAdd, entry, number(index)), key[index]);
        was_free = test(Op::OpIEqual, old, number(0));
        const std::uint32_t fits =
            test(Op::OpLogicalOr, was_free, test(Op::OpIEqual, old, key[index]));
        is_ours = index == 0 ? fits : test(Op::OpLogicalAnd, is_ours, fits);
    }
    const std::uint32_t is_last = test(Op::OpIEqual, probe, number(most_probes - 1));
    const std::uint32_t ends = test(Op::OpLogicalOr, is_ours, is_last);
    atomic(Op::OpAtomicOr,
           select(is_ours, apply(Op::OpIAdd, entry, word), number(mark_table::lost_word)),
           select(ends, bits, number(0)));
    const std::uint32_t counted = begin_if(was_free, writer_.fresh());
    atomic(Op::OpAtomicIAdd, number(mark_table::claimed_word), number(1));
    go_on_at(counted);
    writer_.statement(Op::OpBranchConditional, {ends, done, again});

    writer_.statement(Op::OpLabel, {again});
    writer_.statement(Op::OpIAdd, {integer, next_probe, probe, number(1)});
    writer_.statement(Op::OpBranch, {loop});

    writer_.statement(Op::OpLabel, {done});
}

std::uint32_t Marker::are_loops_cut() {
    const std::uint32_t before = writer_.fresh();
    const std::uint32_t loop = writer_.fresh();
    const std::uint32_t again = writer_.fresh();
    const std::uint32_t done = writer_.fresh();
    const std::uint32_t next = writer_.fresh();
    // A count that no compiler knows.
    const std::uint32_t rounds =
        apply(Op::OpBitwiseAnd, fact_at(number(command_facts::entry_mask_word)), number(7));
    go_on_at(before);
    go_on_at(loop);
    const std::uint32_t round = writer_.value(Op::OpPhi, integer, {number(0), before, next, again});
    writer_.statement(Op::OpLoopMerge, {done, again, raw(spv::LoopControlMask::DontUnroll)});
    go_on_at(again);
    writer_.statement(Op::OpIAdd, {integer, next, round, number(1)});
    writer_.statement(Op::OpBranchConditional, {test(Op::OpULessThan, next, rounds), loop, done});
    writer_.statement(Op::OpLabel, {done});
    return apply(Op::OpISub, rounds, next);
}

void Marker::define_functions() {
    SpirvWords signature(1 + sizeof(Mark) / sizeof(std::uint32_t), integer);
    signature.front() = nothing;
    writer_.statement(Op::OpFunction,
                      {nothing, function_, 0, writer_.type(Op::OpTypeFunction, signature)});
    const auto parameter = [&] { return writer_.value(Op::OpFunctionParameter, integer); };
    const Mark given{parameter(), parameter(), parameter(), parameter(), parameter(), parameter()};
    writer_.statement(Op::OpLabel, {writer_.fresh()});

    const auto above_zero = [&](std::uint32_t value) {
        return apply(Op::OpIAdd, at_most(value, number(UINT32_MAX - 1)), number(1));
    };
    const auto shifted = [&](Op op, std::uint32_t value, std::uint32_t bits) {
        return apply(op, value, number(bits));
    };
    const Key key{apply(Op::OpIAdd, fact_at(number(command_facts::ticket_word)), given.ticket),
                  above_zero(given.element),
                  above_zero(apply(
                      Op::OpBitwiseOr,
                      shifted(Op::OpShiftRightLogical, given.position, mark_table::position_shift),
                      shifted(Op::OpShiftLeftLogical, given.level, mark_table::level_shift))),
                  above_zero(given.row)};
    const std::uint32_t bits = apply(Op::OpShiftLeftLogical, given.bits,
                                     apply(Op::OpBitwiseAnd, given.position, number(31)));
    const std::uint32_t word = apply(
        Op::OpIAdd,
        apply(Op::OpBitwiseAnd, shifted(Op::OpShiftRightLogical, given.position, 5), number(3)),
        number(mark_table::key_words));
    std::uint32_t hash = number(0);
    for (const std::uint32_t part : key) {
        hash = scramble(apply(Op::OpIAdd, hash, part));
    }

    // Most accesses find their entry at once. Words only ever gain bits, so plain loads can tell.
    const std::uint32_t entry = entry_at(hash);
    const auto stored = [&](std::uint32_t index) {
        return writer_.value(Op::OpLoad, integer,
                             {word_in(table_, apply(Op::OpIAdd, entry, index))});
    };
    std::uint32_t difference = number(0);
    for (std::uint32_t index = 0; index < key.size(); ++index) {
        difference = apply(Op::OpBitwiseOr, difference,
                           apply(Op::OpBitwiseXor, stored(number(index)), key[index]));
    }
    const std::uint32_t is_elsewhere = test(Op::OpINotEqual, difference, number(0));
    const std::uint32_t known =
        select(is_elsewhere, number(0), apply(Op::OpBitwiseAnd, stored(word), bits));
    const std::uint32_t has_news = test(Op::OpINotEqual, known, bits);
    const std::uint32_t added =
        begin_if(test(Op::OpLogicalAnd, has_news, test(Op::OpIEqual, difference, number(0))),
                 writer_.fresh());
    atomic(Op::OpAtomicOr, apply(Op::OpIAdd, entry, word), bits);
    go_on_at(added);
    const std::uint32_t search = writer_.fresh();
    const std::uint32_t searched = begin_if(test(Op::OpLogicalAnd, has_news, is_elsewhere), search);
    insert(key, hash, word, bits, search);
    go_on_at(searched);
    writer_.statement(Op::OpReturn);
    writer_.statement(Op::OpFunctionEnd);
}

} // namespace barrier::replay
