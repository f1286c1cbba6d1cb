#include "sync/tracker/missing_dependency.h"

namespace barrier::sync {
namespace {

constexpr Stage both_tests = Stage::EarlyFragmentTests | Stage::LateFragmentTests;

/// Which of the two tests runs is the device's choice, so a barrier names both.
Stage with_both_tests(Stage stage) { return any(stage & both_tests) ? stage | both_tests : stage; }

/// A fill and an update are clears, which older Khronos layers take for copies.
Stage with_copy(Stage stage, bool of_buffer) {
    return of_buffer && stage == Stage::Clear ? stage | Stage::Copy : stage;
}

} // namespace

bool is_certain(const Conflict& conflict) {
    const PastAccess& earlier = conflict.earlier;
    const Use& later = conflict.later;
    if (earlier.grade == Grade::Possible || later.grade == Grade::Possible ||
        (earlier.atomic && later.atomic) || earlier.caveat == Caveat::OtherData ||
        later.caveat == Caveat::OtherData) {
        return false;
    }
    if (earlier.caveat == Caveat::Sparse || later.caveat == Caveat::Sparse) {
        // Only a write of all that it may touch is sure to meet it.
        Span extent;
        conflict.resource.for_each_span(later, [&](Span span) { extent = span; });
        const Span read = earlier.writes ? extent : earlier.extent;
        if (conflict.resource.is_image ||
            read.within(earlier.writes ? earlier.extent : extent) != read) {
            return false;
        }
    }
    // A mapping that the host could read is no proof that it does. An image that can't be mapped
    // has been copied by the host.
    return later.stage != Stage::Host || later.writes || !conflict.ordering.ordered ||
           (conflict.resource.is_image && !conflict.resource.host_visible);
}

void add_destination(Dependency& dependency, const Use& use) {
    dependency.dst_stages |= with_both_tests(with_copy(use.stage, use.buffer != BufferId::None));
    dependency.dst_access |= use.access;
    // With multiview, the Khronos layer overlooks the load and holds the draws against the barrier.
    if (use.feeds_input) {
        dependency.dst_stages |= Stage::FragmentShader;
        dependency.dst_access |= Access::InputAttachmentRead;
    }
    // The rest of the pass follows its load without a barrier.
    if (use.role == Role::Load || use.role == Role::Attachment) {
        if (use.stage == Stage::ColorAttachmentOutput) {
            dependency.dst_access |= Access::ColorAttachmentWrite;
        } else {
            dependency.dst_access |= Access::DepthStencilAttachmentRead;
            dependency.dst_access |= use.layout != Layout::DepthStencilReadOnly
                                         ? Access::DepthStencilAttachmentWrite
                                         : Access::None;
        }
    }
}

Dependency masks_for(const Conflict& conflict, const QueueGuarantees& entry, QueueIndex queue) {
    const PastAccess& earlier = conflict.earlier;
    Dependency masks;
    if (earlier.queue != queue) {
        masks.src_stages = entry.source_for(earlier, queue);
    } else if (earlier.is_transition()) {
        masks.src_stages = source_chaining_to(earlier.marks.back().chain);
    } else {
        masks.src_stages =
            with_both_tests(with_copy(to_mask(earlier.stage), !conflict.resource.is_image));
        masks.src_access = earlier.access & write_accesses;
    }
    if (conflict.transition != nullptr) {
        const StageSet sources = named_stages(conflict.transition->src_stages) & device_stages;
        masks.dst_stages = sources != 0 ? to_mask(sources) : Stage::AllCommands;
    } else {
        add_destination(masks, conflict.later);
        masks.dst_access = earlier.writes ? masks.dst_access : Access::None;
    }
    return masks;
}

Dependency masks_to_write(const Conflict& conflict, const Tracker& tracker) {
    Dependency masks = masks_for(conflict, tracker.entry_guarantees(), tracker.queue());
    const auto is_old_write = [&](const PastAccess& access) {
        return tracker.is_write_of_earlier_submission(access);
    };
    if (conflict.kind == HazardKind::WriteAfterRead && conflict.cell != nullptr &&
        std::ranges::any_of(conflict.cell->accesses, is_old_write)) {
        add_destination(masks, conflict.later);
    }
    return masks;
}

} // namespace barrier::sync
