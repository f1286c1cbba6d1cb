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
    Deadlock
};

} // namespace barrier::sync
