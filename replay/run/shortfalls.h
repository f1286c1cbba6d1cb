// Why a replay's outputs may not be taken for the program's.
#pragma once

#include "replay/run/replay.h"

namespace barrier::replay {

/// The first output that differs from what the program got, on the same device and driver, in a
/// trace that has one result. That is so unless it has a hazard, or further replays differ.
std::optional<std::string> unfaithful_output(const std::string& trace, ReplayOptions options,
                                             const ReplayResult& result);

/// A line for each reason: the trace is cut off, something was left out, or the above.
std::vector<std::string> shortfalls(const std::string& trace, const ReplayOptions& options,
                                    const ReplayResult& result);

} // namespace barrier::replay
