// What the tracker tells its listener.
#pragma once

#include "sync/tracker/clock.h"
#include "sync/tracker/hazard_kind.h"
#include "sync/tracker/memory_state.h"

namespace barrier::sync {

/// Two accesses to the same memory, at least one of them a write.
struct Conflict {
    const PastAccess& earlier;
    const Use& later; ///< with no stage for a transition or a present
    const Origin& origin;
    const Resource& resource;
    Span span;
    HazardKind kind;
    Ordering ordering;
    const Dependency* transition = nullptr; ///< if the later access is one, or a release
    bool on_queue = true;                   ///< false for the host and for presentation
    const Cell* cell = nullptr;             ///< for the access of a command
};

/// A finding that is not about the order of two accesses.
struct Fault {
    HazardKind kind{};
    ObjectId object{};
    const Resource* resource = nullptr;
    Span span;
    Origin earlier;
    Origin later;
    const Use* use = nullptr;
    Layout found{}; ///< for a layout mismatch
    Layout needed{};
    bool in_barrier = false;
    std::string_view cause;
    std::string_view fix;
    bool is_warning = false; ///< legal, or wrong only on some devices
};

class TrackerListener {
public:
    virtual ~TrackerListener() = default;
    /// Called for safe conflicts too. Returning true makes the tracker go on as if a dependency
    /// covered it.
    virtual bool on_conflict(const Conflict& conflict) = 0;
    virtual void on_fault(const Fault& /*fault*/) {}
    /// Two commands on one event that need an order, and what to report if they have none.
    virtual void on_event_order(const Fault& /*race*/, bool /*ordered*/) {}
};

} // namespace barrier::sync
