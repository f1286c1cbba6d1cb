#include "cli/captured.h"

#include "report/common/text.h"

namespace barrier {
namespace {

void warn_of_hiding(const std::string& program, const std::set<std::string>& hidden) {
    std::string names;
    for (const std::string& name : hidden) {
        names += (names.empty() ? "" : ", ") + name;
    }
    if (!names.empty()) {
        report::warn(program +
                     " was not shown all of the device. If it needs one of these, run "
                     "`capture --no-hide`, which reports only what it then uses: " +
                     names);
    }
}

} // namespace

const std::string& api_option(Options& options) {
    return options.choice("--api", {"vulkan", "d3d12"}, "The API that the program draws with");
}

CapturedApi api_named(const std::string& name) {
    return name == "d3d12" ? CapturedApi::D3d12 : CapturedApi::Vulkan;
}

bool warn_of_missing_work(const LaunchOptions& options, const LaunchResult& result) {
    const CapturedTraces& traces = result.traces;
    const std::string& program = options.command.front();
    const bool starts_late = options.first_frame > 1 || options.waits_for_trigger;
    if (!result.ended_orderly || (traces.files.empty() && !traces.has_failed && !starts_late)) {
        warn_of_hiding(program, result.hidden);
    }
    if (traces.has_failed) {
        report::warn("the work of " + program + " could not be recorded to its end");
    } else if (traces.is_still_growing) {
        report::warn(program + " has ended, but a process that it started is still being recorded");
    } else if (traces.files.empty()) {
        report::warn(program +
                     (options.api == CapturedApi::D3d12 ? " submitted no Direct3D 12 work"
                                                        : " submitted no Vulkan work") +
                     (options.waits_for_trigger ? " after a trigger"
                      : starts_late
                          ? " in frame " + std::to_string(options.first_frame) + " or later"
                          : ""));
    } else {
        return false;
    }
    return true;
}

} // namespace barrier
