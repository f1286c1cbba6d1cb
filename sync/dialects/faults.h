// What the engines' dialects forbid in one barrier, judged by the words that the user wrote.
#pragma once

#include "format/trace.h"

namespace barrier::sync {

/// Why the dependency is invalid in its dialect; empty if it is valid.
std::string dialect_fault(const Dependency& dependency, Dialect dialect, QueueKind queue);

} // namespace barrier::sync
