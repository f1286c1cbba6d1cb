#pragma once

#include "format/io/trace_reader.h"
#include "format/frames.h"

namespace barrier {

/// Reads a trace frame by frame.
class FrameReader {
public:
    using Rule = FrameRule;

    /// Reads the trace up to its first present.
    static Rule rule_of(const std::filesystem::path& path);

    FrameReader(const std::filesystem::path& path, Rule rule) : trace(path), counter_(rule) {}

    /// The next record, unless it belongs to a later frame than `last`; then it waits its turn.
    /// `trace` is then one record ahead.
    const Record* next_up_to(std::uint64_t last);

    /// That of the last record, from 1.
    [[nodiscard]] std::uint64_t frame() const { return counter_.frame(); }
    [[nodiscard]] std::uint64_t whole_frames() const { return counter_.whole_frames(); }

    TraceReader trace;

private:
    FrameCounter counter_;
    const Record* waiting_ = nullptr;
};

} // namespace barrier
