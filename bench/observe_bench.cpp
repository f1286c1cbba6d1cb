// For each trace that is given: the time of a plain replay and of observing it, whether the two
// have the same outputs, and what the check finds before and after.
#include <chrono>
#include <cstdio>
#include <ctime>

#include <fmt/core.h>

#include "format/io/trace_reader.h"
#include "replay/observe/observe.h"

namespace barrier {
namespace {

struct Seconds {
    double wall = 0;
    double processor = 0;
};

template <class F> Seconds seconds_of(F work) {
    const std::clock_t used = std::clock();
    const auto start = std::chrono::steady_clock::now();
    work();
    return {std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(),
            static_cast<double>(std::clock() - used) / CLOCKS_PER_SEC};
}

std::string counts_of(const sync::Findings& findings) {
    return fmt::format("{}, {}, {}", findings.hazards.size(), findings.warnings.size(),
                       findings.unanalyzed.size());
}

/// Returns whether the outputs are equal.
bool print_row(const std::filesystem::path& path) {
    const OpenInput open = [&] { return TraceReader(path); };
    sync::Findings findings = sync::check(open, {.hazards_only = true}).findings;
    const std::string before = counts_of(findings);
    replay::ReplayResult plain;
    replay::ReplayResult observed;
    const Seconds replaying = seconds_of([&] {
        TraceReader reader = open();
        plain = replay::replay(reader, {}, {});
    });
    const Seconds observing = seconds_of([&] { observed = replay::observe(open, {}, findings); });
    const bool is_equal =
        std::ranges::equal(plain.outputs, observed.outputs, {}, &replay::ReplayedOutput::hash,
                           &replay::ReplayedOutput::hash);
    fmt::print("| {} | {:.2f} | {:.2f} | {:.1f} | {:.1f} | {} {} | {} | {} |\n",
               path.stem().string(), replaying.wall, observing.wall,
               observing.wall / replaying.wall, observing.processor / replaying.processor,
               plain.outputs.size(), is_equal ? "equal" : "differ", before, counts_of(findings));
    std::fflush(stdout);
    return is_equal;
}

} // namespace
} // namespace barrier

int main(int count, char** arguments) {
    if (count < 2) {
        std::fprintf(stderr, "usage: observe_bench TRACE...\n");
        return 2;
    }
    try {
        fmt::print("| trace | replay, s | observed, s | ratio | in processor time | outputs | "
                   "hazards, warnings, "
                   "unanalyzed | observed |\n"
                   "|---|---|---|---|---|---|---|---|\n");
        bool all_equal = true;
        for (const char* trace : std::span(arguments, count).subspan(1)) {
            all_equal = barrier::print_row(trace) && all_equal;
        }
        return all_equal ? 0 : 1;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 2;
    }
}
