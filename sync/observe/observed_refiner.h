// Gives the checker what was observed in place of what was bound.
#pragma once

#include "sync/hazards/refiner.h"
#include "sync/observe/observations.h"
#include "sync/observe/suspects.h"

namespace barrier::sync {

/// The suspects and the observations must outlive it.
MakeRefiner observed_refiner(const TraceInfo& info, const Suspects& suspects,
                             const Observations& observations);

} // namespace barrier::sync
