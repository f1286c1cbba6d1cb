#include "sync/tracker/queue_order.h"

#include <algorithm>

namespace barrier::sync {

void QueueOrder::History::add(std::uint64_t value, Clock clock, const Clock& host) {
    for (; !entries_.empty() && host.dominates(entries_.front().second); entries_.pop_front()) {
        forgotten_ = entries_.front().first;
    }
    if (value > (entries_.empty() ? forgotten_ : entries_.back().first)) {
        entries_.emplace_back(value, std::move(clock));
    }
}

const Clock* QueueOrder::History::first_from(std::uint64_t value) const {
    const auto entry = std::partition_point(entries_.begin(), entries_.end(),
                                            [&](const auto& row) { return row.first < value; });
    return entry == entries_.end() || value <= forgotten_ ? nullptr : &entry->second;
}

const Clock* QueueOrder::History::last_up_to(std::uint64_t value) const {
    const auto after = std::partition_point(entries_.begin(), entries_.end(),
                                            [&](const auto& row) { return row.first <= value; });
    return after == entries_.begin() ? nullptr : &std::prev(after)->second;
}

void QueueOrder::host_learns(const Clock& clock) {
    ++host_version_;
    host_.join(clock);
}

void QueueOrder::submitted(const Submission& submission, Clock finished) {
    submissions_[submission.queue].add(submission.serial, std::move(finished), host_);
}

void QueueOrder::host_wait(const HostWait& wait) {
    ++host_version_;
    for (const QueuePoint& point : wait.work) {
        History& history = submissions_[point.queue];
        if (const Clock* finished = history.last_up_to(point.serial)) {
            host_.join(*finished);
        }
        if (point.idle) {
            std::erase_if(present_waits_, [&](const auto& entry) {
                return entry.second.present_queue == point.queue;
            });
        }
    }
    for (const ImageId image : wait.acquired) {
        if (const auto acquired = acquires_.find(image); acquired != acquires_.end()) {
            host_.join(acquired->second);
        }
    }
    for (const SemaphoreOp& op : wait.semaphores) {
        if (objects_.get(op.semaphore).timeline) {
            host_.join(this->wait(op, 0, 0, {}).clock);
        }
    }
}

std::optional<Reuse> QueueOrder::signal(const SemaphoreOp& op, Signal signal, QueueIndex queue,
                                        Origin origin) {
    if (objects_.get(op.semaphore).timeline) {
        timeline_doubts_[op.semaphore] = signal.doubt;
        timelines_[op.semaphore].add(op.value, std::move(signal.clock), host_);
        return std::nullopt;
    }
    std::optional<Reuse> reuse;
    if (const auto twice = signalled_.find(op.semaphore); twice != signalled_.end()) {
        reuse = {twice->second.second, "nothing has waited for its last signal",
                 "wait for each signal once, or use a timeline semaphore"};
    } else if (const auto present = present_waits_.extract(op.semaphore)) {
        reuse = {present.mapped().origin,
                 "the present may still be waiting on it: its image has not been acquired again",
                 "keep one such semaphore for each swapchain image, chosen by the acquired index"};
    } else if (const auto wait = waits_.extract(op.semaphore)) {
        const PendingWait& last = wait.mapped();
        const AccessGuarantee mark{
            .queue = last.queue, .time = last.time, .chain = last.stages | no_stage};
        const Clock& known = queue == presentation_engine ? host_ : signal.clock;
        if (last.queue != queue && !known.follows(mark, Trust::WithLuck)) {
            reuse = {last.origin, "the wait for its last signal may not have run yet",
                     "wait for that submission first, or use another semaphore"};
        }
    }
    signalled_[op.semaphore] = {std::move(signal), origin};
    return reuse;
}

Signal QueueOrder::wait(const SemaphoreOp& op, QueueIndex queue, Time time, Origin origin) {
    const Semaphore& semaphore = objects_.get(op.semaphore);
    if (semaphore.timeline) {
        const Clock* clock = op.value > semaphore.initial_value
                                 ? timelines_[op.semaphore].first_from(op.value)
                                 : nullptr;
        return {clock != nullptr ? *clock : Clock{}, ImageId::None, timeline_doubts_[op.semaphore]};
    }
    waits_[op.semaphore] = {origin, queue, time, destination_stages(op.stages)};
    auto signal = signalled_.extract(op.semaphore);
    return signal ? std::move(signal.mapped().first) : Signal{};
}

Clock QueueOrder::present(const Present& present, bool joins_last, Origin origin) {
    acquires_.erase(present.image);
    Clock clock = joins_last ? last_present_ : host_;
    for (const SemaphoreId semaphore : present.waits) {
        if (const auto signal = signalled_.extract(semaphore)) {
            clock.join(signal.mapped().first.clock);
        }
        present_waits_[semaphore] = {
            .origin = origin, .present_queue = present.queue, .presented = present.image};
    }
    return presents_[present.image] = last_present_ = clock;
}

Clock QueueOrder::acquire(ImageId image) {
    std::erase_if(present_waits_,
                  [&](const auto& entry) { return entry.second.presented == image; });
    auto last = presents_.extract(image);
    return acquires_[image] = last ? last.mapped().by_luck() : Clock{};
}

void QueueOrder::forget(ObjectId id) {
    const auto semaphore = static_cast<SemaphoreId>(id);
    timelines_.erase(semaphore);
    timeline_doubts_.erase(semaphore);
    signalled_.erase(semaphore);
    waits_.erase(semaphore);
    present_waits_.erase(semaphore);
    if (presents_.contains(static_cast<ImageId>(id))) {
        acquire(static_cast<ImageId>(id));
    }
    acquires_.erase(static_cast<ImageId>(id));
}

} // namespace barrier::sync
