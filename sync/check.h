#pragma once

#include <optional>

#include "format/frames.h"
#include "format/io/trace_reader.h"
#include "sync/hazards/findings.h"

namespace barrier::sync {

/// The frames to report on, both included.
struct CheckedFrames {
    FrameRule rule{};
    std::uint64_t first = 0;
    std::uint64_t last = 0;
};

struct FrameLoad {
    std::uint64_t frame = 1;
    std::uint64_t barrier_calls = 0;
};

struct CheckResult {
    Findings findings;
    FrameLoad busiest; ///< the first of the frames with the most barrier calls
};

/// Reads the trace to its end.
Findings check(TraceReader& trace);

/// Follows the whole trace, but counts only what happens in `frames`. A deadlock is reported
/// wherever it is, since it keeps work from being checked. Throws BadInput if a frame is missing.
CheckResult check_frames(TraceReader& trace, const std::optional<CheckedFrames>& frames);

} // namespace barrier::sync
