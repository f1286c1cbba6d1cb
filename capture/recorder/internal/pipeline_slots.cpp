#include "capture/recorder/internal/pipeline_slots.h"

#include <algorithm>

#include "capture/recorder/internal/misuse.h"
#include "sync/shaders/interface.h"

namespace barrier::recording {

void PipelineSlots::add(const Shader& shader, const PipelineShader& stage) {
    constexpr std::uint32_t max_sets = 32;
    const sync::ShaderInterface declared = sync::shader_interface(shader, stage);
    follows_addresses |= declared.follows_addresses;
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
            slot.layout.count = std::max(table_size, 1U);
            slot.layout.flags =
                DescriptorBinding::PartiallyBound | DescriptorBinding::UpdateAfterBind;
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
