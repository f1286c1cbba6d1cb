// Replays a trace to see what its shaders and draws really touch, and judges it by that.
#pragma once

#include "replay/run/replay.h"
#include "sync/check.h"

namespace barrier::replay {

struct ObserveOptions {
    /// As in ReplayOptions.
    std::string device;
    bool validate = false;
    bool as_discrete = false;
    /// The sizes of the table of marks to try, in entries. The last is all that any device can
    /// bind.
    std::vector<std::uint32_t> table_sizes{1 << 18, 1 << 22};
};

/// Turns `findings`, which check() gave for the same trace and `checked`, into those of the
/// observed accesses. Returns the instrumented replay's result, with the program's outputs only.
/// Throws as replay() does.
ReplayResult observe(const OpenInput& trace, const sync::CheckOptions& checked,
                     sync::Findings& findings, const ObserveOptions& options = {});

} // namespace barrier::replay
