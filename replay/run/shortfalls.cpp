#include "replay/run/shortfalls.h"

#include <algorithm>

#include "format/io/trace_reader.h"
#include "sync/check.h"

namespace barrier::replay {
namespace {

bool has_undefined_results(const std::string& trace) {
    TraceReader reader(trace);
    const sync::Findings found = sync::find_hazards(reader).findings;
    const auto is_undefined = [](const sync::Hazard& warning) {
        return warning.kind == sync::HazardKind::UndefinedContents;
    };
    return !found.hazards.empty() || std::ranges::any_of(found.warnings, is_undefined);
}

} // namespace

std::optional<std::string> unfaithful_output(const std::string& trace, ReplayOptions options,
                                             const ReplayResult& result) {
    std::vector<std::size_t> suspects;
    for (std::size_t index = 0; index < result.outputs.size(); ++index) {
        if (result.outputs[index].matches_capture == false) {
            suspects.push_back(index);
        }
    }
    if (suspects.empty() || !result.is_capturing_driver || options.shuffle ||
        has_undefined_results(trace)) {
        return std::nullopt;
    }
    // Other orders show what rests on timestamps, atomics or a race that `check` can't see.
    constexpr std::uint64_t further_replays = 3;
    options.validate = options.time = false;
    for (std::uint64_t seed = 1; seed <= further_replays && !suspects.empty(); ++seed) {
        options.shuffle = seed;
        TraceReader reader = open_for_replay(trace, options);
        const std::vector<ReplayedOutput> again = replay(reader, options, {}).outputs;
        std::erase_if(suspects, [&](std::size_t index) {
            return index >= again.size() || again[index].hash != result.outputs[index].hash;
        });
    }
    return suspects.empty() ? std::nullopt : std::optional(result.outputs[suspects.front()].name);
}

std::vector<std::string> shortfalls(const std::string& trace, const ReplayOptions& options,
                                    const ReplayResult& result) {
    std::vector<std::string> lines;
    if (!result.complete) {
        lines.emplace_back("the trace was cut off");
    }
    for (const std::string& call : result.unsupported) {
        lines.push_back("the replay left out an unsupported call: " + call);
    }
    if (!result.stuck.empty()) {
        lines.push_back("the replay left out work: " + result.stuck.front());
    }
    if (const auto output =
            lines.empty() ? unfaithful_output(trace, options, result) : std::nullopt) {
        lines.push_back(*output + " is not what the program got on this device and driver, so the "
                                  "trace lacks something that the program did");
    }
    return lines;
}

} // namespace barrier::replay
