#pragma once

#include <functional>

#include "format/frames.h"
#include "format/io/trace_reader.h"

namespace barrier {

/// Reads the trace up to its first present. Damage is left for the reading proper to report, after
/// the records that come before it.
FrameRule frame_rule_of(const std::filesystem::path& path);

/// Gives `on_record` the rest of a trace, and `on_line` a line that marks the end of each frame.
void list_by_frame(TraceReader& trace, FrameRule rule,
                   const std::function<void(const Record&)>& on_record,
                   const std::function<void(const std::string&)>& on_line);

/// Reads a trace frame by frame.
class FrameReader {
public:
    FrameReader(const std::filesystem::path& path, FrameRule rule)
        : trace(path), counter_(rule, trace.info().first_frame) {}

    /// The next record, unless it belongs to a later frame than `last`; then it waits its turn.
    /// `trace` is then one record ahead.
    const Record* next_up_to(std::uint64_t last);

    /// That of the last record, as the program counts.
    [[nodiscard]] std::uint64_t frame() const { return counter_.frame(); }
    [[nodiscard]] std::uint64_t whole_frames() const { return counter_.whole_frames(); }

    TraceReader trace;

private:
    FrameCounter counter_;
    const Record* waiting_ = nullptr;
};

} // namespace barrier
