#include "sync/plan/verifier.h"

#include "sync/tracker/missing_dependency.h"

namespace barrier::sync {

void Verifier::submission(const Submission& submission, const Origin& origin, const Plan& plan) {
    tracker_.begin_submission(submission, origin);
    const Origin derived{.id = origin.id,
                         .command = static_cast<std::uint32_t>(plan.steps.size()),
                         .author = Author::Derived};
    for_each_in_result(
        plan, [&](const Position& position) { tracker_.command({position.barrier}, {}, derived); },
        [&](std::uint32_t index) {
            tracker_.command(*plan.commands[index], plan.uses_to_track(index),
                             plan.steps[index].origin);
        });
    tracker_.end_submission(submission, origin);
}

void Verifier::count_hazard(const Origin& origin) {
    hazards_ += std::exchange(last_hazard_, origin.id) != origin.id ? 1 : 0;
}

bool Verifier::on_conflict(const Conflict& conflict) {
    if (conflict.ordering.is_sure()) {
        return false;
    }
    if (!conflict.ordering.safe && is_certain(conflict) && !conflict.earlier.shadowed) {
        count_hazard(conflict.origin);
    }
    // A transition that the optimizer wrote stands for whichever one the input had there.
    const Pair pair = Pair::of(conflict);
    const bool from_derived = conflict.earlier.origin.author == Author::Derived;
    const bool into_derived = conflict.origin.author == Author::Derived;
    const std::span<const Pair> candidates =
        into_derived ? survey_.pairs() : survey_.pairs_into(pair.later);
    const bool was_open = std::any_of(candidates.begin(), candidates.end(), [&](const Pair& input) {
        return pair.is_no_worse_than(input) && input.resource == pair.resource &&
               input.span.overlaps(pair.span) && input.into_transition == pair.into_transition &&
               (from_derived ? input.from_transition || !conflict.on_queue
                             : input.earlier == pair.earlier);
    });
    if (!was_open) {
        losses_.push_back(
            {pair.earlier, pair.later + (into_derived ? conflict.origin.command : 0)});
    }
    return false;
}

void Verifier::on_fault(const Fault& fault) {
    if (!fault.is_warning) {
        count_hazard(fault.later);
    }
    faults_.add(fault);
}

bool Verifier::has_new_faults() const { return !faults_.is_within(survey_.faults()); }

} // namespace barrier::sync
