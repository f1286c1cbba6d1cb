// Each command by itself.
#include <algorithm>

#include "format/commands.h"
#include "format/validate/support.h"
#include "format/validate/validate.h"

namespace barrier::validation {
namespace {

// Masks, layouts and aspects may all be wrong: judging them is the checker's job.
void validate_op(const Barrier& barrier, const Objects& objects) {
    for (const Dependency& dependency : barrier.dependencies) {
        require(dependency.buffer == BufferId::None || dependency.image == ImageId::None,
                "a dependency is on a buffer or an image, not on both");
        if (dependency.buffer != BufferId::None) {
            require_bytes(objects.get(dependency.buffer), dependency.bytes, "the barrier covers");
        } else if (dependency.image != ImageId::None) {
            require_range(objects.get(dependency.image), dependency.range, "the barrier covers");
        }
    }
}

void validate_op(const SetEvent& set, const Objects& objects) {
    need(objects, set.event, "the event");
    validate_op(set.barrier, objects);
}

void validate_op(const ResetEvent& reset, const Objects& objects) {
    need(objects, reset.event, "the event");
}

void validate_op(const WaitEvent& wait, const Objects& objects) {
    for (const EventId event : wait.events) {
        need(objects, event, "an event");
    }
    validate_op(wait.barrier, objects);
}

bool is_dynamic(const BindingLayout& binding) {
    return binding.type == DescriptorType::UniformBufferDynamic ||
           binding.type == DescriptorType::StorageBufferDynamic;
}

/// Stages and flags may differ: drivers don't mind, and programs get them wrong.
bool same_slots(const BindGroupLayout& a, const BindGroupLayout& b) {
    return std::equal(a.bindings.begin(), a.bindings.end(), b.bindings.begin(), b.bindings.end(),
                      [](const BindingLayout& x, const BindingLayout& y) {
                          return x.binding == y.binding && x.type == y.type && x.count == y.count;
                      });
}

/// Takes the group's dynamic offsets off the front of `offsets`.
void take_dynamic_offsets(const BindGroup& group, const BindGroupLayout& layout,
                          std::span<const std::uint32_t>& offsets, const Objects& objects) {
    auto descriptor = group.descriptors.begin();
    for (const BindingLayout& binding : layout.bindings) {
        if (!is_dynamic(binding)) {
            continue;
        }
        require(binding.count <= offsets.size(), "it has fewer dynamic offsets than its groups");
        for (; descriptor != group.descriptors.end() && descriptor->binding <= binding.binding;
             ++descriptor) {
            // Programs bind a whole buffer and then add an offset, so only the start must fit.
            if (descriptor->binding == binding.binding && descriptor->buffer != BufferId::None) {
                require_bytes(objects.get(descriptor->buffer),
                              {descriptor->offset + offsets[descriptor->element], 0},
                              "a dynamic offset leads to");
            }
        }
        offsets = offsets.subspan(binding.count);
    }
}

/// Vertices stands for both kinds of graphics pipeline. Returns the pipeline's own kind.
PipelineKind validate_bindings(const Bindings& bindings, PipelineKind wanted,
                               const Objects& objects) {
    const Pipeline& pipeline = need(objects, bindings.pipeline, "the pipeline");
    const PipelineKind kind = kind_of(pipeline);
    if ((kind == PipelineKind::Mesh ? PipelineKind::Vertices : kind) != wanted) {
        constexpr const char* words[] = {"compute", "graphics", "mesh", "ray tracing"};
        reject("{} is not a {} pipeline", named("pipeline", raw(pipeline.id), pipeline.name),
               words[static_cast<std::size_t>(wanted)]);
    }
    require_at_most(bindings.constants.size(), limits::constant_bytes, "the push constants' size");
    require_at_most(bindings.groups.size(), limits::bind_groups, "the group count");
    const std::vector<BindGroupLayoutId>& expected = objects.get(pipeline.layout).groups;
    std::span<const std::uint32_t> offsets = bindings.dynamic_offsets;
    for (std::size_t set = 0; set < bindings.groups.size(); ++set) {
        if (bindings.groups[set] == BindGroupId::None) {
            continue;
        }
        const BindGroup& group = objects.get(bindings.groups[set]);
        const BindGroupLayout& layout = objects.get(group.layout);
        if (set >= expected.size() || expected[set] == BindGroupLayoutId::None ||
            (expected[set] != group.layout && !same_slots(layout, objects.get(expected[set])))) {
            reject("the group at set {} doesn't match the layout of {}", set,
                   named("pipeline", raw(pipeline.id), pipeline.name));
        }
        take_dynamic_offsets(group, layout, offsets, objects);
    }
    require(offsets.empty(), "it has more dynamic offsets than its groups");
    return kind;
}

void validate_indirect(const Indirect& indirect, std::uint64_t words, const Objects& objects) {
    if (indirect.buffer == BufferId::None) {
        require(indirect.count_buffer == BufferId::None, "a count buffer needs an indirect buffer");
        return;
    }
    require(indirect.offset % 4 == 0 && indirect.count_offset % 4 == 0,
            "the offset of its arguments or of its count is no multiple of 4");
    std::uint64_t count = indirect.count;
    if (indirect.count_buffer != BufferId::None) {
        require_bytes(objects.get(indirect.count_buffer), {indirect.count_offset, 4},
                      "the count is in");
        // Programs pass a maximum that no buffer holds.
        count = std::min<std::uint64_t>(count, 1);
    }
    if (count != 0) {
        require_bytes(objects.get(indirect.buffer),
                      {indirect.offset, (count - 1) * indirect.stride + words * 4},
                      "the arguments are in");
    }
    require(indirect.count <= 1 || indirect.stride % 4 == 0,
            "the stride of its arguments is no multiple of 4");
}

// Which vertices and indices a draw reaches is the device's matter, as with a shader's accesses.
void validate_op(const Draw& draw, const Objects& objects) {
    const PipelineKind kind = validate_bindings(draw.bindings, PipelineKind::Vertices, objects);
    need(objects, draw.state, "the render state");
    if (const Indirect& counted = draw.indirect; counted.vertex_bytes != 0) {
        require(kind == PipelineKind::Vertices && !draw.indexed && counted.count == 1 &&
                    counted.buffer != BufferId::None && counted.count_buffer == BufferId::None,
                "a count of bytes is for one indirect draw of vertices, without indices");
        validate_indirect(counted, 1, objects);
        return;
    }
    if (kind == PipelineKind::Mesh) {
        require(!draw.indexed, "a draw with a mesh pipeline can't be indexed");
        validate_indirect(draw.indirect, 3, objects);
        return;
    }
    require(draw.groups == Extent3{}, "only a draw with a mesh pipeline has groups");
    validate_indirect(draw.indirect, draw.indexed ? 5 : 4, objects);
    if (draw.indexed) {
        need(objects, need(objects, draw.geometry, "the geometry").indices.buffer,
             "the index buffer");
    }
}

/// For a dispatch or a trace of rays, which reads one extent.
void validate_indirect_extent(const Indirect& indirect, const Objects& objects) {
    require(indirect.count_buffer == BufferId::None, "only a draw can have a count buffer");
    validate_indirect({.buffer = indirect.buffer, .offset = indirect.offset}, 3, objects);
}

void validate_op(const Dispatch& dispatch, const Objects& objects) {
    validate_bindings(dispatch.bindings, PipelineKind::Compute, objects);
    validate_indirect_extent(dispatch.indirect, objects);
    const Offset3 first = dispatch.first_group;
    require(std::min({first.x, first.y, first.z}) >= 0, "the first group is negative");
}

void validate_op(const TraceRays& rays, const Objects& objects) {
    validate_bindings(rays.bindings, PipelineKind::RayTracing, objects);
    validate_indirect_extent(rays.indirect, objects);
    validate_shader_tables(rays, objects);
}

void validate_feedback_ranges(const std::vector<BufferRange>& ranges, std::uint64_t least_bytes,
                              const Objects& objects) {
    require_at_most(ranges.size(), limits::feedback_targets, "its count of buffers");
    for (const BufferRange& range : ranges) {
        if (const Buffer* buffer = objects.find(range.buffer)) {
            require(range.offset % 4 == 0, "an offset of transform feedback is no multiple of 4");
            require_bytes(*buffer, {range.offset, std::max(range.size, least_bytes)},
                          "transform feedback uses");
        }
    }
}

void validate_op(const BeginFeedback& begin, const Objects& objects) {
    validate_feedback_ranges(begin.targets, 0, objects);
    validate_feedback_ranges(begin.counters, 4, objects);
}

void validate_op(const EndFeedback& end, const Objects& objects) {
    validate_feedback_ranges(end.counters, 4, objects);
}

void validate_op(const BeginPass& pass, const Objects& objects) { validate_pass(pass, objects); }

void validate_op(const ResetQueries& reset, const Objects& objects) {
    require_queries(need(objects, reset.pool, "the query pool"), reset.first, reset.count);
}

void require_query(QueryPoolId id, std::uint32_t query, bool timestamp, const Objects& objects) {
    const QueryPool& pool = need(objects, id, "the query pool");
    require_queries(pool, query, 1);
    if ((pool.type == QueryType::Timestamp) != timestamp || measures_structures(pool.type)) {
        reject("the command doesn't suit a pool of {} queries", to_string(pool.type));
    }
}

void validate_op(const BeginQuery& begin, const Objects& objects) {
    require_query(begin.pool, begin.query, false, objects);
}

void validate_op(const EndQuery& end, const Objects& objects) {
    require_query(end.pool, end.query, false, objects);
}

void validate_op(const WriteTimestamp& write, const Objects& objects) {
    require_query(write.pool, write.query, true, objects);
}

void validate_op(const CopyQueryResults& copy, const Objects& objects) {
    const QueryPool& pool = need(objects, copy.pool, "the query pool");
    const Buffer& buffer = need(objects, copy.buffer, "the buffer");
    require_queries(pool, copy.first, copy.count);
    require_bytes(buffer, copy.bytes, "the results go to");
    if (copy.count == 0) {
        return;
    }
    std::uint64_t values = values_in_query(pool);
    values += any(copy.flags & QueryResult::WithAvailability) ? 1 : 0;
    const std::uint64_t last = (copy.count - 1) * std::min(copy.stride, limits::resource_bytes);
    const std::uint64_t size = values * (any(copy.flags & QueryResult::Result64) ? 8 : 4);
    require_bytes(buffer, {copy.bytes.offset, last + size}, "the results go to");
}

// These hold nothing that could be wrong by itself.
void validate_op(const EndPass& /*op*/, const Objects& /*objects*/) {}
void validate_op(const ClearAttachments& /*op*/, const Objects& /*objects*/) {}
void validate_op(const BeginLabel& /*op*/, const Objects& /*objects*/) {}
void validate_op(const EndLabel& /*op*/, const Objects& /*objects*/) {}
void validate_op(const InsertLabel& /*op*/, const Objects& /*objects*/) {}
void validate_op(const Unsupported& /*op*/, const Objects& /*objects*/) {}

} // namespace
} // namespace barrier::validation

void barrier::validate(const Command& command, const Objects& objects) {
    using namespace validation;
    if (const Condition* condition = condition_of(command.op)) {
        require(condition->offset % 4 == 0, "the offset of its condition is no multiple of 4");
        require_bytes(objects.get(condition->buffer), {condition->offset, 4},
                      "the condition is in");
    }
    std::visit([&](const auto& op) { validate_op(op, objects); }, command.op);
}
