// The optimizer's first step: the conflicting pairs, what the input gave each, and what is pinned.
#pragma once

#include "sync/hazards/hazard_log.h"
#include "sync/plan/lookahead.h"
#include "sync/plan/plan.h"

namespace barrier::sync {

/// A conflict, in a form that can be looked for in another tracker's run over the same commands.
struct Pair {
    std::uint32_t earlier = 0;
    std::uint32_t later = 0;
    ObjectId resource{};
    Span span;
    HazardKind kind{};
    Stage later_stage{};
    bool from_transition = false;
    bool into_transition = false;
    Ordering verdict;

    static Pair of(const Conflict& conflict);
};

/// How many bytes, subresources or semaphores have met each kind of fault.
class FaultCounts {
public:
    void add(const Fault& fault) {
        // A transition that the optimizer wrote may stand for several of the input's, or for part.
        counts_.at(raw(fault.kind)) +=
            std::max<std::uint64_t>(fault.span.end - fault.span.begin, 1);
    }
    [[nodiscard]] bool is_within(const FaultCounts& other) const {
        return std::equal(counts_.begin(), counts_.end(), other.counts_.begin(), std::less_equal());
    }

private:
    std::array<std::uint64_t, raw(HazardKind::Deadlock) + 1> counts_{};
};

/// Follows the input as it was written.
class Survey final : private TrackerListener {
public:
    /// With `mending`, a hazard pins nothing.
    Survey(const Objects& objects, Contract contract, Lookahead& lookahead, bool mending);

    /// Any record but a submission. Returns its origin.
    Origin host(const Record& record);
    /// Fills in the plan's commands, steps, uses and gaps. Returns the submission's origin.
    Origin submission(const Record& record, Plan& plan);
    void finish(const std::vector<Record>& stuck);

    /// The pairs of the last record that end in the command or event with this id.
    [[nodiscard]] std::span<const Pair> pairs_into(std::uint32_t later) const;
    [[nodiscard]] std::span<const Pair> pairs() const { return pairs_; }
    [[nodiscard]] const FaultCounts& faults() const { return faults_; }
    /// The ids that the last record pinned in submissions before it.
    [[nodiscard]] Span late_pins() const { return late_pins_; }
    [[nodiscard]] bool has_pinned_a_race() const { return has_pinned_a_race_; }

    [[nodiscard]] const PartyTable& parties() const { return parties_; }
    HazardLog& log() { return log_; }
    [[nodiscard]] Dialect dialect() const { return log_.dialect(); }

private:
    bool on_conflict(const Conflict& conflict) override;
    void on_fault(const Fault& fault) override;
    void on_event_order(const Fault& race, bool ordered) override;

    Origin begin_record(const Record& record);
    void pin(ObjectId resource, std::uint32_t first, std::uint32_t last);
    void check_d3d12_sequence(const Plan& plan);
    void pin_around_opaque();
    void choose_replaced(Plan& plan);

    const Objects& objects_;
    Lookahead& lookahead_;
    bool mending_;
    PartyTable parties_;
    UseFinder finder_;
    HazardLog log_;
    Tracker tracker_;
    std::vector<Pair> pairs_;
    FaultCounts faults_;
    std::uint32_t record_id_ = 0;
    Span late_pins_;
    bool has_pinned_a_race_ = false;

    /// By queue: when its last submission ended, and its last command that may touch anything.
    std::map<QueueIndex, Time> ends_;
    std::map<QueueIndex, Time> opaque_;
    Time last_idle_ = 0;
};

} // namespace barrier::sync
