// What a frame is.
#pragma once

#include <algorithm>
#include <utility>

#include "format/trace.h"

namespace barrier {

/// A frame ends at a call that presents, or at a submission or an output that is marked so. In a
/// trace without any, it ends at a host wait for new work. What follows directly belongs to it.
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

/// Says which frame each record of a trace belongs to.
class FrameCounter {
public:
    /// With TraceInfo's `first_frame`, the numbers are the program's own.
    explicit FrameCounter(FrameRule rule, std::uint64_t first = 1)
        : rule_(rule), first_(std::max<std::uint64_t>(first, 1)), frame_(first_) {}

    /// The frame of the record that comes next.
    [[nodiscard]] std::uint64_t frame_of(const Record& record) const {
        return ending_ != Ending::None && !trails(record) ? frame_ + 1 : frame_;
    }

    /// Returns whether the record makes its frame whole.
    bool take(const Record& record) {
        if (const std::uint64_t frame = frame_of(record); frame != std::exchange(frame_, frame)) {
            ending_ = Ending::None;
        }
        has_new_work_ = has_new_work_ || std::holds_alternative<Submission>(record);
        const Ending ending = ending_by(record);
        call_.take(record);
        if (ending != Ending::None) {
            ending_ = ending;
            has_new_work_ = false;
        }
        return ending != Ending::None;
    }

    /// That of the last record.
    [[nodiscard]] std::uint64_t frame() const { return frame_; }
    /// How many there have been.
    [[nodiscard]] std::uint64_t whole_frames() const {
        return frame_ - first_ + (ending_ != Ending::None ? 1 : 0);
    }

private:
    enum class Ending : std::uint8_t { None, ByPresent, ByMark, ByWait };

    template <class... T> static bool is_any_of(const Record& record) {
        return (std::holds_alternative<T>(record) || ...);
    }

    [[nodiscard]] Ending ending_by(const Record& record) const {
        if (rule_ == FrameRule::HostWaits) {
            const auto* wait = std::get_if<HostWait>(&record);
            return wait != nullptr && wait->events.empty() && has_new_work_ ? Ending::ByWait
                                                                            : Ending::None;
        }
        if (const auto* present = std::get_if<Present>(&record)) {
            return present->ends_frame && !call_.includes(record) ? Ending::ByPresent
                                                                  : Ending::None;
        }
        const auto* submission = std::get_if<Submission>(&record);
        const auto* output = std::get_if<Output>(&record);
        return (submission != nullptr && submission->ends_frame) ||
                       (output != nullptr && output->ends_frame && has_new_work_)
                   ? Ending::ByMark
                   : Ending::None;
    }

    [[nodiscard]] bool trails(const Record& record) const {
        if (const auto* present = std::get_if<Present>(&record)) {
            return !present->ends_frame || (ending_ == Ending::ByPresent && call_.includes(record));
        }
        if (ending_ == Ending::ByMark) {
            // The wait for the frame's work may come after any number of definitions.
            return !is_any_of<Submission, HostWrite, HostImageWrite, Acquire, Blob, CommandList,
                              End>(record);
        }
        // A wait or an output may bring the definition of its call site with it.
        return ending_ == Ending::ByWait && is_any_of<HostWait, Output, CallSite, Retire>(record);
    }

    PresentCall call_;
    FrameRule rule_;
    std::uint64_t first_;
    std::uint64_t frame_;
    bool has_new_work_ = false;
    Ending ending_ = Ending::None;
};

/// Counts under both rules, for whoever can't read ahead to see whether the trace presents.
class FrameCounters {
public:
    explicit FrameCounters(std::uint64_t first = 1)
        : by_presents_(FrameRule::Presents, first), by_waits_(FrameRule::HostWaits, first) {}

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
    FrameCounter by_presents_;
    FrameCounter by_waits_;
};

} // namespace barrier
