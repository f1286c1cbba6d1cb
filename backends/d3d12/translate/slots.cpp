#include "backends/d3d12/translate/slots.h"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>
#include <spirv/unified1/spirv.h>

#include "backends/common/shader_interface.h"
#include "backends/d3d12/translate/resources.h"
#include "format/spirv_words.h"
#include "sync/shaders/uses.h"

namespace barrier::backends::d3d12 {
namespace {

constexpr std::uint32_t most_indexed_elements = 32;

constexpr std::pair<DescriptorType, SlotKind> slot_kinds[] = {
    {DescriptorType::Sampler, SlotKind::Sampler},
    {DescriptorType::CombinedImageSampler, SlotKind::Texture},
    {DescriptorType::CombinedImageSampler, SlotKind::Sampler},
    {DescriptorType::SampledImage, SlotKind::Texture},
    {DescriptorType::StorageImage, SlotKind::Texture},
    {DescriptorType::InputAttachment, SlotKind::Texture},
    {DescriptorType::UniformTexelBuffer, SlotKind::Texels},
    {DescriptorType::StorageTexelBuffer, SlotKind::Texels},
    {DescriptorType::UniformBuffer, SlotKind::Constants},
    {DescriptorType::UniformBufferDynamic, SlotKind::Constants},
    {DescriptorType::InlineUniformBlock, SlotKind::Constants},
    {DescriptorType::StorageBuffer, SlotKind::Words},
    {DescriptorType::StorageBufferDynamic, SlotKind::Words},
};

constexpr SpvBuiltIn argument_builtins[] = {SpvBuiltInVertexIndex, SpvBuiltInInstanceIndex,
                                            SpvBuiltInBaseVertex,  SpvBuiltInBaseInstance,
                                            SpvBuiltInDrawIndex,   SpvBuiltInNumWorkgroups};

bool has_dynamic_offset(const BindingLayout& binding) {
    return binding.type == DescriptorType::UniformBufferDynamic ||
           binding.type == DescriptorType::StorageBufferDynamic;
}

bool declares_arguments(const Shader& shader) {
    bool found = false;
    for_each_instruction<SpvOp>(shader.spirv, [&](SpvOp op, auto operands) {
        found |= op == SpvOpDecorate && operands[1] == SpvDecorationBuiltIn &&
                 std::ranges::count(argument_builtins, SpvBuiltIn(operands[2])) != 0;
    });
    return found;
}

const BindingLayout& layout_of(const sync::BindingUse& use, const BindGroupLayout& layout) {
    return *std::ranges::find(layout.bindings, use.binding, &BindingLayout::binding);
}

std::uint32_t element_count(const BindingLayout& binding) {
    return binding.type == DescriptorType::InlineUniformBlock ? 1 : binding.count;
}

void add_slots(sync::BindingUse use, const BindGroupLayout& layout, const TableSizes& tables,
               const std::string& shader, std::vector<Slot>& slots) {
    const BindingLayout* binding = &layout_of(use, layout);
    if (std::ranges::count(slot_kinds, binding->type,
                           &std::pair<DescriptorType, SlotKind>::first) == 0) {
        refuse(fmt::format("{} descriptors, which {} uses", to_string(binding->type), shader));
    }
    const std::uint32_t count = element_count(*binding);
    std::uint32_t end = use.element ? *use.element + 1 : count;
    if (const auto table = tables.find({use.set, use.binding}); table != tables.end()) {
        if (has_dynamic_offset(*binding)) {
            refuse(fmt::format("a dynamic index into more than {} dynamic buffers, which {} uses",
                               most_indexed_elements, shader));
        }
        if (std::ranges::any_of(slots, [&](const Slot& slot) {
                return slot.set == use.set && slot.binding == use.binding;
            })) {
            return;
        }
        slots.push_back(
            {use.set, use.binding, table_element, register_count(slots), SlotKind::Constants});
        use.element.reset();
        end = table->second;
    }
    for (std::uint32_t element = use.element.value_or(0); element < end; ++element) {
        if (std::ranges::any_of(slots, [&](const Slot& slot) {
                return slot.set == use.set && slot.binding == use.binding &&
                       slot.element == element;
            })) {
            continue;
        }
        Slot slot{use.set, use.binding, element, register_count(slots)};
        slot.race = race_of((use.element || count == 1) && (use.reads || use.writes), use.writes,
                            use.atomic);
        if (has_dynamic_offset(*binding)) {
            slot.dynamic_index =
                static_cast<std::int32_t>(dynamic_elements_before(layout, use.binding) + element);
        }
        for (const auto& [type, kind] : slot_kinds) {
            if (type == binding->type) {
                slot.kind = kind;
                slots.push_back(slot);
            }
        }
    }
}

} // namespace

std::uint32_t dynamic_elements_before(const BindGroupLayout& layout, std::uint32_t binding) {
    std::uint32_t count = 0;
    for (const BindingLayout& each : layout.bindings) {
        count += each.binding < binding && has_dynamic_offset(each) ? each.count : 0;
    }
    return count;
}

std::string shader_text(const PipelineShader& shader, PipelineId pipeline, const Objects& objects) {
    return fmt::format("the {} shader \"{}\" of \"{}\"", to_string(shader.stage),
                       objects.name(shader.shader), objects.name(pipeline));
}

PipelineSlots native_slots(const Pipeline& pipeline, const Objects& objects) {
    check_shader_interface(pipeline, objects);
    const PipelineLayout& layout = objects.get(pipeline.layout);
    PipelineSlots result{.pipeline = pipeline.id, .is_native = true};
    for (const PipelineShader& shader : pipeline.shaders) {
        const Shader& code = objects.get(shader.shader);
        if (code.bytecode.empty() || shader.stage > ShaderStage::Compute) {
            refuse(shader_text(shader, pipeline.id, objects) + " beside shaders that are bytecode");
        }
        const sync::ShaderUses uses = sync::shader_uses(code, shader);
        result.input_locations |= shader.stage == ShaderStage::Vertex ? uses.input_locations : 0;
        std::vector<Slot>& slots = result.stages.emplace_back(StageSlots{shader}).slots;
        for (const ShaderRegister& each : code.registers) {
            // The root signature must cover what the shader declares and never reaches, too.
            sync::BindingUse use{each.set, each.binding};
            const BindingLayout* binding = nullptr;
            for (const sync::BindingUse& part : uses.bindings) {
                if (part.set == each.set && part.binding == each.binding) {
                    use = {each.set,
                           each.binding,
                           {},
                           use.reads || part.reads,
                           use.writes || part.writes,
                           part.atomic};
                    binding = &layout_of(use, objects.get(layout.groups.at(use.set)));
                }
            }
            const std::uint32_t count =
                each.count != 0 || binding == nullptr ? std::max(each.count, 1U) : binding->count;
            if (count > longest_table) {
                refuse(fmt::format("an array of more than {} descriptors", longest_table));
            }
            Slot slot{each.set, each.binding};
            const auto* kind = std::ranges::find(
                slot_kinds, binding != nullptr ? binding->type : DescriptorType::SampledImage,
                &std::pair<DescriptorType, SlotKind>::first);
            slot.kind = each.kind == RegisterKind::Constants ? SlotKind::Constants
                        : each.kind == RegisterKind::Sampler ? SlotKind::Sampler
                        : kind != std::end(slot_kinds)       ? kind->second
                                                             : SlotKind::Texture;
            slot.unordered =
                each.kind == RegisterKind::Unordered || each.kind == RegisterKind::Counter;
            slot.race = race_of(count == 1 && (use.reads || use.writes), use.writes, use.atomic);
            slot.native = &each;
            for (; slot.element < count; ++slot.element) {
                slots.push_back(slot);
            }
        }
    }
    return result;
}

PipelineSlots assign_slots(const Pipeline& pipeline, const Objects& objects, TableSizes tables) {
    const PipelineLayout& layout = objects.get(pipeline.layout);
    PipelineSlots result{pipeline.id};
    for (const ConstantRange& range : layout.constants) {
        result.constant_bytes = std::max(result.constant_bytes, range.offset + range.size);
    }
    check_shader_interface(pipeline, objects);
    std::vector<std::vector<sync::BindingUse>> bindings;
    for (const PipelineShader& shader : pipeline.shaders) {
        const std::string name = shader_text(shader, pipeline.id, objects);
        if (shader.stage > ShaderStage::Compute) {
            refuse(name + ": it has no task, mesh or ray tracing shaders");
        }
        const Shader& code = objects.get(shader.shader);
        const sync::ShaderUses uses = sync::shader_uses(code, shader);
        if (!uses.addresses.empty()) {
            refuse("buffer device addresses, which " + name + " uses");
        }
        result.reads_arguments |= declares_arguments(code);
        result.input_locations |= shader.stage == ShaderStage::Vertex ? uses.input_locations : 0;
        result.stages.push_back({shader});
        for (const sync::BindingUse& use : bindings.emplace_back(uses.bindings)) {
            if (!use.element &&
                element_count(layout_of(use, objects.get(layout.groups.at(use.set)))) >
                    most_indexed_elements) {
                tables.emplace(std::pair(use.set, use.binding), 1);
            }
        }
    }
    std::vector<sync::BindingUse> writes;
    for (std::size_t index = 0; index < bindings.size(); ++index) {
        StageSlots& stage = result.stages[index];
        const std::string name = shader_text(stage.shader, pipeline.id, objects);
        for (sync::BindingUse& use : bindings[index]) {
            add_slots(use, objects.get(layout.groups.at(use.set)), tables, name, stage.slots);
            if (tables.contains({use.set, use.binding})) {
                use.element.reset();
            }
            if (use.writes) {
                writes.push_back(use);
            }
        }
    }
    result.tables = std::move(tables);
    for (StageSlots& stage : result.stages) {
        for (Slot& slot : stage.slots) {
            slot.unordered = std::ranges::any_of(writes, [&](const sync::BindingUse& use) {
                return use.set == slot.set && use.binding == slot.binding &&
                       slot.element != table_element &&
                       use.element.value_or(slot.element) == slot.element;
            });
        }
    }
    return result;
}

} // namespace barrier::backends::d3d12
