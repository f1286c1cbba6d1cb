// The tracker's part for events.
#include "sync/tracker/tracker.h"

namespace barrier::sync {

void Tracker::set_event(const SetEvent& set, const Origin& origin) {
    const StageSet stages = source_stages(set.stages);
    if (set_events_.try_emplace(set.event, EventState{now_, stages, grants()}).second) {
        follow_event(set.event, stages, origin);
        last_on_event_[set.event] = {
            .time = now_, .queue = queue_, .stage = named_stages(set.stages), .origin = origin};
    }
}

void Tracker::reset_event(const ResetEvent& reset, const Origin& origin) {
    if (set_events_.erase(reset.event) != 0) {
        follow_event(reset.event, source_stages(reset.stages), origin);
        last_on_event_[reset.event] = {
            .time = now_, .queue = queue_, .stage = named_stages(reset.stages), .origin = origin};
    }
}

void Tracker::wait_events(const WaitEvent& wait, const Origin& origin) {
    StageSet after = 0;
    for (const Dependency& dependency : wait.barrier.dependencies) {
        after |= destination_stages(dependency.dst_stages) & device_stages;
    }
    std::vector<Source> sources;
    for (const EventId event : wait.events) {
        if (const auto set = set_events_.find(event); set != set_events_.end()) {
            sources.push_back({set->second.time, set->second.stages, &set->second.grants});
            last_on_event_[event] = {.time = now_,
                                     .queue = queue_,
                                     .stage = no_stage,
                                     .origin = origin,
                                     .marks = {{queue_, now_, after, after | no_stage}}};
        } else {
            waits_for_unset_.try_emplace(event, origin);
        }
    }
    // Work that came before the wait's own queue reached it is still behind full waits.
    sources.push_back({0, 0, &grants()});
    barrier(wait.barrier, sources, origin);
}

/// A set or a reset that changes an event must come after the last thing that was done with it.
void Tracker::follow_event(EventId event, StageSet stages, const Origin& origin) {
    const auto found = last_on_event_.find(event);
    if (found == last_on_event_.end()) {
        return;
    }
    const PastAccess& last = found->second;
    // One at the top of the pipe has run before anything later starts.
    if (last.stage == 0 || queue_order_.host().has_finished(last.queue, last.time)) {
        return;
    }
    const bool was_wait = !last.marks.empty();
    Clock before;
    grants().chain_into(before, stages | no_stage);
    before.stamp(queue_, Clock::Chained, stages, now_);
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

} // namespace barrier::sync
