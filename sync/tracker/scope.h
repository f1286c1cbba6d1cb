// Both scopes of one dependency, at the moment that it runs.
#pragma once

#include <optional>

#include "sync/tracker/clock.h"

namespace barrier::sync {

/// The command that is being followed.
struct Moment {
    QueueIndex queue = 0;
    std::uint32_t family = 0;
    Time now = 0;
};

/// Where the first scope of a barrier or an event ends.
struct Source {
    Time time = 0;
    StageSet stages = 0;
    const QueueGuarantees* guarantees = nullptr;
};

struct Scopes {
    Clock before;   ///< what its first synchronization scope takes in
    Time until = 0; ///< where that scope ends on this queue
    StageSet sources = 0;
    StageSet writers = 0; ///< the stages whose writes it makes available, within its range
    AccessGuarantee mark;
    /// As in D3D12: it orders only the stages and the resource that it names.
    bool literal = false;
    /// What the global dependencies of the same barrier make available.
    const Clock* beside = nullptr;
    /// An earlier wait by all commands holds back a transition or an ownership transfer, whatever
    /// its source is. That is no chain, so it does nothing for the barrier's other work.
    std::optional<Clock> unstaged;

    [[nodiscard]] bool has_available(const PastAccess& write) const {
        // A barrier on one resource does nothing for a write through another.
        if (write.aliased) {
            return before.has_available(write) ||
                   (beside != nullptr && beside->has_available(write) && before.follows(write));
        }
        return (write.queue == mark.queue && (write.stage & writers) != 0 && write.time < until) ||
               before.has_available(write);
    }

    /// For a transition or an ownership transfer: whether it comes after the access.
    [[nodiscard]] bool moves_after(const PastAccess& access) const {
        return before.follows(access) || (unstaged && unstaged->follows(access));
    }

    /// And whether it has the write's data.
    [[nodiscard]] bool can_move(const PastAccess& write) const {
        return has_available(write) || (unstaged && unstaged->has_available(write));
    }
};

Scopes make_scope(const Dependency& dependency, std::span<const Source> sources, bool literal,
                  const Moment& at);

} // namespace barrier::sync
