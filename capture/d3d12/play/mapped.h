// What the host writes to mappable buffers, and reads back from them.
#pragma once

#include "capture/d3d12/objects/capture.h"

namespace barrier::interposer {

using BufferRanges = std::map<ResourceState*, RangeSet>;

/// Records the bytes in these ranges that a replay would not have.
void record_uploads(Capture& capture, const BufferRanges& read);

/// The host has seen the fence at that value. Records the wait, and what can be read back now.
void record_wait(Capture& capture, FenceState& fence, UINT64 value);

inline void await(FenceState& fence, UINT64 value) {
    fence.awaited.push_back(value);
    fence.capture->awaited_fences.insert(&fence);
}

/// The same for the values that the program has asked to be told of, and that have come. Its own
/// wait for the event is out of sight.
void record_reached_waits(Capture& capture);

/// Of the packed texels of a back buffer, once the queue has drawn them. 0 if they can't be read.
std::uint64_t hash_of_frame(Capture& capture, const QueueState& queue, const ResourceState& image);

} // namespace barrier::interposer
