#include "sync/shaders/spirv_module.h"

#include <algorithm>
#include <cstring>
#include <memory>
#include <unordered_set>

#include "format/error.h"
#include "format/newer_spirv.h"
#include "format/spirv_words.h"

namespace barrier::sync {
namespace {

using spv::Op;

std::string shader_name(const Shader& shader) {
    return shader.name.empty() ? "shader " + std::to_string(raw(shader.id))
                               : "shader \"" + shader.name + "\"";
}

struct Parsed {
    std::vector<SpirvInstruction> instructions;
    /// It has room for the whole module, so it never moves.
    std::vector<std::uint32_t>& words;
};

bool is_id(const spv_parsed_operand_t& operand) {
    return operand.type == SPV_OPERAND_TYPE_ID || operand.type == SPV_OPERAND_TYPE_SCOPE_ID ||
           operand.type == SPV_OPERAND_TYPE_MEMORY_SEMANTICS_ID;
}

spv_result_t append_instruction(void* target, const spv_parsed_instruction_t* parsed) {
    constexpr std::uint32_t id_limit = 1 << 22; // SPIR-V's own
    auto& [instructions, words] = *static_cast<Parsed*>(target);
    if (parsed->result_id >= id_limit) {
        return SPV_ERROR_INVALID_ID;
    }
    const std::span operands(parsed->operands, parsed->num_operands);
    const std::size_t first = words.size();
    for (const spv_parsed_operand_t& operand : operands) {
        if (is_id(operand)) {
            words.push_back(parsed->words[operand.offset]);
        }
    }
    const std::size_t ids = words.size() - first;
    for (const spv_parsed_operand_t& operand : operands) {
        if (!is_id(operand) && operand.type != SPV_OPERAND_TYPE_TYPE_ID &&
            operand.type != SPV_OPERAND_TYPE_RESULT_ID) {
            std::copy_n(parsed->words + operand.offset, operand.num_words,
                        std::back_inserter(words));
        }
    }
    const std::span<const std::uint32_t> own = std::span(words).subspan(first);
    instructions.push_back({static_cast<Op>(parsed->opcode), parsed->ext_inst_type, parsed->type_id,
                            parsed->result_id, own.first(ids), own.subspan(ids)});
    return SPV_SUCCESS;
}

std::vector<SpirvInstruction> parse(const Shader& shader, std::vector<std::uint32_t>& words) {
    const std::unique_ptr<spv_context_t, void (*)(spv_context)> context(
        spvContextCreate(SPV_ENV_UNIVERSAL_1_6), spvContextDestroy);
    const auto older = in_older_words(shader.spirv);
    const std::vector<std::uint32_t>& code = older ? *older : shader.spirv;
    words.reserve(code.size());
    Parsed parsed{{}, words};
    parsed.instructions.reserve(code.size() / 4);
    spv_diagnostic diagnostic = nullptr;
    const spv_result_t result = spvBinaryParse(context.get(), &parsed, code.data(), code.size(),
                                               nullptr, append_instruction, &diagnostic);
    const std::string cause = diagnostic != nullptr ? diagnostic->error : "it does not parse";
    spvDiagnosticDestroy(diagnostic);
    if (result != SPV_SUCCESS) {
        throw BadInput(shader_name(shader) +
                       " is not valid SPIR-V: " + cause.substr(0, cause.find('\n')));
    }
    if (older) {
        auto each = parsed.instructions.begin();
        for_each_instruction<Op>(shader.spirv, [&](Op written, auto /*operands*/) {
            each->calls_back = each->op == Op::OpFunctionCall && written != each->op;
            ++each;
        });
    }
    return std::move(parsed.instructions);
}

bool is_entry_point(const SpirvInstruction& instruction, const PipelineShader& stage) {
    if (instruction.op != Op::OpEntryPoint || instruction.literals.size() < 2) {
        return false;
    }
    const auto* name = reinterpret_cast<const char*>(&instruction.literals[1]);
    const std::size_t room = (instruction.literals.size() - 1) * sizeof(std::uint32_t);
    return std::string_view(name, strnlen(name, room)) == stage.entry &&
           instruction.literal(0) == execution_model(stage.stage);
}

std::uint64_t decoration_key(std::uint32_t id, spv::Decoration kind) {
    return std::uint64_t{id} << 32 | raw(kind);
}

} // namespace

bool is_atomic_update(Op op) {
    return (op >= Op::OpAtomicExchange && op <= Op::OpAtomicXor) || op == Op::OpAtomicFAddEXT ||
           op == Op::OpAtomicFMinEXT || op == Op::OpAtomicFMaxEXT;
}

std::optional<std::uint32_t> binary_operation(Op op, std::uint32_t a, std::uint32_t b) {
    const auto signed_a = static_cast<std::int32_t>(a);
    const auto signed_b = static_cast<std::int32_t>(b);
    const bool divisible = signed_a >= 0 && signed_b > 0;
    switch (op) {
    case Op::OpIAdd: return a + b;
    case Op::OpISub: return a - b;
    case Op::OpIMul: return a * b;
    case Op::OpUDiv:
    case Op::OpSDiv: return divisible ? std::optional(a / b) : std::nullopt;
    case Op::OpUMod:
    case Op::OpSMod:
    case Op::OpSRem: return divisible ? std::optional(a % b) : std::nullopt;
    case Op::OpShiftLeftLogical: return b < 32 ? std::optional(a << b) : std::nullopt;
    case Op::OpShiftRightLogical: return b < 32 ? std::optional(a >> b) : std::nullopt;
    case Op::OpBitwiseAnd:
    case Op::OpLogicalAnd: return a & b;
    case Op::OpBitwiseOr:
    case Op::OpLogicalOr: return a | b;
    case Op::OpBitwiseXor: return a ^ b;
    case Op::OpIEqual:
    case Op::OpLogicalEqual: return a == b;
    case Op::OpINotEqual:
    case Op::OpLogicalNotEqual: return a != b;
    case Op::OpULessThan: return a < b;
    case Op::OpULessThanEqual: return a <= b;
    case Op::OpUGreaterThan: return a > b;
    case Op::OpUGreaterThanEqual: return a >= b;
    case Op::OpSLessThan: return signed_a < signed_b;
    case Op::OpSLessThanEqual: return signed_a <= signed_b;
    case Op::OpSGreaterThan: return signed_a > signed_b;
    case Op::OpSGreaterThanEqual: return signed_a >= signed_b;
    default: return std::nullopt;
    }
}

SpirvModule::SpirvModule(const Shader& shader, const PipelineShader& stage)
    : all_(parse(shader, words_)) {
    const auto entry = std::find_if(all_.begin(), all_.end(), [&](const auto& instruction) {
        return is_entry_point(instruction, stage);
    });
    index();
    if (entry == all_.end() || definition(entry->id(0)).op != Op::OpFunction) {
        throw BadInput(shader_name(shader) + " has no " + to_string(stage.stage) +
                       " entry point \"" + stage.entry + "\"");
    }
    entry_point_ = &*entry;
    evaluate_constants(stage);
    collect_code();
    mark_what_runs();
}

const SpirvInstruction& SpirvModule::definition(std::uint32_t id) const {
    static const SpirvInstruction nothing;
    return id < definitions_.size() && definitions_[id] != nullptr ? *definitions_[id] : nothing;
}

std::optional<std::uint32_t> SpirvModule::decoration(std::uint32_t id, spv::Decoration kind) const {
    const auto found = decorations_.find(decoration_key(id, kind));
    return found == decorations_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<std::uint32_t> SpirvModule::constant(std::uint32_t id) const {
    const auto found = constants_.find(id);
    return found == constants_.end() ? std::nullopt : std::optional(found->second);
}

void SpirvModule::index() {
    using spv::Decoration;
    std::uint32_t function = 0;
    std::uint32_t last_id = 0;
    for (const SpirvInstruction& instruction : all_) {
        last_id = std::max(last_id, instruction.result);
    }
    definitions_.resize(last_id + 1);
    for (SpirvInstruction& instruction : all_) {
        if (instruction.result != 0 && definitions_[instruction.result] == nullptr) {
            definitions_[instruction.result] = &instruction;
        }
        if (instruction.op == Op::OpFunction) {
            function = instruction.result;
        } else if (instruction.op == Op::OpFunctionEnd) {
            function = 0;
        } else if (instruction.op == Op::OpDecorate) {
            const auto kind = static_cast<Decoration>(instruction.literal(0));
            decorations_[decoration_key(instruction.id(0), kind)] = instruction.literal(1);
        } else if (instruction.op == Op::OpGroupDecorate) {
            for (const auto kind : {Decoration::DescriptorSet, Decoration::Binding,
                                    Decoration::Location, Decoration::SpecId}) {
                const auto value = decoration(instruction.id(0), kind);
                for (std::size_t target = 1; value && target < instruction.ids.size(); ++target) {
                    decorations_[decoration_key(instruction.ids[target], kind)] = *value;
                }
            }
        }
        instruction.function = function;
    }
}

// SPIR-V defines a value before its uses, phis aside, so one pass in file order is enough.
void SpirvModule::evaluate_constants(const PipelineShader& stage) {
    std::unordered_map<std::uint32_t, std::uint32_t> specialized;
    for (const Specialization& value : stage.specializations) {
        specialized[value.constant] = static_cast<std::uint32_t>(value.bits);
    }
    for (const SpirvInstruction& instruction : all_) {
        const SpirvInstruction& type = definition(instruction.type);
        const bool is_bool = type.op == Op::OpTypeBool;
        if (!is_bool && (type.op != Op::OpTypeInt || type.literal(0) != 32)) {
            continue;
        }
        const bool is_expression = instruction.op == Op::OpSpecConstantOp;
        auto value = evaluate(
            is_expression ? static_cast<Op>(instruction.literal(0)) : instruction.op, instruction);
        if (const auto id = decoration(instruction.result, spv::Decoration::SpecId)) {
            if (const auto found = specialized.find(*id); found != specialized.end()) {
                value = is_bool ? found->second != 0 : found->second;
            }
        }
        if (value) {
            constants_[instruction.result] = *value;
        }
    }
}

std::optional<std::uint32_t> SpirvModule::evaluate(Op op,
                                                   const SpirvInstruction& instruction) const {
    const auto a = constant(instruction.id(0));
    const auto b = constant(instruction.id(1));
    switch (op) {
    case Op::OpConstant:
    case Op::OpSpecConstant: return instruction.literal(0);
    case Op::OpConstantTrue:
    case Op::OpSpecConstantTrue: return 1;
    case Op::OpConstantNull:
    case Op::OpConstantFalse:
    case Op::OpSpecConstantFalse: return 0;
    case Op::OpCopyObject:
    case Op::OpBitcast: return a;
    case Op::OpLogicalNot: return a ? std::optional<std::uint32_t>(*a == 0) : std::nullopt;
    case Op::OpSelect: return a ? constant(instruction.id(*a != 0 ? 1 : 2)) : std::nullopt;
    default:
        if (op == Op::OpLogicalAnd && (a == 0U || b == 0U)) {
            return 0;
        }
        if (op == Op::OpLogicalOr && (a == 1U || b == 1U)) {
            return 1;
        }
        return a && b ? binary_operation(op, *a, *b) : std::nullopt;
    }
}

/// The blocks and functions that an instruction may pass control to.
std::span<const std::uint32_t> SpirvModule::targets(const SpirvInstruction& instruction) const {
    const std::span<const std::uint32_t> ids = instruction.ids;
    const auto only = [&](std::size_t index) {
        return index < ids.size() ? ids.subspan(index, 1) : ids.first(0);
    };
    switch (instruction.op) {
    case Op::OpBranch:
    case Op::OpFunctionCall: return only(0);
    case Op::OpBranchConditional:
        if (const auto choice = constant(instruction.id(0))) {
            return only(*choice != 0 ? 1 : 2);
        }
        return ids;
    case Op::OpSwitch:
        if (const auto choice = constant(instruction.id(0))) {
            const auto& cases = instruction.literals;
            const auto taken = std::find(cases.begin(), cases.end(), *choice);
            return only(taken == cases.end() ? 1 : 2 + (taken - cases.begin()));
        }
        return ids;
    default: return {};
    }
}

void SpirvModule::collect_code() {
    std::vector<std::uint32_t> pending = {entry_point_->id(0)};
    std::unordered_set<std::uint32_t> seen;
    while (!pending.empty()) {
        const std::uint32_t function = pending.back();
        pending.pop_back();
        if (definition(function).op != Op::OpFunction || !seen.insert(function).second) {
            continue;
        }
        for (std::size_t i = &definition(function) - all_.data();
             i < all_.size() && all_[i].function == function; ++i) {
            code_.push_back(&all_[i]);
            if (all_[i].op == Op::OpFunctionCall) {
                pending.push_back(all_[i].id(0));
            }
        }
    }
}

void SpirvModule::mark_what_runs() {
    std::vector<std::uint32_t> pending = {entry_point_->id(0)};
    while (!pending.empty()) {
        const SpirvInstruction& start = definition(pending.back());
        pending.pop_back();
        if (start.runs || (start.op != Op::OpFunction && start.op != Op::OpLabel)) {
            continue;
        }
        const std::size_t first = &start - all_.data();
        for (auto i = first; i < all_.size() && all_[i].function == start.function; ++i) {
            if (i != first && all_[i].op == Op::OpLabel) {
                if (start.op == Op::OpFunction) {
                    pending.push_back(all_[i].result);
                }
                break;
            }
            all_[i].runs = true;
            const auto next = targets(all_[i]);
            pending.insert(pending.end(), next.begin(), next.end());
        }
    }
}

} // namespace barrier::sync
