#pragma once

#include "replay/trim/cut.h"
#include "replay/trim/state.h"
#include "replay/trim/structures.h"

namespace barrier::replay {

/// What a trim keeps, and what it must carry over its cut.
struct TrimPlan {
    Cut cut;
    TraceInfo info;
    StateAtCut state;
    std::set<ObjectId> kept;
    /// The kept objects from before the cut, as they are at the cut, each after those it names.
    /// The unsupported calls from there come first.
    std::vector<Record> early;
    /// The contents to carry over.
    std::vector<Output> fetches;
    Rebuilds rebuilds;
    /// Empty queries, in place of earlier ones whose results a copy would wait for without end.
    std::map<QueryPoolId, std::vector<Command>> queries;
    /// A multisampled image whose earlier contents may be used, and can't be carried over.
    std::optional<std::string> lost_image;
    /// The highest id of the program's own, below those of the optimizer.
    std::uint32_t last_id = 0;
};

/// The id after `last_id`, which it advances.
std::uint32_t new_id(std::uint32_t& last_id);

[[noreturn]] void refuse_cut(const std::filesystem::path& input, const Cut& cut,
                             std::string_view object, std::string_view cause);

/// Needs no device. Throws BadInput if the kept part rests on something that can't be carried over.
TrimPlan plan_trim(const std::filesystem::path& input, const TrimRange& range);

} // namespace barrier::replay
