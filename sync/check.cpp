#include "sync/check.h"

#include "sync/hazard_log.h"

namespace barrier {
namespace {

class Checker final : public TrackerListener {
public:
    explicit Checker(const TraceReader& trace)
        : objects_(trace.objects()), actors_(objects_), uses_(objects_),
          log_(objects_, trace.info().contract, actors_),
          tracker_(objects_, trace.info().contract, *this) {
        tracker_.keep_entry_grants();
    }

    bool on_conflict(const Conflict& conflict) override {
        log_.on_conflict(conflict, tracker_);
        return false;
    }
    void on_fault(const Fault& fault) override { log_.on_fault(fault); }

    void take(const Record& record) {
        Origin origin{tracker_.now() + 1, actors_.of(record)};
        const auto* submission = std::get_if<Submission>(&record);
        if (submission == nullptr) {
            tracker_.host(record, origin);
            log_.on_record(record, origin);
            if (const auto* retire = std::get_if<Retire>(&record)) {
                uses_.forget(*retire);
            }
            return;
        }
        origin.serial = submission->serial;
        tracker_.begin_submission(*submission, origin);
        std::uint32_t index = 0;
        for_each_command(objects_, *submission, [&](const Command& command) {
            const Origin at{tracker_.now() + 1, actors_.of(command, submission->queue), index++,
                            submission->serial};
            tracker_.command(command, uses_.uses(command), at);
            log_.on_command(command, uses_.last_was_opaque(), at, submission->queue);
        });
        tracker_.end_submission(*submission, origin);
    }

    Findings finish(const TraceReader& trace) {
        tracker_.finish();
        const std::vector<Record> stuck = trace.stuck();
        if (!stuck.empty()) {
            log_.on_stuck(stuck.front(), {tracker_.now() + 1, actors_.of(stuck.front())});
        }
        Findings findings;
        log_.move_into(findings);
        return findings;
    }

private:
    const Objects& objects_;
    Actors actors_;
    UseFinder uses_;
    HazardLog log_;
    Tracker tracker_;
};

} // namespace

Findings check(TraceReader& trace) {
    Checker checker(trace);
    while (const Record* record = trace.next()) {
        checker.take(*record);
    }
    return checker.finish(trace);
}

} // namespace barrier
