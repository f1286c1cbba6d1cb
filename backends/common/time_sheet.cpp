#include "backends/common/time_sheet.h"

#include <algorithm>
#include <utility>

namespace barrier::backends {
namespace {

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

void TimeSheet::begin_submission(QueueId queue, std::size_t stamp) {
    submission_begin_ = stamp;
    open_ = &open_labels_[queue];
    for (OpenLabel& label : *open_) {
        label.since = stamp;
    }
}

void TimeSheet::end_submission(std::size_t stamp) {
    spans_by_frame_.resize(frames_ + 1);
    spans_by_frame_.back().push_back({submission_begin_, stamp});
    for (const OpenLabel& label : *open_) {
        spans_by_label_[label.name].push_back({label.since, stamp});
    }
}

void TimeSheet::end_label(std::size_t stamp) {
    spans_by_label_[open_->back().name].push_back({open_->back().since, stamp});
    open_->pop_back();
}

void TimeSheet::end_frame(bool by_present) {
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

GpuTimes TimeSheet::times(const std::function<std::uint64_t(std::size_t stamp)>& ticks,
                          double milliseconds_per_tick) const {
    const auto milliseconds = [&](const std::vector<Span>& spans) {
        std::vector<Interval> intervals;
        intervals.reserve(spans.size());
        for (const Span& span : spans) {
            intervals.emplace_back(ticks(span.begin), ticks(span.end));
        }
        return static_cast<double>(covered(std::move(intervals))) * milliseconds_per_tick;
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

} // namespace barrier::backends
