// Which of a host write's bytes go where.
#pragma once

#include <optional>

#include "sync/uses/uses.h"

namespace barrier::sync {

/// Calls `visit(range, bytes)` for each of its ranges. A trace without contents has no bytes.
template <class F> void for_each_written(const Objects& objects, const HostWrite& write, F visit) {
    const Blob* blob = objects.find(write.data);
    std::uint64_t taken = 0;
    for (const ByteRange& range : write.ranges) {
        visit(range, blob != nullptr
                         ? std::optional(std::span(blob->bytes).subspan(taken, range.size))
                         : std::nullopt);
        taken += range.size;
    }
}

} // namespace barrier::sync
