// What a draw fetches, from its indirect arguments and indices as they were read back.
#pragma once

#include "sync/observe/observations.h"
#include "sync/observe/suspects.h"
#include "sync/observe/touches.h"

namespace barrier::sync {

/// All that following a draw needs, since the trace's objects may be gone when the bytes come.
struct FetchQuestion {
    enum Part : std::uint8_t { Count, Arguments, Indices };
    /// By Part. One that is not needed has no buffer.
    std::array<BufferRange, 3> ranges;
    Draw draw; ///< without its bindings
    std::uint32_t index_bytes = 0;
    bool restarts = false;
    bool is_mesh = false;
    std::uint64_t input_locations = 0;
};

/// Nothing unless data chooses what the draw fetches, and some of that is suspect.
std::optional<FetchQuestion> fetch_question(const Objects& objects, const Suspects& suspects,
                                            const Draw& draw, std::uint64_t input_locations);

/// `bytes` are those of the question's ranges.
Fetched follow_fetches(const FetchQuestion& question,
                       const std::array<std::span<const std::uint8_t>, 3>& bytes);

/// Those on the draw's bound ranges that hold something suspect.
void append_fetch_touches(const Objects& objects, const Suspects& suspects, const Draw& draw,
                          const Fetched& fetched, std::vector<Touch>& touches);

} // namespace barrier::sync
