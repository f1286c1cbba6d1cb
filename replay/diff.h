// Compares all outputs of two traces, folders of outputs or single files.
#pragma once

#include "replay/diff_outputs.h"
#include "replay/replay.h"

namespace barrier {

struct DiffOptions {
    Tolerance tolerance;
    /// Where pictures that differ get a NAME.diff.png. Empty: nowhere.
    std::filesystem::path heat_maps;
    ReplayOptions replay;
};

struct DiffResult {
    /// Sorted by name.
    std::vector<OutputDiff> outputs;
    /// What makes the comparison say less than it seems to, such as a trace that was cut off.
    std::vector<std::string> warnings;

    [[nodiscard]] bool equal() const;
};

/// Outputs pair up by name; a single file also pairs with the only output of the other side.
/// Memory holds one pair at a time: a trace's outputs wait in a temporary file.
DiffResult diff(const std::filesystem::path& a, const std::filesystem::path& b,
                const DiffOptions& options);

} // namespace barrier
