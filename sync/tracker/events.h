// Events: where each was set, and whether the commands on one are in order.
#pragma once

#include "sync/tracker/conflict.h"
#include "sync/tracker/scope.h"

namespace barrier::sync {

class Events {
public:
    /// `host` is what the host has seen finish, at any time.
    Events(const Clock& host, TrackerListener& listener) : host_(host), listener_(listener) {}

    void set(const SetEvent& set, const QueueGuarantees& guarantees, const Moment& at,
             const Origin& origin);
    void reset(const ResetEvent& reset, const QueueGuarantees& guarantees, const Moment& at,
               const Origin& origin);
    /// Returns the first scopes of the wait's barrier. They are valid until the next call.
    std::vector<Source> wait(const WaitEvent& wait, const Moment& at, const Origin& origin);
    void set_on_host(const HostSetEvent& change, const Origin& origin);

    /// What the host knows once it has seen the event set.
    [[nodiscard]] Clock before_set(EventId event) const;
    /// Whether a read still stands behind a wait that will make the host's next writes visible to
    /// it.
    [[nodiscard]] bool holds_for_host(const PastAccess& access) const;

    void forget(EventId event);
    /// Reports the waits for events that nothing ever set.
    void finish();

private:
    struct Set {
        QueueIndex queue = 0;
        Time time = 0; ///< 0 if the host set it
        StageSet stages = 0;
        QueueGuarantees guarantees;
    };

    struct UnsetWait {
        Origin origin;
        AccessGuarantee for_host; ///< what it makes the host's writes visible to
    };

    void change(EventId event, Stage stages, bool takes_effect, const QueueGuarantees& guarantees,
                const Moment& at, const Origin& origin);

    const Clock& host_;
    TrackerListener& listener_;
    std::unordered_map<EventId, Set> set_;
    /// What the next change of each event must come after. Only a wait has a mark.
    std::unordered_map<EventId, std::vector<PastAccess>> last_commands_;
    std::map<EventId, UnsetWait> waits_for_unset_;
};

} // namespace barrier::sync
