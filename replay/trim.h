// Cuts a trace down to some of its frames.
#pragma once

#include <filesystem>

#include "replay/replay.h"

namespace barrier {

/// From `first` to `last`, both included. Frames count from 1.
struct FrameRange {
    std::uint64_t first = 1;
    std::uint64_t last = 1;
};

struct TrimResult {
    /// The buffer and image contents that earlier frames left, now stored in the trace.
    std::uint64_t restored_bytes = 0;
    /// The outputs of the result that a replay found to differ from those of the whole trace.
    std::vector<std::string> changed_outputs;
};

/// Writes a trace that stands alone. Unless it starts with frame 1 or has no contents, that takes a
/// replay of the earlier frames. The two paths may name one file.
TrimResult trim(const std::filesystem::path& input, const std::filesystem::path& output,
                FrameRange frames, const ReplayOptions& options);

} // namespace barrier
