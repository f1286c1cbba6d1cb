// What planning a submission has to know of later ones. One pass over the trace finds it, and the
// next pass uses it.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <unordered_map>

#include "format/ranges.h"
#include "sync/tracker/past_access.h"

namespace barrier::sync {

inline constexpr StepId last_origin_id{0x7fffffff};

/// From `begin` up to, and without, `end`.
struct Steps {
    StepId begin{};
    StepId end{};
};

/// Why a barrier call stays as it was written.
enum class Pin : std::uint8_t {
    None,
    InPass,
    Paired,     ///< it is half of a split barrier or of an ownership transfer
    Host,       ///< it serves the host, whose accesses a trace need not show
    TwoLayouts, ///< it gives depth and stencil different layouts
    Hazard,
    Unknown, ///< a command near it may touch anything
    Events,
    Required, ///< by its dialect
    Chain     ///< something relies on it together with another
};

/// The barrier calls that stay as they were written.
class Pins {
public:
    /// Pins the calls from `first` to `last` that name the resource or all memory; with None, all
    /// of them. Returns the first id that this is news for, or nothing.
    std::optional<StepId> add(ObjectId resource, StepId first, StepId last, Pin why);

    [[nodiscard]] Pin holds(const Barrier& barrier, StepId id) const;
    [[nodiscard]] bool touches(StepId first, StepId last) const;

private:
    std::unordered_map<ObjectId, IntervalMap<Pin>> by_resource_;
    mutable IntervalMap<bool> any_;
};

/// Masks that a later submission needs of an earlier one. A barrier never leaves its submission.
struct Demand {
    StepId after{}; ///< the access that it must follow
    Stage src_stages{};
    Access src_access{};
    Stage dst_stages{};
    Access dst_access{};
    bool operator==(const Demand&) const = default;
};

struct Demands {
    /// By the input's barrier that met them.
    std::map<StepId, std::vector<Demand>> of_barriers;
    /// More destinations for a planned transition, by its number.
    std::map<std::uint32_t, Demand> of_transitions;
    bool operator==(const Demands&) const = default;
};

struct Lookahead {
    Pins pins;
    Demands known; ///< from the pass before
    Demands found; ///< in this pass
    /// The submissions that must leave an image ready to present, and don't.
    std::set<std::pair<StepId, ImageId>> before_present;
    /// The writes that the host reads with no barrier to it.
    std::map<StepId, Demand> before_host;
    /// This pass has learned something about a submission that it had already planned.
    bool stale = false;
};

} // namespace barrier::sync
