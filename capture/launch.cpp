#include "capture/launch.h"

#include <fstream>

#include <fmt/core.h>

#include "capture/common/variables.h"
#include "format/error.h"
#include "platform/error.h"
#include "platform/files.h"
#include "platform/foreground.h"
#include "platform/paths.h"
#include "platform/system.h"

namespace barrier {
namespace {

namespace fs = std::filesystem;

constexpr const char* trigger_file = "start";

/// A file of this installation.
fs::path installed(const char* name) {
    fs::path file = platform::own_path().parent_path().parent_path() / name;
    if (!fs::exists(file)) {
        throw Unavailable(fmt::format("the capture layer is missing: {}", platform::to_utf8(file)));
    }
    return file;
}

void prepend_to_variable(const char* name, const std::string& value) {
    const std::string old = platform::variable_or(name, "");
    platform::set_variable(name, old.empty() ? value : value + platform::list_separator + old);
}

void enable_vulkan_layer() {
    const fs::path manifest =
        installed("share/vulkan/explicit_layer.d/VkLayer_barrier_capture.json");
    installed("lib/" BARRIER_LAYER_FILE);
    // The loader ignores the additional path when the other one is set.
    prepend_to_variable(platform::variable("VK_LAYER_PATH") ? "VK_LAYER_PATH" : "VK_ADD_LAYER_PATH",
                        platform::to_system_text(manifest.parent_path()));
    prepend_to_variable("VK_INSTANCE_LAYERS", layer::layer_name);
}

void set_up_environment(const LaunchOptions& options, const fs::path& folder) {
    using platform::set_variable;
    if (options.api == CapturedApi::D3d12) {
        platform::interpose(installed("lib/barrier-tool/" BARRIER_INTERPOSER_FILE));
    } else {
        enable_vulkan_layer();
    }
    set_variable(layer::file_variable, platform::to_utf8(fs::absolute(options.trace)));
    set_variable(layer::folder_variable, platform::to_utf8(folder));
    set_variable(layer::frames_variable, options.first_frame > 1
                                             ? fmt::format("{}-{}", options.first_frame,
                                                           options.first_frame + options.frames - 1)
                                             : std::to_string(options.frames));
    set_variable(layer::frame_end_variable, options.frame_end);
    set_variable(layer::trigger_variable,
                 options.waits_for_trigger ? platform::to_utf8(folder / trigger_file) : "");
    set_variable(layer::exit_variable, options.exits ? "1" : "0");
    set_variable(layer::contents_variable, options.contents ? "1" : "0");
    set_variable(layer::hide_variable, options.hide ? "1" : "0");
    set_variable(layer::hash_frames_variable, options.hash_frames ? "1" : "0");
    set_variable(layer::keep_overlap_variable, options.keeps_overlap ? "1" : "0");
}

std::set<std::string> lines_of(const fs::path& file) {
    std::ifstream in(file);
    std::set<std::string> lines;
    for (std::string line; std::getline(in, line);) {
        lines.insert(line);
    }
    return lines;
}

platform::ForegroundEnding run_program(const LaunchOptions& options, RunFolder& traces) {
    const fs::path& folder = traces.path();
    platform::ForegroundWatch watch;
    if (options.waits_for_trigger) {
        watch.on_trigger = [&] {
            static_cast<void>(platform::create_new_file(folder / trigger_file));
        };
    }
    watch.is_done = [&] {
        if (options.frames != 0) {
            traces.show_first_if_whole();
        }
        // The layer ends its own process, but that may be a child of the program.
        return options.exits && exists(folder / layer::all_frames_file);
    };
    try {
        return platform::run_in_foreground(options.command, watch);
    } catch (const platform::SystemError& error) {
        throw BadInput(error.what());
    }
}

} // namespace

LaunchResult launch_under_capture(const LaunchOptions& options) {
    RunFolder folder(options.trace);
    set_up_environment(options, folder.path());
    const platform::ForegroundEnding ending = run_program(options, folder);
    const bool orderly = ending.was_stopped || (ending.signal == 0 && ending.status == 0);
    return {ending.status, ending.signal, folder.publish(options.frames, orderly), orderly,
            lines_of(folder.path() / layer::hidden_file)};
}

} // namespace barrier
