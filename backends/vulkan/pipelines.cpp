#include "backends/vulkan/pipelines.h"

#include <deque>

#include <fmt/core.h>

#include "backends/shader_interface.h"
#include "backends/vulkan/graphics_state.h"
#include "format/error.h"

namespace barrier::vulkan {
namespace {

constexpr VkShaderStageFlags core_stages =
    VK_SHADER_STAGE_ALL_GRAPHICS | VK_SHADER_STAGE_COMPUTE_BIT;

bool is_supported(DescriptorType type) {
    return type <= DescriptorType::InputAttachment || type == DescriptorType::InlineUniformBlock;
}

std::vector<VkPushConstantRange> cut_at_edges(const std::vector<VkPushConstantRange>& ranges) {
    std::set<std::uint32_t> edges;
    for (const VkPushConstantRange& range : ranges) {
        edges.insert({range.offset, range.offset + range.size});
    }
    std::vector<VkPushConstantRange> pieces;
    std::uint32_t start = 0;
    for (const std::uint32_t end : edges) {
        VkShaderStageFlags stages = 0;
        for (const VkPushConstantRange& range : ranges) {
            const bool inside = range.offset <= start && end <= range.offset + range.size;
            stages |= inside ? range.stageFlags : 0;
        }
        if (stages != 0 && end > start) {
            pieces.push_back({stages, start, end - start});
        }
        start = end;
    }
    return pieces;
}

/// A pipeline's shaders in Vulkan's structs, which point at each other.
class Stages {
public:
    Stages(const Device& device, const Pipeline& pipeline, const Objects& objects)
        : used_sets(check_shader_interface(pipeline, objects)) {
        for (const PipelineShader& stage : pipeline.shaders) {
            const Shader& shader = objects.get(stage.shader);
            refuse_if_unsupported(device, stage, shader, objects.name(pipeline.id));
            const VkShaderModuleCreateInfo code{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                                nullptr, 0, shader.spirv.size() * 4,
                                                shader.spirv.data()};
            Parts& parts = parts_.emplace_back();
            parts.module =
                device.create(vkCreateShaderModule, code, vkDestroyShaderModule, "load a shader");
            for (const Specialization& constant : stage.specializations) {
                parts.entries.push_back(
                    {constant.constant, count_of(parts.values) * 8, constant.size});
                parts.values.push_back(constant.bits);
            }
            parts.specialization = {count_of(parts.entries), parts.entries.data(),
                                    parts.values.size() * 8, parts.values.data()};
            infos.push_back({VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr,
                             raw(stage.flags), static_cast<VkShaderStageFlagBits>(stage.stage),
                             parts.module, stage.entry.empty() ? "main" : stage.entry.c_str(),
                             parts.entries.empty() ? nullptr : &parts.specialization});
            if (stage.subgroup_size != 0) {
                parts.subgroup = {
                    VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
                    nullptr, stage.subgroup_size};
                chain(infos.back(), parts.subgroup);
            }
        }
    }

    std::vector<VkPipelineShaderStageCreateInfo> infos;
    std::uint64_t used_sets;

private:
    struct Parts {
        Owned<VkShaderModule> module;
        std::vector<VkSpecializationMapEntry> entries;
        std::vector<std::uint64_t> values;
        VkSpecializationInfo specialization{};
        VkPipelineShaderStageRequiredSubgroupSizeCreateInfo subgroup{};
    };

    static void refuse_if_unsupported(const Device& device, const PipelineShader& stage,
                                      const Shader& shader, const std::string& pipeline) {
        if ((raw(stage.stage) & ~core_stages) != 0) {
            throw Unavailable(fmt::format("pipeline \"{}\" has a {} shader, which replay can't run",
                                          pipeline, to_string(stage.stage)));
        }
        if (uses_device_addresses(shader)) {
            throw Unavailable(fmt::format(
                "pipeline \"{}\" uses buffer device addresses, which replay can't reproduce",
                pipeline));
        }
        const std::string missing = device.features.missing_for(shader);
        if (!missing.empty() && !device.recorded_here) {
            device.lacks(fmt::format("{} for pipeline \"{}\"", missing, pipeline));
        }
        VkPhysicalDeviceSubgroupSizeControlProperties sizes{
            VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES};
        VkPhysicalDeviceProperties2 head{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &sizes};
        vkGetPhysicalDeviceProperties2(device.physical.handle, &head);
        if (stage.subgroup_size != 0 && (stage.subgroup_size < sizes.minSubgroupSize ||
                                         stage.subgroup_size > sizes.maxSubgroupSize)) {
            device.lacks(
                fmt::format("subgroups of {} for pipeline \"{}\"", stage.subgroup_size, pipeline));
        }
    }

    std::deque<Parts> parts_;
};

} // namespace

VkDescriptorSetLayout Pipelines::set_layout(BindGroupLayoutId id) {
    Owned<VkDescriptorSetLayout>& layout = set_layouts_[id];
    if (layout != VK_NULL_HANDLE) {
        return layout;
    }
    const BindGroupLayout ours =
        id != BindGroupLayoutId::None ? objects_->get(id) : BindGroupLayout{};
    std::vector<VkDescriptorSetLayoutBinding> bindings;
    std::vector<VkDescriptorBindingFlags> flags;
    for (const BindingLayout& binding : ours.bindings) {
        if (!is_supported(binding.type)) {
            throw Unavailable("replay can't bind descriptors of type " + to_string(binding.type));
        }
        bindings.push_back({binding.binding, static_cast<VkDescriptorType>(binding.type),
                            binding.count, raw(binding.stages) & core_stages});
        // A bind group never changes, so the flags that allow updates don't matter.
        const bool partial = any(binding.flags & DescriptorBinding::PartiallyBound);
        const bool variable = any(binding.flags & DescriptorBinding::VariableDescriptorCount);
        device_.require("descriptorBindingPartiallyBound", partial);
        device_.require("descriptorBindingVariableDescriptorCount", variable);
        flags.push_back(raw(binding.flags & (DescriptorBinding::PartiallyBound |
                                             DescriptorBinding::VariableDescriptorCount)));
    }
    const VkDescriptorSetLayoutBindingFlagsCreateInfo flag_info{
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO, nullptr, count_of(flags),
        flags.data()};
    const VkDescriptorSetLayoutCreateInfo info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                               &flag_info, 0, count_of(bindings), bindings.data()};
    VkDescriptorSetLayoutSupport support{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_SUPPORT};
    vkGetDescriptorSetLayoutSupport(device_, &info, &support);
    if (support.supported == VK_FALSE && !device_.recorded_here) {
        device_.lacks("a descriptor set as large as " + objects_->name(id));
    }
    return layout = device_.create(vkCreateDescriptorSetLayout, info, vkDestroyDescriptorSetLayout,
                                   "create a descriptor set layout");
}

const DevicePipelineLayout& Pipelines::layout(PipelineLayoutId id) {
    DevicePipelineLayout& layout = layouts_[id];
    if (layout.handle != VK_NULL_HANDLE) {
        return layout;
    }
    const PipelineLayout ours = id != PipelineLayoutId::None ? objects_->get(id) : PipelineLayout{};
    if (ours.groups.size() > device_.limits.maxBoundDescriptorSets) {
        device_.lacks(fmt::format("{} descriptor sets at once", ours.groups.size()));
    }
    std::vector<VkDescriptorSetLayout> sets;
    sets.reserve(ours.groups.size());
    for (const BindGroupLayoutId group : ours.groups) {
        sets.push_back(set_layout(group));
    }
    std::vector<VkPushConstantRange> ranges;
    for (const ConstantRange& range : ours.constants) {
        const std::uint64_t end = std::uint64_t{range.offset} + range.size;
        if (end > device_.limits.maxPushConstantsSize) {
            device_.lacks(fmt::format("{} bytes of push constants", end));
        }
        if ((raw(range.stages) & core_stages) != 0 && range.size != 0) {
            ranges.push_back({raw(range.stages) & core_stages, range.offset, range.size});
        }
    }
    const VkPipelineLayoutCreateInfo info{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                          .setLayoutCount = count_of(sets),
                                          .pSetLayouts = sets.data(),
                                          .pushConstantRangeCount = count_of(ranges),
                                          .pPushConstantRanges = ranges.data()};
    layout.handle = device_.create(vkCreatePipelineLayout, info, vkDestroyPipelineLayout,
                                   "create a pipeline layout");
    layout.constants = cut_at_edges(ranges);
    return layout;
}

const DevicePass& Pipelines::pass(const PassShape& shape) {
    const auto made = [&](const PassShape& key) -> DevicePass& {
        const auto entry = passes_.try_emplace(key).first;
        if (entry->second.handle == VK_NULL_HANDLE) {
            entry->second = {make_render_pass(device_, key), &entry->first};
        }
        return entry->second;
    };
    DevicePass& result = made(shape);
    if (result.compatible == nullptr) {
        result.compatible = &made(shape.compatible());
    }
    return result;
}

const DevicePipeline& Pipelines::compute(PipelineId id, bool offset_groups) {
    const VkPipelineCreateFlags flags = offset_groups ? VK_PIPELINE_CREATE_DISPATCH_BASE_BIT : 0;
    DevicePipeline& pipeline = pipelines_[id][{RenderStateId::None, nullptr, flags}];
    if (pipeline.handle != VK_NULL_HANDLE) {
        return pipeline;
    }
    const Pipeline& ours = objects_->get(id);
    const Stages stages(device_, ours, *objects_);
    const VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                           .flags = flags,
                                           .stage = stages.infos.at(0),
                                           .layout = layout(ours.layout).handle};
    VkPipeline handle = VK_NULL_HANDLE;
    check(vkCreateComputePipelines(device_, VK_NULL_HANDLE, 1, &info, nullptr, &handle),
          "compile pipeline \"" + objects_->name(id) + "\"");
    return pipeline = {{device_, handle, vkDestroyPipeline}, stages.used_sets};
}

const DevicePipeline& Pipelines::graphics(PipelineId id, RenderStateId state,
                                          const DevicePass& pass) {
    DevicePipeline& pipeline = pipelines_[id][{state, pass.compatible, 0}];
    if (pipeline.handle != VK_NULL_HANDLE) {
        return pipeline;
    }
    const Pipeline& ours = objects_->get(id);
    const Stages stages(device_, ours, *objects_);
    const GraphicsState fixed(
        device_, state != RenderStateId::None ? objects_->get(state) : RenderState{}, *pass.shape);
    VkGraphicsPipelineCreateInfo info = fixed.info();
    info.stageCount = count_of(stages.infos);
    info.pStages = stages.infos.data();
    info.layout = layout(ours.layout).handle;
    info.renderPass = pass.compatible->handle;
    VkPipeline handle = VK_NULL_HANDLE;
    check(vkCreateGraphicsPipelines(device_, VK_NULL_HANDLE, 1, &info, nullptr, &handle),
          "compile pipeline \"" + objects_->name(id) + "\"");
    return pipeline = {{device_, handle, vkDestroyPipeline}, stages.used_sets};
}

void Pipelines::retire(ObjectId id, Keepsakes& keepsakes) {
    retire_from(pipelines_, id, keepsakes);
    retire_from(layouts_, id, keepsakes);
    retire_from(set_layouts_, id, keepsakes);
    const auto state = static_cast<RenderStateId>(raw(id));
    if (objects_->find(state) == nullptr) {
        return;
    }
    for (auto& entry : pipelines_) {
        Variants& variants = entry.second;
        auto variant = variants.lower_bound({state, nullptr, 0});
        for (; variant != variants.end() && std::get<RenderStateId>(variant->first) == state;
             variant = variants.erase(variant)) {
            keep(keepsakes, std::move(variant->second));
        }
    }
}

} // namespace barrier::vulkan
