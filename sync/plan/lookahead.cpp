#include "sync/plan/lookahead.h"

#include <algorithm>

#include "format/commands.h"

namespace barrier::sync {

std::optional<StepId> Pins::add(ObjectId resource, StepId first, StepId last, Pin why) {
    const Span ids{raw(first), std::uint64_t{raw(last)} + 1};
    std::optional<StepId> news;
    by_resource_[resource].update(ids, [&](Span span, Pin& pin) {
        if (pin == Pin::None) {
            pin = why;
            news = news.value_or(static_cast<StepId>(span.begin));
        }
    });
    any_.update(ids, [](Span /*span*/, bool& pinned) { pinned = true; });
    return news;
}

Pin Pins::holds(const Barrier& barrier, StepId id) const {
    if (!any_.at(raw(id))) {
        return Pin::None;
    }
    const auto pin_on = [&](ObjectId resource) {
        const auto found = by_resource_.find(resource);
        return found != by_resource_.end() ? found->second.at(raw(id)) : Pin::None;
    };
    Pin pin = pin_on(ObjectId::None);
    for (auto entry = barrier.dependencies.begin();
         pin == Pin::None && entry != barrier.dependencies.end(); ++entry) {
        // Only a hazard pins by resource.
        pin = is_global(*entry) ? Pin::Hazard : pin_on(resource_of(*entry));
    }
    return pin;
}

bool Pins::touches(StepId first, StepId last) const {
    bool found = false;
    any_.update({raw(first), std::uint64_t{raw(last)} + 1},
                [&](Span /*span*/, bool pinned) { found |= pinned; });
    return found;
}

} // namespace barrier::sync
