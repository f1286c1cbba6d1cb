#include "capture/common/settings.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "capture/common/variables.h"
#include "platform/files.h"
#include "platform/paths.h"
#include "platform/system.h"

namespace barrier::layer {
namespace {

/// The program may change its directory before it submits anything.
std::string absolute_if_possible(const std::string& file) {
    std::error_code error;
    const std::filesystem::path whole = absolute(platform::from_utf8(file), error);
    return error || file.empty() ? file : platform::to_utf8(whole);
}

} // namespace

Settings Settings::from_environment() {
    using platform::variable_or;
    Settings settings{
        .file = absolute_if_possible(variable_or(file_variable, "capture.fbs")),
        .folder = variable_or(folder_variable, ""),
        .trigger = absolute_if_possible(variable_or(trigger_variable, "")),
        .frame_end = FrameEnd::from_text(variable_or(frame_end_variable, "")).value_or(FrameEnd{}),
        .exits = variable_or(exit_variable, "0") != "0",
        .contents = variable_or(contents_variable, "1") != "0",
        .hide = variable_or(hide_variable, "1") != "0",
        .hash_frames = variable_or(hash_frames_variable, "0") != "0",
        .keeps_overlap = variable_or(keep_overlap_variable, "0") != "0",
    };
    const std::string frames = variable_or(frames_variable, "0");
    char* rest = nullptr;
    settings.frames = std::strtoull(frames.c_str(), &rest, 10);
    if (*rest == '-') {
        const std::uint64_t first = settings.first_frame =
            std::max<std::uint64_t>(settings.frames, 1);
        settings.frames =
            std::max<std::uint64_t>(std::strtoull(rest + 1, nullptr, 10), first) - first + 1;
    }
    return settings;
}

void Settings::exit_if_asked() const noexcept {
    if (exits) {
        tell_launcher(all_frames_file);
        std::fflush(stdout);
        std::_Exit(0);
    }
}

void Settings::tell_launcher(const char* file_name, const std::string& lines) const noexcept {
    if (!folder.empty()) {
        const platform::SizeLimitGuard guard(platform::file_size_is_limited());
        std::ofstream(platform::from_utf8(folder) / file_name, std::ios::app | std::ios::binary)
            << lines;
    }
}

} // namespace barrier::layer
