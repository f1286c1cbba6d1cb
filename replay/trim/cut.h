// Where a trace is cut.
#pragma once

#include "format/io/trace_reader.h"
#include "replay/trim/trim.h"

namespace barrier::replay {

/// Records are numbered from 0, in the order in which a TraceReader gives them.
struct Cut {
    std::uint64_t begin = 0;
    std::uint64_t end = 0;
    /// "frame 8", for messages.
    std::string first;
    /// The program's number for the frame that it begins in.
    std::uint64_t first_frame = 1;
};

/// Throws BadInput if the trace doesn't have the whole range.
Cut find_cut(const std::filesystem::path& input, const TrimRange& range);

/// Reads a trace in two parts: before a cut, and then what it keeps.
class CutReader {
public:
    CutReader(const std::filesystem::path& input, const Cut& cut) : trace(input), cut_(cut) {}

    /// Each is null at the end of its part. The second skips what is left of the first.
    const Record* next_before();
    const Record* next_kept();

    TraceReader trace;

private:
    const Record* next_below(std::uint64_t end);

    const Cut& cut_;
    std::uint64_t position_ = 0;
};

} // namespace barrier::replay
