#pragma once

#include <set>

#include "format/io/trace_reader.h"
#include "report/common/json.h"

namespace barrier::report {

/// What a trace holds. A command counts each time that it is submitted.
struct Summary {
    TraceInfo info;
    bool complete = false;
    std::uint64_t frames = 0;
    std::uint64_t submissions = 0;
    std::uint64_t commands = 0;
    std::uint64_t barrier_calls = 0;
    std::uint64_t passes = 0;
    std::uint64_t draws = 0;
    std::uint64_t dispatches = 0;
    std::uint64_t queues = 0;
    std::uint64_t buffers = 0;
    std::uint64_t images = 0;
    std::uint64_t pipelines = 0;
    std::uint64_t host_write_bytes = 0;
    std::uint64_t outputs = 0;
    /// Submissions, presents and host waits that wait for something that nothing signals.
    std::uint64_t stuck = 0;
    std::set<std::string> unsupported;
};

/// Reads the trace to its end.
Summary summarize(TraceReader& reader);

std::string summary_text(const Summary& summary);
Json summary_json(const Summary& summary);

} // namespace barrier::report
