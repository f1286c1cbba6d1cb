#include "sync/hazards/d3d12_sequence.h"

#include <algorithm>

#include <fmt/core.h>

#include "format/commands.h"
#include "sync/dialects/traits.h"

namespace barrier::sync {
namespace {

/// The states of a buffer that serve a use. A storage read may go through either kind of view,
/// unless its layout tells.
std::uint32_t states_for(const Use& use) {
    using namespace native_state;
    if (any(use.access &
            (Access::AccelerationStructureRead | Access::AccelerationStructureWrite))) {
        return common;
    }
    if (use.writes) {
        return any(use.access & Access::TransferWrite) ? copy_dest : unordered;
    }
    if (use.layout == Layout::ReadWrite) {
        return unordered;
    }
    switch (use.access) {
    case Access::TransferRead: return copy_source;
    case Access::IndexRead: return indices;
    case Access::IndirectCommandRead: return indirect;
    case Access::VertexAttributeRead:
    case Access::UniformRead: return vertices_and_constants;
    default:
        return (use.stage == Stage::FragmentShader ? pixel : non_pixel) |
               (use.access == Access::ShaderStorageRead && use.layout == Layout::Undefined
                    ? unordered
                    : common);
    }
}

/// Whether it has a legacy barrier that no optimizer replaces.
bool has_lasting_legacy_barrier(const Objects& objects, const Submission& submission) {
    bool found = false;
    bool in_pass = false;
    for_each_command(objects, submission, [&](const Command& command) {
        in_pass = std::holds_alternative<BeginPass>(command.op) ||
                  (in_pass && !std::holds_alternative<EndPass>(command.op));
        const auto* barrier = std::get_if<Barrier>(&command.op);
        if (barrier == nullptr || barrier->dialect != Dialect::D3d12Legacy) {
            return;
        }
        found = found || in_pass || is_required_call(command);
        for (const Dependency& entry : barrier->dependencies) {
            found = found || entry.split != Split::Whole ||
                    (barrier->origin != BarrierOrigin::Call && entry.buffer != BufferId::None &&
                     has_native_values(entry));
        }
    });
    return found;
}

} // namespace

bool D3d12Sequence::relies_on(const Command& command) {
    const Barrier* call = barrier_call(command);
    const auto changes_buffer = [](const Dependency& entry) {
        return entry.buffer != BufferId::None && entry.native_old_layout != entry.native_new_layout;
    };
    if (call == nullptr || call->dialect != Dialect::D3d12Legacy ||
        std::none_of(call->dependencies.begin(), call->dependencies.end(), changes_buffer)) {
        return false;
    }
    if (!stays_legacy_) {
        stays_legacy_ = has_lasting_legacy_barrier(objects_, submission_);
    }
    return *stays_legacy_;
}

template <class Ranged, class F> void D3d12Sequence::update_last(const Ranged& ranged, F&& visit) {
    IntervalMap<LastBarrier>& known = last_barriers_[resource_of(ranged)];
    const auto follow = [&](Span /*span*/, LastBarrier& last) { visit(last); };
    if (ranged.image == ImageId::None) {
        known.update({0, 1}, follow);
        return;
    }
    Subresources(objects_.get(ranged.image)).for_each_span(ranged.range, [&](Span span) {
        known.update(span, follow);
    });
}

void D3d12Sequence::invalid(ObjectId resource, const Origin& earlier, const Origin& later,
                            std::string_view cause, std::string_view fix) {
    report_({.kind = HazardKind::InvalidBarrier,
             .object = resource,
             .earlier = earlier,
             .later = later,
             .cause = cause,
             .fix = fix});
}

void D3d12Sequence::command(const Command& command, std::span<const Use> uses,
                            const Origin& origin) {
    for (const Use& use : uses) {
        if (use.buffer != BufferId::None && use.grade != Grade::Possible) {
            access(use, origin);
        }
        if (has_closed_any_ && use.grade != Grade::Possible) {
            check_open(use, origin);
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
        if (traits(barrier->dialect).is_d3d12 && !is_global(dependency)) {
            follow_split(dependency, origin);
        }
        if (barrier->dialect == Dialect::D3d12Enhanced) {
            enhanced(dependency, origin);
        } else if (barrier->dialect == Dialect::D3d12Legacy) {
            legacy(dependency, origin);
        }
    }
}

void D3d12Sequence::follow_split(const Dependency& dependency, const Origin& origin) {
    const bool begins = dependency.split == Split::Begin;
    has_closed_any_ = has_closed_any_ || begins;
    if (!has_closed_any_) {
        return;
    }
    const std::array values{dependency.native_src_access, dependency.native_dst_access,
                            dependency.native_old_layout, dependency.native_new_layout};
    update_last(dependency, [&](LastBarrier& last) {
        if (last.split && (dependency.split != Split::End || last.split != values)) {
            invalid(resource_of(dependency), last.split_origin, origin,
                    "it follows the first half of a split barrier, and is not the matching second",
                    "end the split barrier first, with the values that began it");
        }
        last.split = begins ? std::optional(values) : std::nullopt;
        last.split_origin = begins ? origin : Origin{};
    });
}

void D3d12Sequence::check_open(const Use& use, const Origin& origin) {
    if (!last_barriers_.contains(resource_of(use))) {
        return;
    }
    update_last(use, [&](const LastBarrier& last) {
        // A texture has no layout between the halves, and one writer may go beside a buffer's
        // readers under enhanced barriers.
        if (last.split && legacy_ && use.buffer != BufferId::None) {
            invalid(resource_of(use), last.split_origin, origin,
                    "it is used between the halves of a split barrier",
                    "end the split barrier before this");
        } else if (last.shuts_off && last.globals_before == globals_) {
            invalid(resource_of(use), last.origin, origin,
                    "NO_ACCESS after a barrier promises that the submission doesn't use it again",
                    "name this use in that barrier's SyncAfter and AccessAfter");
        }
    });
}

void D3d12Sequence::enhanced(const Dependency& dependency, const Origin& origin) {
    const ObjectId id = resource_of(dependency);
    if (id == ObjectId::None) {
        ++globals_;
        return;
    }
    if (const Buffer* buffer = objects_.find(dependency.buffer)) {
        if (dependency.bytes.offset == 0 && dependency.bytes.size != buffer->size) {
            invalid(id, {}, origin, "a buffer barrier must cover the whole buffer",
                    "give UINT64_MAX as its size");
        }
        BufferState& known = buffers_[dependency.buffer];
        if (known.state != native_state::common && !known.promoted) {
            invalid(id, known.changed, origin,
                    "it changes between legacy and enhanced barriers only in COMMON",
                    "transition it to D3D12_RESOURCE_STATE_COMMON first");
        }
        known = {};
    }
    const bool shuts_off = dependency.native_dst_access == native_access::none;
    has_closed_any_ = has_closed_any_ || shuts_off;
    update_last(dependency, [&](LastBarrier& last) {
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
            invalid(id, last.origin, origin, cause,
                    "name the work between the two, as the first one's SyncAfter and the second "
                    "one's SyncBefore");
        }
        last = {origin,     dependency.native_dst_sync, globals_, shuts_off,
                last.split, last.split_origin};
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
        wrong_state(use.buffer, known,
                    serving == native_state::unordered ? serving
                                                       : serving & ~native_state::unordered,
                    false, origin);
    }
}

void D3d12Sequence::wrong_state(BufferId buffer, const BufferState& known, std::uint32_t needed,
                                bool in_barrier, const Origin& origin) {
    const std::string found = "D3D12_RESOURCE_STATE_" + legacy_state_text(known.state);
    const std::string wanted = "D3D12_RESOURCE_STATE_" + legacy_state_text(needed);
    report_(
        {.kind = HazardKind::LayoutMismatch,
         .object = object_id(buffer),
         .earlier = known.changed,
         .later = origin,
         .cause = fmt::format("it {} {}, and is not in {}",
                              known.promoted ? "was promoted to" : "was put into", found, wanted),
         .fix = in_barrier ? fmt::format("give {} as the state before", found)
                           : fmt::format("transition it from {} to {}", found, wanted)});
}

} // namespace barrier::sync
