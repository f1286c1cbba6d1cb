#include "backends/common/shader_interface.h"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "format/error.h"
#include "sync/shaders/spirv_module.h"
#include "sync/shaders/uses.h"

namespace barrier::backends {
namespace {

using Types = std::vector<DescriptorType>;

Types types_for_image(const sync::SpirvInstruction& image, bool with_sampler) {
    const auto dimension = static_cast<spv::Dim>(image.literal(0));
    const bool storage = image.literal(4) == 2;
    if (dimension == spv::Dim::SubpassData) {
        return {DescriptorType::InputAttachment};
    }
    if (dimension == spv::Dim::Buffer) {
        return {storage ? DescriptorType::StorageTexelBuffer : DescriptorType::UniformTexelBuffer};
    }
    if (storage) {
        return {DescriptorType::StorageImage};
    }
    if (with_sampler) {
        return {DescriptorType::CombinedImageSampler};
    }
    return {DescriptorType::CombinedImageSampler, DescriptorType::SampledImage};
}

/// The descriptors that can stand behind a variable.
Types types_for(const sync::SpirvInstruction& variable, const sync::SpirvModule& module) {
    const sync::SpirvInstruction* type = &module.definition(module.definition(variable.type).id(0));
    if (type->op == spv::Op::OpTypeArray || type->op == spv::Op::OpTypeRuntimeArray) {
        type = &module.definition(type->id(0));
    }
    switch (type->op) {
    case spv::Op::OpTypeSampler:
        return {DescriptorType::Sampler, DescriptorType::CombinedImageSampler};
    case spv::Op::OpTypeAccelerationStructureKHR: return {DescriptorType::AccelerationStructure};
    case spv::Op::OpTypeImage: return types_for_image(*type, false);
    case spv::Op::OpTypeSampledImage: return types_for_image(module.definition(type->id(0)), true);
    default: break;
    }
    if (static_cast<spv::StorageClass>(variable.literal(0)) == spv::StorageClass::StorageBuffer ||
        module.decoration(type->result, spv::Decoration::BufferBlock)) {
        return {DescriptorType::StorageBuffer, DescriptorType::StorageBufferDynamic};
    }
    return {DescriptorType::UniformBuffer, DescriptorType::UniformBufferDynamic,
            DescriptorType::InlineUniformBlock};
}

/// By set and binding, which several variables may share.
std::map<std::pair<std::uint32_t, std::uint32_t>, Types>
declared_types(const sync::SpirvModule& module) {
    std::map<std::pair<std::uint32_t, std::uint32_t>, Types> declared;
    for (const sync::SpirvInstruction& variable : module.instructions()) {
        if (variable.op != spv::Op::OpVariable) {
            continue;
        }
        if (const auto binding = module.decoration(variable.result, spv::Decoration::Binding)) {
            const auto set = module.decoration(variable.result, spv::Decoration::DescriptorSet);
            const Types fitting = types_for(variable, module);
            Types& types = declared[{set.value_or(0), *binding}];
            types.insert(types.end(), fitting.begin(), fitting.end());
        }
    }
    return declared;
}

const BindingLayout* find_slot(const sync::BindingUse& use, const PipelineLayout& layout,
                               const Objects& objects) {
    if (use.set >= layout.groups.size() || layout.groups[use.set] == BindGroupLayoutId::None) {
        return nullptr;
    }
    for (const BindingLayout& slot : objects.get(layout.groups[use.set]).bindings) {
        if (slot.binding == use.binding && slot.count != 0) {
            return &slot;
        }
    }
    return nullptr;
}

} // namespace

std::uint64_t check_shader_interface(const Pipeline& pipeline, const Objects& objects) {
    std::uint64_t used_sets = 0;
    for (const PipelineShader& stage : pipeline.shaders) {
        const Shader& shader = objects.get(stage.shader);
        auto declared = declared_types(sync::SpirvModule(shader, stage));
        for (const sync::BindingUse& use : sync::shader_uses(shader, stage).bindings) {
            const auto reject = [&](const std::string& fault) {
                throw BadInput(fmt::format(
                    "the {} shader of pipeline \"{}\" uses set {}, binding {}, which its layout {}",
                    to_string(stage.stage), objects.name(pipeline.id), use.set, use.binding,
                    fault));
            };
            const BindingLayout* slot = find_slot(use, objects.get(pipeline.layout), objects);
            const Types& fitting = declared[{use.set, use.binding}];
            if (slot == nullptr) {
                reject("lacks");
            } else if (!any(slot->stages & stage.stage)) {
                reject("doesn't give to that stage");
            } else if (std::find(fitting.begin(), fitting.end(), slot->type) == fitting.end()) {
                reject("gives the wrong type " + to_string(slot->type));
            }
            used_sets |= std::uint64_t{1} << use.set;
        }
    }
    return used_sets;
}

} // namespace barrier::backends
