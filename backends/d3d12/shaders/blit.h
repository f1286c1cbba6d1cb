// The shaders with which the replay blits, resolves and clears.
#pragma once

#include <string>

#include "backends/d3d12/translate/steps.h"

namespace barrier::backends::d3d12 {

/// What the pixel shader takes as its push constants.
struct BlitConstants {
    std::array<float, 3> origin;
    /// Stencil is written one bit at a time.
    std::uint32_t stencil_bit;
    std::array<float, 2> scale;
    std::array<float, 2> corner;
    ClearValue value;
};

/// One triangle over the viewport.
extern const char* const blit_vertex_shader;

/// It reads a texture and a sampler at the first slot's register.
std::string blit_pixel_shader(const Blit& blit);

} // namespace barrier::backends::d3d12
