// An optimized trace without its barriers, for timing alone: its results mean nothing.
#pragma once

#include <memory>

#include "format/record_stream.h"

namespace barrier::sync {

/// Leaves what could crash a device if it went: pinned barriers, the layouts themselves, and the
/// dependencies of indirect arguments, indices and acceleration structures. A trace with device
/// addresses keeps all, since any buffer may hold one.
std::unique_ptr<RecordSource> stripped(std::unique_ptr<RecordSource> optimized);

} // namespace barrier::sync
