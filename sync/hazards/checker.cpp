#include "sync/hazards/checker.h"

#include "sync/dialects/traits.h"
#include "sync/hazards/d3d12_sequence.h"
#include "sync/hazards/late_writes.h"
#include "sync/hazards/noted_breaches.h"

namespace barrier::sync {

Checker::Checker(const Objects& objects, const TraceInfo& info, CheckListener* listener,
                 const MakeRefiner& make_refiner)
    : objects_(objects), contract_(info.contract), listener_(listener), parties_(objects),
      finder_(objects, contract_), bindings_(objects), log_(objects, info, parties_),
      tracker_(objects, contract_, *this),
      refiner_(make_refiner ? make_refiner(objects, tracker_, log_) : nullptr) {
    tracker_.keep_entry_guarantees();
}

Origin Checker::take(const Record& record, std::span<const HostWrite> late_writes,
                     const std::vector<const Command*>* instead) {
    Origin origin{next_id(), parties_.of(record)};
    if (const auto* submission = std::get_if<Submission>(&record)) {
        origin.serial = submission->serial;
        tracker_.begin_submission(*submission, origin);
        take_commands(*submission, late_writes, instead);
        log_.end_submission();
        tracker_.end_submission(*submission, origin);
    } else {
        tracker_.host(record, origin);
        log_.on_record(record, origin, tracker_);
        queries_.host(record);
        finder_.take(record);
        bindings_.take(record);
    }
    return origin;
}

void Checker::take_commands(const Submission& submission, std::span<const HostWrite> late_writes,
                            const std::vector<const Command*>* instead) {
    // No rewritten barrier changes what these find, so only the log gets it.
    const auto report = [&](const Fault& fault) { log_.on_fault(fault); };
    D3d12Sequence sequence(objects_, submission, report);
    NotedBreaches breaches(objects_, [&](const Fault& fault) {
        report(fault);
        // The optimizer leaves a barrier that is at fault as it was written.
        if (fault.in_barrier && listener_ != nullptr) {
            listener_->on_fault(fault);
        }
    });
    LateWrites late(late_writes, parties_, report);
    std::uint32_t index = 0;
    const auto take_command = [&](const Command& command) {
        finder_.follow_d3d12(traits(log_.dialect()).is_d3d12);
        std::span<const Use> uses = finder_.uses(command);
        if (contract_ == Contract::Isolated) {
            uses = bindings_.widen(command, uses);
        }
        bool opaque = finder_.last_was_opaque();
        const Origin origin{next_id(), parties_.of(command, submission.queue), index++,
                            submission.serial};
        log_.before_command(command, origin);
        const std::span<const Use> judged =
            refiner_ ? refiner_->refine(command, submission.queue, origin, uses, opaque) : uses;
        tracker_.command(command, judged, origin);
        log_.on_command(command, judged, opaque, origin, submission.queue, tracker_);
        queries_.command(command, submission.queue, origin);
        if (!late_writes.empty() && contract_ == Contract::Vulkan) {
            late.command(command, judged, origin);
        }
        if (contract_ == Contract::Isolated || traits(log_.dialect()).is_d3d12) {
            sequence.command(command, uses, origin);
        }
        breaches.command(command, uses, origin);
        if (listener_ != nullptr) {
            if (is_required_call(command) || sequence.relies_on(command)) {
                listener_->on_required_barriers(origin.id, origin.id);
            }
            listener_->on_command(command, uses, opaque, origin);
        }
    };
    if (instead == nullptr) {
        for_each_command(objects_, submission, take_command);
        return;
    }
    for (const Command* command : *instead) {
        take_command(*command);
    }
}

void Checker::finish(const std::vector<Record>& stuck) {
    tracker_.finish();
    for (const Fault& fault : queries_.finish()) {
        log_.on_fault(fault);
    }
    if (!stuck.empty()) {
        log_.on_stuck(stuck.front(), {next_id(), parties_.of(stuck.front())});
    }
}

void Checker::log_conflict(const Conflict& conflict) {
    refiner_ ? refiner_->report(conflict) : log_.on_conflict(conflict, tracker_);
}

bool Checker::on_conflict(const Conflict& conflict) {
    if (const std::optional<Use> read = BindingAccesses::uncovered_read(conflict)) {
        log_conflict({conflict.earlier, *read, conflict.origin, conflict.resource, conflict.span,
                      HazardKind::ReadAfterWrite, conflict.ordering});
    } else if (!conflict.ordering.is_sure()) {
        log_conflict(conflict);
    }
    if (listener_ != nullptr) {
        listener_->on_conflict(conflict);
    }
    return false;
}

void Checker::on_fault(const Fault& fault) {
    refiner_ ? refiner_->report(fault) : log_.on_fault(fault);
    if (listener_ != nullptr) {
        listener_->on_fault(fault);
    }
}

void Checker::on_event_order(const Fault& race, bool ordered) {
    if (!ordered) {
        log_.on_fault(race);
    }
    if (listener_ != nullptr) {
        listener_->on_required_barriers(race.earlier.id, race.later.id);
    }
}

} // namespace barrier::sync
