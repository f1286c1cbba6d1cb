// What a barrier must name to cover a conflict.
#pragma once

#include "sync/tracker/tracker.h"

namespace barrier::sync {

/// Whether the checker calls an unsafe conflict a hazard. Otherwise it may not be one at all: the
/// accesses are only possible, or both atomic.
bool is_certain(const Conflict& conflict);

/// The narrowest masks that cover the conflict, in a dependency that names no resource. Without
/// source stages, no barrier on the later access's queue can do it.
Dependency masks_for(const Conflict& conflict, const QueueGuarantees& entry, QueueIndex queue);

/// Those, and what the Khronos layer wants besides.
Dependency masks_to_write(const Conflict& conflict, const Tracker& tracker);

/// Adds what a barrier before `use` must name as its destination.
void add_destination(Dependency& dependency, const Use& use);

} // namespace barrier::sync
