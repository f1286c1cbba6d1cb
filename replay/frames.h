#pragma once

#include "format/trace_reader.h"

namespace barrier {

/// Reads a trace frame by frame.
class FrameReader {
public:
    /// A frame ends at a present. In a trace without any, it ends at a host wait for new work,
    /// after the outputs and waits that follow directly.
    enum class Rule { Presents, HostWaits };

    /// Reads the trace up to its first present.
    static Rule rule_of(const std::filesystem::path& path);

    FrameReader(const std::filesystem::path& path, Rule rule) : trace(path), rule_(rule) {}

    /// The next record, unless it belongs to a later frame than `last`; then it waits its turn.
    /// `trace` is then one record ahead.
    const Record* next_up_to(std::uint64_t last);

    /// That of the last record, from 1.
    [[nodiscard]] std::uint64_t frame() const { return frame_; }
    [[nodiscard]] std::uint64_t whole_frames() const { return ending_ ? frame_ : frame_ - 1; }

    TraceReader trace;

private:
    Rule rule_;
    const Record* waiting_ = nullptr;
    std::uint64_t frame_ = 1;
    bool has_new_work_ = false;
    bool ending_ = false;
};

} // namespace barrier
