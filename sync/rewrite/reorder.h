// Schedules independent commands and whole passes level by level, within each submission.
#pragma once

#include "sync/rewrite/rewritten.h"

namespace barrier::sync {

/// Writes the submission with a full barrier between levels, for the optimizer to narrow. Events,
/// pinned calls and all that lies within a hazard keep their places, and part it into stretches.
/// A stretch stays as it is if levels would not save a barrier.
void write_reordered(const Planned& planned, PlanWriter& writer);

} // namespace barrier::sync
