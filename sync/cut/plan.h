#pragma once

#include <optional>

#include "format/ranges.h"
#include "sync/cut/state.h"
#include "sync/cut/structures.h"

namespace barrier::sync {

/// What a trace that starts at a cut must carry over it.
struct CutPlan {
    TraceInfo info;
    StateAtCut state;
    /// The objects to keep, from either side of the cut. Nothing: all.
    std::optional<std::set<ObjectId>> kept;
    /// The kept objects from before the cut, as they are at the cut, each after those it names.
    /// The unsupported calls from there come first.
    std::vector<Record> early;
    Rebuilds rebuilds;
    /// Earlier queries, whose results a copy would wait for without end.
    std::map<QueryPoolId, RangeSet> queries;
    /// The ids above it are free, up to those of the optimizer.
    std::uint32_t last_id = 0;
};

/// The id after `last_id`, which it advances.
std::uint32_t new_id(std::uint32_t& last_id);

} // namespace barrier::sync
