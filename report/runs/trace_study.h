// All that the page of a trace shows: its findings, its optimized form, and what replays tell.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "platform/scratch_folder.h"
#include "replay/diff/diff.h"
#include "replay/run/repeats.h"
#include "report/symbols/symbols.h"
#include "sync/check.h"
#include "sync/optimize.h"

namespace barrier::report {

struct StudyOptions {
    /// The frames to check, both included. Nothing: all.
    std::optional<std::pair<std::uint64_t, std::uint64_t>> frames;
    sync::OptimizeOptions optimize;
    /// Measure the GPU time of the trace and of its optimized form.
    bool time = false;
    /// Compare the trace's outputs with these. Empty: with none.
    std::filesystem::path expected;
    replay::Tolerance tolerance;
    replay::ReplayOptions replay;
};

struct StudyTimes {
    std::string device;
    replay::Timing before;
    replay::Timing after;
    /// A change that saves less than this, in milliseconds, may save nothing.
    double noise = 0;
};

struct TraceStudy {
    std::filesystem::path trace;
    /// Opens the trace.
    std::unique_ptr<Symbols> symbols;
    TraceInfo info;
    bool complete = false;
    bool is_stuck = false;
    sync::CheckedFrames frames;
    sync::Findings findings;
    /// With `time`, its changes are measured, and in the order of what they save.
    sync::Advice advice;
    sync::Wrappers wrappers{std::vector<std::string>()};

    sync::OptimizeResult optimization;
    std::filesystem::path optimized;
    /// Holds `optimized`.
    std::unique_ptr<platform::ScratchFolder> scratch;

    std::optional<replay::DiffResult> comparison;
    std::optional<StudyTimes> times;
};

/// It needs a device only for `time` and `expected`.
TraceStudy study_trace(const std::filesystem::path& trace, const StudyOptions& options);

} // namespace barrier::report
