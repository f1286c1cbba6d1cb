// Joins a pipeline's state with what commands have set, into the state of one draw.
#include "capture/layer/state/state.h"

namespace barrier::layer {
namespace {

template <auto... Members> void take(GraphicsState& to, const GraphicsState& from) {
    ((to.*Members = from.*Members), ...);
}

template <auto... Members> void take_render(GraphicsState& to, const GraphicsState& from) {
    ((to.render.*Members = from.render.*Members), ...);
}

template <auto... Members> void take_dynamic(GraphicsState& to, const GraphicsState& from) {
    ((to.dynamic.*Members = from.dynamic.*Members), ...);
}

/// The pipeline says how many there are.
template <auto Member> void take_elements(GraphicsState& to, const GraphicsState& from) {
    std::copy_n((from.dynamic.*Member).begin(),
                std::min((from.dynamic.*Member).size(), (to.dynamic.*Member).size()),
                (to.dynamic.*Member).begin());
}

template <auto Member> void take_stencil(GraphicsState& to, const GraphicsState& from) {
    to.dynamic.stencil_front.*Member = from.dynamic.stencil_front.*Member;
    to.dynamic.stencil_back.*Member = from.dynamic.stencil_back.*Member;
}

template <auto... Members> void take_blends(GraphicsState& to, const GraphicsState& from) {
    for (std::size_t i = 0; i < std::min(to.render.blends.size(), from.render.blends.size()); ++i) {
        ((to.render.blends[i].*Members = from.render.blends[i].*Members), ...);
    }
}

void take_strides(GraphicsState& to, const GraphicsState& from) {
    for (VertexBinding& binding : to.render.vertex_bindings) {
        binding.stride = binding.binding < from.strides.size() ? from.strides[binding.binding] : 0;
    }
}

struct DynamicRow {
    VkDynamicState state;
    void (*take)(GraphicsState& to, const GraphicsState& from);
};

constexpr DynamicRow dynamic_rows[] = {
    {VK_DYNAMIC_STATE_VIEWPORT, take_elements<&DynamicState::viewports>},
    {VK_DYNAMIC_STATE_SCISSOR, take_elements<&DynamicState::scissors>},
    {VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT, take_dynamic<&DynamicState::viewports>},
    {VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT, take_dynamic<&DynamicState::scissors>},
    {VK_DYNAMIC_STATE_LINE_WIDTH, take_dynamic<&DynamicState::line_width>},
    {VK_DYNAMIC_STATE_DEPTH_BIAS,
     take_dynamic<&DynamicState::depth_bias_constant, &DynamicState::depth_bias_clamp,
                  &DynamicState::depth_bias_slope>},
    {VK_DYNAMIC_STATE_BLEND_CONSTANTS, take_dynamic<&DynamicState::blend_constants>},
    {VK_DYNAMIC_STATE_DEPTH_BOUNDS,
     take_dynamic<&DynamicState::min_depth_bounds, &DynamicState::max_depth_bounds>},
    {VK_DYNAMIC_STATE_STENCIL_COMPARE_MASK, take_stencil<&StencilValues::compare_mask>},
    {VK_DYNAMIC_STATE_STENCIL_WRITE_MASK, take_stencil<&StencilValues::write_mask>},
    {VK_DYNAMIC_STATE_STENCIL_REFERENCE, take_stencil<&StencilValues::reference>},
    {VK_DYNAMIC_STATE_STENCIL_OP,
     take_render<&RenderState::stencil_front, &RenderState::stencil_back>},
    {VK_DYNAMIC_STATE_VERTEX_INPUT_BINDING_STRIDE, take_strides},
    {VK_DYNAMIC_STATE_VERTEX_INPUT_EXT,
     take_render<&RenderState::vertex_bindings, &RenderState::vertex_attributes>},
    {VK_DYNAMIC_STATE_LINE_STIPPLE_EXT,
     take_render<&RenderState::line_stipple_factor, &RenderState::line_stipple_pattern>},
    {VK_DYNAMIC_STATE_LINE_STIPPLE_ENABLE_EXT, take<&GraphicsState::line_stipple>},
    {VK_DYNAMIC_STATE_DEPTH_CLIP_ENABLE_EXT, take<&GraphicsState::depth_clip>},
    {VK_DYNAMIC_STATE_COLOR_WRITE_ENABLE_EXT, take<&GraphicsState::color_writes>},
    {VK_DYNAMIC_STATE_COLOR_BLEND_ENABLE_EXT, take_blends<&Blend::enabled>},
    {VK_DYNAMIC_STATE_COLOR_WRITE_MASK_EXT, take_blends<&Blend::write_mask>},
    {VK_DYNAMIC_STATE_COLOR_BLEND_EQUATION_EXT,
     take_blends<&Blend::src_color, &Blend::dst_color, &Blend::color_op, &Blend::src_alpha,
                 &Blend::dst_alpha, &Blend::alpha_op>},
    {VK_DYNAMIC_STATE_SAMPLE_MASK_EXT, take_render<&RenderState::sample_mask>},
    {VK_DYNAMIC_STATE_CULL_MODE, take_render<&RenderState::cull>},
    {VK_DYNAMIC_STATE_FRONT_FACE, take_render<&RenderState::front_face>},
    {VK_DYNAMIC_STATE_PRIMITIVE_TOPOLOGY, take_render<&RenderState::topology>},
    {VK_DYNAMIC_STATE_DEPTH_TEST_ENABLE, take_render<&RenderState::depth_test>},
    {VK_DYNAMIC_STATE_DEPTH_WRITE_ENABLE, take_render<&RenderState::depth_write>},
    {VK_DYNAMIC_STATE_DEPTH_COMPARE_OP, take_render<&RenderState::depth_compare>},
    {VK_DYNAMIC_STATE_DEPTH_BOUNDS_TEST_ENABLE, take_render<&RenderState::depth_bounds_test>},
    {VK_DYNAMIC_STATE_STENCIL_TEST_ENABLE, take_render<&RenderState::stencil_test>},
    {VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE, take_render<&RenderState::rasterizer_discard>},
    {VK_DYNAMIC_STATE_DEPTH_BIAS_ENABLE, take_render<&RenderState::depth_bias>},
    {VK_DYNAMIC_STATE_PRIMITIVE_RESTART_ENABLE, take_render<&RenderState::primitive_restart>},
    {VK_DYNAMIC_STATE_PATCH_CONTROL_POINTS_EXT, take_render<&RenderState::patch_points>},
    {VK_DYNAMIC_STATE_LOGIC_OP_EXT, take_render<&RenderState::logic_op>},
    {VK_DYNAMIC_STATE_TESSELLATION_DOMAIN_ORIGIN_EXT,
     take_render<&RenderState::tessellation_origin>},
    {VK_DYNAMIC_STATE_DEPTH_CLAMP_ENABLE_EXT, take_render<&RenderState::depth_clamp>},
    {VK_DYNAMIC_STATE_POLYGON_MODE_EXT, take_render<&RenderState::polygon_mode>},
    {VK_DYNAMIC_STATE_RASTERIZATION_SAMPLES_EXT, take_render<&RenderState::samples>},
    {VK_DYNAMIC_STATE_ALPHA_TO_COVERAGE_ENABLE_EXT, take_render<&RenderState::alpha_to_coverage>},
    {VK_DYNAMIC_STATE_ALPHA_TO_ONE_ENABLE_EXT, take_render<&RenderState::alpha_to_one>},
    {VK_DYNAMIC_STATE_LOGIC_OP_ENABLE_EXT, take_render<&RenderState::logic_op_enabled>},
    {VK_DYNAMIC_STATE_LINE_RASTERIZATION_MODE_EXT, take_render<&RenderState::line_mode>},
    {VK_DYNAMIC_STATE_DEPTH_CLIP_NEGATIVE_ONE_TO_ONE_EXT,
     take_render<&RenderState::depth_negative_one_to_one>},
    {VK_DYNAMIC_STATE_PROVOKING_VERTEX_MODE_EXT, take_render<&RenderState::provoking_vertex_last>},
};

/// Ignored values may be garbage, and would keep equal states from being stored once.
void clear_ignored(GraphicsState& state) {
    static const GraphicsState defaults;
    RenderState& render = state.render;
    if (!state.line_stipple) {
        take_render<&RenderState::line_stipple_factor, &RenderState::line_stipple_pattern>(
            state, defaults);
    }
    if (!render.depth_bias) {
        take_dynamic<&DynamicState::depth_bias_constant, &DynamicState::depth_bias_clamp,
                     &DynamicState::depth_bias_slope>(state, defaults);
    }
    if (!render.depth_test) {
        take_render<&RenderState::depth_write, &RenderState::depth_compare>(state, defaults);
    }
    if (!render.depth_bounds_test) {
        take_dynamic<&DynamicState::min_depth_bounds, &DynamicState::max_depth_bounds>(state,
                                                                                       defaults);
    }
    if (!render.stencil_test) {
        take_render<&RenderState::stencil_front, &RenderState::stencil_back>(state, defaults);
        take_dynamic<&DynamicState::stencil_front, &DynamicState::stencil_back>(state, defaults);
    }
    if (!render.logic_op_enabled) {
        render.logic_op = {};
    }
    if (render.topology != PrimitiveTopology::PatchList) {
        render.patch_points = 0;
    }
    for (std::size_t i = 0; i < render.blends.size(); ++i) {
        Blend& blend = render.blends[i];
        if (!blend.enabled) {
            blend = {.write_mask = blend.write_mask};
        }
        if (i < 32 && (state.color_writes >> i & 1) == 0) {
            blend.write_mask = {};
        }
    }
    std::erase_if(render.vertex_bindings, [&](const VertexBinding& binding) {
        return std::none_of(
            render.vertex_attributes.begin(), render.vertex_attributes.end(),
            [&](const auto& attribute) { return attribute.binding == binding.binding; });
    });
}

} // namespace

GraphicsState fold_state(const PipelineState& pipeline, const GraphicsState& set) {
    GraphicsState state = pipeline.fixed;
    for (const VkDynamicState which : pipeline.dynamic) {
        // A state without a row belongs to a hidden extension, whose commands report themselves.
        for (const DynamicRow& row : dynamic_rows) {
            if (row.state == which) {
                row.take(state, set);
                break;
            }
        }
    }
    state.render.depth_clip = state.depth_clip.value_or(!state.render.depth_clamp);
    clear_ignored(state);
    return state;
}

} // namespace barrier::layer
