// Runs a program under the Vulkan layer, or with Direct3D 12 interposed.
#pragma once

#include <cstdint>
#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "capture/run_folder.h"

namespace barrier {

enum class CapturedApi : std::uint8_t { Vulkan, D3d12 };

struct LaunchOptions {
    std::vector<std::string> command;
    std::filesystem::path trace;
    std::uint64_t frames = 0; ///< how many; 0: all
    std::uint64_t first_frame = 1;
    /// The trace starts at SIGUSR1 or the hot key.
    bool waits_for_trigger = false;
    /// The program is ended once the trace has its frames.
    bool exits = false;
    /// As layer::FrameEnd reads it.
    std::string frame_end;
    bool contents = true;
    bool hide = true;
    bool hash_frames = false;
    bool keeps_overlap = false;
    CapturedApi api{};
};

struct LaunchResult {
    int exit_status = 0;
    int signal = 0; ///< what killed the program, or 0
    CapturedTraces traces;
    /// It exited with 0, or was asked to stop.
    bool ended_orderly = false;
    /// What its devices have and it was not shown.
    std::set<std::string> hidden;
};

/// Waits for the program, and passes on the signals that ask this process to stop. Throws BadInput
/// if the program can't be started or the trace can't be written, and Unavailable without a layer.
LaunchResult launch_under_capture(const LaunchOptions& options);

} // namespace barrier
