// Holds a command to what its translated shaders assume. Each throws Unavailable.
#pragma once

#include "backends/d3d12/shaders/hlsl.h"
#include "backends/d3d12/translate/steps.h"

namespace barrier::backends::d3d12 {

void require_fitting_resources(const HlslProgram& program, const ShaderRun& run);

void require_fitting_state(const HlslProgram& program, const DrawCall& call,
                           const DynamicState& dynamic, const Objects& objects);

} // namespace barrier::backends::d3d12
