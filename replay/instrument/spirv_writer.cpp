#include "replay/instrument/spirv_writer.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "format/spirv_words.h"

namespace barrier::replay {
namespace {

using spv::Op;

constexpr std::size_t version_word = 1;
constexpr std::size_t bound_word = 3;
constexpr std::uint32_t with_storage_buffers = 0x10300;
constexpr std::uint32_t with_whole_interface = 0x10400;

void append_instruction(SpirvWords& to, Op op, const SpirvWords& operands) {
    to.push_back(static_cast<std::uint32_t>(operands.size() + 1) << spv::WordCountShift | raw(op));
    to.insert(to.end(), operands.begin(), operands.end());
}

SpirvWords with_text(SpirvWords words, std::string_view text) {
    const std::size_t start = words.size();
    words.resize(start + text.size() / sizeof(std::uint32_t) + 1);
    std::memcpy(&words[start], text.data(), text.size());
    return words;
}

SpirvWords joined(SpirvWords first, const SpirvWords& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

bool precedes_annotations(Op op) {
    constexpr Op preamble[] = {Op::OpCapability,      Op::OpExtension,       Op::OpExtInstImport,
                               Op::OpMemoryModel,     Op::OpEntryPoint,      Op::OpExecutionMode,
                               Op::OpExecutionModeId, Op::OpString,          Op::OpSourceExtension,
                               Op::OpSource,          Op::OpSourceContinued, Op::OpName,
                               Op::OpMemberName,      Op::OpModuleProcessed};
    return std::ranges::count(preamble, op) != 0;
}

} // namespace

SpirvWriter::SpirvWriter(const SpirvWords& source, const sync::SpirvModule& module)
    : source_(source), module_(module), bound_(source[bound_word]), standard_set_(fresh()) {
    for_each_instruction<Op>(source_, [&](Op op, std::span<const std::uint32_t> operands) {
        starts_.push_back(operands.data() - 1 - source_.data());
        if (op >= Op::OpTypeVoid && op <= Op::OpTypeFunction) {
            declared_.emplace(joined({raw(op)}, {operands.begin() + 1, operands.end()}),
                              operands[0]);
        }
    });
    starts_.push_back(source_.size());
}

SpirvWords SpirvWriter::words_of(const sync::SpirvInstruction& instruction) const {
    const std::size_t index = &instruction - module_.instructions().data();
    return {source_.data() + starts_[index], source_.data() + starts_[index + 1]};
}

std::uint32_t SpirvWriter::distinct_type(Op op, const SpirvWords& operands) {
    append_instruction(declarations_, op, joined({bound_}, operands));
    return fresh();
}

std::uint32_t SpirvWriter::type(Op op, const SpirvWords& operands) {
    std::uint32_t& id = declared_[joined({raw(op)}, operands)];
    return id != 0 ? id : id = distinct_type(op, operands);
}

std::uint32_t SpirvWriter::constant(std::uint32_t of_type, std::uint32_t bits) {
    std::uint32_t& id = declared_[{raw(Op::OpConstant), of_type, bits}];
    if (id == 0) {
        id = fresh();
        append_instruction(declarations_, Op::OpConstant, {of_type, id, bits});
    }
    return id;
}

std::uint32_t SpirvWriter::variable(spv::StorageClass storage, std::uint32_t pointee,
                                    std::uint32_t initial) {
    const std::uint32_t pointer = pointer_to(storage, pointee);
    append_instruction(
        declarations_, Op::OpVariable,
        joined({pointer, bound_, raw(storage)}, SpirvWords(initial != 0 ? 1 : 0, initial)));
    return variables_.emplace_back(fresh());
}

void SpirvWriter::annotate(Op op, const SpirvWords& operands) {
    append_instruction(annotations_, op, operands);
}

void SpirvWriter::statement(Op op, const SpirvWords& operands) {
    append_instruction(functions_, op, operands);
}

void SpirvWriter::copy(const SpirvWords& instruction) {
    functions_.insert(functions_.end(), instruction.begin(), instruction.end());
}

std::uint32_t SpirvWriter::value(Op op, std::uint32_t of_type, SpirvWords operands) {
    operands.insert(operands.begin(), {of_type, bound_});
    statement(op, operands);
    return fresh();
}

std::uint32_t SpirvWriter::standard(std::uint32_t number, std::uint32_t of_type,
                                    SpirvWords operands) {
    operands.insert(operands.begin(), {standard_set_, number});
    return value(Op::OpExtInst, of_type, std::move(operands));
}

void SpirvWriter::write_preamble(const sync::SpirvInstruction& instruction, SpirvWords& out) const {
    const Op op = instruction.op;
    const SpirvWords words = words_of(instruction);
    if (op == Op::OpMemoryModel) {
        append_instruction(out, Op::OpExtInstImport, with_text({standard_set_}, "GLSL.std.450"));
    }
    const bool is_mode = op == Op::OpExecutionMode || op == Op::OpExecutionModeId;
    if (&instruction == &module_.entry_point()) {
        append_instruction(
            out, op,
            joined({words.begin() + 1, words.end()},
                   source_[version_word] >= with_whole_interface ? variables_ : SpirvWords()));
    } else if (op != Op::OpEntryPoint &&
               (!is_mode || instruction.id(0) == module_.entry_point().id(0))) {
        out.insert(out.end(), words.begin(), words.end());
    }
}

SpirvWords SpirvWriter::finish() {
    SpirvWords out(source_.begin(), source_.begin() + spirv_header_words);
    out[bound_word] = bound_;
    std::ranges::sort(capabilities_);
    capabilities_.erase(std::unique(capabilities_.begin(), capabilities_.end()),
                        capabilities_.end());
    for (const std::uint32_t capability : capabilities_) {
        append_instruction(out, Op::OpCapability, {capability});
    }
    bool lacks_extension = source_[version_word] < with_storage_buffers;
    for (const sync::SpirvInstruction& instruction : module_.instructions()) {
        if (instruction.op == Op::OpFunction) {
            break;
        }
        if (instruction.op != Op::OpCapability && std::exchange(lacks_extension, false)) {
            append_instruction(out, Op::OpExtension,
                               with_text({}, "SPV_KHR_storage_buffer_storage_class"));
        }
        if (!precedes_annotations(instruction.op)) {
            out = joined(std::move(out), std::exchange(annotations_, {}));
        }
        write_preamble(instruction, out);
    }
    return joined(joined(std::move(out), declarations_), functions_);
}

} // namespace barrier::replay
