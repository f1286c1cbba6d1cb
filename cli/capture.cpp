#include <fmt/core.h>

#include "capture/launch.h"
#include "cli/subcommands.h"
#include "format/error.h"
#include "platform/foreground.h"
#include "platform/paths.h"
#include "report/common/text.h"

namespace barrier {

Action capture_command(Options& options) {
    options.describe("Record a Vulkan program", "capture -o cube.fbs --frames 10 -- vkcube");
    const auto& trace = options.required("-o,--output", "TRACE", "The trace to write");
    const auto& frames =
        options.number("--frames", "N", "Stop recording after N frames; the program goes on", 1);
    const auto& no_contents = options.flag(
        "--no-contents", "Leave out buffer and image data: the trace can be checked, not replayed");
    const auto& no_hide = options.flag(
        "--no-hide", "Show the program all of the device, also what a trace can't express");
    const auto& hash_frames = options.flag(
        "--hash-frames", "Keep a hash of each frame, for replay to compare; slows the program");
    const auto& command = options.arguments("PROGRAM", "The program and its arguments, after --");
    return [&] {
        if (command.empty()) {
            throw BadInput("capture needs a program to run, after --");
        }
        if (hash_frames && no_contents) {
            throw BadInput(
                "--hash-frames is for replays, and --no-contents leaves nothing to replay");
        }
        const LaunchResult result = launch_under_capture({.command = command,
                                                          .trace = trace,
                                                          .frames = frames.value_or(0),
                                                          .contents = !no_contents,
                                                          .hide = !no_hide,
                                                          .hash_frames = hash_frames});
        if (result.traces.empty()) {
            report::warn(fmt::format("{} submitted no Vulkan work, so {} was not written",
                                     command[0], trace));
        }
        for (std::size_t i = 1; i < result.traces.size(); ++i) {
            report::warn(fmt::format("the trace of another device is in {}",
                                     platform::to_utf8(result.traces[i])));
        }
        if (result.signal != 0) {
            platform::die_of(result.signal);
        }
        return result.exit_status;
    };
}

} // namespace barrier
