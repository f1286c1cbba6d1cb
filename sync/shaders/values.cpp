#include "sync/shaders/values.h"

#include <algorithm>
#include <cstring>
#include <set>

namespace barrier::sync {
namespace {

/// Real shaders stay far below; past it a value counts as unknown.
constexpr std::size_t longest_path = 32;

bool is_access_chain(spv::Op op) {
    return op == spv::Op::OpAccessChain || op == spv::Op::OpInBoundsAccessChain;
}

bool derives_pointer(spv::Op op) {
    return is_access_chain(op) || op == spv::Op::OpPtrAccessChain ||
           op == spv::Op::OpInBoundsPtrAccessChain;
}

bool keeps_bits(spv::Op op) {
    return op == spv::Op::OpCopyObject || op == spv::Op::OpBitcast ||
           op == spv::Op::OpConvertUToPtr || op == spv::Op::OpConvertPtrToU;
}

} // namespace

std::optional<std::uint32_t> evaluate(const Formula& formula,
                                      std::span<const std::uint8_t> constants) {
    std::uint32_t stack[longest_path] = {};
    std::size_t depth = 0;
    for (const Term& term : formula) {
        std::optional<std::uint32_t> value = term.value;
        if (term.kind == Term::Operator) {
            depth -= 2;
            value =
                binary_operation(static_cast<spv::Op>(term.value), stack[depth + 1], stack[depth]);
        } else if (term.kind == Term::Pushed && term.value + sizeof(*value) <= constants.size()) {
            std::memcpy(&*value, &constants[term.value], sizeof(*value));
        } else if (term.kind == Term::Pushed) {
            value.reset();
        }
        if (!value) {
            return std::nullopt;
        }
        stack[depth++] = *value;
    }
    return depth == 1 ? std::optional(stack[0]) : std::nullopt;
}

ShaderValues::ShaderValues(const SpirvModule& module) : module_(module) {
    for (const SpirvInstruction& each : module.instructions()) {
        if (each.op == spv::Op::OpMemberDecorate &&
            each.literal(1) == raw(spv::Decoration::Offset)) {
            member_offsets_[{each.id(0), each.literal(0)}] = each.literal(2);
        } else if (each.op == spv::Op::OpVariable && !each.ids.empty()) {
            given_[each.result].push_back(each.id(0));
        }
    }
    for (const SpirvInstruction* instruction : module.code()) {
        note(*instruction);
    }
}

void ShaderValues::note(const SpirvInstruction& instruction) {
    using enum spv::Op;
    if (instruction.op == OpStore && is_local(instruction.id(0))) {
        given_[root_of(instruction.id(0))].push_back(instruction.id(1));
    } else if (instruction.op == OpReturnValue) {
        given_[instruction.function].push_back(instruction.id(0));
    } else if (instruction.op == OpFunctionCall &&
               module_.definition(instruction.id(0)).op == OpFunction) {
        const std::vector<SpirvInstruction>& all = module_.instructions();
        std::size_t at = &module_.definition(instruction.id(0)) - all.data();
        for (std::size_t argument = 1;
             at < all.size() && all[at].op != OpLabel && argument < instruction.ids.size(); ++at) {
            if (all[at].op == OpFunctionParameter) {
                const std::uint32_t passed = instruction.ids[argument++];
                given_[all[at].result].push_back(is_local(passed) ? root_of(passed) : passed);
                if (is_local(passed)) {
                    given_[root_of(passed)].push_back(all[at].result);
                }
            }
        }
    } else if (instruction.op != OpLoad && !is_access_chain(instruction.op) &&
               instruction.extended_set < SPV_EXT_INST_TYPE_DEBUGINFO) {
        for (const std::uint32_t id : instruction.ids) {
            if (is_local(id)) {
                given_[root_of(id)].push_back(0);
            }
        }
    }
}

std::uint32_t ShaderValues::root_of(std::uint32_t pointer) const {
    for (std::size_t step = 0;
         step < longest_path && is_access_chain(module_.definition(pointer).op); ++step) {
        pointer = module_.definition(pointer).id(0);
    }
    return pointer;
}

std::optional<spv::StorageClass> ShaderValues::storage_of(std::uint32_t pointer) const {
    const SpirvInstruction& type = module_.type_of(pointer);
    return type.op == spv::Op::OpTypePointer
               ? std::optional(static_cast<spv::StorageClass>(type.literal(0)))
               : std::nullopt;
}

bool ShaderValues::is_local(std::uint32_t pointer) const {
    const auto storage = storage_of(pointer);
    return storage == spv::StorageClass::Function || storage == spv::StorageClass::Private;
}

/// Looks through copies, and through variables and parameters that only ever get one value.
const SpirvInstruction& ShaderValues::maker_of(std::uint32_t id) const {
    for (std::size_t step = 0; step < longest_path; ++step) {
        const SpirvInstruction& maker = module_.definition(id);
        if (keeps_bits(maker.op)) {
            id = maker.id(0);
            continue;
        }
        if (maker.op != spv::Op::OpLoad || !is_local(maker.id(0))) {
            return maker;
        }
        std::vector<std::uint32_t> holders{maker.id(0)};
        std::vector<std::uint32_t> values;
        for (std::size_t next = 0; next < holders.size(); ++next) {
            const auto found = given_.find(holders[next]);
            if (found == given_.end() || holders.size() + found->second.size() > longest_path) {
                return maker;
            }
            for (const std::uint32_t value : found->second) {
                std::vector<std::uint32_t>& list = is_local(value) ? holders : values;
                if (std::find(list.begin(), list.end(), value) == list.end()) {
                    list.push_back(value);
                }
            }
        }
        if (values.size() != 1 || module_.definition(values[0]).type != maker.type) {
            return maker;
        }
        id = values[0];
    }
    return module_.definition(0);
}

std::optional<ShaderValues::Place> ShaderValues::place_of(std::uint32_t pointer) const {
    std::vector<std::uint32_t> indices; // the last comes first
    for (std::size_t step = 0; is_access_chain(module_.definition(pointer).op); ++step) {
        const std::span<const std::uint32_t> ids = module_.definition(pointer).ids;
        if (step == longest_path || ids.empty()) {
            return std::nullopt;
        }
        indices.insert(indices.end(), ids.rbegin(), ids.rend() - 1);
        pointer = ids[0];
    }
    Place place{pointer};
    const SpirvInstruction* type = &module_.definition(module_.type_of(pointer).id(0));
    bool picks_descriptor = module_.definition(pointer).op == spv::Op::OpVariable;
    for (; !indices.empty(); indices.pop_back(), picks_descriptor = false) {
        const auto index = module_.constant(indices.back());
        const auto stride = module_.decoration(type->result, spv::Decoration::ArrayStride);
        const auto member = member_offsets_.find({type->result, index.value_or(0)});
        if (!index) {
            return std::nullopt;
        }
        if (member != member_offsets_.end()) {
            place.offset += member->second;
        } else if (stride) {
            place.offset += std::uint64_t{*index} * *stride;
        } else if (type->op == spv::Op::OpTypeVector) {
            place.offset += std::uint64_t{*index} * module_.definition(type->id(0)).literal(0) / 8;
        } else if (picks_descriptor && type->op != spv::Op::OpTypeStruct) {
            place.element = *index;
        } else {
            return std::nullopt;
        }
        type = &module_.definition(type->id(type->op == spv::Op::OpTypeStruct ? *index : 0));
    }
    return place;
}

Formula ShaderValues::formula(std::uint32_t id) const {
    Formula formula;
    for (std::vector<std::uint32_t> pending{id}; !pending.empty();) {
        const SpirvInstruction& maker = maker_of(pending.back());
        pending.pop_back();
        const SpirvInstruction& type = module_.definition(maker.type);
        if (formula.size() == longest_path || type.op != spv::Op::OpTypeInt ||
            type.literal(0) != 32) {
            return {};
        }
        if (const auto value = module_.constant(maker.result)) {
            formula.push_back({Term::Number, *value});
        } else if (maker.op == spv::Op::OpLoad &&
                   storage_of(maker.id(0)) == spv::StorageClass::PushConstant) {
            const auto place = place_of(maker.id(0));
            if (!place || place->offset > UINT32_MAX) {
                return {};
            }
            formula.push_back({Term::Pushed, static_cast<std::uint32_t>(place->offset)});
        } else if (maker.ids.size() == 2 && binary_operation(maker.op, 1, 1)) {
            formula.push_back({Term::Operator, raw(maker.op)});
            pending.insert(pending.end(), {maker.id(1), maker.id(0)});
        } else {
            return {};
        }
    }
    std::reverse(formula.begin(), formula.end());
    return formula;
}

/// Whether a term of a sum is a distance, and so not the address that the sum starts from.
bool ShaderValues::is_offset(std::uint32_t id) const {
    using enum spv::Op;
    const SpirvInstruction& maker = maker_of(id);
    return maker.op == OpConstant || maker.op == OpSpecConstant || maker.op == OpUConvert ||
           maker.op == OpSConvert || maker.op == OpIMul || maker.op == OpShiftLeftLogical;
}

AddressSource ShaderValues::source_of(const SpirvInstruction& load) const {
    AddressSource source;
    for (const SpirvInstruction* step = &load;
         step->op == spv::Op::OpLoad && source.offsets.size() < longest_path;) {
        const SpirvInstruction& type = module_.definition(step->type);
        const bool is_address = type.op == spv::Op::OpTypePointer ||
                                (type.op == spv::Op::OpTypeInt && type.literal(0) == 64) ||
                                (type.op == spv::Op::OpTypeVector &&
                                 type.literal(0) * module_.definition(type.id(0)).literal(0) == 64);
        const auto place = place_of(step->id(0));
        if (!place || !is_address) {
            break;
        }
        source.offsets.insert(source.offsets.begin(), place->offset);
        if (storage_of(place->root) == spv::StorageClass::PushConstant &&
            module_.definition(place->root).op == spv::Op::OpVariable) {
            return source;
        }
        if (const auto binding = module_.decoration(place->root, spv::Decoration::Binding)) {
            const auto set = module_.decoration(place->root, spv::Decoration::DescriptorSet);
            source.bound = {set.value_or(0), *binding, place->element};
            return source;
        }
        if (storage_of(place->root) != spv::StorageClass::PhysicalStorageBuffer) {
            break;
        }
        step = &maker_of(place->root);
    }
    return {};
}

/// The values that an address is made of. None if it is made here.
std::vector<std::uint32_t> ShaderValues::feeds(const SpirvInstruction& instruction) const {
    using enum spv::Op;
    const std::uint32_t first = instruction.id(0);
    if (derives_pointer(instruction.op) || keeps_bits(instruction.op) ||
        instruction.op == OpFunctionCall || (instruction.op == OpLoad && is_local(first))) {
        return {first};
    }
    std::vector<std::uint32_t> values;
    if (instruction.op == OpIAdd || instruction.op == OpISub) {
        values.assign(instruction.ids.begin(), instruction.ids.end());
        std::erase_if(values, [&](std::uint32_t id) { return is_offset(id); });
    } else if (instruction.op == OpSelect) {
        values = {instruction.id(1), instruction.id(2)};
    } else if (instruction.op == OpPhi) {
        for (std::size_t index = 0; index < instruction.ids.size(); index += 2) {
            values.push_back(instruction.ids[index]);
        }
    } else if (const auto found = given_.find(instruction.result); found != given_.end()) {
        values = found->second;
    }
    return values;
}

std::vector<AddressSource> ShaderValues::sources(const std::vector<std::uint32_t>& pointers) const {
    // Each id with whether a sum lies between it and the access.
    std::set<std::pair<std::uint32_t, bool>> seen;
    std::vector<std::pair<std::uint32_t, bool>> pending;
    const auto reach = [&](const std::vector<std::uint32_t>& ids, bool moved) {
        for (const std::uint32_t id : ids) {
            if (seen.emplace(id, moved).second) {
                pending.emplace_back(id, moved);
            }
        }
    };
    reach(pointers, false);
    std::vector<AddressSource> found;
    while (!pending.empty()) {
        const auto [id, moved] = pending.back();
        pending.pop_back();
        const SpirvInstruction& maker = module_.definition(id);
        const std::vector<std::uint32_t> values = feeds(maker);
        reach(values, moved || maker.op == spv::Op::OpIAdd || maker.op == spv::Op::OpISub);
        if (values.empty() && storage_of(id) != spv::StorageClass::StorageBuffer) {
            AddressSource source = found.size() < longest_path ? source_of(maker) : AddressSource{};
            source.moved = moved && !source.offsets.empty();
            if (std::find(found.begin(), found.end(), source) == found.end()) {
                found.push_back(std::move(source));
            }
        }
    }
    return found;
}

} // namespace barrier::sync
