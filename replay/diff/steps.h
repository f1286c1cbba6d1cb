// Finds where two traces with the same commands first compute something different.
#pragma once

#include <filesystem>

#include "replay/run/replay.h"
#include "sync/hazards/findings.h"

namespace barrier::replay {

/// A step is a pass, or a command outside passes that writes something.
struct FirstDifference {
    enum class Kind {
        Found,         ///< after `step`, the two hold different bytes in `resource`
        OtherCommands, ///< all is equal up to `step`, where the traces stop doing the same
        InNoStep,      ///< with a wait after each step, all that the steps write is equal
        PastTheLimit   ///< the same, as far as the search went
    };

    Kind kind = Kind::InNoStep;
    /// Of the first trace.
    sync::Party step;
    std::string resource;
};

struct TraceToReplay {
    std::filesystem::path path;
    ReplayOptions options;
};

/// Replays both up to their output number `last_output`, from 0, with a wait after each step, and
/// compares bit for bit what the step wrote. Barriers and labels may differ.
FirstDifference find_first_difference(const TraceToReplay& a, const TraceToReplay& b,
                                      std::size_t last_output);

} // namespace barrier::replay
