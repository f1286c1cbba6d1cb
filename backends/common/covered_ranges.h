#pragma once

#include <algorithm>
#include <map>

#include "format/trace.h"

namespace barrier::backends {

/// Adds [start, end) to ranges that are kept as ends by starts. Returns the parts that are new.
inline std::vector<ByteRange> cover(std::map<std::uint64_t, std::uint64_t>& ranges,
                                    std::uint64_t start, std::uint64_t end) {
    std::vector<ByteRange> fresh;
    auto range = ranges.upper_bound(start);
    if (range != ranges.begin() && std::prev(range)->second >= start) {
        --range;
    }
    std::uint64_t position = start;
    std::uint64_t merged_start = start;
    for (; range != ranges.end() && range->first <= end; range = ranges.erase(range)) {
        if (range->first > position) {
            fresh.push_back({position, range->first - position});
        }
        merged_start = std::min(merged_start, range->first);
        position = std::max(position, range->second);
    }
    if (position < end) {
        fresh.push_back({position, end - position});
    }
    ranges[merged_start] = std::max(position, end);
    return fresh;
}

} // namespace barrier::backends
