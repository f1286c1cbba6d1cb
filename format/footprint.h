#pragma once

#include "format/trace.h"

namespace barrier {

/// What it takes to keep a record.
struct Footprint {
    /// As references() gives them.
    std::vector<ObjectId> named;
    /// Of memory, without the allocator's own.
    std::uint64_t bytes = 0;
};

Footprint footprint(const Record& record);

} // namespace barrier
