// Root signatures and pipeline states, made when a step first needs them.
#pragma once

#include "backends/d3d12/shaders/hlsl.h"

#include "backends/d3d12/device/memory.h"

namespace barrier::backends::d3d12 {

/// For each stage, the root signature has a table of the three constant buffers and the views, in
/// the order of the slots; and then one of the samplers, if there are any.
struct ReadyPipeline {
    ID3D12RootSignature* root = nullptr;
    ID3D12PipelineState* state = nullptr;
    /// What reaches the rasterizer.
    PrimitiveTopology primitives{};
};

/// Bytecode has no such constant buffers. Before a stage's two tables it has a parameter for each
/// of these.
inline bool has_own_parameter(const Slot& slot) {
    return slot.native != nullptr && (slot.is_in_root || slot.native->count == 0);
}

/// A vertex and a pixel stage, of which the second has a texture and a sampler.
const PipelineSlots& blit_slots();

class Pipelines {
public:
    explicit Pipelines(const Device& device) : device_(device) {}

    ReadyPipeline get(const DispatchCall& call, const Objects& objects);
    ReadyPipeline get(const DrawCall& call, const Objects& objects);
    ReadyPipeline get(const Blit& blit, const Targets& targets, std::uint32_t stencil_bit);

    ID3D12CommandSignature* indirect(D3D12_INDIRECT_ARGUMENT_TYPE type, std::uint32_t stride);

    void forget(PipelineId pipeline, KeepAlive& dead);

private:
    using Key = std::vector<std::uint32_t>;
    struct Program {
        Com<ID3D12RootSignature> root;
        std::map<ShaderStage, std::string> bytecode;
        /// Without the code.
        HlslProgram facts;
        std::map<Key, Com<ID3D12PipelineState>> states;
    };

    Program& program(const PipelineSlots& slots, const Objects& objects, HlslOptions options);
    Com<ID3D12PipelineState> link(const Program& program, const std::string& name,
                                  D3D12_GRAPHICS_PIPELINE_STATE_DESC description);

    const Device& device_;
    using Variants = std::map<std::pair<TableSizes, HlslOptions>, Program>;
    std::unordered_map<PipelineId, Variants> programs_;
    /// By the source of the pixel shader.
    std::map<std::string, Program> blits_;
    std::map<std::pair<D3D12_INDIRECT_ARGUMENT_TYPE, std::uint32_t>, Com<ID3D12CommandSignature>>
        signatures_;
};

/// That of the draw, or one that draws nothing.
const DynamicState& dynamic_state_of(const Draw& draw, const Objects& objects);

} // namespace barrier::backends::d3d12
