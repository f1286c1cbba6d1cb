#include <cmath>

#include "format/formats.h"

#include "backends/d3d12/device/dxgi_formats.h"
#include "backends/d3d12/device/fixed_function.h"
#include "format/d3d12/states.h"

namespace barrier::backends::d3d12 {
namespace {

using namespace dxgi;

const TopologyRow& topology_of(PrimitiveTopology topology) {
    for (const TopologyRow& row : topology_rows) {
        if (row.topology == topology) {
            return row;
        }
    }
    refuse("the topology " + to_string(topology));
}

bool are_triangles(PrimitiveTopology primitives) {
    return topology_of(primitives).type == D3D12_PRIMITIVE_TOPOLOGY_TYPE_TRIANGLE;
}

/// Direct3D's comparisons, stencil and blend operations are Vulkan's, from 1.
template <class T, class E> T from_one(E value) { return static_cast<T>(raw(value) + 1); }

bool blends_colors_with(const RenderState& state, BlendFactor factor, BlendFactor inverse) {
    return std::ranges::any_of(state.blends, [&](const Blend& blend) {
        return blend.enabled && (blend.src_color == factor || blend.src_color == inverse ||
                                 blend.dst_color == factor || blend.dst_color == inverse);
    });
}

bool spreads_constant_alpha(const RenderState& state) {
    return blends_colors_with(state, BlendFactor::ConstantAlpha,
                              BlendFactor::OneMinusConstantAlpha);
}

D3D12_RENDER_TARGET_BLEND_DESC describe_blend(Blend blend) {
    if (!blend.enabled) {
        blend = {.src_color = BlendFactor::One,
                 .src_alpha = BlendFactor::One,
                 .write_mask = blend.write_mask};
    }
    if (std::max(blend.color_op, blend.alpha_op) > BlendOp::Max) {
        refuse("the blend operation " + to_string(blend.color_op));
    }
    const auto row = [](BlendFactor factor) {
        return *std::ranges::find(factor_rows, factor, &FactorRow::factor);
    };
    return {blend.enabled,
            FALSE,
            row(blend.src_color).color,
            row(blend.dst_color).color,
            from_one<D3D12_BLEND_OP>(blend.color_op),
            row(blend.src_alpha).alpha,
            row(blend.dst_alpha).alpha,
            from_one<D3D12_BLEND_OP>(blend.alpha_op),
            D3D12_LOGIC_OP_NOOP,
            static_cast<UINT8>(raw(blend.write_mask))};
}

D3D12_DEPTH_STENCILOP_DESC describe_face(const StencilOps& ops) {
    return {from_one<D3D12_STENCIL_OP>(ops.fail), from_one<D3D12_STENCIL_OP>(ops.depth_fail),
            from_one<D3D12_STENCIL_OP>(ops.pass), from_one<D3D12_COMPARISON_FUNC>(ops.compare)};
}

/// Direct3D has one set for both faces.
const StencilValues& stencil_values(const RenderState& state, const DynamicState& dynamic,
                                    PrimitiveTopology primitives) {
    return state.cull == CullMode::Front && are_triangles(primitives) ? dynamic.stencil_back
                                                                      : dynamic.stencil_front;
}

void require_expressible(const RenderState& state, const DynamicState& dynamic,
                         const DrawCall& call, PrimitiveTopology primitives) {
    const bool lines = topology_of(primitives).type == D3D12_PRIMITIVE_TOPOLOGY_TYPE_LINE ||
                       (are_triangles(primitives) && state.polygon_mode == PolygonMode::Line);
    // Direct3D's lines are rectangles exactly where there are several samples.
    const LineRasterizationMode own_lines =
        state.samples > 1 ? LineRasterizationMode::Rectangular : LineRasterizationMode::Bresenham;
    const std::pair<bool, const char*> lacks[] = {
        {state.polygon_mode > PolygonMode::Line, "polygons drawn as points or rectangles"},
        {lines && (dynamic.line_width != 1 || state.line_stipple_factor != 0),
         "wide or stippled lines"},
        {lines && state.line_mode != LineRasterizationMode::Default && state.line_mode != own_lines,
         "smooth lines, rectangular ones with one sample, or Bresenham's with several"},
        {state.primitive_restart && call.draw->indexed && !is_strip(state.topology),
         "primitive restart in a list"},
        {state.patch_points > D3D12_IA_PATCH_MAX_CONTROL_POINT_COUNT, "patches of over 32 points"},
        {!state.depth_clip && !state.depth_clamp && state.depth_test &&
             call.targets.depth.texture != nullptr,
         "depths that are neither clipped nor clamped"},
        {state.sample_shading && state.samples > 1 && state.min_sample_shading > 0,
         "a minimum of sample shading"},
        {state.alpha_to_one, "alpha to one"},
        {state.shading_rate != ShadingRate{}, "shading rates"},
        {state.depth_bounds_test, "the depth bounds test"},
        {state.logic_op_enabled && state.logic_op != LogicOp::Copy, "logic operations"},
        {state.stencil_test && state.cull == CullMode::None && are_triangles(primitives) &&
             dynamic.stencil_front != dynamic.stencil_back,
         "stencil masks or references that differ between the faces"},
        {spreads_constant_alpha(state) && blends_colors_with(state, BlendFactor::ConstantColor,
                                                             BlendFactor::OneMinusConstantColor),
         "blending with both a constant colour and a constant alpha"},
    };
    for (const auto& [used, feature] : lacks) {
        if (used) {
            refuse(feature);
        }
    }
}

} // namespace

D3D12_GRAPHICS_PIPELINE_STATE_DESC describe_plain_drawing(const Targets& targets) {
    if (targets.colors.size() > D3D12_SIMULTANEOUS_RENDER_TARGET_COUNT) {
        refuse("more than 8 colour attachments");
    }
    D3D12_GRAPHICS_PIPELINE_STATE_DESC out{
        .SampleMask = ~0U,
        .RasterizerState = {D3D12_FILL_MODE_SOLID, D3D12_CULL_MODE_NONE},
        .DepthStencilState = {.DepthFunc = D3D12_COMPARISON_FUNC_ALWAYS,
                              .FrontFace = describe_face({.compare = CompareOp::Always}),
                              .BackFace = describe_face({.compare = CompareOp::Always})},
        .PrimitiveTopologyType = D3D12_PRIMITIVE_TOPOLOGY_TYPE_TRIANGLE,
        .NumRenderTargets = static_cast<UINT>(targets.colors.size()),
        .SampleDesc = {1}};
    std::ranges::fill(out.BlendState.RenderTarget, describe_blend({}));
    for (std::size_t index = 0; index < targets.colors.size(); ++index) {
        if (const TextureView& color = targets.colors[index]; color.texture != nullptr) {
            out.RTVFormats[index] = typed_format(color.format);
            out.SampleDesc.Count = color.texture->image->samples;
        }
    }
    if (const Resource* depth = targets.depth.texture) {
        out.DSVFormat = typed_format(depth->image->format);
        out.SampleDesc.Count = depth->image->samples;
    }
    return out;
}

D3D12_GRAPHICS_PIPELINE_STATE_DESC describe_fixed_function(const RenderState& state,
                                                           const DynamicState& dynamic,
                                                           const DrawCall& call,
                                                           PrimitiveTopology primitives) {
    require_expressible(state, dynamic, call, primitives);
    const Targets& targets = call.targets;
    D3D12_GRAPHICS_PIPELINE_STATE_DESC out = describe_plain_drawing(targets);
    out.BlendState.AlphaToCoverageEnable = state.alpha_to_coverage;
    out.BlendState.IndependentBlendEnable = targets.colors.size() > 1;
    for (std::size_t index = 0; index < std::min(targets.colors.size(), state.blends.size());
         ++index) {
        Blend blend = state.blends[index];
        blend.enabled &= !state.logic_op_enabled;
        out.BlendState.RenderTarget[index] = describe_blend(blend);
    }
    out.SampleMask = static_cast<UINT>(state.sample_mask);
    out.RasterizerState = {.FillMode = state.polygon_mode == PolygonMode::Line
                                           ? D3D12_FILL_MODE_WIREFRAME
                                           : D3D12_FILL_MODE_SOLID,
                           .CullMode = state.cull == CullMode::Front  ? D3D12_CULL_MODE_FRONT
                                       : state.cull == CullMode::Back ? D3D12_CULL_MODE_BACK
                                                                      : D3D12_CULL_MODE_NONE,
                           .FrontCounterClockwise = state.front_face == FrontFace::CounterClockwise,
                           .DepthClipEnable = state.depth_clip,
                           .MultisampleEnable = out.SampleDesc.Count > 1};
    if (state.depth_bias) {
        out.RasterizerState.DepthBias = static_cast<INT>(std::lround(dynamic.depth_bias_constant));
        out.RasterizerState.DepthBiasClamp = dynamic.depth_bias_clamp;
        out.RasterizerState.SlopeScaledDepthBias = dynamic.depth_bias_slope;
    }
    D3D12_DEPTH_STENCIL_DESC& tests = out.DepthStencilState;
    if (state.depth_test && any(targets.depth.range.aspects & Aspect::Depth)) {
        tests.DepthEnable = TRUE;
        tests.DepthWriteMask =
            state.depth_write ? D3D12_DEPTH_WRITE_MASK_ALL : D3D12_DEPTH_WRITE_MASK_ZERO;
        tests.DepthFunc = from_one<D3D12_COMPARISON_FUNC>(state.depth_compare);
    }
    if (state.stencil_test && any(targets.depth.range.aspects & Aspect::Stencil)) {
        const StencilValues& values = stencil_values(state, dynamic, primitives);
        tests.StencilEnable = TRUE;
        tests.StencilReadMask = static_cast<UINT8>(values.compare_mask);
        tests.StencilWriteMask =
            targets.depth_read_only ? 0 : static_cast<UINT8>(values.write_mask);
        tests.FrontFace = describe_face(state.stencil_front);
        tests.BackFace = describe_face(state.stencil_back);
    }
    if (state.primitive_restart && call.draw->indexed) {
        out.IBStripCutValue = call.index_type == IndexType::Uint16
                                  ? D3D12_INDEX_BUFFER_STRIP_CUT_VALUE_0xFFFF
                                  : D3D12_INDEX_BUFFER_STRIP_CUT_VALUE_0xFFFFFFFF;
    }
    out.PrimitiveTopologyType = topology_of(state.topology).type;
    return out;
}

std::vector<D3D12_INPUT_ELEMENT_DESC> describe_inputs(const RenderState& state,
                                                      std::uint64_t locations) {
    std::vector<D3D12_INPUT_ELEMENT_DESC> elements;
    for (const auto& [location, slot, format, offset] : state.vertex_attributes) {
        const auto binding =
            std::ranges::find(state.vertex_bindings, slot, &VertexBinding::binding);
        if (location >= 64 || (locations >> location & 1U) == 0 ||
            binding == state.vertex_bindings.end()) {
            continue;
        }
        if (slot >= D3D12_IA_VERTEX_INPUT_RESOURCE_SLOT_COUNT) {
            refuse("vertex bindings past the 32nd");
        }
        // The vertex shader converts it.
        const Format fetched =
            format == Format::A2B10G10R10SnormPack32 ? Format::A2B10G10R10UintPack32 : format;
        elements.push_back({"TEXCOORD", location, typed_format(fetched), slot, offset,
                            binding->per_instance ? D3D12_INPUT_CLASSIFICATION_PER_INSTANCE_DATA
                                                  : D3D12_INPUT_CLASSIFICATION_PER_VERTEX_DATA,
                            binding->per_instance ? binding->divisor : 0});
    }
    return elements;
}

bool set_dynamic_state(ID3D12GraphicsCommandList& list, const RenderState& state,
                       const DynamicState& dynamic, Rect area, PrimitiveTopology primitives) {
    const Viewport view = dynamic.viewports.empty() ? Viewport{0, 0, 1, 1} : dynamic.viewports[0];
    const D3D12_VIEWPORT viewport{view.x,         std::min(view.y, view.y + view.height),
                                  view.width,     std::abs(view.height),
                                  view.min_depth, view.max_depth};
    list.RSSetViewports(1, &viewport);

    const bool hidden =
        state.rasterizer_discard || dynamic.scissors.empty() || view.height == 0 ||
        (state.cull == (CullMode::Front | CullMode::Back) && are_triangles(primitives));
    const D3D12_RECT bounds = to_d3d12(area);
    D3D12_RECT scissor = to_d3d12(hidden ? Rect{} : dynamic.scissors[0]);
    scissor.left = std::clamp(scissor.left, bounds.left, bounds.right);
    scissor.top = std::clamp(scissor.top, bounds.top, bounds.bottom);
    scissor.right = std::clamp(scissor.right, scissor.left, bounds.right);
    scissor.bottom = std::clamp(scissor.bottom, scissor.top, bounds.bottom);
    list.RSSetScissorRects(1, &scissor);

    const auto [r, g, b, a] = dynamic.blend_constants;
    const std::array factor =
        spreads_constant_alpha(state) ? std::array{a, a, a, a} : std::array{r, g, b, a};
    list.OMSetBlendFactor(factor.data());
    list.OMSetStencilRef(stencil_values(state, dynamic, primitives).reference & 0xffU);
    const UINT more_points =
        state.topology == PrimitiveTopology::PatchList ? std::max(state.patch_points, 1U) - 1 : 0;
    list.IASetPrimitiveTopology(
        static_cast<D3D_PRIMITIVE_TOPOLOGY>(topology_of(state.topology).primitives + more_points));
    return view.height > 0;
}

} // namespace barrier::backends::d3d12
