// What the tracker remembers of an access, for as long as a later one could conflict with it.
#pragma once

#include "sync/rules/scopes.h"
#include "sync/uses/uses.h"

namespace barrier::sync {

/// Counts commands and host events through the whole trace, from 1.
using Time = std::uint32_t;

/// Queues are numbered as they first submit.
using QueueIndex = std::uint32_t;
inline constexpr QueueIndex presentation_engine = 0xffffffff;

/// Whatever the tracker's caller wants to know an access by.
struct Origin {
    std::uint32_t id = 0;
    std::uint32_t tag = 0;
    std::uint32_t command = 0;
    std::uint64_t serial = 0;
    bool operator==(const Origin&) const = default;
};

/// A dependency that covered one access in particular: a barrier on its range, a dependency of its
/// subpass, or the wait for its acquire.
struct AccessGuarantee {
    QueueIndex queue = 0;
    Time time = 0;
    StageSet after = 0; ///< later work of the queue in these stages follows the access
    StageSet chain = 0; ///< a later dependency with one of these as a source follows it too
    bool available = false;
    AccessPairs visible;
    bool operator==(const AccessGuarantee&) const = default;
};

struct PastAccess {
    Time time = 0;
    QueueIndex queue = 0;
    StageSet stage = 0;
    Access access{}; ///< one flag; None for a layout transition and for presentation
    Origin origin;
    Box box;
    std::uint32_t pass = 0; ///< the subpass or pass, if it accessed one of its attachments
    Time followed = 0;      ///< when a synchronized read first followed this write
    Grade grade{};
    Role role{};
    bool writes = false;
    bool atomic = false;
    bool shadowed = false; ///< overwritten in a hazard, which is reported; once is enough
    bool aliased = false;  ///< made through another resource in the same memory
    bool dead = false;
    bool met_no_hazard = false;
    std::vector<AccessGuarantee> marks;

    [[nodiscard]] bool is_transition() const { return writes && stage == no_stage; }
    bool operator==(const PastAccess&) const = default;
};

} // namespace barrier::sync
