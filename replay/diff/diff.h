// Compares all outputs of two traces, folders of outputs or single files.
#pragma once

#include <set>

#include "replay/diff/outputs.h"
#include "replay/diff/steps.h"

namespace barrier::replay {

/// The two sides of an output and their heat map, as PNG files for a screen.
struct ShownDifference {
    std::string name;
    std::string description;
    std::string a;
    std::string b;
    std::string heat_map;
};

struct DiffOptions {
    Tolerance tolerance;
    /// Where pictures that differ get a NAME.diff.png. Empty: nowhere.
    std::filesystem::path heat_maps;
    ReplayOptions replay_a;
    ReplayOptions replay_b;
    /// If both sides are traces and an output differs, find the step where that starts.
    bool find_first_step = false;
    /// If given, FLIP is computed only for pictures past the tolerance, and only for this many.
    std::optional<std::size_t> most_scored;
    /// How many of the pictures that differ to put into DiffResult::shown.
    std::size_t most_shown = 0;
    /// The names of opaque frames among files, which unlike a trace don't tell.
    std::set<std::string> opaque;
    /// Leave out the files that folder A's list marks as foreign, unless B has their name.
    bool skip_foreign = false;
    /// Fill in DiffResult::shortfalls.
    bool judge_replays = true;
};

struct DiffResult {
    /// Sorted by name.
    std::vector<OutputDiff> outputs;
    /// What could not be compared, such as the rest of a trace that was cut off. With any, the two
    /// sides don't count as equal.
    std::vector<std::string> shortfalls;
    std::vector<std::string> warnings;
    std::optional<FirstDifference> first_step;
    std::vector<ShownDifference> shown;

    [[nodiscard]] bool equal() const;
};

/// Outputs pair up by name; a single file also pairs with the only output of the other side.
/// Memory holds one pair at a time: a trace's outputs wait in a temporary file.
DiffResult diff(const std::filesystem::path& a, const std::filesystem::path& b,
                const DiffOptions& options);

} // namespace barrier::replay
