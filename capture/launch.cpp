#include "capture/launch.h"

#include <fmt/core.h>

#include "capture/layer/state/variables.h"
#include "format/error.h"
#include "platform/error.h"
#include "platform/foreground.h"
#include "platform/paths.h"
#include "platform/system.h"

namespace barrier {
namespace {

namespace fs = std::filesystem;

fs::path manifest_folder() {
    const fs::path prefix = platform::own_path().parent_path().parent_path();
    fs::path folder = prefix / "share/vulkan/explicit_layer.d";
    for (const fs::path& part :
         {folder / "VkLayer_barrier_capture.json", prefix / "lib/libVkLayer_barrier_capture.so"}) {
        if (!fs::exists(part)) {
            throw Unavailable(
                fmt::format("the capture layer is missing: {}", platform::to_utf8(part)));
        }
    }
    return folder;
}

void prepend_to_variable(const char* name, const std::string& value) {
    const std::string old = platform::variable_or(name, "");
    platform::set_variable(name, old.empty() ? value : value + platform::list_separator + old);
}

void set_up_environment(const LaunchOptions& options, const fs::path& folder) {
    using platform::set_variable;
    // The loader ignores the additional path when the other one is set.
    prepend_to_variable(platform::variable("VK_LAYER_PATH") ? "VK_LAYER_PATH" : "VK_ADD_LAYER_PATH",
                        platform::to_utf8(manifest_folder()));
    prepend_to_variable("VK_INSTANCE_LAYERS", layer::layer_name);
    set_variable(layer::file_variable, platform::to_utf8(fs::absolute(options.trace)));
    set_variable(layer::folder_variable, platform::to_utf8(folder));
    set_variable(layer::frames_variable, std::to_string(options.frames));
    set_variable(layer::contents_variable, options.contents ? "1" : "0");
    set_variable(layer::hide_variable, options.hide ? "1" : "0");
    set_variable(layer::hash_frames_variable, options.hash_frames ? "1" : "0");
}

platform::ForegroundEnding run_program(const std::vector<std::string>& command) {
    try {
        return platform::run_in_foreground(command);
    } catch (const platform::SystemError& error) {
        throw BadInput(error.what());
    }
}

} // namespace

LaunchResult launch_under_capture(const LaunchOptions& options) {
    RunFolder folder(options.trace);
    set_up_environment(options, folder.path());
    const platform::ForegroundEnding ending = run_program(options.command);
    const bool orderly = ending.was_stopped || (ending.signal == 0 && ending.status == 0);
    return {ending.status, ending.signal, folder.publish(options.frames, orderly)};
}

} // namespace barrier
