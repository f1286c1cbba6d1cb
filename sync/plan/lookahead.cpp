#include "sync/plan/lookahead.h"

#include <algorithm>

#include "format/commands.h"
#include "sync/tracker/memory_state.h"

namespace barrier::sync {

std::optional<std::uint32_t> Pins::add(ObjectId resource, std::uint32_t first, std::uint32_t last) {
    const Span ids{first, std::uint64_t{last} + 1};
    std::optional<std::uint32_t> news;
    by_resource_[resource].update(ids, [&](Span span, bool& pinned) {
        if (!std::exchange(pinned, true) && !news) {
            news = span.begin;
        }
    });
    any_.update(ids, [](Span /*span*/, bool& pinned) { pinned = true; });
    return news;
}

bool Pins::holds(const Barrier& barrier, std::uint32_t id) const {
    const auto is_pinned = [&](ObjectId resource) {
        const auto found = by_resource_.find(resource);
        return found != by_resource_.end() && found->second.at(id);
    };
    return any_.at(id) && (is_pinned(ObjectId::None) ||
                           std::any_of(barrier.dependencies.begin(), barrier.dependencies.end(),
                                       [&](const Dependency& dependency) {
                                           return resource_of(dependency) == ObjectId::None ||
                                                  is_pinned(resource_of(dependency));
                                       }));
}

bool Pins::touches(std::uint32_t first, std::uint32_t last) const {
    bool found = false;
    any_.update({first, std::uint64_t{last} + 1},
                [&](Span /*span*/, bool pinned) { found |= pinned; });
    return found;
}

} // namespace barrier::sync
