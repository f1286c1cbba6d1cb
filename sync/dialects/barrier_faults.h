// What can be wrong with a barrier by itself, whatever stands around it.
#pragma once

#include "format/trace.h"

namespace barrier::sync {

struct BarrierFault {
    std::string cause; ///< empty if the dependency is valid
    std::string fix;
};

BarrierFault barrier_fault(const Dependency& dependency, const Barrier& barrier, QueueKind queue,
                           bool in_pass);

} // namespace barrier::sync
