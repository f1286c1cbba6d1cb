// A submit makes the host's earlier writes visible. Those that the host makes afterwards, before it
// lets the work start, need a barrier from the host.
#pragma once

#include <functional>

#include "format/commands.h"
#include "sync/hazards/party_table.h"
#include "sync/tracker/conflict.h"

namespace barrier::sync {

/// Make one for each submission that has such writes.
class LateWrites {
public:
    LateWrites(std::span<const HostWrite> writes, PartyTable& parties,
               std::function<void(const Fault&)> report);

    void command(const Command& command, std::span<const Use> uses, const Origin& origin);

private:
    struct Written {
        PartyId party{};
        AccessPairs visible;
        bool operator==(const Written&) const = default;
    };

    std::function<void(const Fault&)> report_;
    std::unordered_map<BufferId, IntervalMap<Written>> buffers_;
    AccessPairs visible_everywhere_;
    /// The stages that a barrier from the host has held back, which later barriers chain to.
    StageSet chain_ = 0;
};

} // namespace barrier::sync
