#include "sync/plan/lookahead.h"

#include <algorithm>

#include "format/commands.h"

namespace barrier::sync {

std::optional<StepId> Pins::add(ObjectId resource, StepId first, StepId last) {
    const Span ids{raw(first), std::uint64_t{raw(last)} + 1};
    std::optional<StepId> news;
    by_resource_[resource].update(ids, [&](Span span, bool& pinned) {
        if (!std::exchange(pinned, true) && !news) {
            news = static_cast<StepId>(span.begin);
        }
    });
    any_.update(ids, [](Span /*span*/, bool& pinned) { pinned = true; });
    return news;
}

bool Pins::holds(const Barrier& barrier, StepId id) const {
    const auto is_pinned = [&](ObjectId resource) {
        const auto found = by_resource_.find(resource);
        return found != by_resource_.end() && found->second.at(raw(id));
    };
    return any_.at(raw(id)) &&
           (is_pinned(ObjectId::None) ||
            std::any_of(barrier.dependencies.begin(), barrier.dependencies.end(),
                        [&](const Dependency& dependency) {
                            return is_global(dependency) || is_pinned(resource_of(dependency));
                        }));
}

bool Pins::touches(StepId first, StepId last) const {
    bool found = false;
    any_.update({raw(first), std::uint64_t{raw(last)} + 1},
                [&](Span /*span*/, bool pinned) { found |= pinned; });
    return found;
}

} // namespace barrier::sync
