// The trace's fixed-function state as Direct3D's. What it can't express throws Unavailable.
#pragma once

#include "backends/d3d12/barriers/execution.h"

namespace barrier::backends::d3d12 {

/// All of a pipeline state but its shaders, its root signature and its input layout. `primitives`
/// is what reaches the rasterizer.
D3D12_GRAPHICS_PIPELINE_STATE_DESC describe_fixed_function(const RenderState& state,
                                                           const DynamicState& dynamic,
                                                           const DrawCall& call,
                                                           PrimitiveTopology primitives);

/// The same for drawing into targets with no test and no blending.
D3D12_GRAPHICS_PIPELINE_STATE_DESC describe_plain_drawing(const Targets& targets);

/// Of the attributes at these locations.
std::vector<D3D12_INPUT_ELEMENT_DESC> describe_inputs(const RenderState& state,
                                                      std::uint64_t locations);

/// Sets what is no part of a pipeline state. Returns whether the vertex shader must turn y over.
bool set_dynamic_state(ID3D12GraphicsCommandList& list, const RenderState& state,
                       const DynamicState& dynamic, Rect area, PrimitiveTopology primitives);

inline D3D12_RECT to_d3d12(Rect rect) {
    return {rect.x, rect.y, static_cast<LONG>(rect.x + std::int64_t{rect.width}),
            static_cast<LONG>(rect.y + std::int64_t{rect.height})};
}

} // namespace barrier::backends::d3d12
