// Draws and dispatches, each made to stand alone from what is bound.
#include <cstring>

#include "capture/layer/calls/graphics_state.h"
#include "capture/layer/state/capture.h"

namespace barrier::layer {
namespace {

/// Returns the position from 1 of a value in a piece's table. Programs often set what is already
/// set, so the last few entries are searched first.
template <class T> auto table_position(std::vector<Shareable<T>>& table, T value) {
    using Position = decltype(T::id);
    for (std::size_t at = table.size(); at > 0 && table.size() - at < 4; --at) {
        if (table[at - 1].value == value) {
            return static_cast<Position>(at);
        }
    }
    table.push_back({std::move(value)});
    return static_cast<Position>(table.size());
}

Geometry used_geometry(const Geometry& bound, const RenderState& render, bool indexed) {
    Geometry used;
    for (const VertexBinding& binding : render.vertex_bindings) {
        if (binding.binding < bound.vertices.size()) {
            grown_to(used.vertices, binding.binding) = bound.vertices[binding.binding];
        }
    }
    if (indexed) {
        used.indices = bound.indices;
        used.index_type = bound.index_type;
    }
    return used;
}

template <class Arguments>
void add_indirect_draw(CommandBuffer& recording, VkBuffer buffer, VkDeviceSize offset,
                       std::uint32_t count, std::uint32_t stride, VkBuffer count_buffer = {},
                       VkDeviceSize count_offset = 0) {
    auto& buffers = recording.capture->resources.buffers;
    constexpr bool indexed = std::is_same_v<Arguments, VkDrawIndexedIndirectCommand>;
    constexpr std::uint32_t packed = sizeof(Arguments);
    Indirect indirect{buffers.get(buffer).id, offset, count, count > 1 ? stride : packed};
    if (count_buffer != VK_NULL_HANDLE) {
        indirect.count_buffer = buffers.get(count_buffer).id;
        indirect.count_offset = count_offset;
    }
    add_draw(recording, {.indexed = indexed, .indirect = indirect});
}

void add_dispatch(CommandBuffer& recording, Dispatch&& dispatch) {
    if (std::optional<Bindings> bindings = current_bindings(recording, recording.compute)) {
        dispatch.bindings = std::move(*bindings);
        recording.add(std::move(dispatch));
    }
}

template <class T> const T& strided(const T* first, std::uint32_t index, std::uint32_t stride) {
    return *reinterpret_cast<const T*>(reinterpret_cast<const char*>(first) +
                                       std::size_t{index} * stride);
}

} // namespace

BufferRange bound_range(Capture& capture, VkBuffer handle, VkDeviceSize offset, VkDeviceSize size) {
    const Buffer* buffer = capture.resources.buffers.find(handle);
    return buffer == nullptr ? BufferRange{}
                             : BufferRange{buffer->id, offset, resolve_size(*buffer, offset, size)};
}

void add_draw(CommandBuffer& recording, Draw&& draw) {
    if (draw.indexed && recording.bound_geometry.indices.buffer == BufferId::None) {
        return recording.unsupported("an indexed draw without an index buffer");
    }
    std::optional<Bindings> bindings = current_bindings(recording, recording.graphics);
    if (!bindings) {
        return;
    }
    Piece& piece = recording.piece();
    if (recording.render_state == RenderStateId::None) {
        GraphicsState state = fold_state(*recording.graphics.pipeline, recording.set_state);
        const std::vector<std::uint32_t>& locations = recording.local_reads.locations;
        for (std::size_t index = 0; index < locations.size(); ++index) {
            if (locations[index] == VK_ATTACHMENT_UNUSED) {
                grown_to(state.render.blends, index) = {.write_mask = {}};
            }
        }
        recording.render_state = table_position(piece.render_states, std::move(state.render));
        recording.dynamic_state = table_position(piece.dynamic_states, std::move(state.dynamic));
        recording.geometry = {};
    }
    if (recording.geometry == GeometryId::None || recording.geometry_is_indexed != draw.indexed) {
        const RenderState& render = piece.render_states[raw(recording.render_state) - 1].value;
        recording.geometry = table_position(
            piece.geometries, used_geometry(recording.bound_geometry, render, draw.indexed));
        recording.geometry_is_indexed = draw.indexed;
    }
    draw.bindings = std::move(*bindings);
    draw.state = recording.render_state;
    draw.dynamic = recording.dynamic_state;
    draw.geometry = recording.geometry;
    recording.add(std::move(draw));
}

std::optional<Bindings> current_bindings(CommandBuffer& recording, BindPoint& point) {
    const auto& pipeline =
        &point == &recording.graphics ? mapped_pipeline(recording) : point.pipeline;
    if (const char* reason = pipeline ? pipeline->unsupported : "work without a pipeline") {
        recording.unsupported(reason);
        return std::nullopt;
    }
    Piece& piece = recording.piece();
    const PipelineLayoutState& layout = *pipeline->layout;
    Bindings bindings = recording.capture->spare_bindings.take();
    bindings.pipeline = pipeline_id(*recording.capture, *pipeline);
    bindings.groups.resize(layout.sets.size());
    for (std::size_t i = 0; i < std::min(layout.sets.size(), point.sets.size()); ++i) {
        BoundSet& bound = point.sets[i];
        // A set that was bound for another layout is one that this pipeline can't use.
        if (!bound.set || (bound.set->layout != layout.sets[i] &&
                           bound.set->layout->layout.value != layout.sets[i]->layout.value)) {
            continue;
        }
        if (bound.in_piece == BindGroupId::None) {
            piece.sets.push_back(bound.set);
            bound.in_piece = static_cast<BindGroupId>(piece.sets.size());
        }
        bindings.groups[i] = bound.in_piece;
        bindings.dynamic_offsets.insert(bindings.dynamic_offsets.end(),
                                        bound.dynamic_offsets.begin(), bound.dynamic_offsets.end());
    }
    bindings.constants.resize(layout.constant_bytes);
    std::copy_n(point.constants.begin(),
                std::min(point.constants.size(), bindings.constants.size()),
                bindings.constants.begin());
    return bindings;
}

void cmd_bind_pipeline(CommandBuffer& recording, VkPipelineBindPoint which, VkPipeline handle) {
    if (BindPoint* point = recording.bind_point(which)) {
        const auto& pipeline = recording.capture->pipelines.states.get(handle);
        if (point == &recording.graphics && point->pipeline != pipeline) {
            recording.change_state();
        }
        if (point == &recording.graphics) {
            recording.shader_objects.clear();
        }
        point->pipeline = pipeline;
    }
}

void cmd_push_constants(CommandBuffer& recording, VkPipelineLayout /*layout*/,
                        VkShaderStageFlags stages, std::uint32_t offset, std::uint32_t size,
                        const void* values) {
    for_each_bind_point(size > 0 ? stages : 0, [&](VkPipelineBindPoint which) {
        std::vector<std::uint8_t>& constants = recording.bind_point(which)->constants;
        grown_to(constants, offset + size - 1);
        std::memcpy(&constants[offset], values, size);
    });
}

void cmd_bind_index_buffer(CommandBuffer& recording, VkBuffer buffer, VkDeviceSize offset,
                           VkIndexType type) {
    recording.geometry = {};
    recording.bound_geometry.indices =
        bound_range(*recording.capture, buffer, offset, VK_WHOLE_SIZE);
    recording.bound_geometry.index_type = static_cast<IndexType>(type);
}

#ifdef VK_VERSION_1_4
void cmd_bind_index_buffer2(CommandBuffer& recording, VkBuffer buffer, VkDeviceSize offset,
                            VkDeviceSize size, VkIndexType type) {
    cmd_bind_index_buffer(recording, buffer, offset, type);
    recording.bound_geometry.indices = bound_range(*recording.capture, buffer, offset, size);
}

void cmd_push_constants2(CommandBuffer& recording, const VkPushConstantsInfo* info) {
    cmd_push_constants(recording, info->layout, info->stageFlags, info->offset, info->size,
                       info->pValues);
}
#endif

void cmd_bind_vertex_buffers2(CommandBuffer& recording, std::uint32_t first, std::uint32_t count,
                              const VkBuffer* buffers, const VkDeviceSize* offsets,
                              const VkDeviceSize* sizes, const VkDeviceSize* strides) {
    recording.geometry = {};
    for (std::uint32_t i = 0; i < count; ++i) {
        grown_to(recording.bound_geometry.vertices, first + i) =
            bound_range(*recording.capture, buffers[i], offsets[i],
                        sizes != nullptr ? sizes[i] : VK_WHOLE_SIZE);
        if (strides == nullptr) {
            continue;
        }
        GraphicsState& state = recording.change_state();
        grown_to(state.strides, first + i) = strides[i];
        // Of this and vkCmdSetVertexInputEXT, the later one sets the stride.
        for (VertexBinding& binding : state.render.vertex_bindings) {
            binding.stride = binding.binding == first + i ? strides[i] : binding.stride;
        }
    }
}

void cmd_bind_vertex_buffers(CommandBuffer& recording, std::uint32_t first, std::uint32_t count,
                             const VkBuffer* buffers, const VkDeviceSize* offsets) {
    cmd_bind_vertex_buffers2(recording, first, count, buffers, offsets, nullptr, nullptr);
}

void cmd_draw(CommandBuffer& recording, std::uint32_t count, std::uint32_t instances,
              std::uint32_t first, std::uint32_t first_instance) {
    add_draw(
        recording,
        {.count = count, .first = first, .instances = instances, .first_instance = first_instance});
}

void cmd_draw_indexed(CommandBuffer& recording, std::uint32_t count, std::uint32_t instances,
                      std::uint32_t first, std::int32_t vertex_offset,
                      std::uint32_t first_instance) {
    add_draw(recording, {.indexed = true,
                         .count = count,
                         .first = first,
                         .instances = instances,
                         .first_instance = first_instance,
                         .vertex_offset = vertex_offset});
}

void cmd_draw_multi(CommandBuffer& recording, std::uint32_t count, const VkMultiDrawInfoEXT* draws,
                    std::uint32_t instances, std::uint32_t first_instance, std::uint32_t stride) {
    for (std::uint32_t i = 0; i < count; ++i) {
        const VkMultiDrawInfoEXT& draw = strided(draws, i, stride);
        add_draw(recording, {.count = draw.vertexCount,
                             .first = draw.firstVertex,
                             .instances = instances,
                             .first_instance = first_instance,
                             .draw_index = i});
    }
}

void cmd_draw_multi_indexed(CommandBuffer& recording, std::uint32_t count,
                            const VkMultiDrawIndexedInfoEXT* draws, std::uint32_t instances,
                            std::uint32_t first_instance, std::uint32_t stride,
                            const std::int32_t* vertex_offset) {
    for (std::uint32_t i = 0; i < count; ++i) {
        const VkMultiDrawIndexedInfoEXT& draw = strided(draws, i, stride);
        add_draw(recording,
                 {.indexed = true,
                  .count = draw.indexCount,
                  .first = draw.firstIndex,
                  .instances = instances,
                  .first_instance = first_instance,
                  .vertex_offset = vertex_offset != nullptr ? *vertex_offset : draw.vertexOffset,
                  .draw_index = i});
    }
}

void cmd_draw_indirect(CommandBuffer& recording, VkBuffer buffer, VkDeviceSize offset,
                       std::uint32_t count, std::uint32_t stride) {
    add_indirect_draw<VkDrawIndirectCommand>(recording, buffer, offset, count, stride);
}

void cmd_draw_indexed_indirect(CommandBuffer& recording, VkBuffer buffer, VkDeviceSize offset,
                               std::uint32_t count, std::uint32_t stride) {
    add_indirect_draw<VkDrawIndexedIndirectCommand>(recording, buffer, offset, count, stride);
}

void cmd_draw_indirect_count(CommandBuffer& recording, VkBuffer buffer, VkDeviceSize offset,
                             VkBuffer count_buffer, VkDeviceSize count_offset, std::uint32_t most,
                             std::uint32_t stride) {
    add_indirect_draw<VkDrawIndirectCommand>(recording, buffer, offset, most, stride, count_buffer,
                                             count_offset);
}

void cmd_draw_indexed_indirect_count(CommandBuffer& recording, VkBuffer buffer, VkDeviceSize offset,
                                     VkBuffer count_buffer, VkDeviceSize count_offset,
                                     std::uint32_t most, std::uint32_t stride) {
    add_indirect_draw<VkDrawIndexedIndirectCommand>(recording, buffer, offset, most, stride,
                                                    count_buffer, count_offset);
}

void cmd_draw_mesh_tasks(CommandBuffer& recording, std::uint32_t x, std::uint32_t y,
                         std::uint32_t z) {
    add_draw(recording, {.groups = {x, y, z}});
}

void cmd_draw_mesh_tasks_indirect(CommandBuffer& recording, VkBuffer buffer, VkDeviceSize offset,
                                  std::uint32_t count, std::uint32_t stride) {
    add_indirect_draw<VkDrawMeshTasksIndirectCommandEXT>(recording, buffer, offset, count, stride);
}

void cmd_draw_mesh_tasks_indirect_count(CommandBuffer& recording, VkBuffer buffer,
                                        VkDeviceSize offset, VkBuffer count_buffer,
                                        VkDeviceSize count_offset, std::uint32_t most,
                                        std::uint32_t stride) {
    add_indirect_draw<VkDrawMeshTasksIndirectCommandEXT>(recording, buffer, offset, most, stride,
                                                         count_buffer, count_offset);
}

void cmd_dispatch(CommandBuffer& recording, std::uint32_t x, std::uint32_t y, std::uint32_t z) {
    add_dispatch(recording, {.groups = {x, y, z}});
}

void cmd_dispatch_base(CommandBuffer& recording, std::uint32_t first_x, std::uint32_t first_y,
                       std::uint32_t first_z, std::uint32_t x, std::uint32_t y, std::uint32_t z) {
    add_dispatch(recording,
                 {.groups = {x, y, z},
                  .first_group = std::bit_cast<Offset3>(Extent3{first_x, first_y, first_z})});
}

void cmd_dispatch_indirect(CommandBuffer& recording, VkBuffer buffer, VkDeviceSize offset) {
    add_dispatch(recording,
                 {.indirect = {recording.capture->resources.buffers.get(buffer).id, offset}});
}

} // namespace barrier::layer
