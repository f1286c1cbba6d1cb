// Cuts a trace down to some of its frames or submissions.
#pragma once

#include <filesystem>

#include "replay/run/replay.h"

namespace barrier::replay {

enum class TrimUnit { Frames, Submissions };

/// "frame" or "submission".
std::string_view unit_name(TrimUnit unit);

/// From `first` to `last`, both included. Submissions count from 1, in the order of execution,
/// and frames as the program did.
struct TrimRange {
    TrimUnit unit = TrimUnit::Frames;
    std::uint64_t first = 1;
    std::uint64_t last = 1;
};

struct TrimResult {
    /// The buffer and image contents that earlier work left, now stored in the trace.
    std::uint64_t restored_bytes = 0;
    /// The outputs of the result that a replay found to differ from those of the whole trace.
    std::vector<std::string> changed_outputs;
};

/// Writes a trace that stands alone. Unless it starts at the start or has no contents, that takes a
/// replay of what comes before. The two paths may name one file.
TrimResult trim(const std::filesystem::path& input, const std::filesystem::path& output,
                const TrimRange& range, const ReplayOptions& options);

} // namespace barrier::replay
