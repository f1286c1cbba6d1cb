#include "sync/hazards/d3d12_sequence.h"

#include <fmt/core.h>

#include "format/commands.h"
#include "sync/dialects/traits.h"

namespace barrier::sync {
namespace {

constexpr std::pair<std::uint32_t, std::string_view> state_names[] = {
    {native_state::vertices_and_constants, "VERTEX_AND_CONSTANT_BUFFER"},
    {native_state::indices, "INDEX_BUFFER"},
    {native_state::unordered, "UNORDERED_ACCESS"},
    {native_state::non_pixel, "NON_PIXEL_SHADER_RESOURCE"},
    {native_state::pixel, "PIXEL_SHADER_RESOURCE"},
    {native_state::indirect, "INDIRECT_ARGUMENT"},
    {native_state::copy_dest, "COPY_DEST"},
    {native_state::copy_source, "COPY_SOURCE"},
};

std::string state_text(std::uint32_t state) {
    std::string text;
    for (const auto& [flag, name] : state_names) {
        if ((state & flag) != 0) {
            text += fmt::format("{}{}", text.empty() ? "" : " | ", name);
        }
    }
    return text.empty() ? "COMMON" : text;
}

/// The states of a buffer that serve a use. A storage read may go through either kind of view.
std::uint32_t states_for(const Use& use) {
    using namespace native_state;
    if (any(use.access &
            (Access::AccelerationStructureRead | Access::AccelerationStructureWrite))) {
        return common;
    }
    if (use.writes) {
        return any(use.access & Access::TransferWrite) ? copy_dest : unordered;
    }
    switch (use.access) {
    case Access::TransferRead: return copy_source;
    case Access::IndexRead: return indices;
    case Access::IndirectCommandRead: return indirect;
    case Access::VertexAttributeRead:
    case Access::UniformRead: return vertices_and_constants;
    default:
        return (use.stage == Stage::FragmentShader ? pixel : non_pixel) |
               (use.access == Access::ShaderStorageRead ? unordered : common);
    }
}

} // namespace

void D3d12Sequence::command(const Command& command, std::span<const Use> uses,
                            const Origin& origin) {
    for (const Use& use : uses) {
        if (use.buffer != BufferId::None && use.grade != Grade::Possible) {
            access(use, origin);
        }
    }
    const auto* barrier = std::get_if<Barrier>(&command.op);
    if (barrier == nullptr) {
        return;
    }
    if (barrier->origin == BarrierOrigin::Call) {
        legacy_ = barrier->dialect == Dialect::D3d12Legacy;
        if (!traits(barrier->dialect).is_d3d12) {
            // It may have put anything into any state.
            last_barriers_.clear();
            buffers_.clear();
        }
    }
    for (const Dependency& dependency : barrier->dependencies) {
        if (!has_native_values(dependency)) {
            continue;
        }
        if (barrier->dialect == Dialect::D3d12Enhanced) {
            enhanced(dependency, origin);
        } else if (barrier->dialect == Dialect::D3d12Legacy) {
            legacy(dependency, origin);
        }
    }
}

void D3d12Sequence::enhanced(const Dependency& dependency, const Origin& origin) {
    const ObjectId id = resource_of(dependency);
    if (id == ObjectId::None) {
        ++globals_;
        return;
    }
    const auto follow = [&](Span /*span*/, LastBarrier& last) {
        using native_sync::members;
        const std::uint32_t before = dependency.native_src_sync;
        std::string_view cause;
        if (last.origin.id == StepId::None) {
            // It is the first.
        } else if (before == 0 || last.sync_after == 0) {
            cause = "SYNC_NONE promises that no other barrier of the submission is on that side";
        } else if (last.globals_before == globals_ &&
                   (members(last.sync_after) & ~members(before)) != 0) {
            cause = "its SyncBefore doesn't contain the SyncAfter of the barrier before it";
        }
        if (!cause.empty()) {
            report_({.kind = HazardKind::InvalidBarrier,
                     .object = id,
                     .earlier = last.origin,
                     .later = origin,
                     .cause = cause,
                     .fix = "name the work between the two, as the first one's SyncAfter "
                            "and the second one's SyncBefore"});
        }
        last = {origin, dependency.native_dst_sync, globals_};
    };
    IntervalMap<LastBarrier>& known = last_barriers_[id];
    if (dependency.image == ImageId::None) {
        known.update({0, 1}, follow);
        return;
    }
    Subresources(objects_.get(dependency.image)).for_each_span(dependency.range, [&](Span span) {
        known.update(span, follow);
    });
}

void D3d12Sequence::legacy(const Dependency& dependency, const Origin& origin) {
    const std::uint32_t before = dependency.native_old_layout;
    // Upload and readback buffers never change state, and equal states are a UAV barrier.
    if (dependency.buffer == BufferId::None || objects_.get(dependency.buffer).host_visible ||
        before == dependency.native_new_layout || dependency.split == Split::Begin) {
        return;
    }
    BufferState& known = buffers_[dependency.buffer];
    // Which kind of view a storage read went through is not known.
    const bool either_view = known.promoted && (known.state & before) != 0;
    if (known.state != before && !known.promotes_to(before) && !either_view) {
        wrong_state(dependency.buffer, known, before, true, origin);
    }
    known = {{.state = dependency.native_new_layout}, origin};
}

void D3d12Sequence::access(const Use& use, const Origin& origin) {
    const std::uint32_t serving = states_for(use);
    BufferState& known = buffers_[use.buffer];
    if (serving == native_state::common || (known.state & serving) != 0) {
        return;
    }
    if (known.promotes_to(serving)) {
        known = {{.state = known.state | serving, .promoted = true}, origin};
    } else if (legacy_ && !objects_.get(use.buffer).host_visible) {
        wrong_state(use.buffer, known, use.writes ? serving : serving & ~native_state::unordered,
                    false, origin);
    }
}

void D3d12Sequence::wrong_state(BufferId buffer, const BufferState& known, std::uint32_t needed,
                                bool in_barrier, const Origin& origin) {
    const std::string found = state_text(known.state);
    report_({.kind = HazardKind::LayoutMismatch,
             .object = object_id(buffer),
             .earlier = known.changed,
             .later = origin,
             .cause = fmt::format("it {} {}, and is not in {}",
                                  known.promoted ? "was promoted to" : "was put into", found,
                                  state_text(needed)),
             .fix = in_barrier
                        ? fmt::format("give {} as the state before", found)
                        : fmt::format("transition it from {} to {}", found, state_text(needed))});
}

} // namespace barrier::sync
