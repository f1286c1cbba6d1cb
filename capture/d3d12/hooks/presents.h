// Back buffers, which come from outside Direct3D 12.
#pragma once

#include "capture/d3d12/hooks/hook.h"

#include "capture/d3d12/play/mapped.h"

namespace barrier::interposer {

inline void record_present(QueueState& queue, ResourceState& image) {
    Capture& capture = *queue.capture;
    record_reached_waits(capture);
    capture.present(queue, image,
                    capture.settings.hash_frames ? hash_of_frame(capture, queue, image) : 0);
}

/// Follows DXGI's swap chains. Only on Windows.
void hook_swap_chains();

} // namespace barrier::interposer
