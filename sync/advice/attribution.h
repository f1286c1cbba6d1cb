// Gives each pair of accesses to one entry of a barrier call that covers it by itself.
//
// It follows the trace with only the pinned barriers and the bare transitions. An entry may then be
// narrowed to the pairs that it was given, whatever happens to the others: that is why any subset
// of the changes is safe. Where no single entry covers a pair, the calls around it stay as they
// are.
#pragma once

#include <bitset>

#include "sync/advice/call_log.h"
#include "sync/advice/covering.h"
#include "sync/plan/survey.h"

namespace barrier::sync {

class Attribution final : private TrackerListener {
public:
    Attribution(const Objects& objects, Contract contract, const Survey& survey, const Pins& pins,
                CallLog& log);

    /// Call these right after the survey has taken the same record.
    void host(const Record& record, const Origin& origin);
    void submission(const Submission& submission, const Origin& origin, const Plan& plan,
                    bool is_budgeted);
    /// And this after the survey's own finish().
    void finish();

private:
    struct Run {
        Origin origin;
        QueueIndex queue = 0;
        Barrier barrier;
        Placement* placement = nullptr;
        Dependency needed;
        bool is_needed = false;
        bool only_for_reuse = true;
        bool has_reuse = false;
        /// The transitions whose first use, or whose follower, has been counted.
        std::bitset<most_entries> counted;

        bool counts_anew(std::uint32_t entry) {
            const bool is_new = !counted[entry];
            counted.set(entry);
            return is_new;
        }
    };
    /// What is known of a resource, or under None of all memory.
    struct Trail {
        bool was_accessed = false;
        std::set<SlotId> waiting; ///< for the next access
        /// The rest holds for one submission.
        StepId submission{};
        std::uint32_t named_at = 0;
        std::vector<std::pair<SlotId, Placement*>> transitions;
        std::vector<std::pair<std::optional<SlotId>, ImageRange>> sequence;
    };
    struct Cover {
        Run* run = nullptr;
        std::uint32_t entry = 0;
        Stage destination{};
    };

    // attribution_runs.cpp
    std::uint32_t call_at(const Plan& plan, std::uint32_t index);
    std::vector<Placement>& place_calls(const Submission& submission, const Plan& plan);
    void count_run(const Barrier& barrier, const Origin& origin, const Placement* before,
                   const Placement& placement);
    void open_run(const Barrier& barrier, const Origin& origin, Placement& placement);
    void follow_sequence(const Dependency& entry, std::optional<SlotId> id);
    void close_oldest_run();
    void note_idle_layouts(const Plan& plan, std::span<const Placement> placements);
    void take_late_pins();
    void note_access(ObjectId resource);
    void note_naming(const Command& command, std::uint32_t index);
    Trail& trail_of(ObjectId resource);
    Slot& slot_of(SlotId id);
    Run* run_at(StepId id);

    // attribution.cpp
    bool on_conflict(const Conflict& conflict) override;
    [[nodiscard]] Demanded demanded_by(const Conflict& conflict) const;
    bool into_transition(const Conflict& conflict);
    bool out_of_transition(const Conflict& conflict);
    void between_transitions(const Conflict& conflict);
    [[nodiscard]] int cost_of(const Cover& cover, const Demanded& need);
    Cover find_cover(const Demanded& need);
    bool give_to_an_entry(const Demanded& need);
    bool lean_on_neighbours(const Conflict& conflict);
    void keep_between(Run& run, const Conflict& conflict);

    const Objects& objects_;
    Contract contract_;
    const Survey& survey_;
    const Pins& pins_;
    CallLog& log_;
    Tracker tracker_;
    StepId submission_id_{};
    const Plan* plan_ = nullptr;
    std::vector<std::uint32_t> calls_by_party_;
    /// By rising id. Older ones are known only by the last of each call.
    std::deque<Run> runs_;
    std::map<std::uint32_t, StepId> forgotten_;
    std::optional<SlotId> planning_; ///< while its transition is in the tracker
    std::unordered_map<ObjectId, Trail> trails_;
    Slot unused_;
};

} // namespace barrier::sync
