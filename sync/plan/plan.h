// What the optimizer works out for one submission.
#pragma once

#include <map>

#include "format/ranges.h"
#include "sync/plan/gaps.h"
#include "sync/plan/lookahead.h"

namespace barrier::sync {

inline constexpr std::uint32_t no_command = 0xffffffff;

/// A dependency that must stand in one of the gaps from `first` to `last`.
struct Need {
    std::uint32_t first = 0;
    std::uint32_t last = 0;
    std::uint32_t source = no_command; ///< the input's barrier that did the job
    Stage src_stages{};
    Access src_access{};
    Stage dst_stages{};
    Access dst_access{};
    ObjectId resource{};
    /// D3D12 gives this order by itself, so it takes no barrier call there.
    bool implied = false;

    // For a layout transition of `resource`:
    bool is_transition = false;
    bool after_alias = false; ///< it follows a write through another resource
    Span subresources;
    Layout old_layout{};
    Layout new_layout{};

    void widen(const Dependency& masks) {
        src_stages |= masks.src_stages;
        src_access |= masks.src_access;
        dst_stages |= masks.dst_stages;
        dst_access |= masks.dst_access;
    }
};

/// One new barrier call.
struct Position {
    std::uint32_t gap = 0;
    Barrier barrier;
    std::vector<std::uint32_t> needs;
};

/// One command of the input.
struct Step {
    Origin origin;
    std::uint32_t first_use = 0;
    std::uint32_t use_count = 0;
    std::uint32_t redundant_uses = 0; ///< they come last; see Tracker::was_redundant
    bool opaque = false;
    bool replaced = false; ///< a barrier call that is not pinned
    Pin pin{};
};

struct Plan {
    std::vector<const Command*> commands;
    std::vector<Step> steps;
    std::vector<Use> uses;
    Gaps gaps;
    std::vector<Need> needs;
    /// In the order of their gaps. As many needs as this have no gap in common.
    std::vector<Position> positions;
    /// The same for the implied needs. These barriers are the engine's, and not calls.
    std::vector<Position> implied;

    /// Keeps the memory for the next submission.
    void clear() {
        commands.clear();
        steps.clear();
        uses.clear();
        needs.clear();
        positions.clear();
        implied.clear();
    }

    [[nodiscard]] std::span<const Use> uses_of(std::uint32_t command) const {
        return std::span(uses).subspan(steps[command].first_use, steps[command].use_count);
    }

    [[nodiscard]] std::span<const Use> uses_to_track(std::uint32_t command) const {
        return uses_of(command).first(steps[command].use_count - steps[command].redundant_uses);
    }
};

/// Walks the result in order: each new barrier, and the index of each command that stays.
template <class AnyPlan, class New, class Kept>
void for_each_in_result(AnyPlan& plan, New&& on_position, Kept&& on_kept) {
    auto position = plan.positions.begin();
    auto implied = plan.implied.begin();
    for (std::uint32_t gap = 0; gap <= plan.steps.size(); ++gap) {
        if (position != plan.positions.end() && position->gap == gap) {
            on_position(*position++);
        }
        if (implied != plan.implied.end() && implied->gap == gap) {
            on_position(*implied++);
        }
        if (gap < plan.steps.size() && !plan.steps[gap].replaced) {
            on_kept(gap);
        }
    }
}

} // namespace barrier::sync
