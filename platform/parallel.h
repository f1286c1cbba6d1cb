#pragma once

#include <algorithm>
#include <atomic>
#include <future>

#include "platform/system.h"

namespace barrier::platform {

/// Calls `work(item)` on all cores, until there are no more items or each has been told false.
template <class Items, class F> void for_each_in_parallel(const Items& items, const F& work) {
    std::atomic<std::size_t> next = 0;
    const auto take_turns = [&] {
        for (std::size_t index = next++; index < items.size() && work(items[index]);) {
            index = next++;
        }
    };
    std::vector<std::future<void>> helpers;
    while (helpers.size() + 1 < std::min(items.size(), usable_cores())) {
        helpers.push_back(std::async(std::launch::async, take_turns));
    }
    take_turns();
}

} // namespace barrier::platform
