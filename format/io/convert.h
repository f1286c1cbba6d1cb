#pragma once

#include <filesystem>

namespace barrier {

struct Conversion {
    bool text = false;
    std::uint64_t records = 0;
    /// False if the trace was cut off.
    bool complete = false;
};

/// Copies a trace record for record: to text if `output` ends in .json, else to binary. Unless the
/// whole trace is valid, nothing is written. The two paths may name one file.
Conversion convert_trace(const std::filesystem::path& input, const std::filesystem::path& output);

} // namespace barrier
