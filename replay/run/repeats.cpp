#include "replay/run/repeats.h"

#include <algorithm>
#include <chrono>

namespace barrier::replay {
namespace {

std::vector<backends::GpuTimes> sample(const OpenInput& open, const ReplayOptions& options,
                                       std::optional<std::uint64_t> runs) {
    Replayer replayer(options);
    const auto once = [&] {
        TraceReader trace = open();
        return replayer.run(trace).times;
    };
    const backends::GpuTimes warm_up = once();
    if (options.time_labels && warm_up.labels.empty()) {
        return {};
    }
    const auto deadline = std::chrono::steady_clock::now() + time_for_runs;
    std::vector<backends::GpuTimes> samples;
    while (RunCount(runs).wants_more(samples.size(), deadline)) {
        samples.push_back(once());
    }
    return samples;
}

} // namespace

std::optional<Instability>
find_instability(const std::function<TraceReader(const ReplayOptions&)>& open,
                 ReplayOptions options, const ReplayResult& first, std::uint64_t runs) {
    options.validate = options.time = false;
    std::optional<Instability> found;
    std::size_t stable = first.outputs.size();
    for (std::uint64_t run = 2; run <= runs; ++run) {
        if (options.shuffle) {
            ++*options.shuffle;
        }
        TraceReader trace = open(options);
        const std::vector<ReplayedOutput> outputs = replay(trace, options, {}).outputs;
        for (std::size_t index = 0; index < stable; ++index) {
            if (index >= outputs.size() || outputs[index].hash != first.outputs[index].hash) {
                found = Instability{first.outputs[index].name, run};
                stable = index;
            }
        }
    }
    return found;
}

Spread spread_of(std::vector<double> samples) {
    if (samples.empty()) {
        return {};
    }
    std::sort(samples.begin(), samples.end());
    const auto quantile = [&](double fraction) {
        const double position = fraction * static_cast<double>(samples.size() - 1);
        const auto below = static_cast<std::size_t>(position);
        const double above = samples[std::min(below + 1, samples.size() - 1)];
        return samples[below] + (above - samples[below]) * (position - static_cast<double>(below));
    };
    return {quantile(0.5), quantile(0.25), quantile(0.75)};
}

Timing time_replays(const OpenInput& open, ReplayOptions options,
                    std::optional<std::uint64_t> runs) {
    options.validate = options.time_labels = false;
    options.time = true;
    std::vector<double> totals;
    std::vector<std::vector<double>> frames;
    for (const backends::GpuTimes& times : sample(open, options, runs)) {
        totals.push_back(times.total);
        frames.resize(std::max(frames.size(), times.frames.size()));
        for (std::size_t frame = 0; frame < times.frames.size(); ++frame) {
            frames[frame].push_back(times.frames[frame]);
        }
    }
    options.time_labels = true;
    std::map<std::string, std::vector<double>> labels;
    for (const backends::GpuTimes& times : sample(open, options, totals.size())) {
        for (const auto& [name, time] : times.labels) {
            labels[name].push_back(time);
        }
    }
    Timing timing{totals.size(), spread_of(totals)};
    for (const std::vector<double>& samples : frames) {
        timing.frames.push_back(spread_of(samples));
    }
    for (const auto& [name, samples] : labels) {
        timing.labels[name] = spread_of(samples);
    }
    return timing;
}

} // namespace barrier::replay
