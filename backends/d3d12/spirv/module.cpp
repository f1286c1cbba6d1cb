#include "backends/d3d12/spirv/module.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "format/error.h"
#include "format/spirv_words.h"

namespace barrier::backends::d3d12::spirv {
namespace {

constexpr std::size_t bound_word = 3;

constexpr spv::Op head_order[] = {OpCapability,      OpExtension,  OpExtInstImport,
                                  OpMemoryModel,     OpEntryPoint, OpExecutionMode,
                                  OpExecutionModeId, OpString,     OpName};
constexpr spv::Op without_meaning[] = {OpSource,
                                       OpSourceContinued,
                                       OpSourceExtension,
                                       OpModuleProcessed,
                                       OpName,
                                       OpMemberName,
                                       OpLine,
                                       OpNoLine,
                                       OpNop,
                                       OpDecorateString,
                                       OpDecorateId,
                                       OpMemberDecorateString};

void append_instruction(Words& words, const Instruction& instruction) {
    const std::size_t first = words.size();
    words.push_back(instruction.op);
    for (const Id id : {instruction.type, instruction.id}) {
        if (id != 0) {
            words.push_back(id);
        }
    }
    words.insert(words.end(), instruction.operands.begin(), instruction.operands.end());
    words[first] |= static_cast<std::uint32_t>(words.size() - first) << spv::WordCountShift;
}

Instruction parse_instruction(spv::Op op, std::span<const std::uint32_t> rest) {
    bool has_id = false;
    bool has_type = false;
    spv::HasResultAndType(op, &has_id, &has_type);
    const std::size_t taken = std::size_t{has_id} + std::size_t{has_type};
    if (rest.size() < taken) {
        reject("an instruction without its result");
    }
    return {op,
            has_type ? rest[0] : 0,
            has_id ? rest[taken - 1] : 0,
            {rest.begin() + taken, rest.end()}};
}

} // namespace

void reject(const std::string& construct) { throw Unavailable(construct); }

Words encode_text(const std::string& text) {
    Words words(text.size() / sizeof(std::uint32_t) + 1);
    std::memcpy(words.data(), text.data(), text.size());
    return words;
}

Module::Module(const Words& words)
    : header_(words.begin(), words.begin() + spirv_header_words), bound_(words[bound_word]) {
    for_each_instruction<spv::Op>(words, [&](spv::Op op, std::span<const std::uint32_t> rest) {
        Instruction each = parse_instruction(op, rest);
        const Words& operands = each.operands;
        if (std::ranges::count(without_meaning, op) != 0) {
            return;
        }
        if (op == OpDecorate || op == OpMemberDecorate) {
            const std::size_t at = op == OpDecorate ? 1 : 2;
            const auto kind = static_cast<spv::Decoration>(operands.at(at));
            decorate(operands[0], kind, {operands.begin() + at + 1, operands.end()},
                     op == OpDecorate ? whole : operands[1]);
        } else if (op == OpFunction || !code.empty()) {
            emit(std::move(each));
        } else if (std::ranges::count(head_order, op) != 0) {
            const auto id = each.id;
            definitions_[id] = head.emplace_back(std::move(each));
        } else {
            shared_.emplace(std::tuple(op, each.type, operands), each.id);
            add_global(std::move(each));
        }
    });
}

Words Module::words() const {
    Words words = header_;
    words[bound_word] = bound_;
    for (const spv::Op op : head_order) {
        for (const Instruction& each : head) {
            if (each.op == op) {
                append_instruction(words, each);
            }
        }
    }
    for (const auto& [target, all] : decorations_) {
        const auto [id, member] = target;
        for (const auto& [kind, values] : all) {
            Instruction each = member == whole
                                   ? Instruction{OpDecorate, 0, 0, {id, kind}}
                                   : Instruction{OpMemberDecorate, 0, 0, {id, member, kind}};
            each.operands.insert(each.operands.end(), values.begin(), values.end());
            append_instruction(words, each);
        }
    }
    for (const auto* section : {&globals, &code}) {
        for (const Instruction& each : *section) {
            append_instruction(words, each);
        }
    }
    return words;
}

const Instruction& Module::operator[](Id id) const {
    const auto found = definitions_.find(id);
    if (found == definitions_.end()) {
        reject("a value that is not defined");
    }
    return found->second;
}

Id Module::part_type(Id type, std::uint32_t index) const {
    const Instruction& outer = (*this)[type];
    return outer.operands.at(outer.op == OpTypeStruct ? index : 0);
}

std::uint32_t Module::part_count(Id type) const {
    const Instruction& outer = (*this)[type];
    switch (outer.op) {
    case OpTypeVector:
    case OpTypeMatrix: return outer.operands.at(1);
    case OpTypeArray: return require_known(outer.operands.at(1));
    case OpTypeStruct: return static_cast<std::uint32_t>(outer.operands.size());
    default: return 1;
    }
}

Id Module::scalar_type(Id type) const {
    return (*this)[type].op == OpTypeVector ? part_type(type) : type;
}

std::optional<std::uint32_t> Module::known(Id value) const {
    const Instruction& made = (*this)[value];
    if (made.op == OpConstantNull) {
        return 0;
    }
    return made.op == OpConstant ? std::optional(made.operands.at(0)) : std::nullopt;
}

std::uint32_t Module::require_known(Id value) const {
    const std::optional<std::uint32_t> bits = known(value);
    if (!bits) {
        reject("a size or an index that specialization leaves open");
    }
    return *bits;
}

std::optional<std::uint32_t> Module::decoration(Id id, spv::Decoration kind,
                                                std::uint32_t member) const {
    const auto all = decorations_.find({id, member});
    if (all == decorations_.end() || !all->second.contains(kind)) {
        return std::nullopt;
    }
    const Words& values = all->second.at(kind);
    return values.empty() ? 0 : values[0];
}

void Module::decorate(Id id, spv::Decoration kind, Words values, std::uint32_t member) {
    decorations_[{id, member}][kind] = std::move(values);
}

void Module::undecorate_if(const std::function<bool(Id, spv::Decoration)>& unwanted) {
    for (auto& entry : decorations_) {
        std::erase_if(entry.second,
                      [&](const auto& each) { return unwanted(entry.first.first, each.first); });
    }
}

void Module::add_global(Instruction global) {
    definitions_[global.id] = global;
    globals.push_back(std::move(global));
}

Id Module::declare(spv::Op op, Id type, Words operands) {
    const Id id = new_id();
    add_global({op, type, id, std::move(operands)});
    return id;
}

Id Module::shared(spv::Op op, Id type, const Words& operands) {
    Id& id = shared_[{op, type, operands}];
    if (id == 0) {
        id = declare(op, type, operands);
    }
    return id;
}

Id Module::vector(Id scalar, std::uint32_t width) {
    return width == 1 ? scalar : shared(OpTypeVector, 0, {scalar, width});
}

Id Module::splat(Id type, std::uint32_t bits) {
    const Id scalar = shared(OpConstant, scalar_type(type), {bits});
    const std::uint32_t width = part_count(type);
    return width == 1 ? scalar : shared(OpConstantComposite, type, Words(width, scalar));
}

Id Module::find_variable(const std::string& name) const {
    const auto found = named_.find(name);
    return found != named_.end() ? found->second : 0;
}

Id Module::variable(spv::StorageClass storage, Id type, const std::string& name) {
    if (const Id existing = find_variable(name)) {
        return existing;
    }
    const Id id = declare(OpVariable, pointer(storage, type), {storage});
    if (!name.empty()) {
        named_[name] = id;
        Words operands = encode_text(name);
        operands.insert(operands.begin(), id);
        head.push_back({OpName, 0, 0, std::move(operands)});
    }
    return id;
}

void Module::redeclare(const Instruction& global) {
    Instruction copy = global;
    std::erase_if(globals, [&](const Instruction& each) { return each.id == copy.id; });
    add_global(std::move(copy));
}

void Module::remove_variable(Id id) {
    std::erase_if(globals, [&](const Instruction& each) { return each.id == id; });
    decorations_.erase({id, whole});
}

void Module::rewrite(const std::function<Id(Instruction&)>& replace) {
    is_rewriting_ = true;
    for (Instruction& each : std::exchange(code, {})) {
        const Id result = replace(each);
        if (result == kept) {
            emit(std::move(each));
        } else if (result == dropped) {
            decorations_.erase({each.id, whole});
        } else {
            emit({OpCopyObject, each.type, each.id, {result}});
        }
    }
    is_rewriting_ = false;
    code.insert(code.end(), added_functions_.begin(), added_functions_.end());
    added_functions_.clear();
}

Id Module::function(Id result, const Words& parameter_types,
                    const std::function<void(const Words&)>& body) {
    std::vector<Instruction> outer = std::exchange(code, {});
    Words signature = parameter_types;
    signature.insert(signature.begin(), result);
    const Id id = emit(OpFunction, result, {0, shared(OpTypeFunction, 0, signature)});
    Words parameters;
    for (const Id type : parameter_types) {
        parameters.push_back(emit(OpFunctionParameter, type, {}));
    }
    label(new_id());
    body(parameters);
    emit(OpFunctionEnd, {});
    std::swap(code, outer);
    std::vector<Instruction>& to = is_rewriting_ ? added_functions_ : code;
    to.insert(to.end(), outer.begin(), outer.end());
    return id;
}

void Module::emit(Instruction instruction) {
    if (instruction.id != 0) {
        definitions_[instruction.id] = instruction;
    }
    code.push_back(std::move(instruction));
}

Id Module::emit(spv::Op op, Id type, Words operands) {
    const Id id = new_id();
    emit({op, type, id, std::move(operands)});
    return id;
}

Id Module::standard(std::uint32_t instruction, Id type, Words operands) {
    const Words name = encode_text("GLSL.std.450");
    auto set = std::ranges::find(head, name, &Instruction::operands);
    if (set == head.end()) {
        set = head.insert(head.end(), {OpExtInstImport, 0, new_id(), name});
    }
    operands.insert(operands.begin(), {set->id, instruction});
    return emit(OpExtInst, type, std::move(operands));
}

Id Module::compare(spv::Op op, Id first, Id second) {
    return emit(op, bools(part_count(type_of(first))), {first, second});
}

Id Module::select(Id condition, Id yes, Id no) {
    return emit(OpSelect, type_of(yes), {condition, yes, no});
}

Id Module::cast(Id type, Id value) {
    return type_of(value) == type ? value : emit(OpBitcast, type, {value});
}

Id Module::part(Id value, std::uint32_t index) {
    const spv::Op kind = (*this)[type_of(value)].op;
    if (kind == OpTypeInt || kind == OpTypeFloat || kind == OpTypeBool) {
        return value;
    }
    return emit(OpCompositeExtract, part_type(type_of(value), index), {value, index});
}

Id Module::slice(Id value, std::uint32_t first, std::uint32_t count) {
    if (count == part_count(type_of(value))) {
        return value;
    }
    if (count == 1) {
        return part(value, first);
    }
    Words operands{value, value};
    for (std::uint32_t index = first; index < first + count; ++index) {
        operands.push_back(index);
    }
    return emit(OpVectorShuffle, vector(scalar_type(type_of(value)), count), std::move(operands));
}

Id Module::join(const Words& scalars) {
    const auto width = static_cast<std::uint32_t>(scalars.size());
    return width == 1 ? scalars[0]
                      : emit(OpCompositeConstruct, vector(type_of(scalars.at(0)), width), scalars);
}

Id Module::reach(Id from, const Words& indices) {
    if (indices.empty()) {
        return from;
    }
    Id type = pointee(from);
    Words operands{from};
    for (const Id index : indices) {
        type = part_type(type, known(index).value_or(0));
        operands.push_back(index);
    }
    const auto storage = static_cast<spv::StorageClass>((*this)[type_of(from)].operands.at(0));
    return emit(OpAccessChain, pointer(storage, type), std::move(operands));
}

} // namespace barrier::backends::d3d12::spirv
