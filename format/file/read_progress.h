#pragma once

#include <cstdint>

namespace barrier {

/// If set, a reader of a trace file calls it now and then with how far it has come, in bytes.
inline thread_local void (*on_read_progress)(std::uint64_t done, std::uint64_t total) = nullptr;

} // namespace barrier
