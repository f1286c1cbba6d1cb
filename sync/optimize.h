#pragma once

#include <functional>
#include <stdexcept>

#include "format/io/trace_reader.h"

namespace barrier::sync {

struct OptimizeOptions {
    bool fix = false;     ///< add the barriers that are missing
    bool reorder = false; ///< move independent commands so that they share barriers
};

struct BarrierCounts {
    std::uint64_t barrier_calls = 0;
    std::uint64_t dependencies = 0;
    std::uint64_t transitions = 0;
};

struct OptimizeResult {
    BarrierCounts before;
    BarrierCounts after;
    std::uint64_t lower_bound = 0;
    std::uint64_t pinned = 0;  ///< calls that were kept as they were written
    std::uint64_t hazards = 0; ///< occurrences that are left in the result
    bool complete = true;      ///< false if the input was cut off, as the result then is
};

/// The result failed its own verification. This is a fault of the optimizer, not of the trace.
class UnsoundResult : public std::logic_error {
public:
    using std::logic_error::logic_error;
};

/// Both are called once for each pass over the trace. The sink of the last call holds the result;
/// the others, and after an exception that one too, must be thrown away.
using StartOutput = std::function<RecordSink&()>;

/// Writes the trace with new barriers.
OptimizeResult optimize(const OpenInput& open, const StartOutput& start,
                        const OptimizeOptions& options = {});

/// The same for a sink that can't start again. It holds the whole result in memory first.
OptimizeResult optimize(const OpenInput& open, RecordSink& output,
                        const OptimizeOptions& options = {});

} // namespace barrier::sync
