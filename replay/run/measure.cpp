#include "replay/run/measure.h"

#include <chrono>

#include "platform/paths.h"
#include "sync/rewrite/stripped.h"

namespace barrier::replay {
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
    // The three use the same resources on the same queues.
    options.file = platform::to_utf8(original);
    const std::array<OpenInput, 3> traces{
        [&] { return TraceReader(original); }, [&] { return TraceReader(optimized); },
        [&] {
            return TraceReader(sync::stripped(open_records(optimized)),
                               platform::to_utf8(optimized));
        }};
    // They take turns, so that a drift of the GPU's clocks meets all three alike. Two devices can
    // differ by several percent on one trace, so each series has new ones, in another order.
    std::array<std::vector<double>, 3> times;
    for (std::size_t series = 0; series < traces.size(); ++series) {
        std::array<Replayer, 3> replayers{Replayer(options), Replayer(options), Replayer(options)};
        const auto round = [&](bool counts) {
            for (std::size_t turn = 0; turn < traces.size(); ++turn) {
                const std::size_t index = (series + turn) % traces.size();
                TraceReader trace = traces.at(index)();
                const ReplayResult run = replayers.at(index).run(trace);
                times.at(index).insert(times.at(index).end(), counts ? 1 : 0, run.times.total);
                result.device = run.device;
            }
        };
        const auto share = [&](std::uint64_t all) { return all * (series + 1) / traces.size(); };
        if (result.runs < share(runs.value_or(most_runs))) {
            round(false);
        }
        const auto deadline = std::chrono::steady_clock::now() + 2 * time_for_runs / traces.size();
        while (result.runs < share(runs.value_or(fewest_runs)) ||
               (!runs && result.runs < share(most_runs) &&
                std::chrono::steady_clock::now() < deadline)) {
            round(true);
            ++result.runs;
        }
    }
    result.before = spread_of(times[0]);
    result.after = spread_of(times[1]);
    result.stripped = spread_of(times[2]);
    return result;
}

} // namespace barrier::replay
