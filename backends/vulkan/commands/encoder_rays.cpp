// Instances and shader tables hold the recording device's addresses and handles, and the GPU may
// have written them. So a dispatch makes a translated copy just before each use.
#include <algorithm>
#include <cstring>

#include <fmt/core.h>

#include "backends/vulkan/commands/encoder.h"
#include "format/error.h"

namespace barrier::backends::vulkan {
namespace {

/// The most that a device may ask of scratch space, and more than it may of a shader table.
constexpr std::uint64_t work_alignment = 256;
constexpr std::uint64_t record_alignment = 64;

constexpr std::uint64_t round_up(std::uint64_t value, std::uint64_t step) {
    return (value + step - 1) / step * step;
}

std::vector<std::uint32_t> key_of(const void* bytes, std::size_t size) {
    std::vector<std::uint32_t> key(size / 4);
    std::memcpy(key.data(), bytes, size);
    return key;
}

} // namespace

struct Encoder::Relocation {
    enum Tolerance : std::uint32_t { None, Zeros, All };

    /// See relocate.comp.
    struct Job {
        std::uint64_t source, target, pairs, missed;
        std::uint32_t records, source_stride, target_stride, source_words, record_words, key_offset,
            key_words, pair_count;
        Tolerance tolerance;
    };

    BufferRange source;
    std::uint64_t records;
    std::uint64_t stride;
    std::uint64_t target_stride;
    std::uint64_t key_offset;
    const std::map<std::vector<std::uint32_t>, std::vector<std::uint32_t>>& keys;
    /// What replaces a key that is not among them.
    std::vector<std::uint32_t> otherwise;
    Tolerance tolerance;
};

std::uint64_t Encoder::address(const BufferRange& range) {
    if (range.buffer == BufferId::None) {
        return 0;
    }
    const std::uint64_t base = state_.resources.buffer(range.buffer).address;
    if (base == 0) {
        throw BadInput(fmt::format("ray tracing uses buffer \"{}\", which has no device address",
                                   state_.objects.name(range.buffer)));
    }
    return base + range.offset;
}

std::uint64_t Encoder::work_space(std::uint64_t size, VkBufferUsageFlags usage) {
    recording_.reusable = false;
    DeviceBuffer space =
        state_.memory.addressed_buffer(size + work_alignment, usage, Placement::DeviceBuffer);
    const std::uint64_t start = round_up(space.address, work_alignment);
    keep(recording_.commands->keep_alive, std::move(space));
    return start;
}

std::uint64_t Encoder::relocate(const Relocation& what, VkBufferUsageFlags usage) {
    std::vector<std::uint32_t> pairs;
    for (const auto& [recorded, real] : what.keys) {
        pairs.insert(pairs.end(), recorded.begin(), recorded.end());
        pairs.insert(pairs.end(), real.begin(), real.end());
    }
    pairs.insert(pairs.end(), what.otherwise.begin(), what.otherwise.end());
    DeviceBuffer table = state_.memory.addressed_buffer(pairs.size() * 4, 0, Placement::HostBuffer);
    std::memcpy(table.memory.mapped(), pairs.data(), pairs.size() * 4);

    const std::uint64_t size = what.records * what.target_stride;
    if (size / 4 > UINT32_MAX) {
        throw Unavailable("replay can't translate over 16 GiB of instances or shader records");
    }
    const auto words = [](std::uint64_t bytes) {
        return static_cast<std::uint32_t>(std::min<std::uint64_t>(bytes / 4, UINT32_MAX));
    };
    const Relocation::Job job{address(what.source),
                              work_space(size, usage),
                              table.address,
                              state_.pipelines.addresses.buffer().address,
                              static_cast<std::uint32_t>(what.records),
                              words(what.stride),
                              words(what.target_stride),
                              words(what.source.size),
                              words(what.stride),
                              words(what.key_offset),
                              count_of(what.otherwise),
                              count_of(what.keys),
                              what.tolerance};
    keep(recording_.commands->keep_alive, std::move(table));
    const Relocator& relocator = state_.pipelines.relocator();
    vkCmdBindPipeline(commands_, VK_PIPELINE_BIND_POINT_COMPUTE, relocator.pipeline);
    vkCmdPushConstants(commands_, relocator.layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof job,
                       &job);
    vkCmdDispatch(commands_, std::min(job.records / 64 + 1, 4096U), 1, 1);
    compute_ = pushed_ = {};
    recording_.may_miss = true;
    return job.target;
}

// The trace's barriers have made the source visible to the stage that it meant. These pass that on
// to the copy, and the copy's result back.
template <class F> void Encoder::as_part_of(VkPipelineStageFlags2 stage, F&& relocations) {
    constexpr VkPipelineStageFlags2 compute = VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT;
    BarrierCall().memory({stage}, {compute, VK_ACCESS_2_SHADER_READ_BIT}).record(commands_);
    relocations();
    BarrierCall()
        .memory({compute, VK_ACCESS_2_SHADER_WRITE_BIT}, {stage, VK_ACCESS_2_SHADER_READ_BIT})
        .record(commands_);
}

std::uint64_t Encoder::relocate_instances(const BuildInput& input) {
    std::map<std::vector<std::uint32_t>, std::vector<std::uint32_t>> keys;
    for (const StructureId id : state_.objects.structures()) {
        const DeviceStructure* made = state_.structures.find(id);
        const std::uint64_t recorded = state_.objects.get(id).address;
        if (made != nullptr && !made->top_level && recorded != 0) {
            keys[key_of(&recorded, sizeof recorded)] = key_of(&made->address, sizeof recorded);
        }
    }
    std::uint64_t result = 0;
    as_part_of(VK_PIPELINE_STAGE_2_ACCELERATION_STRUCTURE_BUILD_BIT_KHR, [&] {
        result =
            relocate({input.data,
                      input.count,
                      instance_bytes,
                      instance_bytes,
                      offsetof(VkAccelerationStructureInstanceKHR, accelerationStructureReference),
                      keys,
                      {0, 0},
                      Relocation::Zeros},
                     VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR);
    });
    return result;
}

VkAccelerationStructureGeometryKHR Encoder::geometry_of(const BuildInput& input) {
    VkAccelerationStructureGeometryKHR result{
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
        .geometryType = static_cast<VkGeometryTypeKHR>(input.primitive),
        .flags = (input.opaque ? VkFlags{VK_GEOMETRY_OPAQUE_BIT_KHR} : 0U) |
                 (input.any_hit_once ? VkFlags{VK_GEOMETRY_NO_DUPLICATE_ANY_HIT_INVOCATION_BIT_KHR}
                                     : 0U)};
    if (input.primitive == Primitive::Instances) {
        result.geometry.instances = {
            .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_INSTANCES_DATA_KHR,
            .data = {relocate_instances(input)}};
    } else if (input.primitive == Primitive::Boxes) {
        result.geometry.aabbs = {VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_AABBS_DATA_KHR,
                                 nullptr,
                                 {address(input.data)},
                                 input.stride};
    } else {
        state_.device.require_in_buffers(
            input.vertex_format, VK_FORMAT_FEATURE_ACCELERATION_STRUCTURE_VERTEX_BUFFER_BIT_KHR,
            "the vertices of an acceleration structure");
        result.geometry.triangles = {
            .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_TRIANGLES_DATA_KHR,
            .vertexFormat = to_vk(input.vertex_format),
            .vertexData = {address(input.data)},
            .vertexStride = input.stride,
            .maxVertex = std::max(input.vertex_count, 1U) - 1,
            .indexType = input.indices.buffer == BufferId::None
                             ? VK_INDEX_TYPE_NONE_KHR
                             : static_cast<VkIndexType>(input.index_type),
            .indexData = {address(input.indices)},
            .transformData = {address(input.transform)}};
    }
    return result;
}

const DeviceStructure& Encoder::built(StructureId id) {
    state_.device.require("accelerationStructure");
    recording_.reusable = false;
    const DeviceStructure* structure = state_.structures.find(id);
    if (structure == nullptr) {
        throw BadInput(fmt::format("acceleration structure \"{}\" is used before it is built",
                                   state_.objects.name(id)));
    }
    return *structure;
}

DeviceStructure& Encoder::to_build(StructureId id, bool top_level, std::uint64_t size) {
    const DeviceStructure* old = state_.structures.find(id);
    const bool is_new = old == nullptr;
    KeepAlive replaced;
    DeviceStructure& structure = state_.structures.prepare(id, top_level, size, replaced);
    if (top_level && (is_new || !replaced.empty())) {
        state_.descriptors.retire_groups_with(id, replaced);
        graphics_ = compute_ = rays_ = {};
    }
    KeepAlive& own = recording_.commands->keep_alive;
    own.insert(own.end(), replaced.begin(), replaced.end());
    state_.queues.keep_while_in_use(std::move(replaced));
    state_.device.instance.label(state_.device, VK_OBJECT_TYPE_BUFFER, structure.storage.handle,
                                 state_.objects.name(id));
    return structure;
}

void Encoder::add(const BuildStructure& build) {
    state_.device.require("accelerationStructure");
    require_queue(QueueKind::Compute, "a build");
    std::vector<VkAccelerationStructureGeometryKHR> geometries;
    std::vector<VkAccelerationStructureBuildRangeInfoKHR> ranges;
    std::vector<std::uint32_t> counts;
    std::vector<std::pair<Primitive, std::uint32_t>> shape;
    for (const BuildInput& input : build.inputs) {
        geometries.push_back(geometry_of(input));
        ranges.push_back({input.count});
        counts.push_back(input.count);
        shape.emplace_back(input.primitive, input.count);
    }
    const bool top_level = !shape.empty() && shape.front().first == Primitive::Instances;
    VkAccelerationStructureBuildGeometryInfoKHR info{
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR,
        .type = top_level ? VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR
                          : VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR,
        .flags = raw(build.flags),
        .geometryCount = count_of(geometries),
        .pGeometries = geometries.data()};
    VkAccelerationStructureBuildSizesInfoKHR sizes{
        VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR};
    vkGetAccelerationStructureBuildSizesKHR(state_.device,
                                            VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR, &info,
                                            counts.data(), &sizes);
    if (build.src != StructureId::None) {
        const DeviceStructure& source = built(build.src);
        if (source.flags != build.flags || source.shape != shape) {
            throw BadInput(
                fmt::format("an update of \"{}\" has other flags or counts than its build",
                            state_.objects.name(build.src)));
        }
        info.mode = VK_BUILD_ACCELERATION_STRUCTURE_MODE_UPDATE_KHR;
        info.srcAccelerationStructure = source.handle;
        sizes = {.accelerationStructureSize = source.size,
                 .buildScratchSize = sizes.updateScratchSize};
    }
    DeviceStructure& target = to_build(build.dst, top_level, sizes.accelerationStructureSize);
    target.flags = build.flags;
    target.shape = std::move(shape);
    info.dstAccelerationStructure = target.handle;
    info.scratchData = {work_space(sizes.buildScratchSize, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT)};
    // The list of ranges may not be null, even without a geometry.
    ranges.emplace_back();
    const VkAccelerationStructureBuildRangeInfoKHR* first_range = ranges.data();
    vkCmdBuildAccelerationStructuresKHR(commands_, 1, &info, &first_range);
}

void Encoder::add(const CopyStructure& copy) {
    require_queue(QueueKind::Compute, "a copy of an acceleration structure");
    const DeviceStructure& source = built(copy.src);
    if (copy.compact && !any(source.flags & BuildFlags::AllowCompaction)) {
        throw BadInput(fmt::format("\"{}\" is compacted, and was not built to allow that",
                                   state_.objects.name(copy.src)));
    }
    DeviceStructure& target = to_build(copy.dst, source.top_level, source.size);
    target.flags = source.flags;
    target.shape = source.shape;
    const VkCopyAccelerationStructureInfoKHR info{
        VK_STRUCTURE_TYPE_COPY_ACCELERATION_STRUCTURE_INFO_KHR, nullptr, source.handle,
        target.handle,
        copy.compact ? VK_COPY_ACCELERATION_STRUCTURE_MODE_COMPACT_KHR
                     : VK_COPY_ACCELERATION_STRUCTURE_MODE_CLONE_KHR};
    vkCmdCopyAccelerationStructureKHR(commands_, &info);
}

void Encoder::add(const QueryStructures& query) {
    require_queue(QueueKind::Compute, "a query of an acceleration structure");
    std::uint32_t index = query.first;
    for (const StructureId id : query.structures) {
        VkAccelerationStructureKHR handle = built(id).handle;
        vkCmdWriteAccelerationStructuresPropertiesKHR(
            commands_, 1, &handle, static_cast<VkQueryType>(state_.objects.get(query.pool).type),
            use_queries(query.pool).handle, index);
        mark_issued(query.pool, index++);
    }
}

void Encoder::add(const TraceRays& rays) {
    require_queue(QueueKind::Compute, "ray tracing");
    const DevicePipeline& pipeline = state_.pipelines.ray_tracing(rays.bindings.pipeline);
    const Pipeline& description = state_.objects.get(rays.bindings.pipeline);
    std::map<std::vector<std::uint32_t>, std::vector<std::uint32_t>> keys;
    // Unused records may hold anything, but rays can't start from a null handle.
    const std::vector<std::uint32_t> null(group_handle_bytes / 4);
    std::vector<std::uint32_t> some_generator = null;
    for (std::size_t index = 0; index < description.shader_groups.size(); ++index) {
        const ShaderGroup& group = description.shader_groups[index];
        const auto& real = keys[key_of(group.handle.data(), group_handle_bytes)] =
            key_of(&pipeline.group_handles[index * group_handle_bytes], group_handle_bytes);
        if (group.general >= 0 && description.shaders[group.general].stage == ShaderStage::Raygen) {
            some_generator = real;
        }
    }
    VkStridedDeviceAddressRegionKHR regions[4] = {};
    as_part_of(VK_PIPELINE_STAGE_2_RAY_TRACING_SHADER_BIT_KHR, [&] {
        for (std::size_t index = 0; index < std::size(regions); ++index) {
            const ShaderTable& table = rays.tables[index];
            const std::uint64_t size = table.records.size;
            if (size < group_handle_bytes) {
                continue;
            }
            const bool single = index == 0 || table.stride == 0;
            const std::uint64_t stride =
                single ? std::min<std::uint64_t>(size, state_.device.rays.maxShaderGroupStride)
                       : table.stride;
            const std::uint64_t records = single ? 1 : (size - group_handle_bytes) / stride + 1;
            const std::uint64_t padded = round_up(stride, record_alignment);
            if (padded > state_.device.rays.maxShaderGroupStride) {
                state_.device.lacks(fmt::format("shader records of {} bytes", stride));
            }
            regions[index] = {relocate({table.records, records, stride, padded, 0, keys,
                                        index == 0 ? some_generator : null,
                                        index == 0 ? Relocation::None : Relocation::All},
                                       VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR),
                              index != 0 && single ? 0 : padded, records * padded};
        }
    });
    bind(VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR, pipeline, rays.bindings);
    if (rays.indirect.buffer != BufferId::None) {
        state_.device.require("rayTracingPipelineTraceRaysIndirect");
        vkCmdTraceRaysIndirectKHR(commands_, &regions[0], &regions[1], &regions[2], &regions[3],
                                  address({rays.indirect.buffer, rays.indirect.offset}));
        return;
    }
    const auto [x, y, z] = rays.size;
    if (static_cast<double>(x) * y * z > state_.device.rays.maxRayDispatchInvocationCount) {
        state_.device.lacks(fmt::format("{}x{}x{} rays at once", x, y, z));
    }
    vkCmdTraceRaysKHR(commands_, &regions[0], &regions[1], &regions[2], &regions[3], x, y, z);
}

} // namespace barrier::backends::vulkan
