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

inline constexpr std::uint32_t last_origin_id = 0x7fffffff;

/// The barrier calls that stay as they were written, by their Origin::id.
class Pins {
public:
    /// Pins the calls from `first` to `last` that name the resource or all memory; with None, all
    /// of them. Returns the first id that this is news for, or nothing.
    std::optional<std::uint32_t> add(ObjectId resource, std::uint32_t first, std::uint32_t last);

    [[nodiscard]] bool holds(const Barrier& barrier, std::uint32_t id) const;
    [[nodiscard]] bool touches(std::uint32_t first, std::uint32_t last) const;

private:
    std::unordered_map<ObjectId, IntervalMap<bool>> by_resource_;
    mutable IntervalMap<bool> any_;
};

/// Masks that a later submission needs of an earlier one. A barrier never leaves its submission.
struct Demand {
    std::uint32_t after = 0; ///< the Origin::id of the access that it must follow
    Stage src_stages{};
    Access src_access{};
    Stage dst_stages{};
    Access dst_access{};
    bool operator==(const Demand&) const = default;
};

struct Demands {
    /// By the Origin::id of the input's barrier that met them.
    std::map<std::uint32_t, std::vector<Demand>> of_barriers;
    /// More destinations for a planned transition, by its number.
    std::map<std::uint32_t, Demand> of_transitions;
    bool operator==(const Demands&) const = default;
};

struct Lookahead {
    Pins pins;
    Demands known; ///< from the pass before
    Demands found; ///< in this pass
    /// The submissions, by Origin::id, that must leave an image ready to present, and don't.
    std::set<std::pair<std::uint32_t, ImageId>> before_present;
    /// This pass has learned something about a submission that it had already planned.
    bool stale = false;
};

} // namespace barrier::sync
