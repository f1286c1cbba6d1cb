// Schedules independent commands and whole passes level by level, within each submission.
#pragma once

#include "sync/rewrite/rewritten.h"

namespace barrier::sync {

/// Writes the submission with a full barrier between levels, for the optimizer to narrow. It stays
/// as it is if levels would not save a barrier, or if one of its barriers is pinned.
void write_reordered(const Planned& planned, PlanWriter& writer);

} // namespace barrier::sync
