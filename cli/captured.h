// What `capture`, and `check` of a program, say when the program has ended.
#pragma once

#include "capture/launch.h"

namespace barrier {

/// Says on standard error what keeps the traces from being whole. Returns whether anything does.
bool warn_of_missing_work(const LaunchOptions& options, const LaunchResult& result);

} // namespace barrier
