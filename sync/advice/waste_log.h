// Waste is whatever the optimizer's plan does without.
#pragma once

#include <deque>

#include "sync/advice/barrier_fate.h"
#include "sync/hazards/party_table.h"
#include "sync/plan/lookahead.h"

namespace barrier::sync {

class WasteLog {
public:
    WasteLog(const Objects& objects, const PartyTable& parties)
        : objects_(objects), parties_(parties) {}

    void add(const Plan& plan, Dialect dialect);

    /// A later submission relies on the calls with these ids, or has a hazard that touches them.
    /// Their plan did not know that, so what it said of their masks and positions is withdrawn.
    void withdraw(Steps ids);

    std::vector<Waste> finish();

private:
    struct Occurrence {
        StepId id;
        std::uint32_t cause;
    };

    /// Counts an occurrence. Returns the entry to fill in if it is the first of its cause.
    Waste* count(WasteKind kind, const Origin& origin, ObjectId resource);
    void add_fate(const Plan& plan, const BarrierFate& fate, Dialect dialect);
    void add_transitions(const Plan& plan);
    void add_idle_layouts(const Plan& plan);
    void add_loops(const Plan& plan, const Position& position, Dialect dialect);

    const Objects& objects_;
    const PartyTable& parties_;
    std::map<std::tuple<WasteKind, PartyId, std::string>, std::uint32_t> causes_;
    std::vector<Waste> waste_;
    std::vector<StepId> last_counted_;
    /// What can still be withdrawn, by rising id; and what was too long ago for that.
    std::deque<Occurrence> recent_;
    std::map<std::uint32_t, Steps> forgotten_;
};

} // namespace barrier::sync
