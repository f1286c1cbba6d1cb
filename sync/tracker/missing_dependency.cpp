#include "sync/tracker/missing_dependency.h"

namespace barrier::sync {
namespace {

constexpr Stage both_tests = Stage::EarlyFragmentTests | Stage::LateFragmentTests;

/// Which of the two tests runs is the device's choice, so a barrier names both.
Stage with_both_tests(Stage stage) { return any(stage & both_tests) ? stage | both_tests : stage; }

} // namespace

bool is_certain(const Conflict& conflict) {
    const PastAccess& earlier = conflict.earlier;
    if (earlier.grade == Grade::Possible || conflict.later.grade == Grade::Possible ||
        (earlier.atomic && conflict.later.atomic)) {
        return false;
    }
    if (conflict.later.stage != Stage::Host) {
        return true;
    }
    // A mapping that the host could read is no proof that it does; and a ring of vertices is bound
    // to its end, past what an indexed draw fetches.
    const bool geometry = any(earlier.access & (Access::VertexAttributeRead | Access::IndexRead));
    return (conflict.later.writes || !conflict.ordering.ordered) &&
           !(geometry && earlier.grade == Grade::Bounded);
}

bool serves_host_read(const Dependency& dependency) {
    return any(dependency.dst_stages & Stage::Host) &&
           any(dependency.dst_access & (Access::HostRead | Access::MemoryRead));
}

void add_destination(Dependency& dependency, const Use& use) {
    dependency.dst_stages |= with_both_tests(use.stage);
    dependency.dst_access |= use.access;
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
        masks.src_stages = with_both_tests(to_mask(earlier.stage));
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

} // namespace barrier::sync
