// For each trace that is given: the time of a plain replay and of observing it, whether the two
// have the same outputs, and what the check finds before and after.
#include <chrono>
#include <cstdio>

#include <fmt/core.h>

#include "format/io/trace_reader.h"
#include "replay/observe/observe.h"

namespace barrier {
namespace {

template <class F> double seconds_of(F work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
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
    const double replaying = seconds_of([&] {
        TraceReader reader = open();
        plain = replay::replay(reader, {}, {});
    });
    const double observing = seconds_of([&] { observed = replay::observe(open, {}, findings); });
    const bool is_equal =
        std::ranges::equal(plain.outputs, observed.outputs, {}, &replay::ReplayedOutput::hash,
                           &replay::ReplayedOutput::hash);
    fmt::print("| {} | {:.2f} | {:.2f} | {:.1f} | {} {} | {} | {} |\n", path.stem().string(),
               replaying, observing, observing / replaying, plain.outputs.size(),
               is_equal ? "equal" : "differ", before, counts_of(findings));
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
        fmt::print("| trace | replay, s | observed, s | ratio | outputs | hazards, warnings, "
                   "unanalyzed | observed |\n"
                   "|---|---|---|---|---|---|---|\n");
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
