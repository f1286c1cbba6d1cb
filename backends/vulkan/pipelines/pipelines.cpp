#include "backends/vulkan/pipelines/pipelines.h"

#include <algorithm>
#include <deque>
#include <set>

#include <fmt/core.h>

#include "backends/common/shader_interface.h"
#include "backends/vulkan/pipelines/graphics_state.h"
#include "format/error.h"
#include "format/spirv_words.h"

namespace barrier::backends::vulkan {
namespace {

constexpr std::uint32_t relocate_code[] = {
#include "relocate.comp.inc"
};

struct StageFeature {
    ShaderStage stages;
    std::string_view feature;
};
constexpr StageFeature stage_features[] = {
    {ShaderStage::Task, "taskShader"},
    {ShaderStage::Mesh, "meshShader"},
    {ShaderStage::Raygen | ShaderStage::AnyHit | ShaderStage::ClosestHit | ShaderStage::Miss |
         ShaderStage::Intersection | ShaderStage::Callable,
     "rayTracingPipeline"},
};

/// Those of the stages that the device has.
VkShaderStageFlags available(ShaderStage stages, const Device& device) {
    VkShaderStageFlags known = VK_SHADER_STAGE_ALL_GRAPHICS | VK_SHADER_STAGE_COMPUTE_BIT;
    for (const StageFeature& row : stage_features) {
        known |= device.features.has(row.feature) ? raw(row.stages) : 0;
    }
    return raw(stages) & known;
}

bool is_supported(DescriptorType type) {
    return type <= DescriptorType::InputAttachment || type == DescriptorType::InlineUniformBlock ||
           type == DescriptorType::AccelerationStructure || type == DescriptorType::Mutable;
}

/// Every device with mutable descriptors has these.
constexpr VkDescriptorType mutable_types[] = {
    VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,        VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
    VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER, VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER,
    VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,       VK_DESCRIPTOR_TYPE_STORAGE_BUFFER};

/// The feature that lets such descriptors be updated after binding, and so come in greater numbers.
std::string_view table_feature(DescriptorType type) {
    switch (type) {
    case DescriptorType::Sampler:
    case DescriptorType::CombinedImageSampler:
    case DescriptorType::SampledImage: return "descriptorBindingSampledImageUpdateAfterBind";
    case DescriptorType::StorageImage: return "descriptorBindingStorageImageUpdateAfterBind";
    case DescriptorType::UniformBuffer: return "descriptorBindingUniformBufferUpdateAfterBind";
    case DescriptorType::Mutable:
    case DescriptorType::StorageBuffer: return "descriptorBindingStorageBufferUpdateAfterBind";
    default: return {};
    }
}

Owned<VkShaderModule> load_shader(const Device& device, std::span<const std::uint32_t> code) {
    const VkShaderModuleCreateInfo info{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0,
                                        code.size_bytes(), code.data()};
    return device.create(vkCreateShaderModule, info, vkDestroyShaderModule, "load a shader");
}

/// A shader needs this capability to read the index of its draw.
bool has_draw_parameters(const Shader& shader) {
    constexpr std::uint32_t op_capability = 17;
    constexpr std::uint32_t draw_parameters = 4427;
    bool found = false;
    for_each_instruction<std::uint32_t>(shader.spirv, [&](std::uint32_t op, auto operands) {
        found =
            found || (op == op_capability && !operands.empty() && operands[0] == draw_parameters);
    });
    return found;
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
    Stages(const Device& device, const Pipeline& pipeline, const Objects& objects,
           AddressTable& addresses)
        : used_sets(check_shader_interface(pipeline, objects)) {
        for (const PipelineShader& stage : pipeline.shaders) {
            const Shader& shader = objects.get(stage.shader);
            refuse_if_unsupported(device, stage, shader, objects.name(pipeline.id));
            const auto translated = translate_addresses(shader, stage, addresses);
            translates = translates || translated;
            reads_draw_index = reads_draw_index || has_draw_parameters(shader);
            device.require("shaderInt64", translates);
            Parts& parts = parts_.emplace_back();
            parts.module = load_shader(device, translated ? *translated : shader.spirv);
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
        if (const Robustness& wanted = pipeline.robustness; wanted != Robustness{}) {
            device.require("pipelineRobustness");
            const auto of_buffers = [](std::uint8_t value) {
                return static_cast<VkPipelineRobustnessBufferBehaviorEXT>(std::min<int>(value, 3));
            };
            robustness_ = {
                VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO_EXT,
                nullptr,
                of_buffers(wanted.storage_buffers),
                of_buffers(wanted.uniform_buffers),
                of_buffers(wanted.vertex_inputs),
                static_cast<VkPipelineRobustnessImageBehaviorEXT>(std::min<int>(wanted.images, 3))};
            chain_of_pipeline = &robustness_;
        }
    }

    std::vector<VkPipelineShaderStageCreateInfo> infos;
    std::uint64_t used_sets;
    const void* chain_of_pipeline = nullptr;
    bool translates = false;
    bool reads_draw_index = false;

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
        for (const StageFeature& row : stage_features) {
            device.require(row.feature, any(row.stages & stage.stage));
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
    VkPipelineRobustnessCreateInfoEXT robustness_{};
};

/// lavapipe 26 lays such a block over the descriptors if its number is past the count of bindings.
void fill_gaps_around_inline_blocks(std::vector<VkDescriptorSetLayoutBinding>& bindings) {
    constexpr std::uint32_t highest_number = 4096;
    std::uint32_t last_block = 0;
    std::set<std::uint32_t> taken;
    for (const VkDescriptorSetLayoutBinding& each : bindings) {
        taken.insert(each.binding);
        if (each.descriptorType == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK) {
            last_block = std::min(each.binding, highest_number);
        }
    }
    for (std::uint32_t number = 0; number < last_block; ++number) {
        if (!taken.contains(number)) {
            bindings.push_back({number});
        }
    }
}

} // namespace

bool is_table(const BindGroupLayout& layout) {
    return std::any_of(layout.bindings.begin(), layout.bindings.end(),
                       [](const BindingLayout& each) {
                           return any(each.flags & DescriptorBinding::UpdateAfterBind);
                       });
}

VkDescriptorSetLayout Pipelines::set_layout(BindGroupLayoutId id) {
    Owned<VkDescriptorSetLayout>& layout = set_layouts_[id];
    if (layout != VK_NULL_HANDLE) {
        return layout;
    }
    const BindGroupLayout ours =
        id != BindGroupLayoutId::None ? objects_->get(id) : BindGroupLayout{};
    std::vector<VkDescriptorSetLayoutBinding> bindings;
    std::vector<VkDescriptorBindingFlags> flags;
    std::deque<std::vector<VkSampler>> samplers;
    std::vector<VkMutableDescriptorTypeListEXT> type_lists;
    for (const BindingLayout& binding : ours.bindings) {
        if (!is_supported(binding.type)) {
            throw Unavailable("replay can't bind descriptors of type " + to_string(binding.type));
        }
        device_.require("accelerationStructure",
                        binding.type == DescriptorType::AccelerationStructure);
        if (binding.type == DescriptorType::Mutable) {
            device_.require("mutableDescriptorType");
            type_lists.resize(bindings.size());
            type_lists.push_back({std::size(mutable_types), mutable_types});
        }
        bindings.push_back({binding.binding, static_cast<VkDescriptorType>(binding.type),
                            binding.count, available(binding.stages, device_)});
        std::vector<VkSampler>& fixed = samplers.emplace_back();
        for (const SamplerId sampler : binding.samplers) {
            fixed.push_back(fixed_samplers_[id]
                                .emplace_back(make_sampler(device_, objects_->get(sampler)))
                                .handle);
            bindings.back().pImmutableSamplers = fixed.data();
        }
        const bool partial = any(binding.flags & DescriptorBinding::PartiallyBound);
        const bool variable = any(binding.flags & DescriptorBinding::VariableDescriptorCount);
        device_.require("descriptorBindingPartiallyBound", partial);
        device_.require("descriptorBindingVariableDescriptorCount", variable);
        flags.push_back(raw(binding.flags & (DescriptorBinding::PartiallyBound |
                                             DescriptorBinding::VariableDescriptorCount)));
        // A bind group never changes, but devices allow larger arrays with this flag.
        if (any(binding.flags & DescriptorBinding::UpdateAfterBind) &&
            device_.features.has(table_feature(binding.type))) {
            flags.back() |= VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT;
        }
    }
    fill_gaps_around_inline_blocks(bindings);
    flags.resize(bindings.size());
    const VkMutableDescriptorTypeCreateInfoEXT types{
        VK_STRUCTURE_TYPE_MUTABLE_DESCRIPTOR_TYPE_CREATE_INFO_EXT, nullptr, count_of(type_lists),
        type_lists.data()};
    const VkDescriptorSetLayoutBindingFlagsCreateInfo flag_info{
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO,
        type_lists.empty() ? nullptr : &types, count_of(flags), flags.data()};
    const VkDescriptorSetLayoutCreateInfo info{
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, &flag_info,
        is_table(ours) ? VkFlags{VK_DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT} : 0U,
        count_of(bindings), bindings.data()};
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
        if (available(range.stages, device_) != 0 && range.size != 0) {
            ranges.push_back({available(range.stages, device_), range.offset, range.size});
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
    const Stages stages(device_, ours, *objects_, addresses);
    const VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                           .pNext = stages.chain_of_pipeline,
                                           .flags = flags,
                                           .stage = stages.infos.at(0),
                                           .layout = layout(ours.layout).handle};
    VkPipeline handle = VK_NULL_HANDLE;
    check(vkCreateComputePipelines(device_, VK_NULL_HANDLE, 1, &info, nullptr, &handle),
          "compile pipeline \"" + objects_->name(id) + "\"");
    return pipeline = {{device_, handle, vkDestroyPipeline}, stages.used_sets, stages.translates};
}

const DevicePipeline& Pipelines::graphics(PipelineId id, RenderStateId state,
                                          const DevicePass& pass) {
    DevicePipeline& pipeline = pipelines_[id][{state, pass.compatible, 0}];
    if (pipeline.handle != VK_NULL_HANDLE) {
        return pipeline;
    }
    const Pipeline& ours = objects_->get(id);
    const Stages stages(device_, ours, *objects_, addresses);
    const GraphicsState fixed(
        device_, state != RenderStateId::None ? objects_->get(state) : RenderState{}, *pass.shape);
    VkGraphicsPipelineCreateInfo info = fixed.info();
    const bool meshes = kind_of(ours) == PipelineKind::Mesh;
    if (meshes) {
        info.pVertexInputState = nullptr;
        info.pInputAssemblyState = nullptr;
    }
    info.pNext = stages.chain_of_pipeline;
    const ShadingRate rate =
        state != RenderStateId::None ? objects_->get(state).shading_rate : ShadingRate{};
    using Combiner = VkFragmentShadingRateCombinerOpKHR;
    const VkPipelineFragmentShadingRateStateCreateInfoKHR coarse{
        VK_STRUCTURE_TYPE_PIPELINE_FRAGMENT_SHADING_RATE_STATE_CREATE_INFO_KHR,
        info.pNext,
        {1U << rate.width_log2, 1U << rate.height_log2},
        {static_cast<Combiner>(rate.with_primitive), static_cast<Combiner>(rate.with_attachment)}};
    if (rate != ShadingRate{}) {
        device_.require("pipelineFragmentShadingRate");
        info.pNext = &coarse;
    }
    info.stageCount = count_of(stages.infos);
    info.pStages = stages.infos.data();
    info.layout = layout(ours.layout).handle;
    info.renderPass = pass.compatible->handle;
    VkPipeline handle = VK_NULL_HANDLE;
    check(vkCreateGraphicsPipelines(device_, VK_NULL_HANDLE, 1, &info, nullptr, &handle),
          "compile pipeline \"" + objects_->name(id) + "\"");
    return pipeline = {{device_, handle, vkDestroyPipeline},
                       stages.used_sets,
                       stages.translates,
                       meshes,
                       stages.reads_draw_index,
                       {},
                       info.pRasterizationState->rasterizerDiscardEnable == VK_FALSE};
}

const DevicePipeline& Pipelines::ray_tracing(PipelineId id) {
    DevicePipeline& pipeline = pipelines_[id][{RenderStateId::None, nullptr, 0}];
    if (pipeline.handle != VK_NULL_HANDLE) {
        return pipeline;
    }
    const Pipeline& ours = objects_->get(id);
    const Stages stages(device_, ours, *objects_, addresses);
    if (ours.ray_depth > device_.rays.maxRayRecursionDepth) {
        device_.lacks(fmt::format("rays that recurse {} deep", ours.ray_depth));
    }
    std::vector<VkRayTracingShaderGroupCreateInfoKHR> groups;
    groups.reserve(ours.shader_groups.size());
    for (const ShaderGroup& group : ours.shader_groups) {
        groups.push_back({VK_STRUCTURE_TYPE_RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR, nullptr,
                          group.general >= 0 ? VK_RAY_TRACING_SHADER_GROUP_TYPE_GENERAL_KHR
                          : group.intersection >= 0
                              ? VK_RAY_TRACING_SHADER_GROUP_TYPE_PROCEDURAL_HIT_GROUP_KHR
                              : VK_RAY_TRACING_SHADER_GROUP_TYPE_TRIANGLES_HIT_GROUP_KHR,
                          static_cast<std::uint32_t>(group.general),
                          static_cast<std::uint32_t>(group.closest_hit),
                          static_cast<std::uint32_t>(group.any_hit),
                          static_cast<std::uint32_t>(group.intersection)});
    }
    const VkRayTracingPipelineCreateInfoKHR info{
        .sType = VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR,
        .pNext = stages.chain_of_pipeline,
        .stageCount = count_of(stages.infos),
        .pStages = stages.infos.data(),
        .groupCount = count_of(groups),
        .pGroups = groups.data(),
        .maxPipelineRayRecursionDepth = ours.ray_depth,
        .layout = layout(ours.layout).handle};
    VkPipeline handle = VK_NULL_HANDLE;
    check(vkCreateRayTracingPipelinesKHR(device_, VK_NULL_HANDLE, VK_NULL_HANDLE, 1, &info, nullptr,
                                         &handle),
          "compile pipeline \"" + objects_->name(id) + "\"");
    pipeline = {{device_, handle, vkDestroyPipeline},
                stages.used_sets,
                stages.translates,
                false,
                false,
                std::vector<std::uint8_t>(groups.size() * group_handle_bytes)};
    check(vkGetRayTracingShaderGroupHandlesKHR(device_, handle, 0, count_of(groups),
                                               pipeline.group_handles.size(),
                                               pipeline.group_handles.data()),
          "name the groups of a pipeline");
    return pipeline;
}

const Relocator& Pipelines::relocator() {
    if (relocator_.pipeline != VK_NULL_HANDLE) {
        return relocator_;
    }
    const VkPushConstantRange job{VK_SHADER_STAGE_COMPUTE_BIT, 0, 128};
    const VkPipelineLayoutCreateInfo shape{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                           .pushConstantRangeCount = 1,
                                           .pPushConstantRanges = &job};
    relocator_.layout = device_.create(vkCreatePipelineLayout, shape, vkDestroyPipelineLayout,
                                       "create a pipeline layout");
    const Owned<VkShaderModule> module = load_shader(device_, relocate_code);
    const VkComputePipelineCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0,
                  VK_SHADER_STAGE_COMPUTE_BIT, module, "main"},
        .layout = relocator_.layout};
    VkPipeline handle = VK_NULL_HANDLE;
    check(vkCreateComputePipelines(device_, VK_NULL_HANDLE, 1, &info, nullptr, &handle),
          "compile replay's own pipeline");
    relocator_.pipeline = {device_, handle, vkDestroyPipeline};
    return relocator_;
}

void Pipelines::retire(ObjectId id, KeepAlive& keep_alive) {
    retire_from(pipelines_, id, keep_alive);
    retire_from(layouts_, id, keep_alive);
    retire_from(set_layouts_, id, keep_alive);
    retire_from(fixed_samplers_, id, keep_alive);
    const auto state = static_cast<RenderStateId>(raw(id));
    if (objects_->find(state) == nullptr) {
        return;
    }
    for (auto& entry : pipelines_) {
        Variants& variants = entry.second;
        auto variant = variants.lower_bound({state, nullptr, 0});
        for (; variant != variants.end() && std::get<RenderStateId>(variant->first) == state;
             variant = variants.erase(variant)) {
            keep(keep_alive, std::move(variant->second));
        }
    }
}

} // namespace barrier::backends::vulkan
