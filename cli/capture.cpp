#include <fmt/core.h>

#include "capture/common/frame_end.h"
#include "cli/captured.h"
#include "cli/subcommands.h"
#include "format/error.h"
#include "platform/foreground.h"
#include "platform/paths.h"
#include "report/common/text.h"

namespace barrier {
namespace {

/// The first, and how many; 0 for all.
std::pair<std::uint64_t, std::uint64_t> frames_to_capture(const std::optional<std::string>& frames,
                                                          bool has_trigger) {
    if (!frames) {
        return {1, 0};
    }
    const bool is_range = frames->find('-') != std::string::npos;
    const auto range = rising_pair(is_range ? *frames : "1-" + *frames, '-');
    if (!range) {
        throw BadInput(
            "--frames takes a number from 1, or A-B with A from 1 to B, such as 500-503");
    }
    if (is_range && has_trigger) {
        throw BadInput("--trigger says where the trace starts, so give --frames only a number");
    }
    return {range->first, range->second - range->first + 1};
}

void say_where(const LaunchOptions& launch, const std::vector<std::filesystem::path>& files) {
    if (files.empty() || files.front() != launch.trace) {
        report::warn(fmt::format(
            "{} was not written{}{}", platform::to_utf8(launch.trace),
            exists(launch.trace) ? ", and is still an earlier run's" : "",
            files.empty() ? "" : "; what was recorded is in " + platform::to_utf8(files.front())));
    }
    for (std::size_t index = 1; index < files.size(); ++index) {
        report::warn("the trace of another device is in " + platform::to_utf8(files[index]));
    }
}

} // namespace

Action capture_command(Options& options) {
    options.describe("Record a Vulkan or Direct3D 12 program",
                     "capture -o cube.fbs --frames 10 -- vkcube");
    const auto& trace = options.required("-o,--output", "TRACE", "The trace to write");
    const auto& frames = options.text(
        "--frames", "N|A-B", "Record only N frames, or frames A to B; the program goes on");
    const auto& trigger = options.flag(
        "--trigger",
        "Start recording at SIGUSR1 to this process, or at F12 on Windows or an X display");
    const auto& exits = options.flag("--exit", "End the program once the trace has its --frames");
    const auto& frame_end = options.text(
        "--frame-end", "WHAT", "What ends a frame: presents, waits, readbacks or label:NAME");
    const auto& no_contents = options.flag(
        "--no-contents", "Leave out buffer and image data: the trace can be checked, not replayed");
    const auto& no_hide = options.flag(
        "--no-hide", "Show the program all of the device, also what a trace can't express");
    const auto& hash_frames = options.flag(
        "--hash-frames", "Keep a hash of each frame, for replay to compare; slows the program");
    const auto& keep_overlap = options.flag(
        "--keep-overlap",
        "Don't wait for shaders that write mapped memory; misses what the host writes beside them");
    const auto& api = api_option(options);
    const auto& command = options.arguments("PROGRAM", "The program and its arguments, after --");
    return [&] {
        if (command.empty()) {
            throw BadInput("capture needs a program to run, after --");
        }
        if (hash_frames && no_contents) {
            throw BadInput(
                "--hash-frames is for replays, and --no-contents leaves nothing to replay");
        }
        const auto [first, count] = frames_to_capture(frames, trigger);
        if (exits && !frames) {
            throw BadInput("--exit needs --frames, which says when the trace is whole");
        }
        if (frame_end && (frame_end->empty() || !layer::FrameEnd::from_text(*frame_end))) {
            throw BadInput("--frame-end takes presents, waits, readbacks or label:NAME");
        }
        if (api_named(api) == CapturedApi::D3d12 && (first > 1 || trigger || frame_end)) {
            throw BadInput("--api d3d12 records from the first frame, and ends frames at presents; "
                           "`trim --frames` cuts the trace down afterwards");
        }
        const LaunchOptions launch{.command = command,
                                   .trace = trace,
                                   .frames = count,
                                   .first_frame = first,
                                   .waits_for_trigger = trigger,
                                   .exits = exits,
                                   .frame_end = frame_end.value_or(""),
                                   .contents = !no_contents,
                                   .hide = !no_hide,
                                   .hash_frames = hash_frames,
                                   .keeps_overlap = keep_overlap,
                                   .api = api_named(api)};
        if (trigger) {
            report::warn("the recording starts " + platform::trigger_advice());
        }
        const LaunchResult result = launch_under_capture(launch);
        const bool lacks_work = warn_of_missing_work(launch, result);
        say_where(launch, result.traces.files);
        if (result.signal != 0) {
            platform::die_of(result.signal);
        }
        return result.exit_status == 0 && lacks_work ? exit_unavailable : result.exit_status;
    };
}

} // namespace barrier
