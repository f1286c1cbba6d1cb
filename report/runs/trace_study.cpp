#include "report/runs/trace_study.h"

#include "backends/backend.h"
#include "format/io/frame_reader.h"
#include "platform/paths.h"
#include "replay/run/optimized_file.h"
#include "replay/run/timed_changes.h"

namespace barrier::report {
namespace {

constexpr std::size_t most_studied_differences = 12;
constexpr std::size_t most_timed_changes = 30;

replay::DiffResult compare_with_expected(const std::filesystem::path& trace,
                                         const StudyOptions& options) {
    return replay::diff(options.expected, trace,
                        {.tolerance = options.tolerance,
                         .replay_a = options.replay,
                         .replay_b = options.replay,
                         .find_first_step = true,
                         .most_scored = most_studied_differences,
                         .most_shown = most_studied_differences});
}

StudyTimes time_both(const TraceStudy& study, replay::ReplayOptions options) {
    const auto time = [&](const std::filesystem::path& file) {
        options.file = platform::to_utf8(file);
        return replay::time_replays([&] { return TraceReader(file); }, options);
    };
    return {backends::chosen_device(options.backend, options.device).name, time(study.trace),
            time(study.optimized)};
}

} // namespace

TraceStudy study_trace(const std::filesystem::path& trace, const StudyOptions& options) {
    const auto [first, last] = options.frames.value_or(std::pair(1, UINT64_MAX));
    TraceStudy study{.trace = trace,
                     .symbols = std::make_unique<Symbols>(trace),
                     .frames = {frame_rule_of(trace), first, last}};
    const OpenInput open = [&] { return study.symbols->open(); };
    sync::Examination examined = sync::examine(
        {&open, 1}, {.frames = {{options.frames ? std::optional(study.frames) : std::nullopt}}});
    study.findings = std::move(examined.results.front().findings);
    study.info = TraceReader(trace).info();
    study.complete = !examined.results.front().is_cut_off;
    study.is_stuck = examined.results.front().is_stuck;

    study.scratch = std::make_unique<platform::ScratchFolder>();
    study.optimized = *study.scratch / "optimized.fbs";
    study.optimization = replay::write_optimized(open, study.optimized, options.optimize);
    if (!options.expected.empty()) {
        study.comparison = compare_with_expected(trace, options);
    }
    if (options.time) {
        study.times = time_both(study, options.replay);
        replay::ReplayOptions timed = options.replay;
        timed.file = platform::to_utf8(trace);
        study.times->noise = replay::time_changes(open, examined, timed, most_timed_changes).noise;
    }
    study.advice = std::move(examined.advice);
    study.wrappers = std::move(examined.wrappers);
    return study;
}

} // namespace barrier::report
