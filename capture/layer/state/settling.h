// The host may write beside a shader that is in flight, and bytes don't say who changed them. So
// work whose shaders may write host-visible memory runs before the program can reach that memory.
#pragma once

#include "capture/layer/state/capture.h"

namespace barrier::layer {

/// Command buffers that must run before their submission returns, as the memory is mapped.
using Unsettled = std::vector<std::pair<std::shared_ptr<Touches>, Ticket>>;

void end_watch(Capture& capture, Unsettled& unsettled, bool has_run);

/// Waits for all that the queue has been given. Work that outlasts the limit may be waiting for
/// the program in a way that we don't see, so there is no second try.
bool run_to_the_end(Device& device, VkQueue queue);

/// For a heap that has just been mapped. Hold none of the device's locks.
void settle_mapping(Device& device, HeapId heap);

} // namespace barrier::layer
