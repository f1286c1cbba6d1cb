#include "sync/hazards/checker.h"

#include "sync/dialects/traits.h"
#include "sync/hazards/d3d12_sequence.h"

namespace barrier::sync {

Checker::Checker(const Objects& objects, Contract contract, CheckListener* listener)
    : objects_(objects), contract_(contract), listener_(listener), parties_(objects),
      finder_(objects), log_(objects, contract, parties_), tracker_(objects, contract, *this) {
    tracker_.keep_entry_guarantees();
}

Origin Checker::take(const Record& record) {
    Origin origin{next_id(), parties_.of(record)};
    if (const auto* submission = std::get_if<Submission>(&record)) {
        origin.serial = submission->serial;
        tracker_.begin_submission(*submission, origin);
        take_commands(*submission);
        tracker_.end_submission(*submission, origin);
    } else {
        tracker_.host(record, origin);
        log_.on_record(record, origin);
        finder_.take(record);
    }
    return origin;
}

void Checker::take_commands(const Submission& submission) {
    // Its findings rest on native values, which no rewritten barrier has, so only the log gets
    // them.
    D3d12Sequence sequence(objects_, [&](const Fault& fault) { log_.on_fault(fault); });
    std::uint32_t index = 0;
    for_each_command(objects_, submission, [&](const Command& command) {
        const std::span<const Use> uses = finder_.uses(command);
        const bool opaque = finder_.last_was_opaque();
        const Origin origin{next_id(), parties_.of(command, submission.queue), index++,
                            submission.serial};
        tracker_.command(command, uses, origin);
        log_.on_command(command, uses, opaque, origin, submission.queue);
        if (contract_ == Contract::Isolated || traits(log_.dialect()).is_d3d12) {
            sequence.command(command, uses, origin);
        }
        if (listener_ != nullptr) {
            listener_->on_command(command, uses, opaque, origin);
        }
    });
}

void Checker::finish(const std::vector<Record>& stuck) {
    tracker_.finish();
    if (!stuck.empty()) {
        log_.on_stuck(stuck.front(), {next_id(), parties_.of(stuck.front())});
    }
}

bool Checker::on_conflict(const Conflict& conflict) {
    if (!conflict.ordering.safe) {
        log_.on_conflict(conflict, tracker_);
    }
    if (listener_ != nullptr) {
        listener_->on_conflict(conflict);
    }
    return false;
}

void Checker::on_fault(const Fault& fault) {
    log_.on_fault(fault);
    if (listener_ != nullptr) {
        listener_->on_fault(fault);
    }
}

void Checker::on_event_order(const Fault& race, bool ordered) {
    if (!ordered) {
        log_.on_fault(race);
    }
    if (listener_ != nullptr) {
        listener_->on_event_order(race);
    }
}

} // namespace barrier::sync
