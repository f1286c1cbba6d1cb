// The barriers that exist only because memory is used again for something new.
#pragma once

#include "sync/plan/plan.h"
#include "sync/tracker/tracker.h"

namespace barrier::sync {

/// Whether the later access only waits to replace data that it has no use for.
bool reuses_memory(const Conflict& conflict);

/// Tightly packed.
std::uint64_t bytes_of(const Objects& objects, const Use& use);

struct ReusedMemory {
    const Position* position = nullptr;
    ObjectId resource{}; ///< the first of them
    std::uint64_t bytes = 0;
};

/// The positions that more scratch memory would remove, all together.
std::vector<ReusedMemory> reused_memory(const Plan& plan);

} // namespace barrier::sync
