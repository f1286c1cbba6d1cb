// The hazards of a trace, and what to change in its program.
#pragma once

#include "sync/advice/advice.h"
#include "sync/hazards/frame_tally.h"
#include "sync/hazards/refiner.h"
#include "sync/hazards/wrappers.h"

namespace barrier::sync {

/// One pass, which gives no waste, and no fix where that is code. Throws BadInput if a frame that
/// was asked for is missing.
CheckResult find_hazards(TraceReader& trace, const FrameChoice& frames = {});

struct CheckOptions {
    /// By trace; none stands for all. They choose what is reported. Advice holds for all frames.
    std::vector<FrameChoice> frames;
    bool hazards_only = false;
    /// See Wrappers.
    std::vector<std::string> wrappers;
    /// For one trace, and with `hazards_only`: advice never narrows by what it knows.
    MakeRefiner refiner;
    /// For one trace, which may then be opened on two threads at once: after so many commands, a
    /// second core starts on the proof. It changes no result.
    std::optional<std::uint32_t> early_proof;
};

struct Examination {
    /// One for each trace. The first has the waste of all.
    std::vector<CheckResult> results;
    Advice advice;
    Wrappers wrappers;
};

/// Each change is proved in every one of the traces, which must be of one build of one program.
Examination examine(std::span<const OpenInput> traces, const CheckOptions& options = {});

inline CheckResult check(const OpenInput& trace, const CheckOptions& options = {}) {
    return std::move(examine({&trace, 1}, options).results.front());
}

} // namespace barrier::sync
