// Finds where an image changes layout only to be read in another way, and one layout serves both.
#pragma once

#include "sync/rewrite/rewritten.h"

namespace barrier::sync {

/// A stretch of a planned submission through which a range of an image can stay in ReadOnly.
struct SharedLayout {
    struct Transition {
        std::uint32_t position = 0;
        std::uint32_t dependency = 0;
    };
    ImageId image{};
    ImageRange range{};
    /// The first goes into the stretch and the last leaves it. Those between are needless.
    std::vector<Transition> transitions;
    std::vector<std::uint32_t> readers; ///< commands
};

std::vector<SharedLayout> shared_layouts(const Plan& plan, const Objects& objects);

/// Writes the plan with those stretches in ReadOnly, for the optimizer to drop what that frees.
void write_with_shared_layouts(const Planned& planned, PlanWriter& writer);

} // namespace barrier::sync
