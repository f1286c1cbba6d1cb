#include "replay/measure.h"

#include <chrono>

#include "sync/stripped.h"

namespace barrier {
namespace {

std::vector<ReplayedOutput> outputs_of(const std::filesystem::path& path,
                                       const ReplayOptions& options) {
    TraceReader trace(path);
    return replay(trace, options, {}).outputs;
}

void compare_outputs(const std::filesystem::path& original, const std::filesystem::path& optimized,
                     const ReplayOptions& options, Measurement& result) {
    const std::vector<ReplayedOutput> expected = outputs_of(original, options);
    const std::vector<ReplayedOutput> actual = outputs_of(optimized, options);
    std::optional<std::vector<ReplayedOutput>> again;
    const auto matches = [&](const std::vector<ReplayedOutput>& outputs, std::size_t index) {
        return index < outputs.size() && outputs[index].hash == expected[index].hash;
    };
    for (std::size_t index = 0; index < expected.size(); ++index) {
        if (!matches(actual, index)) {
            if (!again) {
                again = outputs_of(original, options);
            }
            (matches(*again, index) ? result.differing : result.unstable)
                .push_back(expected[index].name);
        }
    }
}

} // namespace

Measurement measure(const std::filesystem::path& original, const std::filesystem::path& optimized,
                    ReplayOptions options, std::optional<std::uint64_t> runs) {
    Measurement result;
    compare_outputs(original, optimized, options, result);

    options.time = true;
    const std::array<TraceOpener, 3> traces{
        [&] { return TraceReader(original); }, [&] { return TraceReader(optimized); },
        [&] { return TraceReader(stripped(open_records(optimized)), optimized.string()); }};
    // They take turns, so that a drift of the GPU's clocks meets all three alike.
    std::array<Replayer, 3> replayers{Replayer(options), Replayer(options), Replayer(options)};
    std::array<std::vector<double>, 3> times;
    const auto round = [&] {
        for (std::size_t index = 0; index < traces.size(); ++index) {
            TraceReader trace = traces.at(index)();
            const ReplayResult run = replayers.at(index).run(trace);
            times.at(index).push_back(run.times.total);
            result.device = run.device;
        }
    };
    round();
    times = {};
    const auto deadline = std::chrono::steady_clock::now() + 2 * time_for_runs;
    while (result.runs < runs.value_or(fewest_runs) ||
           (!runs && result.runs < most_runs && std::chrono::steady_clock::now() < deadline)) {
        round();
        ++result.runs;
    }
    result.before = spread_of(times[0]);
    result.after = spread_of(times[1]);
    result.stripped = spread_of(times[2]);
    return result;
}

} // namespace barrier
