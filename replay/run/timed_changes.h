// Replays a trace with each change of the advice applied, to see what that change gains.
#pragma once

#include "replay/run/repeats.h"
#include "sync/check.h"

namespace barrier::replay {

struct ChangeTimes {
    std::uint64_t runs = 0;
    /// What all changes save together, in milliseconds.
    double all_saved = 0;
    /// A saving below this can't be told from none.
    double noise = 0;
};

/// Gives the first `most` changes their gpu_ms_saved, and puts them in that order, after the fixes.
/// `open` must give the call sites that the changes were made from.
ChangeTimes time_changes(const OpenInput& open, sync::Examination& examined, ReplayOptions options,
                         std::size_t most, std::optional<std::uint64_t> runs = {});

} // namespace barrier::replay
