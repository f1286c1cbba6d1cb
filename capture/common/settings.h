#pragma once

#include <cstdint>
#include <string>

#include "capture/common/frame_end.h"

namespace barrier::layer {

struct Settings {
    static Settings from_environment();

    [[nodiscard]] bool starts_late() const { return first_frame > 1 || !trigger.empty(); }

    /// Tells `capture` something, by a line in a file of its folder.
    void tell_launcher(const char* file_name, const std::string& lines = "") const noexcept;

    /// For when the trace has all its frames. It ends the process without the program's exit
    /// handlers, which may wait for the thread that has called us.
    void exit_if_asked() const noexcept;

    std::string file;
    std::string folder;
    std::uint64_t first_frame = 1;
    std::uint64_t frames = 0; ///< how many; 0: all
    /// If not empty, the trace starts once this file exists.
    std::string trigger;
    FrameEnd frame_end;
    bool exits = false;
    bool contents = true;
    bool hide = true;
    bool hash_frames = false;
    bool keeps_overlap = false;
};

} // namespace barrier::layer
