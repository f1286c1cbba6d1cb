// Direct3D 12's split barriers, between their two halves.
#pragma once

#include <algorithm>

#include "format/commands.h"
#include "sync/tracker/scope.h"

namespace barrier::sync {

class SplitBarriers {
public:
    void begin(const Dependency& first_half, Time now) { open_.emplace_back(first_half, now); }

    /// The first scope is that of the first half, and ends where that stood.
    Scopes end(Dependency second_half, const QueueGuarantees& guarantees, bool literal,
               const Moment& at) {
        const auto first = std::find_if(open_.begin(), open_.end(), [&](const auto& open) {
            return resource_of(open.first) == resource_of(second_half) &&
                   open.first.range == second_half.range;
        });
        Source source{at.now, ~StageSet{0}, &guarantees};
        if (first != open_.end()) {
            second_half.src_stages = first->first.src_stages;
            second_half.src_access = first->first.src_access;
            source.time = first->second;
            open_.erase(first);
        }
        return make_scope(second_half, {&source, 1}, literal, at);
    }

private:
    std::vector<std::pair<Dependency, Time>> open_;
};

} // namespace barrier::sync
