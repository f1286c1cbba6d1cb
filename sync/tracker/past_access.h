// What the tracker remembers of an access, for as long as a later one could conflict with it.
#pragma once

#include "format/ranges.h"
#include "sync/rules/scopes.h"
#include "sync/uses/uses.h"

namespace barrier::sync {

/// Counts commands and host events through the whole trace, from 1.
using Time = std::uint32_t;

/// Queues are numbered as they first submit.
using QueueIndex = std::uint32_t;
inline constexpr QueueIndex presentation_engine = 0xffffffff;

/// A command or a host event of the input, by its time there. It keeps this id when the optimizer
/// follows the trace with other barriers, and so with other times.
enum class StepId : Time { None };

constexpr StepId operator+(StepId id, std::uint32_t steps) { return StepId{raw(id) + steps}; }
constexpr std::uint32_t operator-(StepId later, StepId earlier) {
    return raw(later) - raw(earlier);
}

/// A row of the PartyTable.
enum class PartyId : std::uint32_t { None };

enum class Author : std::uint8_t {
    Input,
    Planned, ///< a transition whose barrier the optimizer is yet to write
    Derived  ///< a barrier that the optimizer wrote; its id is that of the submission
};

/// Where an access came from. The tracker only hands it back.
struct Origin {
    StepId id{};
    PartyId party{};
    std::uint32_t command = 0; ///< counts from 0 through its submission
    std::uint64_t serial = 0;
    Author author{};
    std::uint32_t transition = 0; ///< the number of a planned one
    bool operator==(const Origin&) const = default;
};

/// What is wrong with relying on a dependency, from the least to the most.
enum class Doubt : std::uint8_t {
    None,
    Layer,  ///< the specification gives it, and the Khronos layer doesn't see that
    Signal, ///< a signal at the bottom of the pipe made it available, and names no access
    Region, ///< it holds for the same pixel only
    Luck    ///< it holds through the image that an acquire happened to return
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
    std::uint32_t pass = 0; ///< above 0: `after` and `visible` hold within that subpass only
    Doubt doubt{};
    bool operator==(const AccessGuarantee&) const = default;
};

struct PastAccess {
    Time time = 0;
    QueueIndex queue = 0;
    StageSet stage = 0;
    Access access{}; ///< one flag; None for a layout transition and for presentation
    Origin origin;
    Box box;
    Span extent;            ///< all that a write to a buffer, or a sparse read, named
    std::uint32_t pass = 0; ///< the subpass or pass, if it accessed one of its attachments
    Time followed = 0;      ///< when a synchronized read first followed this write
    Grade grade{};
    Role role{};
    Caveat caveat{};
    bool writes = false;
    bool atomic = false;
    bool shadowed = false; ///< overwritten in a hazard, which is reported; once is enough
    bool aliased = false;  ///< made through another resource in the same memory
    bool dead = false;
    bool met_no_hazard = false;
    std::vector<AccessGuarantee> marks;

    [[nodiscard]] bool is_transition() const { return writes && stage == no_stage; }
    /// Leaves the mark out if an older one says as much.
    void add_mark(const AccessGuarantee& mark);
    bool operator==(const PastAccess&) const = default;
};

} // namespace barrier::sync
