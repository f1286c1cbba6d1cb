#include "capture/d3d12/objects/pipeline_state.h"

#include <cstring>

#include <fmt/core.h>

#include "capture/d3d12/objects/descriptions.h"
#include "format/d3d12/states.h"
#include "format/formats.h"

namespace barrier::interposer {
namespace {

// By the values of D3D12_LOGIC_OP.
constexpr LogicOp logic_ops[] = {
    LogicOp::Clear,      LogicOp::Set,         LogicOp::Copy,      LogicOp::CopyInverted,
    LogicOp::NoOp,       LogicOp::Invert,      LogicOp::And,       LogicOp::Nand,
    LogicOp::Or,         LogicOp::Nor,         LogicOp::Xor,       LogicOp::Equivalent,
    LogicOp::AndReverse, LogicOp::AndInverted, LogicOp::OrReverse, LogicOp::OrInverted};

BlendFactor factor_of(D3D12_BLEND factor) {
    const auto* row = std::ranges::find(dxgi::factor_rows, factor, &dxgi::FactorRow::color);
    if (row == std::end(dxgi::factor_rows)) {
        unsupported(fmt::format("the blend factor {}", static_cast<int>(factor)));
    }
    return row->factor;
}

Blend blend_of(const D3D12_RENDER_TARGET_BLEND_DESC& blend) {
    const auto mask = static_cast<ColorComponent>(blend.RenderTargetWriteMask & 0xfU);
    return blend.BlendEnable == FALSE ? Blend{.write_mask = mask}
                                      : Blend{true,
                                              factor_of(blend.SrcBlend),
                                              factor_of(blend.DestBlend),
                                              from_one<BlendOp>(blend.BlendOp),
                                              factor_of(blend.SrcBlendAlpha),
                                              factor_of(blend.DestBlendAlpha),
                                              from_one<BlendOp>(blend.BlendOpAlpha),
                                              mask};
}

template <class Face> StencilOps stencil_ops_of(const Face& face) {
    return {from_one<StencilOp>(face.StencilFailOp), from_one<StencilOp>(face.StencilPassOp),
            from_one<StencilOp>(face.StencilDepthFailOp), from_one<CompareOp>(face.StencilFunc)};
}

/// What a stream leaves out.
D3D12_GRAPHICS_PIPELINE_STATE_DESC default_description() {
    D3D12_GRAPHICS_PIPELINE_STATE_DESC description{
        .SampleMask = ~0U,
        .RasterizerState = {.FillMode = D3D12_FILL_MODE_SOLID,
                            .CullMode = D3D12_CULL_MODE_BACK,
                            .DepthClipEnable = TRUE},
        .DepthStencilState = {TRUE, D3D12_DEPTH_WRITE_MASK_ALL, D3D12_COMPARISON_FUNC_LESS},
        .SampleDesc = {1}};
    description.BlendState.RenderTarget[0].RenderTargetWriteMask = D3D12_COLOR_WRITE_ENABLE_ALL;
    return description;
}

/// Each subobject is a type and a value, and starts at a multiple of a pointer's size.
struct StreamReader {
    template <class T> T take() {
        struct alignas(void*) Subobject {
            D3D12_PIPELINE_STATE_SUBOBJECT_TYPE type;
            T value;
        } read{};
        std::memcpy(&read, rest.data(), std::min(sizeof read, rest.size()));
        rest = rest.subspan(std::min(sizeof read, rest.size()));
        return read.value;
    }
    template <class T> void into(T& field) { field = take<T>(); }

    void read_next() {
        D3D12_PIPELINE_STATE_SUBOBJECT_TYPE type{};
        std::memcpy(&type, rest.data(), sizeof type);
#define BARRIER_SUBOBJECT(name) D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_##name
        switch (type) {
        case BARRIER_SUBOBJECT(ROOT_SIGNATURE): return into(out.pRootSignature);
        case BARRIER_SUBOBJECT(VS): return into(out.VS);
        case BARRIER_SUBOBJECT(PS): return into(out.PS);
        case BARRIER_SUBOBJECT(DS): return into(out.DS);
        case BARRIER_SUBOBJECT(HS): return into(out.HS);
        case BARRIER_SUBOBJECT(GS): return into(out.GS);
        case BARRIER_SUBOBJECT(CS): return into(compute);
        case BARRIER_SUBOBJECT(AS):
        case BARRIER_SUBOBJECT(MS):
            if (take<D3D12_SHADER_BYTECODE>().BytecodeLength != 0) {
                unsupported("a mesh shader");
            }
            return;
        case BARRIER_SUBOBJECT(STREAM_OUTPUT): return into(out.StreamOutput);
        case BARRIER_SUBOBJECT(BLEND): return into(out.BlendState);
        case BARRIER_SUBOBJECT(SAMPLE_MASK): return into(out.SampleMask);
        case BARRIER_SUBOBJECT(RASTERIZER): return into(out.RasterizerState);
        case BARRIER_SUBOBJECT(DEPTH_STENCIL): return into(out.DepthStencilState);
        case BARRIER_SUBOBJECT(DEPTH_STENCIL1): {
            const auto tests = take<D3D12_DEPTH_STENCIL_DESC1>();
            std::memcpy(&out.DepthStencilState, &tests, sizeof out.DepthStencilState);
            tests_bounds = tests.DepthBoundsTestEnable != FALSE;
            return;
        }
        case BARRIER_SUBOBJECT(INPUT_LAYOUT): return into(out.InputLayout);
        case BARRIER_SUBOBJECT(IB_STRIP_CUT_VALUE): return into(out.IBStripCutValue);
        case BARRIER_SUBOBJECT(PRIMITIVE_TOPOLOGY): return into(out.PrimitiveTopologyType);
        case BARRIER_SUBOBJECT(RENDER_TARGET_FORMATS):
            out.NumRenderTargets = take<D3D12_RT_FORMAT_ARRAY>().NumRenderTargets;
            return;
        case BARRIER_SUBOBJECT(DEPTH_STENCIL_FORMAT): return into(out.DSVFormat);
        case BARRIER_SUBOBJECT(SAMPLE_DESC): return into(out.SampleDesc);
        case BARRIER_SUBOBJECT(NODE_MASK): return into(out.NodeMask);
        case BARRIER_SUBOBJECT(CACHED_PSO): return into(out.CachedPSO);
        case BARRIER_SUBOBJECT(FLAGS): return into(out.Flags);
        case BARRIER_SUBOBJECT(VIEW_INSTANCING):
            if (take<D3D12_VIEW_INSTANCING_DESC>().ViewInstanceCount > 1) {
                unsupported("view instancing");
            }
            return;
        default:
            unsupported(fmt::format("a pipeline subobject of type {}", static_cast<int>(type)));
        }
#undef BARRIER_SUBOBJECT
    }

    std::span<const std::uint8_t> rest;
    D3D12_GRAPHICS_PIPELINE_STATE_DESC out = default_description();
    D3D12_SHADER_BYTECODE compute{};
    bool tests_bounds = false;
};

} // namespace

PipelineRecipe::PipelineRecipe(const D3D12_COMPUTE_PIPELINE_STATE_DESC& description) {
    add(ShaderStage::Compute, description.CS);
}

PipelineRecipe::PipelineRecipe(const D3D12_GRAPHICS_PIPELINE_STATE_DESC& description) {
    add(description);
}

PipelineRecipe::PipelineRecipe(const D3D12_PIPELINE_STATE_STREAM_DESC& stream) {
    StreamReader reader{{static_cast<const std::uint8_t*>(stream.pPipelineStateSubobjectStream),
                         stream.SizeInBytes}};
    while (reader.rest.size() >= sizeof(D3D12_PIPELINE_STATE_SUBOBJECT_TYPE)) {
        reader.read_next();
    }
    add(ShaderStage::Compute, reader.compute);
    if (shaders.empty()) {
        add(reader.out);
        state.depth_bounds_test = reader.tests_bounds;
    }
}

void PipelineRecipe::add(ShaderStage stage, const D3D12_SHADER_BYTECODE& code) {
    if (code.pShaderBytecode != nullptr && code.BytecodeLength != 0) {
        shaders[stage] =
            copy_of(static_cast<const std::uint8_t*>(code.pShaderBytecode), code.BytecodeLength);
    }
}

void PipelineRecipe::add(const D3D12_INPUT_LAYOUT_DESC& layout) {
    std::map<UINT, UINT> ends;
    for (const D3D12_INPUT_ELEMENT_DESC& element :
         copy_of(layout.pInputElementDescs, layout.NumElements)) {
        const Format format = format_of(element.Format);
        const UINT bytes = format_info(format).block_bytes;
        const UINT alignment = std::min(bytes, 4U);
        if (!ends.contains(element.InputSlot)) {
            const bool per_instance =
                element.InputSlotClass == D3D12_INPUT_CLASSIFICATION_PER_INSTANCE_DATA;
            state.vertex_bindings.push_back({element.InputSlot, 0, per_instance,
                                             per_instance ? element.InstanceDataStepRate : 1});
        }
        UINT& end = ends[element.InputSlot];
        const UINT offset = element.AlignedByteOffset != D3D12_APPEND_ALIGNED_ELEMENT
                                ? element.AlignedByteOffset
                                : (end + alignment - 1) / alignment * alignment;
        end = offset + bytes;
        state.vertex_attributes.push_back({0, element.InputSlot, format, offset});
        semantics.push_back(element.SemanticName + std::to_string(element.SemanticIndex));
    }
}

void PipelineRecipe::add(const D3D12_GRAPHICS_PIPELINE_STATE_DESC& description) {
    const D3D12_RASTERIZER_DESC& raster = description.RasterizerState;
    if (description.StreamOutput.NumEntries != 0) {
        unsupported("stream output");
    }
    if (raster.ConservativeRaster != D3D12_CONSERVATIVE_RASTERIZATION_MODE_OFF) {
        unsupported("conservative rasterization");
    }
    add(ShaderStage::Vertex, description.VS);
    add(ShaderStage::TessellationControl, description.HS);
    add(ShaderStage::TessellationEvaluation, description.DS);
    add(ShaderStage::Geometry, description.GS);
    add(ShaderStage::Fragment, description.PS);
    add(description.InputLayout);

    state.primitive_restart =
        description.IBStripCutValue != D3D12_INDEX_BUFFER_STRIP_CUT_VALUE_DISABLED;
    state.polygon_mode =
        raster.FillMode == D3D12_FILL_MODE_WIREFRAME ? PolygonMode::Line : PolygonMode::Fill;
    state.cull = from_one<CullMode>(raster.CullMode);
    state.front_face =
        raster.FrontCounterClockwise != FALSE ? FrontFace::CounterClockwise : FrontFace::Clockwise;
    state.depth_clip = raster.DepthClipEnable != FALSE;
    state.depth_clamp = !state.depth_clip;
    state.depth_bias = raster.DepthBias != 0 || raster.SlopeScaledDepthBias != 0;
    fixed.depth_bias_constant = static_cast<float>(raster.DepthBias);
    fixed.depth_bias_clamp = raster.DepthBiasClamp;
    fixed.depth_bias_slope = raster.SlopeScaledDepthBias;
    state.samples = std::max({description.SampleDesc.Count, raster.ForcedSampleCount, 1U});
    state.sample_mask = description.SampleMask == ~0U ? UINT64_MAX : description.SampleMask;

    const D3D12_DEPTH_STENCIL_DESC& tests = description.DepthStencilState;
    if (tests.DepthEnable != FALSE && description.DSVFormat != DXGI_FORMAT_UNKNOWN) {
        state.depth_test = true;
        state.depth_write = tests.DepthWriteMask != D3D12_DEPTH_WRITE_MASK_ZERO;
        state.depth_compare = from_one<CompareOp>(tests.DepthFunc);
    }
    if (tests.StencilEnable != FALSE) {
        state.stencil_test = true;
        state.stencil_front = stencil_ops_of(tests.FrontFace);
        state.stencil_back = stencil_ops_of(tests.BackFace);
        fixed.stencil_front = {tests.StencilReadMask, tests.StencilWriteMask};
    }

    const D3D12_BLEND_DESC& blends = description.BlendState;
    state.alpha_to_coverage = blends.AlphaToCoverageEnable != FALSE;
    if (blends.RenderTarget[0].LogicOpEnable != FALSE) {
        state.logic_op_enabled = true;
        state.logic_op = logic_ops[blends.RenderTarget[0].LogicOp % std::size(logic_ops)];
    }
    // A target that is bound and that the pipeline lacks is left alone.
    state.blends.assign(std::size(blends.RenderTarget), {.write_mask = {}});
    for (UINT index = 0;
         index < std::min<UINT>(description.NumRenderTargets, state.blends.size()) &&
         shaders.contains(ShaderStage::Fragment);
         ++index) {
        state.blends[index] =
            blend_of(blends.RenderTarget[blends.IndependentBlendEnable != FALSE ? index : 0]);
    }
}

PipelineDescription PipelineRecipe::description() const {
    const auto code = [&](ShaderStage stage) {
        const auto found = shaders.find(stage);
        return found != shaders.end() ? ShaderCode{.bytecode = found->second} : ShaderCode{};
    };
    return {.compute = code(ShaderStage::Compute),
            .vertex = code(ShaderStage::Vertex),
            .tessellation_control = code(ShaderStage::TessellationControl),
            .tessellation_evaluation = code(ShaderStage::TessellationEvaluation),
            .geometry = code(ShaderStage::Geometry),
            .fragment = code(ShaderStage::Fragment),
            .state = state,
            .semantics = semantics};
}

} // namespace barrier::interposer
