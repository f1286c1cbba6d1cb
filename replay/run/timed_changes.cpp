#include "replay/run/timed_changes.h"

#include <algorithm>
#include <cmath>

#include "sync/advice/editor.h"

namespace barrier::replay {

ChangeTimes time_changes(const OpenInput& open, sync::Examination& examined, ReplayOptions options,
                         std::size_t most, std::optional<std::uint64_t> runs) {
    std::vector<sync::Change>& changes = examined.advice.changes;
    if (changes.empty()) {
        return {};
    }
    // The trace as it is comes twice: what differs between those two is noise.
    enum : std::size_t { Recorded, Again, All, FirstSingle };
    std::vector<std::span<const sync::Change>> variants{{}, {}, changes};
    for (std::size_t index = 0; index < std::min(most, changes.size()); ++index) {
        variants.emplace_back(&changes[index], 1);
    }
    options.time = true;
    // Two devices can differ by several percent on one trace, so all variants share one.
    Replayer replayer(options);
    const auto time = [&](std::size_t variant) {
        TraceReader trace(sync::edited(open(), examined.wrappers, variants[variant]), options.file);
        return replayer.run(trace).times.total;
    };
    time(Recorded);
    ChangeTimes result;
    std::vector<std::vector<double>> savings(variants.size());
    const auto deadline = std::chrono::steady_clock::now() + 5 * time_for_runs;
    while (RunCount(runs).wants_more(result.runs, deadline)) {
        std::vector<double> round(variants.size());
        for (std::size_t turn = 0; turn < variants.size(); ++turn) {
            const std::size_t variant = (turn + result.runs) % variants.size();
            round[variant] = time(variant);
        }
        for (std::size_t variant = 0; variant < variants.size(); ++variant) {
            savings[variant].push_back(round[Recorded] - round[variant]);
        }
        ++result.runs;
    }
    const Spread idle = spread_of(savings[Again]);
    // About two standard errors of a median.
    result.noise =
        std::max(std::abs(idle.median), 2 * (idle.high - idle.low) / std::sqrt(result.runs));
    result.all_saved = spread_of(savings[All]).median;
    for (std::size_t variant = FirstSingle; variant < variants.size(); ++variant) {
        changes[variant - FirstSingle].gpu_ms_saved = spread_of(savings[variant]).median;
    }
    std::ranges::stable_sort(changes, std::greater(), [](const sync::Change& change) {
        return std::pair(change.mends, change.gpu_ms_saved);
    });
    return result;
}

} // namespace barrier::replay
