// All that shaders need only for vkd3d's compiler. None of it is used on Windows.
#pragma once

#include "backends/d3d12/spirv/passes.h"

namespace barrier::backends::d3d12::spirv {

/// It runs after lower_images, and adds to that pass's samplings.
void work_around_vkd3d(Module& module, const StageSlots& stage, std::vector<Sampling>& samplings);

/// HLSL that defines the functions which the compiler lacks. It has no coherent resources either,
/// which only a device without caches of its own can do without.
std::string vkd3d_prelude(bool is_software_device);

} // namespace barrier::backends::d3d12::spirv
