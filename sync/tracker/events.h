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
    void set_on_host(const HostSetEvent& change);

    void forget(EventId event);
    /// Reports the waits for events that nothing ever set.
    void finish();

private:
    struct Set {
        Time time = 0; ///< 0 if the host set it
        StageSet stages = 0;
        QueueGuarantees guarantees;
    };

    void change(EventId event, Stage stages, const QueueGuarantees& guarantees, const Moment& at,
                const Origin& origin);

    const Clock& host_;
    TrackerListener& listener_;
    std::unordered_map<EventId, Set> set_;
    std::unordered_map<EventId, PastAccess> last_commands_;
    std::map<EventId, Origin> waits_for_unset_;
};

} // namespace barrier::sync
