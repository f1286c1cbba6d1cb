// What became of each barrier call of the input in a plan.
#pragma once

#include "sync/plan/plan.h"

namespace barrier::sync {

struct BarrierFate {
    std::uint32_t command = 0;
    /// The new barrier that stands in its place, if one does.
    const Position* kept = nullptr;
    /// Otherwise the one that took over its job; null if it had none.
    const Position* merged_into = nullptr;
};

/// One for each call that was replaced, in order.
std::vector<BarrierFate> barrier_fates(const Plan& plan);

/// The command whose site a new barrier has: the call that it replaces, or the command it precedes.
inline const Step& step_at(const Plan& plan, const Position& position) {
    return plan.steps[std::min<std::size_t>(position.gap, plan.steps.size() - 1)];
}

/// Whether a written barrier waits for, holds back or flushes more than a planned one.
bool is_wider(const Barrier& written, const Barrier& planned);

} // namespace barrier::sync
