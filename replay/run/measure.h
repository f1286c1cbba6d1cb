// Replays a trace and its optimized form in turn, to see what the new barriers gain.
#pragma once

#include <span>

#include "replay/run/repeats.h"

namespace barrier::replay {

struct Measurement {
    std::string device;
    /// The outputs that differ between the two. Those that the original doesn't repeat are not
    /// compared.
    std::vector<std::string> differing;
    std::vector<std::string> unstable;
    std::uint64_t runs = 0;
    Spread before;
    Spread after;
    /// With the barriers stripped as far as is safe: the ceiling on what any tuning could gain.
    Spread stripped;

    /// The middle halves of the two sets of runs overlap.
    [[nodiscard]] bool within_noise() const {
        return before.low <= after.high && after.low <= before.high;
    }
};

/// Takes the times of several traces that ran in turn, and scales each round to the median one. A
/// GPU that idles between short runs may lower its clocks to a third within seconds.
void remove_drift(std::span<std::vector<double>> times);

/// Without a number, it makes as many runs as fit into about six seconds, from 5 to 41.
Measurement measure(const std::filesystem::path& original, const std::filesystem::path& optimized,
                    ReplayOptions options, std::optional<std::uint64_t> runs);

} // namespace barrier::replay
