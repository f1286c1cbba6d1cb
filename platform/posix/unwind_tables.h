#pragma once

#include "platform/stack.h"

namespace barrier::platform {

/// Reads the .eh_frame entry of the call that returns to this address. It touches no stack.
FrameRecipe find_frame_recipe(std::uintptr_t return_address);

} // namespace barrier::platform
