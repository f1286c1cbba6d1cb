#include "sync/tracker/events.h"

namespace barrier::sync {

void Events::set(const SetEvent& set, const QueueGuarantees& guarantees, const Moment& at,
                 const Origin& origin) {
    if (set_.try_emplace(set.event, Set{at.now, source_stages(set.stages), guarantees}).second) {
        change(set.event, set.stages, guarantees, at, origin);
    }
}

void Events::reset(const ResetEvent& reset, const QueueGuarantees& guarantees, const Moment& at,
                   const Origin& origin) {
    if (set_.erase(reset.event) != 0) {
        change(reset.event, reset.stages, guarantees, at, origin);
    }
}

std::vector<Source> Events::wait(const WaitEvent& wait, const Moment& at, const Origin& origin) {
    StageSet after = 0;
    for (const Dependency& dependency : wait.barrier.dependencies) {
        after |= destination_stages(dependency.dst_stages) & device_stages;
    }
    std::vector<Source> sources;
    for (const EventId event : wait.events) {
        if (const auto set = set_.find(event); set != set_.end()) {
            sources.push_back({set->second.time, set->second.stages, &set->second.guarantees});
            last_commands_[event] = {.time = at.now,
                                     .queue = at.queue,
                                     .stage = no_stage,
                                     .origin = origin,
                                     .marks = {{at.queue, at.now, after, after | no_stage}}};
        } else {
            waits_for_unset_.try_emplace(event, origin);
        }
    }
    return sources;
}

void Events::set_on_host(const HostSetEvent& change) {
    if (change.set) {
        set_.try_emplace(change.event);
        waits_for_unset_.erase(change.event);
    } else {
        set_.erase(change.event);
    }
}

/// A set or a reset that changes an event must come after the last thing that was done with it.
void Events::change(EventId event, Stage stages, const QueueGuarantees& guarantees,
                    const Moment& at, const Origin& origin) {
    const PastAccess last = std::exchange(
        last_commands_[event],
        {.time = at.now, .queue = at.queue, .stage = named_stages(stages), .origin = origin});
    // One at the top of the pipe has run before anything later starts.
    if (last.stage == 0 || host_.has_finished(last.queue, last.time)) {
        return;
    }
    const bool was_wait = !last.marks.empty();
    Clock before;
    guarantees.chain_into(before, source_stages(stages) | no_stage);
    before.stamp(at.queue, Clock::Chained, source_stages(stages), at.now);
    listener_.on_event_order(
        {.kind = was_wait ? HazardKind::WriteAfterRead : HazardKind::WriteAfterWrite,
         .object = object_id(event),
         .earlier = last.origin,
         .later = origin,
         .cause = "no execution dependency keeps the two commands on the event in order",
         .fix = was_wait ? "give the reset the stages that the wait holds back"
                         : "put a barrier from the first one's stages to the second one's between"},
        before.follows(last));
}

void Events::forget(EventId event) {
    set_.erase(event);
    last_commands_.erase(event);
}

void Events::finish() {
    for (const auto& [event, origin] : waits_for_unset_) {
        listener_.on_fault({.kind = HazardKind::Deadlock,
                            .object = object_id(event),
                            .later = origin,
                            .cause = "nothing sets the event that it waits for",
                            .fix = "set the event earlier on the same queue, or on the host"});
    }
}

} // namespace barrier::sync
