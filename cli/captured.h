// What `capture`, and `check` of a program, say when the program has ended.
#pragma once

#include "capture/launch.h"
#include "cli/options.h"

namespace barrier {

/// Declares --api.
const std::string& api_option(Options& options);
CapturedApi api_named(const std::string& name);

/// Says on standard error what keeps the traces from being whole. Returns whether anything does.
bool warn_of_missing_work(const LaunchOptions& options, const LaunchResult& result);

} // namespace barrier
