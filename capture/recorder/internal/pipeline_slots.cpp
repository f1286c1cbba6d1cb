#include "capture/recorder/internal/pipeline_slots.h"

#include <algorithm>

#include "capture/recorder/internal/misuse.h"
#include "sync/shaders/interface.h"

namespace barrier::recording {
namespace {

/// Makes an inline block of a constant buffer that is among the root constants.
void take_root_constants(RegisterSlot& taken, const std::vector<RootConstants>& all) {
    std::uint32_t offset = 0;
    for (const auto& [place, bytes] : all) {
        if (offset + std::uint64_t{bytes} > max_constant_bytes) {
            misuse("the root constants have more than {} bytes", max_constant_bytes);
        }
        if (taken.kind == RegisterKind::Constants && place.index == taken.place.index &&
            place.space == taken.place.space && any(place.stages & taken.place.stages)) {
            constexpr std::uint32_t vector_bytes = 16;
            taken.slot.layout.type = DescriptorType::InlineUniformBlock;
            taken.slot.layout.count = (bytes + vector_bytes - 1) / vector_bytes * vector_bytes;
            taken.constants_offset = offset;
            taken.bytes = bytes;
        }
        offset += bytes;
    }
}

/// A storage buffer of SPIR-V may have been in a t or in a u register.
std::vector<std::pair<RegisterKind, std::uint32_t>> kinds_behind(DescriptorType type,
                                                                 RegisterShifts shifts) {
    switch (type) {
    case DescriptorType::UniformBuffer: return {{RegisterKind::Constants, shifts.b}};
    case DescriptorType::Sampler: return {{RegisterKind::Sampler, shifts.s}};
    case DescriptorType::StorageImage:
    case DescriptorType::StorageTexelBuffer: return {{RegisterKind::Unordered, shifts.u}};
    case DescriptorType::StorageBuffer:
        return {{RegisterKind::Resource, shifts.t}, {RegisterKind::Unordered, shifts.u}};
    default: return {{RegisterKind::Resource, shifts.t}};
    }
}

} // namespace

void PipelineSlots::add(const Shader& shader, const PipelineShader& stage) {
    constexpr std::uint32_t max_sets = 32;
    const sync::ShaderInterface declared = sync::shader_interface(shader, stage);
    follows_addresses |= declared.follows_addresses;
    if (!registers && (!shader.bytecode.empty() || description.register_shifts)) {
        registers.emplace();
    }
    for (const sync::DeclaredBinding& variable : declared.bindings) {
        if (!variable.is_used) {
            continue;
        }
        const std::uint32_t set = variable.set;
        Slot slot{{variable.binding, variable.type, variable.count}, variable.view_type};
        if (set >= max_sets) {
            misuse("a shader uses set {}, and the last is {}", set, max_sets - 1);
        }
        if (slot.layout.count == 0) {
            slot.layout.count = std::max(description.table_size, 1U);
            slot.layout.flags =
                DescriptorBinding::PartiallyBound | DescriptorBinding::UpdateAfterBind;
        }
        if (const auto found =
                std::ranges::find(shader.registers, variable.binding, &ShaderRegister::binding);
            found != shader.registers.end()) {
            slot.may_go_unused = found->count != 1;
            RegisterSlot taken{
                found->kind, {found->first, found->space, stage.stage}, set, slot, variable.bytes};
            take_root_constants(taken, description.root_constants);
            slot = registers->emplace_back(taken).slot;
        } else if (description.register_shifts) {
            for (const auto& [kind, shift] :
                 kinds_behind(variable.type, *description.register_shifts)) {
                if (variable.binding >= shift) {
                    registers->push_back(
                        {kind, {variable.binding - shift, set, stage.stage}, set, slot});
                }
            }
        }
        sets.resize(std::max<std::size_t>(sets.size(), set + 1));
        Slot& known = sets[set].try_emplace(slot.layout.binding, slot).first->second;
        if (known.layout.type != slot.layout.type || known.view_type != slot.view_type) {
            misuse("the shaders disagree on what set {} binding {} is", set, slot.layout.binding);
        }
        known.layout.count = std::max(known.layout.count, slot.layout.count);
        known.layout.stages |= stage.stage;
        known.layout.flags |= slot.layout.flags;
    }
    if (declared.constant_bytes != 0) {
        constants.stages |= stage.stage;
        constants.size = std::max(constants.size, (declared.constant_bytes + 3) / 4 * 4);
    }
}

} // namespace barrier::recording
