// What only several replays of a trace can tell: whether it is stable, and how long it takes.
#pragma once

#include <chrono>

#include "format/io/trace_reader.h"
#include "replay/run/replay.h"

namespace barrier::replay {

struct Instability {
    std::string output;
    /// The first run that differed there from run 1.
    std::uint64_t run = 0;
};

/// Replays `runs` - 1 more times, and finds the earliest output that ever differs from `first`.
/// With a shuffle seed, each run takes the next seed.
std::optional<Instability>
find_instability(const std::function<TraceReader(const ReplayOptions&)>& open,
                 ReplayOptions options, const ReplayResult& first, std::uint64_t runs);

inline constexpr std::chrono::seconds time_for_runs{3};

/// As many as were asked for. Without a number, from 5 to 41, as time allows.
struct RunCount {
    explicit RunCount(std::optional<std::uint64_t> asked)
        : fewest(asked.value_or(5)), most(asked.value_or(41)) {}

    [[nodiscard]] bool wants_more(std::uint64_t done,
                                  std::chrono::steady_clock::time_point deadline) const {
        return done < fewest || (done < most && std::chrono::steady_clock::now() < deadline);
    }

    [[nodiscard]] RunCount share(std::uint64_t parts, std::uint64_t of) const {
        RunCount less = *this;
        less.fewest = fewest * parts / of;
        less.most = most * parts / of;
        return less;
    }

    std::uint64_t fewest;
    std::uint64_t most;
};

/// Of a time in milliseconds over several runs.
struct Spread {
    double median = 0;
    double low = 0;  ///< the first quartile
    double high = 0; ///< the third quartile
};

Spread spread_of(std::vector<double> samples);

struct Timing {
    std::uint64_t runs = 0;
    Spread total;
    std::vector<Spread> frames;
    /// From runs of their own, so that their timestamps don't slow those above.
    std::map<std::string, Spread> labels;
};

/// Times `runs` replays, after one to warm up. Without a number, as many as fit into
/// `time_for_runs`.
Timing time_replays(const OpenInput& open, ReplayOptions options,
                    std::optional<std::uint64_t> runs = {});

} // namespace barrier::replay
