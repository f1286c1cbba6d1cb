#pragma once

#include "replay/trim_cut.h"
#include "replay/trim_state.h"

namespace barrier {

/// What a trim keeps, and what it must carry over its cut.
struct TrimPlan {
    Cut cut;
    TraceInfo info;
    StateAtCut state;
    std::set<ObjectId> kept;
    /// The kept objects from before the cut, as they are at the cut, each after those it names.
    std::vector<Record> early;
    /// The contents to carry over.
    std::vector<Output> fetches;
    /// The highest id of the program's own, below those of the optimizer.
    std::uint32_t last_id = 0;
};

/// Needs no device. Throws BadInput if the kept part rests on something that can't be carried over.
TrimPlan plan_trim(const std::filesystem::path& input, const TrimRange& range);

} // namespace barrier
