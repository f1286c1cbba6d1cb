// The data of a trace's HTML report.
#pragma once

#include "replay/diff/diff.h"
#include "report/common/json.h"
#include "sync/optimize.h"

namespace barrier::report {

struct TracePageOptions {
    /// The frames to draw and to check, both included. Nothing: all.
    std::optional<std::pair<std::uint64_t, std::uint64_t>> frames;
    /// The timeline ends after this many, so that the page still opens.
    std::size_t most_events = 250'000;
    sync::OptimizeOptions optimize;
    /// Measure the GPU time of the trace and of its optimized form.
    bool time = false;
    /// Compare the trace's outputs with these. Empty: with none.
    std::filesystem::path expected;
    replay::Tolerance tolerance;
    replay::ReplayOptions replay;
};

/// For html_page(). It needs a device only for `time` and `expected`.
Json trace_page(const std::filesystem::path& trace, const TracePageOptions& options);

} // namespace barrier::report
