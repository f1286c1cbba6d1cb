#include <fmt/core.h>

#include "cli/captured.h"
#include "cli/subcommands.h"
#include "format/error.h"
#include "platform/foreground.h"
#include "platform/paths.h"
#include "report/common/text.h"

namespace barrier {
namespace {

void say_where(const std::string& trace, const std::vector<std::filesystem::path>& files) {
    if (files.empty() || files.front() != trace) {
        report::warn(fmt::format(
            "{} was not written{}{}", trace,
            std::filesystem::exists(trace) ? ", and is still an earlier run's" : "",
            files.empty() ? "" : "; what was recorded is in " + platform::to_utf8(files.front())));
    }
    for (std::size_t index = 1; index < files.size(); ++index) {
        report::warn("the trace of another device is in " + platform::to_utf8(files[index]));
    }
}

} // namespace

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
        const LaunchOptions launch{.command = command,
                                   .trace = trace,
                                   .frames = frames.value_or(0),
                                   .contents = !no_contents,
                                   .hide = !no_hide,
                                   .hash_frames = hash_frames};
        const LaunchResult result = launch_under_capture(launch);
        const bool lacks_work = warn_of_missing_work(launch, result);
        say_where(trace, result.traces.files);
        if (result.signal != 0) {
            platform::die_of(result.signal);
        }
        return result.exit_status == 0 && lacks_work ? exit_unavailable : result.exit_status;
    };
}

} // namespace barrier
