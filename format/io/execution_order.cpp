#include "format/io/execution_order.h"

#include <algorithm>

#include "format/footprint.h"

namespace barrier {
namespace {

/// The line that a record stands in, if it can wait at all. An output follows its host wait.
std::optional<QueueId> line_of(const Record& record) {
    if (const auto* submission = std::get_if<Submission>(&record)) {
        return submission->queue;
    }
    if (const auto* present = std::get_if<Present>(&record)) {
        return present->queue;
    }
    if (std::holds_alternative<HostWait>(record) || std::holds_alternative<Output>(record)) {
        return QueueId::None;
    }
    return std::nullopt;
}

} // namespace

bool ExecutionOrder::admit(Record& record) {
    const std::optional<QueueId> line = line_of(record);
    overtaking_.clear();
    if (const auto* write = std::get_if<HostWrite>(&record); write != nullptr && !lines_.empty()) {
        writes_.push_back(*write);
        ++write_count_;
    }
    if (!line || (!lines_.contains(*line) && can_run(record))) {
        run(record);
        return true;
    }
    const Footprint held = footprint(record);
    held_bytes_ += held.bytes;
    for (const ObjectId id : held.named) {
        ++held_names_[id];
    }
    lines_[*line].push_back({std::move(record), write_count_});
    return false;
}

std::optional<Record> ExecutionOrder::release() {
    const auto ready = std::find_if(lines_.begin(), lines_.end(), [&](const auto& line) {
        return can_run(line.second.front().record);
    });
    if (ready == lines_.end()) {
        return std::nullopt;
    }
    auto [record, writes_before] = std::move(ready->second.front());
    overtaking_.assign(writes_.end() - static_cast<std::ptrdiff_t>(write_count_ - writes_before),
                       writes_.end());
    ready->second.pop_front();
    if (ready->second.empty()) {
        lines_.erase(ready);
    }
    std::uint64_t needed = 0;
    for (const auto& line : lines_) {
        needed = std::max(needed, write_count_ - line.second.front().writes_before);
    }
    writes_.erase(writes_.begin(), writes_.end() - static_cast<std::ptrdiff_t>(needed));
    const Footprint held = footprint(record);
    held_bytes_ -= held.bytes;
    for (const ObjectId id : held.named) {
        if (--held_names_[id] == 0) {
            held_names_.erase(id);
        }
    }
    run(record);
    return std::move(record);
}

std::vector<Record> ExecutionOrder::held() const {
    std::vector<Record> records;
    for (const auto& [queue, line] : lines_) {
        // The host's line is the first, and must end up after the submissions that it waits for.
        std::transform(line.begin(), line.end(), std::inserter(records, records.begin()),
                       [](const Held& each) { return each.record; });
    }
    return records;
}

void ExecutionOrder::forget(ObjectId id) { values_.erase(static_cast<SemaphoreId>(id)); }

bool ExecutionOrder::is_signalled(SemaphoreId semaphore, std::uint64_t value) const {
    const Semaphore& object = objects_.get(semaphore);
    const auto found = values_.find(semaphore);
    const std::uint64_t signalled = found == values_.end() ? 0 : found->second;
    return object.timeline ? std::max(signalled, object.initial_value) >= value : signalled != 0;
}

bool ExecutionOrder::can_run(const Record& record) const {
    const auto all_signalled = [&](const std::vector<SemaphoreOp>& waits) {
        return std::all_of(waits.begin(), waits.end(), [&](const SemaphoreOp& wait) {
            return is_signalled(wait.semaphore, wait.value);
        });
    };
    const auto is_held = [&](const QueuePoint& point) {
        const auto line = lines_.find(point.queue);
        if (line == lines_.end()) {
            return false;
        }
        for (const Held& held : line->second) {
            if (const auto* submission = std::get_if<Submission>(&held.record)) {
                return submission->serial <= point.serial;
            }
        }
        return false;
    };
    if (const auto* submission = std::get_if<Submission>(&record)) {
        return all_signalled(submission->waits);
    }
    if (const auto* present = std::get_if<Present>(&record)) {
        return std::all_of(present->waits.begin(), present->waits.end(),
                           [&](SemaphoreId wait) { return is_signalled(wait, 0); });
    }
    if (const auto* wait = std::get_if<HostWait>(&record)) {
        return all_signalled(wait->semaphores) &&
               std::none_of(wait->work.begin(), wait->work.end(), is_held);
    }
    return true;
}

void ExecutionOrder::run(const Record& record) {
    if (const auto* submission = std::get_if<Submission>(&record)) {
        for (const SemaphoreOp& wait : submission->waits) {
            consume(wait.semaphore);
        }
        for (const SemaphoreOp& op : submission->signals) {
            signal(op.semaphore, op.value);
        }
    } else if (const auto* present = std::get_if<Present>(&record)) {
        for (const SemaphoreId wait : present->waits) {
            consume(wait);
        }
    } else if (const auto* host = std::get_if<HostSignal>(&record)) {
        signal(host->semaphore, host->value);
    } else if (const auto* acquire = std::get_if<Acquire>(&record)) {
        if (acquire->semaphore != SemaphoreId::None) {
            signal(acquire->semaphore, 0);
        }
    }
}

void ExecutionOrder::signal(SemaphoreId semaphore, std::uint64_t value) {
    std::uint64_t& current = values_[semaphore];
    current = objects_.get(semaphore).timeline ? std::max(current, value) : 1;
}

void ExecutionOrder::consume(SemaphoreId semaphore) {
    if (!objects_.get(semaphore).timeline) {
        values_.erase(semaphore);
    }
}

} // namespace barrier
