// The barriers that exist only because memory is used again for something new.
#pragma once

#include "sync/tracker/tracker.h"

namespace barrier::sync {

/// Whether the later access only waits to replace data that it has no use for.
bool reuses_memory(const Conflict& conflict);

/// Tightly packed.
std::uint64_t bytes_of(const Objects& objects, const Use& use);

} // namespace barrier::sync
