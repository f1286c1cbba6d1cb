#pragma once

#include "format/trace.h"

namespace barrier::sync {

enum class HazardKind {
    ReadAfterWrite,
    WriteAfterRead,
    WriteAfterWrite,
    LayoutMismatch,
    UndefinedContents,
    InvalidBarrier,
    QueueOwnership,
    SemaphoreReuse,
    InterruptedPass,
    /// Only observed accesses show these two.
    InvalidDescriptor,
    OutOfBounds,
    Deadlock
};

} // namespace barrier::sync
