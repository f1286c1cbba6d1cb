// One pass of the optimizer's analysis over a trace, a record at a time.
#pragma once

#include "sync/plan/placement.h"
#include "sync/plan/planner.h"
#include "sync/plan/transition_chain.h"

namespace barrier::sync {

class Analysis {
public:
    Analysis(const Objects& objects, const TraceInfo& info, Lookahead& lookahead, Goal goal)
        : survey(objects, info, lookahead, goal != Goal::Keep),
          planner(objects, info.contract, survey, lookahead, goal), objects_(objects),
          contract_(info.contract) {}

    /// Returns the record if it is a submission, whose plan is then complete.
    const Submission* take(const Record& record, std::span<const HostWrite> late_writes = {}) {
        const auto* submission = std::get_if<Submission>(&record);
        if (submission == nullptr) {
            origin = survey.host(record);
            planner.host(record, origin);
            return nullptr;
        }
        plan.clear();
        origin = survey.submission(record, late_writes, plan);
        planner.submission(*submission, origin, plan);
        lower_bound += place(plan, objects_);
        if (contract_ == Contract::Isolated) {
            chain_transitions(plan, objects_);
        }
        return submission;
    }

    Survey survey;
    Planner planner;
    Origin origin; ///< of the last record
    Plan plan;
    std::uint64_t lower_bound = 0; ///< on the calls that are not pinned

private:
    const Objects& objects_;
    Contract contract_;
};

} // namespace barrier::sync
