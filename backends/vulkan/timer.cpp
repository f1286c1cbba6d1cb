#include "backends/vulkan/timer.h"

#include <algorithm>

namespace barrier::vulkan {
namespace {

constexpr std::uint32_t queries_in_a_pool = 1024;

using Interval = std::pair<std::uint64_t, std::uint64_t>;

/// Time in which intervals overlap counts once, and the gaps between them not at all.
std::uint64_t covered(std::vector<Interval> intervals) {
    std::sort(intervals.begin(), intervals.end());
    std::uint64_t total = 0;
    std::uint64_t reached = 0;
    for (const auto& [begin, end] : intervals) {
        const std::uint64_t from = std::max(begin, reached);
        reached = std::max(from, end);
        total += reached - from;
    }
    return total;
}

} // namespace

std::size_t Timer::stamp(std::uint32_t views) {
    if (next_query_ + views > pools_.size() * queries_in_a_pool) {
        next_query_ = pools_.size() * queries_in_a_pool;
        const VkQueryPoolCreateInfo info{VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, nullptr, 0,
                                         VK_QUERY_TYPE_TIMESTAMP, queries_in_a_pool};
        pools_.push_back(
            device_.create(vkCreateQueryPool, info, vkDestroyQueryPool, "create a query pool"));
        vkResetQueryPool(device_, pools_.back(), 0, queries_in_a_pool);
    }
    vkCmdWriteTimestamp2(commands_, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT, pools_.back(),
                         static_cast<std::uint32_t>(next_query_ % queries_in_a_pool));
    return std::exchange(next_query_, next_query_ + views);
}

void Timer::begin_submission(VkCommandBuffer commands, QueueId queue,
                             const DeviceQueue& device_queue) {
    if (device_queue.timestamp_bits == 0) {
        device_.lacks("timestamps on a " + to_string(device_queue.kind) + " queue");
    }
    valid_bits_ = std::min(valid_bits_, device_queue.timestamp_bits);
    commands_ = commands;
    submission_begin_ = stamp();
    open_ = &open_labels_[queue];
    for (OpenLabel& label : *open_) {
        label.since = submission_begin_;
    }
}

void Timer::end_submission() {
    const std::size_t end = stamp();
    spans_by_frame_.resize(frames_ + 1);
    spans_by_frame_.back().push_back({submission_begin_, end});
    for (const OpenLabel& label : *open_) {
        spans_by_label_[label.name].push_back({label.since, end});
    }
}

void Timer::begin_label(const std::string& name, std::uint32_t views) {
    if (labels_) {
        open_->push_back({name, stamp(views)});
    }
}

void Timer::end_label(std::uint32_t views) {
    if (!open_->empty()) {
        spans_by_label_[open_->back().name].push_back({open_->back().since, stamp(views)});
        open_->pop_back();
    }
}

void Timer::end_frame(bool by_present) {
    if (by_present && !std::exchange(has_presented_, true)) {
        std::vector<Span> first;
        for (const std::vector<Span>& spans : spans_by_frame_) {
            first.insert(first.end(), spans.begin(), spans.end());
        }
        spans_by_frame_ = {first};
        frames_ = 0;
    }
    ++frames_;
}

GpuTimes Timer::times() const {
    const auto ticks = [&](std::size_t query) {
        std::uint64_t value = 0;
        check(vkGetQueryPoolResults(device_, pools_[query / queries_in_a_pool],
                                    static_cast<std::uint32_t>(query % queries_in_a_pool), 1,
                                    sizeof value, &value, sizeof value,
                                    VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
              "read a timestamp");
        return value;
    };
    // A narrow counter wraps, so measure from half its range before the first timestamp.
    const std::uint64_t mask = ~std::uint64_t{0} >> (64 - valid_bits_);
    const std::uint64_t origin = pools_.empty() ? 0 : ticks(0) - mask / 2;
    const auto milliseconds = [&](const std::vector<Span>& spans) {
        std::vector<Interval> intervals;
        intervals.reserve(spans.size());
        for (const Span& span : spans) {
            intervals.emplace_back((ticks(span.begin) - origin) & mask,
                                   (ticks(span.end) - origin) & mask);
        }
        return static_cast<double>(covered(std::move(intervals))) * device_.limits.timestampPeriod /
               1e6;
    };
    GpuTimes times;
    std::vector<Span> all;
    for (const std::vector<Span>& spans : spans_by_frame_) {
        times.frames.push_back(milliseconds(spans));
        all.insert(all.end(), spans.begin(), spans.end());
    }
    times.total = milliseconds(all);
    for (const auto& [name, spans] : spans_by_label_) {
        times.labels[name] = milliseconds(spans);
    }
    return times;
}

} // namespace barrier::vulkan
