// What a frame is.
#pragma once

#include <algorithm>
#include <utility>

#include "format/trace.h"

namespace barrier {

/// A frame ends at a call that presents. In a trace without any, it ends at a host wait for new
/// work, after the outputs and waits that follow directly.
enum class FrameRule { Presents, HostWaits };

/// Tells the further images of a call that presents several. They have no waits of their own.
class PresentCall {
public:
    [[nodiscard]] bool includes(const Record& record) const {
        const auto* next = std::get_if<Present>(&record);
        return next != nullptr && !images_.empty() && next->waits.empty() &&
               next->queue == queue_ && next->site == site_ &&
               std::count(images_.begin(), images_.end(), next->image) == 0;
    }

    void take(const Record& record) {
        const auto* present = std::get_if<Present>(&record);
        if (!includes(record)) {
            images_.clear();
        }
        if (present != nullptr && (!images_.empty() || !present->waits.empty())) {
            queue_ = present->queue;
            site_ = present->site;
            images_.push_back(present->image);
        }
    }

private:
    QueueId queue_{};
    CallSiteId site_{};
    std::vector<ImageId> images_;
};

/// Says which frame, from 1, each record of a trace belongs to.
class FrameCounter {
public:
    explicit FrameCounter(FrameRule rule) : rule_(rule) {}

    /// The frame of the record that comes next.
    [[nodiscard]] std::uint64_t frame_of(const Record& record) const {
        return ending_ && !trails(record) ? frame_ + 1 : frame_;
    }

    /// Returns whether the record makes its frame whole.
    bool take(const Record& record) {
        const std::uint64_t frame = frame_of(record);
        ending_ = ending_ && frame == frame_;
        frame_ = frame;
        has_new_work_ = has_new_work_ || std::holds_alternative<Submission>(record);
        const auto* wait = std::get_if<HostWait>(&record);
        const bool ends =
            rule_ == FrameRule::Presents
                ? std::holds_alternative<Present>(record) && !call_.includes(record)
                : wait != nullptr && wait->events.empty() && std::exchange(has_new_work_, false);
        call_.take(record);
        ending_ = ending_ || ends;
        return ends;
    }

    /// That of the last record.
    [[nodiscard]] std::uint64_t frame() const { return frame_; }
    [[nodiscard]] std::uint64_t whole_frames() const { return ending_ ? frame_ : frame_ - 1; }

private:
    /// A wait or an output may bring the definition of its call site with it.
    [[nodiscard]] bool trails(const Record& record) const {
        if (rule_ == FrameRule::Presents) {
            return call_.includes(record);
        }
        return std::holds_alternative<HostWait>(record) || std::holds_alternative<Output>(record) ||
               std::holds_alternative<CallSite>(record) || std::holds_alternative<Retire>(record);
    }

    PresentCall call_;
    FrameRule rule_;
    std::uint64_t frame_ = 1;
    bool has_new_work_ = false;
    bool ending_ = false;
};

/// Counts under both rules, for whoever can't read ahead to see whether the trace presents.
class FrameCounters {
public:
    /// Returns whether the record makes its frame whole, under the rule that holds so far.
    bool take(const Record& record) {
        const bool by_present = by_presents_.take(record);
        const bool by_wait = by_waits_.take(record);
        return rule() == FrameRule::Presents ? by_present : by_wait;
    }

    [[nodiscard]] FrameRule rule() const {
        return by_presents_.whole_frames() != 0 ? FrameRule::Presents : FrameRule::HostWaits;
    }

    [[nodiscard]] const FrameCounter& under(FrameRule rule) const {
        return rule == FrameRule::Presents ? by_presents_ : by_waits_;
    }

    [[nodiscard]] std::uint64_t whole_frames() const { return under(rule()).whole_frames(); }

private:
    FrameCounter by_presents_{FrameRule::Presents};
    FrameCounter by_waits_{FrameRule::HostWaits};
};

} // namespace barrier
