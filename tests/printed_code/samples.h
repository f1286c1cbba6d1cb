// Barrier calls of every kind that the tool prints code for.
#pragma once

#include "sync/dialects/barrier_code.h"

namespace barrier::printed {

struct Sample {
    sync::NamedCall call;
    /// The buffer or image of each entry.
    std::vector<Record> resources;
    /// Otherwise it has variables, or is no call, and only has to compile.
    bool can_run = true;
};

/// The scenes' own calls and the fixes for their lack, in their dialect and in Vulkan's. The same
/// list each time.
std::vector<Sample> samples();

} // namespace barrier::printed
