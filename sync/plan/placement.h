// The optimizer's third and fourth steps: the fewest positions, and one barrier call for each.
#pragma once

#include "format/objects.h"
#include "sync/plan/plan.h"

namespace barrier::sync {

/// Fills in the positions of a plan that has its needs. Returns the number of needs found to have
/// no gap in common, which no answer can have fewer positions than.
std::size_t place(Plan& plan, const Objects& objects);

} // namespace barrier::sync
