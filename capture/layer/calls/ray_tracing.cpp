// Ray tracing pipelines, with their libraries folded in, and the commands that run them.
#include "capture/layer/state/capture.h"
#include "capture/layer/state/device.h"

namespace barrier::layer {
namespace {

ShaderGroup read_group(const VkRayTracingShaderGroupCreateInfoKHR& given) {
    // VK_SHADER_UNUSED_KHR becomes -1.
    const auto index = [](std::uint32_t shader) { return static_cast<std::int32_t>(shader); };
    if (given.type == VK_RAY_TRACING_SHADER_GROUP_TYPE_GENERAL_KHR) {
        return {.general = index(given.generalShader)};
    }
    const bool procedural = given.type == VK_RAY_TRACING_SHADER_GROUP_TYPE_PROCEDURAL_HIT_GROUP_KHR;
    return {.closest_hit = index(given.closestHitShader),
            .any_hit = index(given.anyHitShader),
            .intersection = procedural ? index(given.intersectionShader) : -1};
}

void link_library(PipelineState& state, const PipelineState& library) {
    Pipeline& pipeline = state.pipeline;
    for (ShaderGroup group : library.pipeline.shader_groups) {
        for (std::int32_t* shader :
             {&group.general, &group.closest_hit, &group.any_hit, &group.intersection}) {
            *shader += *shader < 0 ? 0 : static_cast<std::int32_t>(pipeline.shaders.size());
        }
        pipeline.shader_groups.push_back(std::move(group));
    }
    link_shaders(state, library);
}

void read_handles(const Device& device, VkPipeline pipeline, std::vector<ShaderGroup>& groups) {
    for (std::uint32_t i = 0; i < groups.size(); ++i) {
        groups[i].handle.resize(group_handle_bytes);
        device.next.GetRayTracingShaderGroupHandlesKHR(device.handle, pipeline, i, 1,
                                                       group_handle_bytes, groups[i].handle.data());
    }
}

void add_ray_pipeline(Capture& capture, const VkRayTracingPipelineCreateInfoKHR& info,
                      VkPipeline handle) {
    PipelineState& state = *capture.pipelines.states.add(handle, std::make_shared<PipelineState>());
    state.layout = capture.pipelines.layouts.get(info.layout);
    state.pipeline.ray_depth = info.maxPipelineRayRecursionDepth;
    read_robustness(state.pipeline.robustness, capture.noting_hidden(info).pNext);
    for (const VkPipelineShaderStageCreateInfo& stage : items(info.pStages, info.stageCount)) {
        add_stage(capture, state, stage);
    }
    for (const auto& group : items(info.pGroups, info.groupCount)) {
        state.pipeline.shader_groups.push_back(read_group(group));
    }
    if (const VkPipelineLibraryCreateInfoKHR* linked = info.pLibraryInfo) {
        for (VkPipeline library : items(linked->pLibraries, linked->libraryCount)) {
            link_library(state, *capture.pipelines.states.get(library));
        }
    }
    if ((info.flags & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR) == 0 && state.unsupported == nullptr) {
        read_handles(capture.device, handle, state.pipeline.shader_groups);
    }
}

using TableRegions = std::array<const VkStridedDeviceAddressRegionKHR*, 4>;

void add_rays(CommandBuffer& recording, const TableRegions& regions, TraceRays rays) {
    for (const VkStridedDeviceAddressRegionKHR* region : regions) {
        const auto records = range_at(*recording.capture, region->deviceAddress, region->size);
        if (!records) {
            return recording.unsupported("a shader binding table outside any buffer");
        }
        rays.tables.push_back({*records, records->buffer != BufferId::None ? region->stride : 0});
    }
    if (std::optional<Bindings> bindings = current_bindings(recording, recording.rays)) {
        rays.bindings = std::move(*bindings);
        recording.add(std::move(rays));
    }
}

} // namespace

// The handles of a deferred creation would come at a time that we don't see, so it is done at once.
VKAPI_ATTR VkResult VKAPI_CALL create_ray_tracing_pipelines(
    VkDevice handle, VkDeferredOperationKHR deferred, VkPipelineCache cache, std::uint32_t count,
    const VkRayTracingPipelineCreateInfoKHR* infos, const VkAllocationCallbacks* allocator,
    VkPipeline* pipelines) {
    Device& device = device_of(handle);
    const VkResult result = device.next.CreateRayTracingPipelinesKHR(
        handle, VK_NULL_HANDLE, cache, count, infos, allocator, pipelines);
    if (took_effect(result)) {
        record_call(device, {}, [&](Capture& capture) {
            for (std::uint32_t i = 0; i < count; ++i) {
                if (pipelines[i] != VK_NULL_HANDLE) {
                    add_ray_pipeline(capture, infos[i], pipelines[i]);
                }
            }
        });
    }
    const bool was_to_wait = result == VK_SUCCESS && deferred != VK_NULL_HANDLE;
    return was_to_wait ? VK_OPERATION_NOT_DEFERRED_KHR : device.returned(result);
}

void cmd_trace_rays(CommandBuffer& recording, const VkStridedDeviceAddressRegionKHR* generation,
                    const VkStridedDeviceAddressRegionKHR* misses,
                    const VkStridedDeviceAddressRegionKHR* hits,
                    const VkStridedDeviceAddressRegionKHR* callables, std::uint32_t width,
                    std::uint32_t height, std::uint32_t depth) {
    add_rays(recording, {generation, misses, hits, callables}, {.size = {width, height, depth}});
}

void cmd_trace_rays_indirect(CommandBuffer& recording,
                             const VkStridedDeviceAddressRegionKHR* generation,
                             const VkStridedDeviceAddressRegionKHR* misses,
                             const VkStridedDeviceAddressRegionKHR* hits,
                             const VkStridedDeviceAddressRegionKHR* callables,
                             VkDeviceAddress arguments) {
    const auto size =
        range_at(*recording.capture, arguments, sizeof(VkTraceRaysIndirectCommandKHR));
    if (!size) {
        return recording.unsupported("vkCmdTraceRaysIndirectKHR from outside any buffer");
    }
    add_rays(recording, {generation, misses, hits, callables},
             {.indirect = {size->buffer, size->offset}});
}

} // namespace barrier::layer
