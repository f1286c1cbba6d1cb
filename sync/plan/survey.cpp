#include "sync/plan/survey.h"

#include "format/commands.h"
#include "sync/dialects/d3d12_flags.h"
#include "sync/hazards/d3d12_sequence.h"
#include "sync/tracker/missing_dependency.h"

namespace barrier::sync {
namespace {

bool is_event_command(const Command* command) {
    return std::holds_alternative<SetEvent>(command->op) ||
           std::holds_alternative<ResetEvent>(command->op) ||
           std::holds_alternative<WaitEvent>(command->op);
}

/// Half of a pair, or a promise to the host that the accesses around it can't reproduce.
bool must_stay(const Dependency& dependency) {
    return dependency.split != Split::Whole || transfers_ownership(dependency) ||
           has_impossible_layout(dependency) ||
           (serves_host_read(dependency) &&
            (is_transition(dependency) || !any(dependency.src_access & write_accesses)));
}

} // namespace

Pair Pair::of(const Conflict& conflict) {
    return {conflict.earlier.origin.id,
            conflict.origin.id,
            conflict.resource.id,
            conflict.span,
            conflict.kind,
            conflict.later.stage,
            conflict.earlier.is_transition(),
            conflict.transition != nullptr,
            conflict.verdict};
}

Survey::Survey(const Objects& objects, Contract contract, Lookahead& lookahead, bool mending)
    : objects_(objects), lookahead_(lookahead), mending_(mending), parties_(objects),
      finder_(objects), log_(objects, contract, parties_), tracker_(objects, contract, *this) {
    tracker_.keep_entry_grants();
}

void Survey::pin(ObjectId resource, std::uint32_t first, std::uint32_t last) {
    const std::optional<std::uint32_t> news = lookahead_.pins.add(resource, first, last);
    if (news && *news < record_id_) {
        lookahead_.stale = true;
        late_pins_ = {late_pins_.end == 0 ? *news
                                          : std::min<std::uint64_t>(*news, late_pins_.begin),
                      record_id_};
    }
}

bool Survey::on_conflict(const Conflict& conflict) {
    pairs_.push_back(Pair::of(conflict));
    if (!conflict.verdict.safe) {
        log_.on_conflict(conflict, tracker_);
        if (!mending_ && is_certain(conflict) && !conflict.earlier.shadowed &&
            conflict.later.stage != Stage::Host) {
            pin(conflict.resource.id, conflict.earlier.origin.id, conflict.origin.id);
            has_pinned_a_race_ = true;
        }
    }
    return false;
}

void Survey::on_fault(const Fault& fault) {
    log_.on_fault(fault);
    faults_.add(fault);
    if (fault.kind == HazardKind::QueueOwnership ||
        (fault.kind == HazardKind::LayoutMismatch && !mending_)) {
        pin(fault.object, fault.earlier.id != 0 ? fault.earlier.id : fault.later.id,
            fault.later.id);
    }
}

void Survey::on_event_order(const Fault& race, bool ordered) {
    if (!ordered) {
        log_.on_fault(race);
    }
    pin(ObjectId::None, race.earlier.id, race.later.id);
}

Origin Survey::begin_record(const Record& record) {
    pairs_.clear();
    late_pins_ = {};
    record_id_ = tracker_.now() + 1;
    return {record_id_, parties_.of(record)};
}

Origin Survey::host(const Record& record) {
    const Origin origin = begin_record(record);
    tracker_.host(record, origin);
    log_.on_record(record, origin);
    finder_.take(record);
    if (std::holds_alternative<Unsupported>(record)) {
        // It may have changed what any later command does.
        pin(ObjectId::None, last_idle_, last_origin_id);
    } else if (std::holds_alternative<HostWait>(record)) {
        const auto has_finished = [&](const auto& entry) {
            return tracker_.host_clock().has_finished(entry.first, entry.second);
        };
        std::erase_if(ends_, has_finished);
        std::erase_if(opaque_, has_finished);
        last_idle_ = ends_.empty() ? tracker_.now() : last_idle_;
    }
    return origin;
}

Origin Survey::submission(const Record& record, Plan& plan) {
    const auto& submission = std::get<Submission>(record);
    Origin origin = begin_record(record);
    origin.serial = submission.serial;
    tracker_.begin_submission(submission, origin);
    for_each_command(objects_, submission, [&](const Command& command) {
        const std::span<const Use> uses = finder_.uses(command);
        Step step{.origin = {tracker_.now() + 1, parties_.of(command, submission.queue),
                             static_cast<std::uint32_t>(plan.steps.size()), submission.serial},
                  .first_use = static_cast<std::uint32_t>(plan.uses.size()),
                  .use_count = static_cast<std::uint32_t>(uses.size()),
                  .opaque = finder_.last_was_opaque()};
        tracker_.command(command, uses, step.origin);
        log_.on_command(command, uses, step.opaque, step.origin, submission.queue);
        if (step.opaque) {
            opaque_[tracker_.queue()] = tracker_.now();
        }
        for (const bool redundant : {false, true}) {
            for (std::size_t index = 0; index < uses.size(); ++index) {
                if (tracker_.was_redundant(index) == redundant) {
                    plan.uses.push_back(uses[index]);
                    step.redundant_uses += redundant ? 1 : 0;
                }
            }
        }
        plan.commands.push_back(&command);
        plan.steps.push_back(step);
    });
    tracker_.end_submission(submission, origin);
    if (is_d3d12(log_.dialect())) {
        check_d3d12_sequence(plan);
    }
    ends_[tracker_.queue()] = tracker_.now();
    pin_around_opaque();
    plan.gaps = Gaps(plan.commands);
    choose_replaced(plan);
    return origin;
}

/// Its findings rest on native values, which the optimizer does not write, so they pin nothing.
void Survey::check_d3d12_sequence(const Plan& plan) {
    D3d12Sequence sequence(objects_, [&](const Fault& fault) { log_.on_fault(fault); });
    for (std::uint32_t index = 0; index < plan.steps.size(); ++index) {
        sequence.command(*plan.commands[index], plan.uses_of(index), plan.steps[index].origin);
    }
}

/// Any barrier may protect an unknown access, from when the device was last idle until the host has
/// seen that access finish.
void Survey::pin_around_opaque() {
    if (!opaque_.empty()) {
        pin(ObjectId::None, last_idle_, tracker_.now());
    }
}

void Survey::choose_replaced(Plan& plan) {
    // Resets and waits need execution dependencies of their own, which no access shows.
    if (std::any_of(plan.commands.begin(), plan.commands.end(), is_event_command)) {
        pin(ObjectId::None, record_id_, tracker_.now());
    }
    for (std::uint32_t index = 0; index < plan.steps.size(); ++index) {
        if (const Barrier* call = barrier_call(*plan.commands[index])) {
            plan.steps[index].replaced =
                plan.gaps.stands_alone(index) &&
                !lookahead_.pins.holds(*call, plan.steps[index].origin.id) &&
                std::none_of(call->dependencies.begin(), call->dependencies.end(), must_stay);
        }
    }
}

void Survey::finish(const std::vector<Record>& stuck) {
    tracker_.finish();
    if (!stuck.empty()) {
        log_.on_stuck(stuck.front(), begin_record(stuck.front()));
        // What never ran may rely on any barrier since the device was last idle.
        pin(ObjectId::None, last_idle_, record_id_);
    }
}

std::span<const Pair> Survey::pairs_into(std::uint32_t later) const {
    const auto first = std::partition_point(pairs_.begin(), pairs_.end(),
                                            [&](const Pair& pair) { return pair.later < later; });
    return {first, std::find_if(first, pairs_.end(),
                                [&](const Pair& pair) { return pair.later != later; })};
}

} // namespace barrier::sync
