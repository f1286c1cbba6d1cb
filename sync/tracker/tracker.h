// Follows a trace, and tells for each pair of conflicting accesses what orders it.
#pragma once

#include "sync/hazards/findings.h"
#include "sync/tracker/memory_state.h"
#include "sync/tracker/queue_order.h"

namespace barrier::sync {

/// Two accesses to the same memory, at least one of them a write.
struct Conflict {
    const PastAccess& earlier;
    const Use& later; ///< with no stage for a transition or a present
    const Origin& origin;
    const Resource& resource;
    Span span;
    HazardKind kind;
    Ordering verdict;
    const Dependency* transition = nullptr; ///< if the later access is one
    bool on_queue = true;                   ///< false for the host and for presentation
};

/// A finding that is not about the order of two accesses.
struct Fault {
    HazardKind kind{};
    ObjectId object{};
    const Resource* resource = nullptr;
    Span span;
    Origin earlier;
    Origin later;
    const Use* use = nullptr;
    Layout found{}; ///< for a layout mismatch
    Layout needed{};
    bool in_barrier = false;
    std::string_view cause;
    std::string_view fix;
};

class TrackerListener {
public:
    virtual ~TrackerListener() = default;
    /// Called for safe conflicts too. Returning true makes the tracker go on as if a dependency
    /// covered it.
    virtual bool on_conflict(const Conflict& conflict) = 0;
    virtual void on_fault(const Fault& /*fault*/) {}
    /// Two commands on one event that need an order, and what to report if they have none.
    virtual void on_event_order(const Fault& /*race*/, bool /*ordered*/) {}
};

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
    void finish();

    /// Makes the tracker keep what planned_transition() and entry_grants() need.
    void keep_entry_grants() { keeps_entry_ = true; }
    [[nodiscard]] const QueueGuarantees& entry_grants() const { return entry_; }
    [[nodiscard]] QueueIndex queue() const { return queue_; }
    [[nodiscard]] const Clock& host_clock() const { return queue_order_.host(); }
    MemoryState& memory() { return memory_; }

private:
    struct QueueState {
        std::uint32_t family = 0;
        std::uint64_t host_version = 0;
        QueueGuarantees grants;
        Clock signalled; ///< a signal follows those of the queue's earlier submissions
    };

    /// Where the first scope of a barrier or an event ends.
    struct Source {
        Time time = 0;
        StageSet stages = 0;
        const QueueGuarantees* grants = nullptr;
    };

    struct EventState {
        Time time = 0; ///< 0 if the host set it
        StageSet stages = 0;
        QueueGuarantees grants;
    };

    struct Subpass {
        Time begin = 0;
        Time end = 0;
        std::vector<std::pair<ObjectId, Span>> touched;
    };

    /// One use of the current command.
    struct Checked {
        Resource* resource = nullptr;
        StageSet stage = 0;
        bool safe = true;
        bool repeats = true;
    };

    struct Scope;

    // tracker.cpp
    void tick();
    QueueGuarantees& grants() { return queues_[queue_].grants; }
    void grant_everything(Clock clock, Stage stages);
    Clock finished_work(StageSet stages);
    void signal(const SemaphoreOp& op, Signal signal, QueueIndex queue, const Origin& origin);
    void begin_pass(const BeginPass& pass);

    // accesses.cpp
    void access(std::span<const Use> uses, const Origin& origin);
    void check_state(const Use& use, const Resource& resource, Span span, Cell& cell,
                     const Origin& origin);
    Checked check(const Use& use, std::span<const Use> all, const Origin& origin);
    [[nodiscard]] bool repeats_last_access(const Use& use, StageSet stage, const Cell& cell) const;
    /// Returns whether it is safe.
    bool check_order(const Use& use, bool writing, const Resource& resource, Span span, Cell& cell,
                     const Origin& origin);
    void record(const Use& use, const Checked& checked, const Origin& origin);
    void drop_finished(Cell& cell) const;
    [[nodiscard]] bool lacks_ownership(const Resource& resource, const Cell& cell) const;

    // barriers.cpp
    void barrier(const Barrier& barrier, std::span<const Source> sources, const Origin& origin);
    Scope make_scope(const Dependency& dependency, std::span<const Source> sources,
                     bool literal) const;
    Scope end_split(Dependency end, bool literal);
    void apply_to_subpass(const Dependency& dependency, const Scope& scope);
    void apply_to_range(const Dependency& dependency, const Scope& scope, const Origin& origin);
    bool acquire_ownership(const Dependency& dependency, const Resource& resource, Span span,
                           Cell& cell, const Origin& origin);
    void transition(const Dependency& dependency, const Scope& scope, const Resource& resource,
                    Span span, Cell& cell, const Origin& origin);

    // events.cpp
    void set_event(const SetEvent& set, const Origin& origin);
    void reset_event(const ResetEvent& reset, const Origin& origin);
    void wait_events(const WaitEvent& wait, const Origin& origin);
    void follow_event(EventId event, StageSet stages, const Origin& origin);

    // host.cpp
    void host_access(const Use& use, bool needs_visibility, const Origin& origin);
    void output(const Output& output, const Origin& origin);
    void present(const Present& present, const Origin& origin);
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

    std::uint32_t pass_ = 0;
    bool in_subpass_ = false;
    std::vector<Subpass> subpasses_; ///< of the current render pass

    std::unordered_map<EventId, EventState> set_events_;
    std::unordered_map<EventId, PastAccess> last_on_event_;
    std::map<EventId, Origin> waits_for_unset_;
    std::vector<std::pair<Dependency, Time>> split_barriers_;
    /// The last time that anything but a draw or a dispatch happened.
    Time last_change_ = 0;
    bool in_draw_ = false;
    std::vector<Checked> checked_;
    std::vector<QueueGuarantee> promised_; ///< by the current barrier
};

} // namespace barrier::sync
