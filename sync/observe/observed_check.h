// Judges a trace by what its shaders and draws were seen to touch.
#pragma once

#include "sync/check.h"
#include "sync/observe/observations.h"
#include "sync/observe/suspects.h"

namespace barrier::sync {

/// Replaces the hazards, warnings and what is unanalyzed in `plain`, the result of check() with the
/// same options. Waste stays, since it must hold for other data too.
void apply_observations(const OpenInput& trace, CheckOptions options, const Suspects& suspects,
                        const Observations& observations, Findings& plain);

} // namespace barrier::sync
