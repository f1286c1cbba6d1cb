// Finds the hazards of a trace, a record at a time. It knows nothing of planning.
#pragma once

#include "sync/hazards/binding_accesses.h"
#include "sync/hazards/hazard_log.h"
#include "sync/hazards/queries.h"
#include "sync/hazards/refiner.h"

namespace barrier::sync {

/// For whoever wants to see what the checker sees. The hazard log has been told first.
class CheckListener {
public:
    virtual ~CheckListener() = default;
    /// Safe conflicts too.
    virtual void on_conflict(const Conflict& /*conflict*/) {}
    virtual void on_fault(const Fault& /*fault*/) {}
    /// The barriers from `first` to `last` must stay, whatever the accesses around them are: they
    /// order two commands on an event, or their dialect requires them.
    virtual void on_required_barriers(StepId /*first*/, StepId /*last*/) {}
    /// After the command's conflicts and faults.
    virtual void on_command(const Command& /*command*/, std::span<const Use> /*uses*/,
                            bool /*opaque*/, const Origin& /*origin*/) {}
};

class Checker final : private TrackerListener {
public:
    /// The objects and the listener must outlive it.
    Checker(const Objects& objects, const TraceInfo& info, CheckListener* listener = nullptr,
            const MakeRefiner& make_refiner = {});

    /// Takes the records in the order that they execute. Returns the record's origin.
    /// `late_writes` are those of TraceReader::late_writes().
    /// A submission runs the commands `instead`, if those are given.
    Origin take(const Record& record, std::span<const HostWrite> late_writes = {},
                const std::vector<const Command*>* instead = nullptr);
    /// `stuck` are the records that never ran.
    void finish(const std::vector<Record>& stuck);

    /// That of the next record, or within a submission that of the next command.
    [[nodiscard]] StepId next_id() const { return StepId{tracker_.now() + 1}; }

    [[nodiscard]] const Tracker& tracker() const { return tracker_; }
    [[nodiscard]] const PartyTable& parties() const { return parties_; }
    [[nodiscard]] const HazardLog& log() const { return log_; }
    HazardLog& log() { return log_; }

private:
    bool on_conflict(const Conflict& conflict) override;
    void on_fault(const Fault& fault) override;
    void on_event_order(const Fault& race, bool ordered) override;
    void log_conflict(const Conflict& conflict);
    void take_commands(const Submission& submission, std::span<const HostWrite> late_writes,
                       const std::vector<const Command*>* instead);

    const Objects& objects_;
    Contract contract_;
    CheckListener* listener_;
    PartyTable parties_;
    UseFinder finder_;
    BindingAccesses bindings_;
    HazardLog log_;
    Tracker tracker_;
    Queries queries_;
    std::unique_ptr<Refiner> refiner_;
};

} // namespace barrier::sync
