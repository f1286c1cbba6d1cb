// The optimizer's first step: the conflicting pairs, what the input gave each, and what is pinned.
#pragma once

#include <set>

#include "sync/hazards/checker.h"
#include "sync/plan/lookahead.h"
#include "sync/plan/plan.h"

namespace barrier::sync {

/// A conflict, in a form that can be looked for in another tracker's run over the same commands.
struct Pair {
    StepId earlier{};
    StepId later{};
    ObjectId resource{};
    Span span;
    HazardKind kind{};
    Stage later_stage{};
    bool from_transition = false;
    bool into_transition = false;
    Ordering ordering;

    static Pair of(const Conflict& conflict);

    /// Whether it has all the order and visibility that `input` has.
    [[nodiscard]] bool is_no_worse_than(const Pair& input) const {
        return input.ordering.safe ? ordering.safe && ordering.doubt <= input.ordering.doubt
                                   : !input.ordering.ordered || ordering.ordered;
    }
};

/// How many bytes, subresources or semaphores have met each kind of fault.
class FaultCounts {
public:
    void add(const Fault& fault) {
        // A transition that the optimizer wrote may stand for several of the input's, or for part.
        counts_.at(raw(fault.kind) * 2 + (fault.is_warning ? 1 : 0)) +=
            std::max<std::uint64_t>(fault.span.end - fault.span.begin, 1);
    }
    [[nodiscard]] bool is_within(const FaultCounts& other) const {
        return std::equal(counts_.begin(), counts_.end(), other.counts_.begin(), std::less_equal());
    }

private:
    std::array<std::uint64_t, (raw(HazardKind::Deadlock) + 1) * 2> counts_{};
};

/// Follows the input as it was written.
class Survey final : private CheckListener {
public:
    /// With `mending`, a hazard pins nothing.
    Survey(const Objects& objects, const TraceInfo& info, Lookahead& lookahead, bool mending);

    /// Any record but a submission. Returns its origin.
    Origin host(const Record& record);
    /// Fills in the plan's commands, steps, uses and gaps. Returns the submission's origin.
    Origin submission(const Record& record, std::span<const HostWrite> late_writes, Plan& plan);
    void finish(const std::vector<Record>& stuck);

    /// The pairs of the last record that end in the command or event with this id.
    [[nodiscard]] std::span<const Pair> pairs_into(StepId later) const;
    /// The most that the input gave any part of a conflict that another tracker has met there.
    [[nodiscard]] Ordering ordering_of(const Conflict& conflict) const;
    [[nodiscard]] std::span<const Pair> pairs() const { return pairs_; }
    [[nodiscard]] const FaultCounts& faults() const { return faults_; }
    /// The ids that the last record pinned in submissions before it.
    [[nodiscard]] Steps late_pins() const { return late_pins_; }
    [[nodiscard]] bool has_pinned_a_race() const { return has_pinned_a_race_; }

    [[nodiscard]] const PartyTable& parties() const { return checker_.parties(); }
    HazardLog& log() { return checker_.log(); }
    [[nodiscard]] Dialect dialect() const { return checker_.log().dialect(); }

private:
    void on_conflict(const Conflict& conflict) override;
    void on_fault(const Fault& fault) override;
    void on_required_barriers(StepId first, StepId last) override;
    void on_command(const Command& command, std::span<const Use> uses, bool opaque,
                    const Origin& origin) override;

    void begin_record();
    bool follows_unseen_transition(const Command& command, std::set<EventId>& set_here);
    [[nodiscard]] std::span<const Pair> pairs_near(const Pair& wanted) const;
    [[nodiscard]] StepId last_id() const { return StepId{checker_.tracker().now()}; }
    void pin(ObjectId resource, StepId first, StepId last, Pin why);
    void pin_around_opaque();
    void choose_replaced(Plan& plan);

    Lookahead& lookahead_;
    bool mending_;
    Checker checker_;
    Plan* plan_ = nullptr;
    std::unordered_map<ImageId, std::vector<ImageRange>> unseen_transitions_;
    std::vector<Pair> pairs_;
    /// Those into one command, by resource and offset.
    mutable std::vector<Pair> sorted_;
    mutable std::uint64_t longest_span_ = 0;
    FaultCounts faults_;
    StepId record_id_{};
    Steps late_pins_;
    bool has_pinned_a_race_ = false;

    /// By queue: when its last submission ended, and its last command that may touch anything.
    std::map<QueueIndex, Time> ends_;
    std::map<QueueIndex, Time> opaque_;
    StepId last_idle_{};
};

} // namespace barrier::sync
