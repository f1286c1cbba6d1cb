// A pipeline state object's description, kept until a command uses it.
#pragma once

#include "capture/d3d12/objects/api.h"
#include "capture/recorder/descriptions.h"

namespace barrier::interposer {

/// Each constructor throws BadInput for what the trace lacks.
struct PipelineRecipe {
    explicit PipelineRecipe(const D3D12_COMPUTE_PIPELINE_STATE_DESC& description);
    explicit PipelineRecipe(const D3D12_GRAPHICS_PIPELINE_STATE_DESC& description);
    explicit PipelineRecipe(const D3D12_PIPELINE_STATE_STREAM_DESC& stream);

    /// It points into this. The topology and the strides are not yet in it.
    [[nodiscard]] PipelineDescription description() const;

    std::map<ShaderStage, std::vector<std::uint8_t>> shaders;
    RenderState state;
    std::vector<std::string> semantics;
    /// The depth bias and the stencil masks.
    DynamicState fixed;

private:
    void add(ShaderStage stage, const D3D12_SHADER_BYTECODE& code);
    void add(const D3D12_GRAPHICS_PIPELINE_STATE_DESC& description);
    void add(const D3D12_INPUT_LAYOUT_DESC& layout);
};

} // namespace barrier::interposer
