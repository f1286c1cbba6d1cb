// Follows a trace, and says of each two accesses to the same memory whether the first is ordered
// before the second and, if it is a write, visible to it. It judges and reports; what a hazard is
// called, or which barrier would mend it, is up to its listener.
//
// The model has three parts.
//
// Time. Each command and host event takes one step. An access is known by its time, its queue and
// its one stage.
//
// Clocks (clock.h). A clock holds three times for each queue and stage: up to when its work is
// Done, its dependencies are met (Chained), and its writes are Available. A dependency makes a
// clock of its first scope, joined with the clocks of the earlier dependencies that it chains to.
// It leaves that clock with its queue as a QueueGuarantee: "work in these stages comes after this
// clock, and these accesses see what it has available". Semaphores and host waits pass clocks on
// (queue_order.h), and events keep one for later (events.h). So a barrier visits no resource but
// its own.
//
// Cells (memory_state.h). Each run of bytes or subresources has its layout, its owner, and the past
// accesses that a later one could still conflict with. What a dependency does for some accesses
// only, because it names a range or a subpass, is an AccessGuarantee: a mark on each of them.
//
// A dependency that the specification gives only for one pixel, or that came through whichever
// image an acquire returned, makes a pair safe with a Doubt. A clock keeps what it knows by luck
// apart.
//
// An example, on one queue:
//
//   time 1  a dispatch writes buffer A     A's cell remembers {1, ComputeShader, write}.
//   time 2  a barrier on buffer B, from    The queue gets the guarantee "FragmentShader and later
//           ComputeShader and its writes   stages come after {ComputeShader is Done before 2}". It
//           to FragmentShader's reads      has nothing Available: the barrier is on B alone, so
//                                          B's writes get a mark instead.
//   time 3  a draw reads A in its          The guarantee's clock follows the write of time 1, so
//           fragment shader                the two are ordered. No clock has that write available
//                                          and it has no mark, so the read is not safe.
//
// The listener gets a Conflict of the kind ReadAfterWrite with {ordered, not safe}. Had the barrier
// been on A, the mark would have made it safe; had it been global, the clock would have.
#pragma once

#include "format/frames.h"
#include "sync/tracker/conflict.h"
#include "sync/tracker/events.h"
#include "sync/tracker/queue_order.h"
#include "sync/tracker/split_barriers.h"
#include "sync/tracker/subpasses.h"

namespace barrier::sync {

class Tracker {
public:
    Tracker(const Objects& objects, Contract contract, TrackerListener& listener);

    /// Each of the calls below takes one step of time, except end_submission().
    [[nodiscard]] Time now() const { return now_; }

    /// Any record but a submission.
    void host(const Record& record, const Origin& origin);

    void begin_submission(const Submission& submission, const Origin& origin);
    void command(const Command& command, std::span<const Use> uses, const Origin& origin);
    /// Whether this use of the last command was a draw's that changed nothing: an earlier draw,
    /// with no barrier between, did the same and was safe. No barrier can part the two.
    [[nodiscard]] bool was_redundant(std::size_t use) const {
        return in_draw_ && checked_[use].repeats;
    }
    /// A transition whose barrier is yet to be written. Only what held at the start of the
    /// submission counts for it, and it orders nothing but itself.
    void planned_transition(const Dependency& transition, const Origin& origin);
    void end_submission(const Submission& submission, const Origin& origin);

    /// Reports the waits for events that nothing ever set.
    void finish() { events_.finish(); }

    /// Makes the tracker keep what planned_transition() and entry_guarantees() need.
    void keep_entry_guarantees() { keeps_entry_ = true; }
    [[nodiscard]] const QueueGuarantees& entry_guarantees() const { return entry_; }
    [[nodiscard]] const QueueGuarantees& present_guarantees() const {
        return queues_[queue_].guarantees;
    }
    /// Against such a write the Khronos layer holds a later one, even with reads between them.
    [[nodiscard]] bool is_write_of_earlier_submission(const PastAccess& access) const;
    [[nodiscard]] QueueIndex queue() const { return queue_; }
    [[nodiscard]] const Clock& host_clock() const { return queue_order_.host(); }
    MemoryState& memory() { return memory_; }

private:
    struct QueueState {
        std::uint32_t family = 0;
        std::uint64_t host_version = 0;
        QueueGuarantees guarantees;
        Clock signalled; ///< a signal follows those of the queue's earlier submissions
    };

    /// One use of the current command.
    struct Checked {
        Resource* resource = nullptr;
        StageSet stage = 0;
        bool safe = true;
        bool repeats = true;
    };

    // tracker.cpp
    void tick();
    [[nodiscard]] Moment moment() const { return {queue_, queues_[queue_].family, now_}; }
    QueueGuarantees& guarantees() { return queues_[queue_].guarantees; }
    void guarantee_everything(Clock clock, Stage stages, Doubt doubt = Doubt::None);
    Clock finished_work(StageSet stages);
    void signal(const SemaphoreOp& op, Signal signal, QueueIndex queue, const Origin& origin);

    // accesses.cpp
    void access(std::span<const Use> uses, const Origin& origin);
    void check_state(const Use& use, const Resource& resource, Span span, Cell& cell,
                     const Origin& origin);
    Checked check(const Use& use, std::span<const Use> all, const Origin& origin);
    [[nodiscard]] bool repeats_last_access(const Use& use, StageSet stage, const Cell& cell) const;
    /// Returns whether it is safe.
    bool check_order(const Use& use, bool writing, const Resource& resource, Span span, Cell& cell,
                     const Origin& origin);
    [[nodiscard]] Time checked_since(const Use& use, const Cell& cell) const;
    void record(const Use& use, const Checked& checked, const Origin& origin);
    void drop_finished(Cell& cell) const;
    [[nodiscard]] bool lacks_ownership(const Resource& resource, const Cell& cell) const;

    // barriers.cpp
    [[nodiscard]] Limits limits_of(const Dependency& dependency, const Barrier& barrier,
                                   bool is_wait) const;
    void barrier(const Barrier& barrier, std::span<const Source> sources, bool is_wait,
                 const Origin& origin);
    void apply_to_range(const Dependency& dependency, const Scopes& scope, const Origin& origin);
    void cover_what_changed(Resource& buffer, Span whole, const Scopes& scope);
    void release(const Dependency& dependency, const Scopes& scope, const Resource& resource,
                 Span span, Cell& cell, const Origin& origin);
    bool acquire_ownership(const Dependency& dependency, const Resource& resource, Span span,
                           Cell& cell, const Origin& origin);
    void transition(const Dependency& dependency, const Scopes& scope, const Resource& resource,
                    Span span, Cell& cell, const Origin& origin);

    // host.cpp
    void host_access(const Use& use, bool needs_visibility, const Origin& origin);
    void output(const Output& output, const Origin& origin);
    void present(const Present& present, bool joins_last, const Origin& origin);
    void acquire(const Acquire& acquire, const Origin& origin);
    void end_presentation(ImageId image, const AccessGuarantee* wait);

    const Objects& objects_;
    Contract contract_;
    TrackerListener& listener_;
    MemoryState memory_;
    QueueOrder queue_order_;
    Time now_ = 0;

    std::unordered_map<QueueId, QueueIndex> queue_indices_;
    std::vector<QueueState> queues_;
    QueueIndex queue_ = 0;
    bool keeps_entry_ = false;
    QueueGuarantees entry_;
    Time entry_time_ = 0;
    PresentCall present_call_;

    Subpasses subpasses_;
    Events events_;
    SplitBarriers split_barriers_;

    /// The last time that anything but a draw or a dispatch happened.
    Time last_change_ = 0;
    bool in_draw_ = false;
    std::vector<Checked> checked_;
    std::vector<QueueGuarantee> promised_; ///< by the current barrier
};

} // namespace barrier::sync
