// The optimizer's last step: follows the result, and compares it with the input pair by pair.
#pragma once

#include "sync/plan/survey.h"

namespace barrier::sync {

class Verifier final : private TrackerListener {
public:
    Verifier(const Objects& objects, Contract contract, const Survey& survey)
        : survey_(survey), tracker_(objects, contract, *this) {}

    /// Call these right after the survey has taken the same record.
    void host(const Record& record, const Origin& origin) { tracker_.host(record, origin); }
    void submission(const Submission& submission, const Origin& origin, const Plan& plan);

    /// For each pair that has lost order or visibility, the ids from its first access to its
    /// second.
    [[nodiscard]] const std::vector<std::pair<StepId, StepId>>& losses() const { return losses_; }
    /// Whether the result has more findings of some other kind than the input has.
    [[nodiscard]] bool has_new_faults() const;
    /// The commands and events that still meet a hazard.
    [[nodiscard]] std::uint64_t hazards() const { return hazards_; }

private:
    bool on_conflict(const Conflict& conflict) override;
    void on_fault(const Fault& fault) override;
    void count_hazard(const Origin& origin);

    const Survey& survey_;
    Tracker tracker_;
    std::vector<std::pair<StepId, StepId>> losses_;
    FaultCounts faults_{};
    std::uint64_t hazards_ = 0;
    StepId last_hazard_{};
};

} // namespace barrier::sync
