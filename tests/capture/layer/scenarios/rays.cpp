// Acceleration structures, and four rays in a row that are traced against them.
#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "tests/capture/layer/scenarios/shading.h"

namespace scenarios {
namespace {

const Code query_code = {
#include "query.comp.inc"
};
const Code generation_code = {
#include "row.rgen.inc"
};
const Code miss_code = {
#include "row.rmiss.inc"
};
const Code hit_code = {
#include "row.rchit.inc"
};

using StructureHandle = VkAccelerationStructureKHR;
using InputGeometry = VkAccelerationStructureGeometryKHR;

constexpr auto bottom_level = VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR;
constexpr auto top_level = VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR;

StructureHandle new_structure(const Gpu& gpu, VkAccelerationStructureTypeKHR type,
                              VkDeviceSize size) {
    constexpr VkDeviceSize offset = 256;
    const Buffer storage = gpu.buffer_in(gpu.allocate(offset + size + 4096), 0, offset + size);
    // Mapped, as all memory is on some engines' integrated GPUs. Its bytes are not the program's.
    std::ignore = gpu.map(storage.memory);
    const VkAccelerationStructureCreateInfoKHR info{
        VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_KHR,
        nullptr,
        0,
        storage.handle,
        offset,
        size,
        type};
    StructureHandle made{};
    must(EXTENSION(gpu, vkCreateAccelerationStructureKHR)(gpu.device, &info, nullptr, &made));
    return made;
}

/// Builds from one primitive at byte 16 of its data. With `existing`, it updates that in place.
StructureHandle build(const Gpu& gpu, VkAccelerationStructureTypeKHR type,
                      const InputGeometry& geometry, StructureHandle existing = {}) {
    const bool updates = existing != VK_NULL_HANDLE;
    VkAccelerationStructureBuildGeometryInfoKHR info{
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR,
        .type = type,
        .flags = VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_UPDATE_BIT_KHR |
                 VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_COMPACTION_BIT_KHR,
        .mode = updates ? VK_BUILD_ACCELERATION_STRUCTURE_MODE_UPDATE_KHR
                        : VK_BUILD_ACCELERATION_STRUCTURE_MODE_BUILD_KHR,
        .srcAccelerationStructure = existing,
        .geometryCount = 1,
        .pGeometries = &geometry};
    const VkAccelerationStructureBuildRangeInfoKHR range{1, 16};
    VkAccelerationStructureBuildSizesInfoKHR sizes{
        VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR};
    EXTENSION(gpu, vkGetAccelerationStructureBuildSizesKHR)
    (gpu.device, VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR, &info, &range.primitiveCount,
     &sizes);
    info.dstAccelerationStructure =
        updates ? existing : new_structure(gpu, type, sizes.accelerationStructureSize);
    const VkDeviceSize room = std::max(sizes.buildScratchSize, sizes.updateScratchSize) + 256;
    const Buffer scratch = gpu.buffer_in(gpu.allocate(room + 4096), 0, room);
    std::ignore = gpu.map(scratch.memory);
    info.scratchData.deviceAddress = (scratch.address + 255) / 256 * 256;
    gpu.run([&](VkCommandBuffer commands) {
        const auto* ranges = &range;
        EXTENSION(gpu, vkCmdBuildAccelerationStructuresKHR)(commands, 1, &info, &ranges);
    });
    return info.dstAccelerationStructure;
}

StructureHandle compacted(const Gpu& gpu, StructureHandle original) {
    constexpr auto type = VK_QUERY_TYPE_ACCELERATION_STRUCTURE_COMPACTED_SIZE_KHR;
    const VkQueryPoolCreateInfo info{VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, nullptr, 0, type, 1};
    VkQueryPool pool{};
    must(vkCreateQueryPool(gpu.device, &info, nullptr, &pool));
    gpu.run([&](VkCommandBuffer commands) {
        vkCmdResetQueryPool(commands, pool, 0, 1);
        EXTENSION(gpu, vkCmdWriteAccelerationStructuresPropertiesKHR)
        (commands, 1, &original, type, pool, 0);
    });
    VkDeviceSize size = 0;
    must(vkGetQueryPoolResults(gpu.device, pool, 0, 1, sizeof size, &size, sizeof size,
                               VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT));
    const VkCopyAccelerationStructureInfoKHR which{
        VK_STRUCTURE_TYPE_COPY_ACCELERATION_STRUCTURE_INFO_KHR, nullptr, original,
        new_structure(gpu, bottom_level, size), VK_COPY_ACCELERATION_STRUCTURE_MODE_COMPACT_KHR};
    gpu.run([&](VkCommandBuffer commands) {
        EXTENSION(gpu, vkCmdCopyAccelerationStructureKHR)(commands, &which);
    });
    EXTENSION(gpu, vkDestroyAccelerationStructureKHR)(gpu.device, original, nullptr);
    return which.dst;
}

/// An indexed triangle that the first ray hits.
StructureHandle triangle(const Gpu& gpu) {
    const Buffer data = gpu.buffer();
    const std::uint16_t indices[] = {1, 2, 3};
    const float corners[][4] = {{}, {-0.5, -0.5}, {0.5, -0.5}, {0, 0.5}};
    std::memcpy(data.words + 4, indices, sizeof indices);
    std::memcpy(data.words + 16, corners, sizeof corners);
    const VkAccelerationStructureGeometryTrianglesDataKHR triangles{
        VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_TRIANGLES_DATA_KHR,
        nullptr,
        VK_FORMAT_R32G32B32_SFLOAT,
        {data.address + 64},
        sizeof corners[0],
        3,
        VK_INDEX_TYPE_UINT16,
        {data.address}};
    return compacted(gpu, build(gpu, bottom_level,
                                {VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
                                 nullptr,
                                 VK_GEOMETRY_TYPE_TRIANGLES_KHR,
                                 {.triangles = triangles},
                                 VK_GEOMETRY_OPAQUE_BIT_KHR}));
}

OneSet ray_inputs(const Gpu& gpu) {
    constexpr VkShaderStageFlags stages =
        VK_SHADER_STAGE_COMPUTE_BIT | VK_SHADER_STAGE_RAYGEN_BIT_KHR;
    return {gpu,
            {{0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, stages},
             {1, VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR, 1, stages}}};
}

/// Moves the triangle from the second ray to the third. `trace` gives 7 for a hit and 1 for a miss.
void trace_a_moving_triangle(const Gpu& gpu, const OneSet& inputs, const Record& trace) {
    const VkAccelerationStructureDeviceAddressInfoKHR which{
        VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_DEVICE_ADDRESS_INFO_KHR, nullptr, triangle(gpu)};
    VkAccelerationStructureInstanceKHR instance{
        .transform = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}},
        .mask = 1,
        .accelerationStructureReference =
            EXTENSION(gpu, vkGetAccelerationStructureDeviceAddressKHR)(gpu.device, &which)};
    const Buffer instances = gpu.buffer();
    const InputGeometry geometry{
        VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
        nullptr,
        VK_GEOMETRY_TYPE_INSTANCES_KHR,
        {.instances = {VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_INSTANCES_DATA_KHR,
                       nullptr,
                       VK_FALSE,
                       {instances.address}}}};
    const Buffer result = gpu.buffer();
    inputs.store(gpu, 0, result);
    StructureHandle world{};
    for (const int ray : {1, 2}) {
        instance.transform.matrix[0][3] = static_cast<float>(ray);
        std::memcpy(instances.words + 4, &instance, sizeof instance);
        world = build(gpu, top_level, geometry, world);
        const VkWriteDescriptorSetAccelerationStructureKHR structures{
            VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR, nullptr, 1, &world};
        VkWriteDescriptorSet write = inputs.write(1, VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR);
        write.pNext = &structures;
        vkUpdateDescriptorSets(gpu.device, 1, &write, 0, nullptr);
        gpu.run(trace);
        expect(result.words[ray] == 7 && std::count(result.words, result.words + 4, 1) == 3,
               "one ray hits the triangle");
    }
}

void ray_queries(const Gpu& gpu) {
    const OneSet inputs = ray_inputs(gpu);
    VkPipeline pipeline = compute_pipeline(gpu, inputs.layout, query_code);
    trace_a_moving_triangle(gpu, inputs,
                            [&](VkCommandBuffer commands) { inputs.dispatch(commands, pipeline); });
}

/// Each shader is a group. Without a library to link, it is one.
VkPipeline linked_pipeline(const Gpu& gpu, VkPipelineLayout layout,
                           const std::vector<VkPipelineShaderStageCreateInfo>& stages,
                           VkPipeline library = {}) {
    const bool links = library != VK_NULL_HANDLE;
    const auto count = static_cast<std::uint32_t>(stages.size());
    constexpr std::uint32_t none = VK_SHADER_UNUSED_KHR;
    std::vector<VkRayTracingShaderGroupCreateInfoKHR> groups(count);
    for (std::uint32_t i = 0; i < count; ++i) {
        const bool hits = stages[i].stage == VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR;
        groups[i] = {VK_STRUCTURE_TYPE_RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR,
                     nullptr,
                     hits ? VK_RAY_TRACING_SHADER_GROUP_TYPE_TRIANGLES_HIT_GROUP_KHR
                          : VK_RAY_TRACING_SHADER_GROUP_TYPE_GENERAL_KHR,
                     hits ? none : i,
                     hits ? i : none,
                     none,
                     none};
    }
    const VkPipelineLibraryCreateInfoKHR libraries{
        VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR, nullptr, links ? 1U : 0U, &library};
    const VkRayTracingPipelineInterfaceCreateInfoKHR payloads{
        VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_INTERFACE_CREATE_INFO_KHR, nullptr, 4, 8};
    const VkRayTracingPipelineCreateInfoKHR info{
        VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR,
        nullptr,
        links ? 0 : VkPipelineCreateFlags{VK_PIPELINE_CREATE_LIBRARY_BIT_KHR},
        count,
        stages.data(),
        count,
        groups.data(),
        1,
        &libraries,
        &payloads,
        nullptr,
        layout};
    VkPipeline pipeline{};
    must(EXTENSION(gpu, vkCreateRayTracingPipelinesKHR)(gpu.device, {}, {}, 1, &info, nullptr,
                                                        &pipeline));
    return pipeline;
}

/// The hit shader comes from a library, and takes its result from its record in the table.
void ray_pipeline(const Gpu& gpu) {
    const OneSet inputs = ray_inputs(gpu);
    VkPipeline pipeline = linked_pipeline(
        gpu, inputs.layout,
        {stage(gpu, VK_SHADER_STAGE_RAYGEN_BIT_KHR, generation_code),
         stage(gpu, VK_SHADER_STAGE_MISS_BIT_KHR, miss_code)},
        linked_pipeline(gpu, inputs.layout,
                        {stage(gpu, VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR, hit_code)}));
    const Buffer table = gpu.buffer();
    constexpr VkDeviceSize stride = 64;
    std::array<VkStridedDeviceAddressRegionKHR, 4> regions{};
    for (std::uint32_t group = 0; group < 3; ++group) {
        std::uint32_t* record = table.words + group * stride / 4;
        must(EXTENSION(gpu, vkGetRayTracingShaderGroupHandlesKHR)(gpu.device, pipeline, group, 1,
                                                                  32, record));
        record[8] = 7;
        regions[group] = {table.address + group * stride, stride, stride};
    }
    const VkTraceRaysIndirectCommandKHR size{4, 1, 1};
    std::memcpy(table.words + 128, &size, sizeof size);
    bool is_first = true;
    trace_a_moving_triangle(gpu, inputs, [&](VkCommandBuffer commands) {
        constexpr auto rays = VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR;
        vkCmdBindPipeline(commands, rays, pipeline);
        vkCmdBindDescriptorSets(commands, rays, inputs.layout, 0, 1, &inputs.set, 0, nullptr);
        const auto& [generation, misses, hits, callables] = regions;
        if (std::exchange(is_first, false)) {
            EXTENSION(gpu, vkCmdTraceRaysKHR)
            (commands, &generation, &misses, &hits, &callables, 4, 1, 1);
        } else {
            EXTENSION(gpu, vkCmdTraceRaysIndirectKHR)
            (commands, &generation, &misses, &hits, &callables, table.address + 512);
        }
    });
}

} // namespace

Scenarios ray_scenarios() {
    const Extensions all = {VK_KHR_ACCELERATION_STRUCTURE_EXTENSION_NAME,
                            VK_KHR_DEFERRED_HOST_OPERATIONS_EXTENSION_NAME,
                            VK_KHR_PIPELINE_LIBRARY_EXTENSION_NAME, VK_KHR_RAY_QUERY_EXTENSION_NAME,
                            VK_KHR_RAY_TRACING_PIPELINE_EXTENSION_NAME};
    return {{"ray-queries", {ray_queries, all}}, {"ray-pipeline", {ray_pipeline, all}}};
}

} // namespace scenarios
