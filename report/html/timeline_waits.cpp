#include "report/html/timeline_waits.h"

#include <fmt/core.h>

namespace barrier::report {

std::string semaphore_text(const Objects& objects, const SemaphoreOp& op) {
    return fmt::format("\"{}\"{}", objects.name(op.semaphore),
                       objects.get(op.semaphore).timeline ? fmt::format(" = {}", op.value) : "");
}

void WaitLinker::wait(const Record& record, std::int64_t event) {
    if (const auto* submission = std::get_if<Submission>(&record)) {
        for (const SemaphoreOp& op : submission->waits) {
            wait_for_semaphore(op, event, " at " + to_string(op.stages));
        }
    } else if (const auto* present = std::get_if<Present>(&record)) {
        for (const SemaphoreId semaphore : present->waits) {
            wait_for_semaphore({semaphore}, event, "");
        }
    } else if (const auto* wait = std::get_if<HostWait>(&record)) {
        wait_on_host(*wait, event);
    }
}

void WaitLinker::signal(const Record& record, TimelineSignal signal) {
    if (const auto* submission = std::get_if<Submission>(&record)) {
        signals_[object_id(submission->queue)][submission->serial] = signal;
        for (const SemaphoreOp& op : submission->signals) {
            signal_semaphore(op, signal);
        }
    } else if (const auto* acquire = std::get_if<Acquire>(&record)) {
        signals_[object_id(acquire->image)][0] = signal;
        if (acquire->semaphore != SemaphoreId::None) {
            signal_semaphore({acquire->semaphore}, signal);
        }
    } else if (const auto* host = std::get_if<HostSignal>(&record)) {
        signal_semaphore({host->semaphore, host->value}, signal);
    } else if (const auto* change = std::get_if<HostSetEvent>(&record); change && change->set) {
        signals_[object_id(change->event)][0] = signal;
    } else if (const auto* retire = std::get_if<Retire>(&record)) {
        for (const ObjectId id : retire->objects) {
            signals_.erase(id);
        }
    }
}

void WaitLinker::take(const Command& command, TimelineSignal at) {
    if (const auto* set = std::get_if<SetEvent>(&command.op)) {
        signals_[object_id(set->event)][0] = at;
    } else if (const auto* wait = std::get_if<WaitEvent>(&command.op)) {
        wait_for_events(wait->events, at.event);
    }
}

void WaitLinker::signal_semaphore(const SemaphoreOp& op, TimelineSignal signal) {
    signals_[object_id(op.semaphore)][objects_.get(op.semaphore).timeline ? op.value : 0] = signal;
}

void WaitLinker::wait_for_semaphore(const SemaphoreOp& op, std::int64_t event,
                                    const std::string& suffix) {
    const Semaphore& semaphore = objects_.get(op.semaphore);
    const ObjectId id = object_id(op.semaphore);
    const std::string what = semaphore_text(objects_, op) + suffix;
    if (!semaphore.timeline) {
        link(event, what, first_from(id, 0));
        signals_.erase(id);
    } else if (op.value <= semaphore.initial_value) {
        link(event, what + ", which it has from the start", TimelineSignal{});
    } else {
        link(event, what, first_from(id, op.value));
    }
}

void WaitLinker::wait_on_host(const HostWait& wait, std::int64_t event) {
    for (const QueuePoint& point : wait.work) {
        const Signals& submitted = signals_[object_id(point.queue)];
        const auto next = submitted.upper_bound(point.serial);
        if (next != submitted.begin()) {
            const auto& [serial, signal] = *std::prev(next);
            link(event,
                 fmt::format("\"{}\" to finish submission {}", objects_.name(point.queue), serial),
                 signal);
        }
    }
    for (const SemaphoreOp& op : wait.semaphores) {
        wait_for_semaphore(op, event, "");
    }
    for (const ImageId image : wait.acquired) {
        link(event, fmt::format("the acquire of \"{}\"", objects_.name(image)),
             first_from(object_id(image), 0).value_or(TimelineSignal{}));
    }
    wait_for_events(wait.events, event);
}

void WaitLinker::wait_for_events(const std::vector<EventId>& events, std::int64_t event) {
    for (const EventId id : events) {
        // The host may still set it after the submission.
        link(event, fmt::format("the event \"{}\"", objects_.name(id)),
             first_from(object_id(id), 0).value_or(TimelineSignal{}));
    }
}

std::optional<TimelineSignal> WaitLinker::first_from(ObjectId id, std::uint64_t value) const {
    const auto signals = signals_.find(id);
    if (signals == signals_.end()) {
        return std::nullopt;
    }
    const auto found = signals->second.lower_bound(value);
    return found == signals->second.end() ? std::nullopt : std::optional(found->second);
}

void WaitLinker::link(std::int64_t event, std::string what, std::optional<TimelineSignal> signal) {
    if (event >= 0) {
        links_.push_back(
            {event, std::move(what), signal.value_or(TimelineSignal{}), signal.has_value()});
    }
}

} // namespace barrier::report
