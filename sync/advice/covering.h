// Whether one entry of a barrier, by itself, gives a pair of accesses what it needs.
#pragma once

#include "sync/tracker/conflict.h"

namespace barrier::sync {

/// A conflict, and the narrowest masks for it.
struct Demanded {
    const Conflict& conflict;
    Dependency masks;
    QueueIndex queue = 0;
    bool needs_visibility = false;
};

bool covers_source(const Dependency& entry, const Demanded& need, Dialect dialect);

/// The stages that the entry must keep in its destination, or None if it falls short.
Stage covering_destination(const Dependency& entry, const Demanded& need, Dialect dialect);

/// Whether it is on all memory, or on all of that of the conflict.
bool covers_memory(const Dependency& entry, const Conflict& conflict);

/// Whether written masks wait for, or hold back, more stages than are needed.
bool is_wider(const Dependency& written, const Dependency& needed);

} // namespace barrier::sync
