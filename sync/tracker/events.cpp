#include "sync/tracker/events.h"

namespace barrier::sync {
namespace {

bool is_wait(const PastAccess& command) { return !command.marks.empty(); }

} // namespace

void Events::set(const SetEvent& set, const QueueGuarantees& guarantees, const Moment& at,
                 const Origin& origin) {
    const bool was_clear =
        set_.try_emplace(set.event, Set{at.queue, at.now, source_stages(set.stages), guarantees})
            .second;
    if (was_clear) {
        // These wait for this very set.
        std::erase_if(last_commands_[set.event], is_wait);
    }
    change(set.event, set.stages, was_clear, guarantees, at, origin);
}

void Events::reset(const ResetEvent& reset, const QueueGuarantees& guarantees, const Moment& at,
                   const Origin& origin) {
    change(reset.event, reset.stages, set_.erase(reset.event) != 0, guarantees, at, origin);
}

std::vector<Source> Events::wait(const WaitEvent& wait, const Moment& at, const Origin& origin) {
    StageSet after = 0;
    AccessGuarantee for_host{at.queue, at.now};
    for (const Dependency& dependency : wait.barrier.dependencies) {
        after |= destination_stages(dependency.dst_stages) & device_stages;
        if (takes_host_writes(dependency)) {
            for_host.visible.add(
                access_pairs(named_stages(dependency.dst_stages), dependency.dst_access));
        }
    }
    const AccessGuarantee mark{at.queue, at.now, after, after | no_stage};
    std::vector<Source> sources;
    for (const EventId event : wait.events) {
        Time set_at = 0;
        const auto set = set_.find(event);
        if (set != set_.end() && set->second.time != 0 && set->second.queue != at.queue) {
            listener_.on_fault(
                {.kind = HazardKind::InvalidBarrier,
                 .object = object_id(event),
                 .later = origin,
                 .cause = "another queue set the event, and an event works within one",
                 .fix = "use a semaphore"});
        } else if (set != set_.end()) {
            sources.push_back({set->second.time, set->second.stages, &set->second.guarantees});
            set_at = set->second.time;
        } else {
            waits_for_unset_.try_emplace(event, UnsetWait{origin, for_host});
        }
        // Whatever follows this wait follows its set, and a wait like it.
        std::vector<PastAccess>& last = last_commands_[event];
        std::erase_if(last, [&](const PastAccess& earlier) {
            return earlier.time == set_at || (is_wait(earlier) && earlier.queue == at.queue &&
                                              earlier.marks[0].after == after);
        });
        last.push_back({.time = at.now,
                        .queue = at.queue,
                        .stage = no_stage,
                        .origin = origin,
                        .marks = {mark}});
    }
    return sources;
}

void Events::set_on_host(const HostSetEvent& change, const Origin& origin) {
    if (change.set) {
        set_.try_emplace(change.event);
        waits_for_unset_.erase(change.event);
        return;
    }
    if (set_.erase(change.event) == 0) {
        return;
    }
    for (const PastAccess& last : std::exchange(last_commands_[change.event], {})) {
        if (is_wait(last) && !host_.follows(last, Trust::WithLuck)) {
            listener_.on_fault(
                {.kind = HazardKind::WriteAfterRead,
                 .object = object_id(change.event),
                 .earlier = last.origin,
                 .later = origin,
                 .cause = "the host resets the event while a wait for it may not have run yet",
                 .fix = "wait for that submission first, or reset the event with a command after "
                        "the wait"});
        }
    }
}

Clock Events::before_set(EventId event) const {
    Clock clock;
    if (const auto found = set_.find(event); found != set_.end() && found->second.time != 0) {
        const Set& set = found->second;
        set.guarantees.chain_into(clock, set.stages);
        clock.stamp(set.queue, Clock::Done, set.stages, set.time);
        clock.stamp(set.queue, Clock::Chained, set.stages, set.time);
    }
    return clock;
}

bool Events::holds_for_host(const PastAccess& access) const {
    return std::any_of(waits_for_unset_.begin(), waits_for_unset_.end(), [&](const auto& entry) {
        const AccessGuarantee& wait = entry.second.for_host;
        return wait.queue == access.queue && wait.time < access.time &&
               wait.visible.overlaps(access_pairs(access.stage, access.access));
    });
}

/// A set or a reset that changes an event must come after the last things that were done with it.
/// One that changes nothing may still run late, and undo the next change.
void Events::change(EventId event, Stage stages, bool takes_effect,
                    const QueueGuarantees& guarantees, const Moment& at, const Origin& origin) {
    std::vector<PastAccess>& commands = last_commands_[event];
    const PastAccess command{
        .time = at.now, .queue = at.queue, .stage = named_stages(stages), .origin = origin};
    if (takes_effect) {
        Clock before;
        guarantees.chain_into(before, source_stages(stages) | no_stage);
        before.stamp(at.queue, Clock::Chained, source_stages(stages), at.now);
        for (const PastAccess& last : commands) {
            // One at the top of the pipe has run before anything later starts.
            if (last.stage == 0 || host_.has_finished(last.queue, last.time)) {
                continue;
            }
            listener_.on_event_order(
                {.kind = is_wait(last) ? HazardKind::WriteAfterRead : HazardKind::WriteAfterWrite,
                 .object = object_id(event),
                 .earlier = last.origin,
                 .later = origin,
                 .cause = "no execution dependency keeps the two commands on the event in order",
                 .fix =
                     is_wait(last)
                         ? "give the reset the stages that the wait holds back"
                         : "put a barrier from the first one's stages to the second one's between"},
                before.follows(last, Trust::WithLuck));
        }
    }
    std::erase_if(commands, [&](const PastAccess& last) {
        return takes_effect ||
               (!is_wait(last) && last.queue == command.queue && last.stage == command.stage);
    });
    commands.push_back(command);
}

void Events::forget(EventId event) {
    set_.erase(event);
    last_commands_.erase(event);
}

void Events::finish() {
    for (const auto& [event, wait] : waits_for_unset_) {
        listener_.on_fault({.kind = HazardKind::Deadlock,
                            .object = object_id(event),
                            .later = wait.origin,
                            .cause = "nothing sets the event that it waits for",
                            .fix = "set the event earlier on the same queue, or on the host"});
    }
}

} // namespace barrier::sync
