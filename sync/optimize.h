#pragma once

#include <functional>
#include <optional>
#include <stdexcept>

#include "format/io/trace_reader.h"
#include "sync/hazards/findings.h"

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

enum class AdviceKind {
    Delete,
    Replace,
    InsertBefore,
    InsertAfter,
    Keep,   ///< as it is written
    Varies, ///< no one change holds for all the runs that the trace can tell apart
    Layout, ///< a further gain, from naming another layout in the commands
    Scratch ///< a further gain, from more memory
};

/// "delete" and so on.
std::string_view kind_name(AdviceKind kind);

/// Tells some runs of a call site from its others.
struct Occasion {
    std::string after;    ///< the label, or else the pipeline, of the work before the call
    std::string before;   ///< and of the work after it
    std::string resource; ///< the first that the call names, if that has a name
    ImageRange range{};
    Layout old_layout{};
    Layout new_layout{};
};

struct Advice {
    AdviceKind kind{};
    Party where;
    /// Nothing: it holds for every run of the site that no other advice singles out.
    std::optional<Occasion> when;
    std::string text;
    std::vector<std::string> code; ///< the one call to write there, in the trace's dialect
    std::uint64_t calls_saved = 0;
    std::uint64_t scratch_bytes = 0;
};

struct OptimizeResult {
    BarrierCounts before;
    BarrierCounts after;
    std::uint64_t lower_bound = 0;
    std::uint64_t pinned = 0;  ///< calls that were kept as they were written
    std::uint64_t hazards = 0; ///< occurrences that are left in the result
    std::vector<Advice> advice;
};

/// The result failed its own verification. This is a fault of the optimizer, not of the trace.
class UnsoundResult : public std::logic_error {
public:
    using std::logic_error::logic_error;
};

/// Both are called once for each pass over the trace. The sink of the last call holds the result;
/// the others, and after an exception that one too, must be thrown away.
using OpenInput = std::function<TraceReader()>;
using StartOutput = std::function<RecordSink&()>;

/// Writes the trace with new barriers.
OptimizeResult optimize(const OpenInput& open, const StartOutput& start,
                        const OptimizeOptions& options = {});

/// The same for a sink that can't start again. It holds the whole result in memory first.
OptimizeResult optimize(const OpenInput& open, RecordSink& output,
                        const OptimizeOptions& options = {});

/// A sink for records that have no barriers; it passes them on with the minimal ones, layout
/// transitions included. A submission comes out when it goes in, so every signal must be written
/// before its waits. Ids in the input must stay below 2^31.
std::unique_ptr<RecordSink> derive_barriers(RecordSink& output);

} // namespace barrier::sync
