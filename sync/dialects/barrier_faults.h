// What can be wrong with a barrier by itself, whatever stands around it.
#pragma once

#include "sync/dialects/traits.h"

namespace barrier::sync {

BarrierFault barrier_fault(const Dependency& dependency, Dialect dialect, const BarrierContext& at);

} // namespace barrier::sync
