#pragma once

#include "replay/trim/cut.h"
#include "sync/cut/plan.h"

namespace barrier::replay {

/// What a trim keeps, and what it must carry over its cut.
struct TrimPlan : sync::CutPlan {
    Cut cut;
    /// The contents to carry over.
    std::vector<Output> fetches;
    /// A multisampled image whose earlier contents may be used, and can't be carried over.
    std::optional<std::string> lost_image;
};

[[noreturn]] void refuse_cut(const std::filesystem::path& input, const Cut& cut,
                             std::string_view object, std::string_view cause);

/// Needs no device. Throws BadInput if the kept part rests on something that can't be carried over.
TrimPlan plan_trim(const std::filesystem::path& input, const TrimRange& range);

} // namespace barrier::replay
