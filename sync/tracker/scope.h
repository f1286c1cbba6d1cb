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

/// What narrows a dependency's scopes, besides its masks.
struct Limits {
    /// As in D3D12: it orders only the stages and the resource that it names.
    bool literal = false;
    bool by_region = false;
    /// Within a render pass, the first scope is one subpass, or with none what came before them
    /// all.
    PassLimit source;
    Time render_pass_start = 0;
    Time source_start = 0;
    std::uint32_t destination_pass = 0;
};

struct Scopes {
    Clock before; ///< what its first synchronization scope takes in
    Time since = 0;
    Time until = 0; ///< where that scope ends on this queue
    StageSet sources = 0;
    StageSet writers = 0; ///< the stages whose writes it makes available, within its range
    AccessGuarantee mark;
    bool literal = false;
    /// What the global dependencies of the same barrier make available.
    const Clock* beside = nullptr;
    /// An earlier wait by all commands holds back a transition or an ownership transfer, whatever
    /// its source is. That is no chain, so it does nothing for the barrier's other work.
    std::optional<Clock> unstaged;

    [[nodiscard]] bool has_available(const PastAccess& write, Trust trust) const;

    /// How an access stands to the dependency's transition or ownership transfer.
    [[nodiscard]] Ordering before_move(const PastAccess& access) const;
};

Scopes make_scope(const Dependency& dependency, std::span<const Source> sources,
                  const Limits& limits, const Moment& at);

} // namespace barrier::sync
