// Acceleration structures: their creation, builds, copies and queries.
#include "capture/layer/state/capture.h"
#include "capture/layer/state/device.h"
#include "format/formats.h"

namespace barrier::layer {
namespace {

using BuildInfo = VkAccelerationStructureBuildGeometryInfoKHR;
using BuildRange = VkAccelerationStructureBuildRangeInfoKHR;

/// Turns one build's addresses into ranges of buffers.
class BuildReader {
public:
    explicit BuildReader(Capture& capture) : capture_(capture) {}

    BuildStructure read(const BuildInfo& info, std::span<const BuildRange> ranges) {
        const bool updates = info.mode == VK_BUILD_ACCELERATION_STRUCTURE_MODE_UPDATE_KHR;
        BuildStructure build{.dst = structure_id(capture_, info.dstAccelerationStructure),
                             .src = updates ? structure_id(capture_, info.srcAccelerationStructure)
                                            : StructureId{},
                             .flags = known_flags<BuildFlags>(info.flags)};
        std::vector<std::uint32_t> counts;
        for (std::size_t i = 0; i < ranges.size(); ++i) {
            build.inputs.push_back(
                input(info.pGeometries != nullptr ? info.pGeometries[i] : *info.ppGeometries[i],
                      ranges[i]));
            counts.push_back(ranges[i].primitiveCount);
        }
        VkAccelerationStructureBuildSizesInfoKHR sizes{
            VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR};
        capture_.device.next.GetAccelerationStructureBuildSizesKHR(
            capture_.device.handle, VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR, &info,
            counts.data(), &sizes);
        build.scratch = at(info.scratchData.deviceAddress, 0,
                           updates ? sizes.updateScratchSize : sizes.buildScratchSize);
        return build;
    }

    const char* unsupported = nullptr;

private:
    BufferRange at(VkDeviceAddress base, std::uint64_t offset, std::uint64_t size) {
        const auto range = range_at(capture_, base == 0 ? 0 : base + offset, size);
        if (!range) {
            unsupported = "a build of an acceleration structure from outside any buffer";
        }
        return range.value_or(BufferRange{});
    }

    static std::uint64_t strided_size(std::uint64_t count, std::uint64_t stride,
                                      std::uint64_t each) {
        return count == 0 ? 0 : (count - 1) * stride + each;
    }

    BuildInput input(const VkAccelerationStructureGeometryKHR& geometry, const BuildRange& range) {
        BuildInput input{
            .count = range.primitiveCount,
            .opaque = (geometry.flags & VK_GEOMETRY_OPAQUE_BIT_KHR) != 0,
            .any_hit_once =
                (geometry.flags & VK_GEOMETRY_NO_DUPLICATE_ANY_HIT_INVOCATION_BIT_KHR) != 0};
        if (geometry.geometryType == VK_GEOMETRY_TYPE_TRIANGLES_KHR) {
            read_triangles(input, geometry.geometry.triangles, range);
        } else if (geometry.geometryType == VK_GEOMETRY_TYPE_AABBS_KHR) {
            const auto& boxes = geometry.geometry.aabbs;
            input.primitive = Primitive::Boxes;
            input.stride = boxes.stride;
            input.data = at(boxes.data.deviceAddress, range.primitiveOffset,
                            strided_size(input.count, boxes.stride, sizeof(VkAabbPositionsKHR)));
        } else if (geometry.geometry.instances.arrayOfPointers == VK_FALSE) {
            input.primitive = Primitive::Instances;
            input.stride = sizeof(VkAccelerationStructureInstanceKHR);
            input.data = at(geometry.geometry.instances.data.deviceAddress, range.primitiveOffset,
                            input.count * input.stride);
        } else {
            unsupported = "a build of an acceleration structure from pointers to instances";
        }
        return input;
    }

    void read_triangles(BuildInput& input,
                        const VkAccelerationStructureGeometryTrianglesDataKHR& given,
                        const BuildRange& range) {
        const bool indexed = given.indexType != VK_INDEX_TYPE_NONE_KHR;
        const std::uint64_t corners = std::uint64_t{3} * input.count;
        input.stride = given.vertexStride;
        input.vertex_format = static_cast<Format>(given.vertexFormat);
        const std::uint64_t each = format_info(input.vertex_format).block_bytes;
        const std::uint64_t vertices =
            indexed && corners > 0 ? std::uint64_t{given.maxVertex} + 1 : corners;
        input.data = at(given.vertexData.deviceAddress,
                        range.firstVertex * input.stride + (indexed ? 0 : range.primitiveOffset),
                        strided_size(vertices, input.stride, each));
        // Programs often give their count of vertices as the highest index.
        if (input.data.size >= each) {
            input.vertex_count =
                input.stride == 0 ? vertices : (input.data.size - each) / input.stride + 1;
        }
        if (indexed) {
            input.index_type = static_cast<IndexType>(given.indexType);
            input.indices = at(given.indexData.deviceAddress, range.primitiveOffset,
                               corners * (input.index_type == IndexType::Uint16 ? 2 : 4));
        }
        input.transform = at(given.transformData.deviceAddress, range.transformOffset,
                             sizeof(VkTransformMatrixKHR));
    }

    Capture& capture_;
};

} // namespace

StructureId structure_id(Capture& capture, VkAccelerationStructureKHR handle) {
    StructureState* state = capture.resources.structures.find(handle);
    if (state == nullptr) {
        return {};
    }
    Structure& structure = state->structure;
    if (structure.id == StructureId::None) {
        const Buffer& buffer = capture.resources.buffers.get(state->buffer);
        const VkAccelerationStructureDeviceAddressInfoKHR which{
            VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_DEVICE_ADDRESS_INFO_KHR, nullptr, handle};
        structure.storage.buffer = buffer.id;
        structure.address = capture.device.next.GetAccelerationStructureDeviceAddressKHR(
            capture.device.handle, &which);
        structure.id = capture.builder.define(structure);
        const std::uint64_t begin = buffer.heap_offset + structure.storage.offset;
        state->heap = buffer.heap;
        state->bytes = {begin, begin + structure.storage.size};
        capture.host_memory.add_structure(structure.id, state->heap, state->bytes);
        ++capture.addressed_objects;
    }
    return structure.id;
}

void create_acceleration_structure(Capture& capture,
                                   const VkAccelerationStructureCreateInfoKHR* info,
                                   VkAccelerationStructureKHR* handle) {
    capture.resources.structures.add(
        *handle, {{.top_level = info->type == VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR,
                   .storage = {.offset = info->offset, .size = info->size}},
                  info->buffer});
    if (capture.resources.buffers.get(info->buffer).id != BufferId::None) {
        structure_id(capture, *handle);
    }
}

void destroy_acceleration_structure(Capture& capture, VkAccelerationStructureKHR handle) {
    if (const StructureState* state = capture.resources.structures.find(handle)) {
        capture.host_memory.remove_structure(state->structure.id, state->heap, state->bytes);
        capture.retire(state->structure.id);
        capture.resources.structures.erase(handle);
    }
}

void get_acceleration_structure_device_address(
    Capture& capture, const VkAccelerationStructureDeviceAddressInfoKHR* info) {
    structure_id(capture, info->accelerationStructure);
}

void cmd_build_acceleration_structures(CommandBuffer& recording, std::uint32_t count,
                                       const BuildInfo* infos, const BuildRange* const* ranges) {
    for (std::uint32_t i = 0; i < count; ++i) {
        BuildReader reader(*recording.capture);
        BuildStructure build = reader.read(infos[i], items(ranges[i], infos[i].geometryCount));
        if (reader.unsupported != nullptr) {
            recording.unsupported(reader.unsupported);
        } else {
            recording.add(std::move(build));
        }
    }
}

void cmd_copy_acceleration_structure(CommandBuffer& recording,
                                     const VkCopyAccelerationStructureInfoKHR* info) {
    recording.add(CopyStructure{structure_id(*recording.capture, info->src),
                                structure_id(*recording.capture, info->dst),
                                info->mode == VK_COPY_ACCELERATION_STRUCTURE_MODE_COMPACT_KHR});
}

void cmd_write_acceleration_structures_properties(CommandBuffer& recording, std::uint32_t count,
                                                  const VkAccelerationStructureKHR* handles,
                                                  VkQueryType /*type*/, VkQueryPool pool,
                                                  std::uint32_t first) {
    QueryStructures query{.pool = recording.capture->commands.query_pools.get(pool).pool.id,
                          .first = first};
    for (std::uint32_t i = 0; i < count; ++i) {
        query.structures.push_back(structure_id(*recording.capture, handles[i]));
        recording.queries.push_back({pool, first + i});
    }
    recording.add(std::move(query));
}

} // namespace barrier::layer
