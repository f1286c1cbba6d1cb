// Direct3D clears an unordered access view as a shader would write it, and so does the trace.
#pragma once

#include "capture/recorder/internal/encoder.h"

namespace barrier::recording {

/// `target` binds an image, or a buffer with a texel format. Don't hold the device's lock.
void clear_storage(Encoder& encoder, const Binding& target, ClearValue value, Rect area,
                   const Site& site);

} // namespace barrier::recording
