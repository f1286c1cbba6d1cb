// Runs a program under the capture layer.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "capture/run_folder.h"

namespace barrier {

struct LaunchOptions {
    std::vector<std::string> command;
    std::filesystem::path trace;
    std::uint64_t frames = 0; ///< 0: all
    bool contents = true;
    bool hide = true;
    bool hash_frames = false;
};

struct LaunchResult {
    int exit_status = 0;
    int signal = 0; ///< what killed the program, or 0
    CapturedTraces traces;
};

/// Waits for the program, and passes on the signals that ask this process to stop. Throws BadInput
/// if the program can't be started or the trace can't be written, and Unavailable without a layer.
LaunchResult launch_under_capture(const LaunchOptions& options);

} // namespace barrier
