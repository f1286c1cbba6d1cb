// What Direct3D 12's sync, access, layout and state values mean in the trace's vocabulary. Each
// function throws BadInput for a value that it can't express, such as those of video.
#pragma once

#include <memory>

#include "capture/recorder/internal/usage.h"

namespace barrier::recording {

struct NativeLayout {
    Layout layout;
    Usage permits;
};

/// One side of an enhanced barrier. The SPLIT side of one is empty.
Scope enhanced_scope(std::uint32_t sync, std::uint32_t access, QueueKind queue);
NativeLayout enhanced_layout(std::uint32_t layout);

Scope legacy_scope(std::uint32_t state, QueueKind queue);
NativeLayout legacy_layout(std::uint32_t state);
/// The state that an access promotes a texture to; COMMON if it can't.
std::uint32_t promoted_state(Usage usage);

/// The rules of both generations of barrier.
class Rules;
std::unique_ptr<Rules> make_d3d12_rules();

} // namespace barrier::recording
