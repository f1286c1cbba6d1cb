#include "replay/run/measure.h"

#include <algorithm>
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

void remove_drift(std::span<std::vector<double>> times) {
    std::vector<double> rounds(times.front().size());
    for (const std::vector<double>& runs : times) {
        std::ranges::transform(rounds, runs, rounds.begin(), std::plus());
    }
    const double usual = spread_of(rounds).median;
    for (std::vector<double>& runs : times) {
        std::ranges::transform(runs, rounds, runs.begin(), [&](double time, double round) {
            return round > 0 ? time * usual / round : time;
        });
    }
}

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
    // Two devices can differ by several percent on one trace, so all three share one. A driver may
    // raise the clocks only for a device's first seconds, so each short series has a new one.
    constexpr std::uint64_t all_series = 3;
    std::array<std::vector<double>, 3> times;
    for (std::uint64_t series = 1; series <= all_series; ++series) {
        Replayer replayer(options);
        const auto time = [&](std::size_t index) {
            TraceReader trace = traces.at(index)();
            const ReplayResult run = replayer.run(trace);
            result.device = run.device;
            return run.times.total;
        };
        const RunCount share = RunCount(runs).share(series, all_series);
        if (result.runs < share.most) {
            time(0);
        }
        const auto deadline = std::chrono::steady_clock::now() + 2 * time_for_runs / all_series;
        for (; share.wants_more(result.runs, deadline); ++result.runs) {
            for (std::size_t turn = 0; turn < traces.size(); ++turn) {
                const std::size_t index = (result.runs + turn) % traces.size();
                times.at(index).push_back(time(index));
            }
        }
    }
    remove_drift(times);
    result.before = spread_of(times[0]);
    result.after = spread_of(times[1]);
    result.stripped = spread_of(times[2]);
    return result;
}

} // namespace barrier::replay
