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
    VkGraphicsPipelineLibraryFlagsEXT part;
    VkDynamicState state;
    void (*take)(GraphicsState& to, const GraphicsState& from);
};

constexpr DynamicRow dynamic_rows[] = {
    {vertex_input, VK_DYNAMIC_STATE_VERTEX_INPUT_BINDING_STRIDE, take_strides},
    {vertex_input, VK_DYNAMIC_STATE_VERTEX_INPUT_EXT,
     take_render<&RenderState::vertex_bindings, &RenderState::vertex_attributes>},
    {vertex_input, VK_DYNAMIC_STATE_PRIMITIVE_TOPOLOGY, take_render<&RenderState::topology>},
    {vertex_input, VK_DYNAMIC_STATE_PRIMITIVE_RESTART_ENABLE,
     take_render<&RenderState::primitive_restart>},
    {pre_rasterization, VK_DYNAMIC_STATE_VIEWPORT, take_elements<&DynamicState::viewports>},
    {pre_rasterization, VK_DYNAMIC_STATE_SCISSOR, take_elements<&DynamicState::scissors>},
    {pre_rasterization, VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT,
     take_dynamic<&DynamicState::viewports>},
    {pre_rasterization, VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT, take_dynamic<&DynamicState::scissors>},
    {pre_rasterization, VK_DYNAMIC_STATE_LINE_WIDTH, take_dynamic<&DynamicState::line_width>},
    {pre_rasterization, VK_DYNAMIC_STATE_DEPTH_BIAS,
     take_dynamic<&DynamicState::depth_bias_constant, &DynamicState::depth_bias_clamp,
                  &DynamicState::depth_bias_slope>},
    {pre_rasterization, VK_DYNAMIC_STATE_LINE_STIPPLE_EXT,
     take_render<&RenderState::line_stipple_factor, &RenderState::line_stipple_pattern>},
    {pre_rasterization, VK_DYNAMIC_STATE_LINE_STIPPLE_ENABLE_EXT,
     take<&GraphicsState::line_stipple>},
    {pre_rasterization, VK_DYNAMIC_STATE_DEPTH_CLIP_ENABLE_EXT, take<&GraphicsState::depth_clip>},
    {pre_rasterization, VK_DYNAMIC_STATE_CULL_MODE, take_render<&RenderState::cull>},
    {pre_rasterization, VK_DYNAMIC_STATE_FRONT_FACE, take_render<&RenderState::front_face>},
    {pre_rasterization, VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE,
     take_render<&RenderState::rasterizer_discard>},
    {pre_rasterization, VK_DYNAMIC_STATE_DEPTH_BIAS_ENABLE, take_render<&RenderState::depth_bias>},
    {pre_rasterization, VK_DYNAMIC_STATE_PATCH_CONTROL_POINTS_EXT,
     take_render<&RenderState::patch_points>},
    {pre_rasterization, VK_DYNAMIC_STATE_TESSELLATION_DOMAIN_ORIGIN_EXT,
     take_render<&RenderState::tessellation_origin>},
    {pre_rasterization, VK_DYNAMIC_STATE_DEPTH_CLAMP_ENABLE_EXT,
     take_render<&RenderState::depth_clamp>},
    {pre_rasterization, VK_DYNAMIC_STATE_POLYGON_MODE_EXT, take_render<&RenderState::polygon_mode>},
    {pre_rasterization, VK_DYNAMIC_STATE_LINE_RASTERIZATION_MODE_EXT,
     take_render<&RenderState::line_mode>},
    {pre_rasterization, VK_DYNAMIC_STATE_DEPTH_CLIP_NEGATIVE_ONE_TO_ONE_EXT,
     take_render<&RenderState::depth_negative_one_to_one>},
    {pre_rasterization, VK_DYNAMIC_STATE_PROVOKING_VERTEX_MODE_EXT,
     take_render<&RenderState::provoking_vertex_last>},
    {pre_rasterization, VK_DYNAMIC_STATE_RASTERIZATION_STREAM_EXT,
     take_render<&RenderState::rasterized_stream>},
    {pre_rasterization, VK_DYNAMIC_STATE_FRAGMENT_SHADING_RATE_KHR,
     take_render<&RenderState::shading_rate>},
    {fragment_shading, VK_DYNAMIC_STATE_DEPTH_BOUNDS,
     take_dynamic<&DynamicState::min_depth_bounds, &DynamicState::max_depth_bounds>},
    {fragment_shading, VK_DYNAMIC_STATE_STENCIL_COMPARE_MASK,
     take_stencil<&StencilValues::compare_mask>},
    {fragment_shading, VK_DYNAMIC_STATE_STENCIL_WRITE_MASK,
     take_stencil<&StencilValues::write_mask>},
    {fragment_shading, VK_DYNAMIC_STATE_STENCIL_REFERENCE, take_stencil<&StencilValues::reference>},
    {fragment_shading, VK_DYNAMIC_STATE_STENCIL_OP,
     take_render<&RenderState::stencil_front, &RenderState::stencil_back>},
    {fragment_shading, VK_DYNAMIC_STATE_DEPTH_TEST_ENABLE, take_render<&RenderState::depth_test>},
    {fragment_shading, VK_DYNAMIC_STATE_DEPTH_WRITE_ENABLE, take_render<&RenderState::depth_write>},
    {fragment_shading, VK_DYNAMIC_STATE_DEPTH_COMPARE_OP, take_render<&RenderState::depth_compare>},
    {fragment_shading, VK_DYNAMIC_STATE_DEPTH_BOUNDS_TEST_ENABLE,
     take_render<&RenderState::depth_bounds_test>},
    {fragment_shading, VK_DYNAMIC_STATE_STENCIL_TEST_ENABLE,
     take_render<&RenderState::stencil_test>},
    {fragment_output, VK_DYNAMIC_STATE_BLEND_CONSTANTS,
     take_dynamic<&DynamicState::blend_constants>},
    {fragment_output, VK_DYNAMIC_STATE_COLOR_WRITE_ENABLE_EXT, take<&GraphicsState::color_writes>},
    {fragment_output, VK_DYNAMIC_STATE_COLOR_BLEND_ENABLE_EXT, take_blends<&Blend::enabled>},
    {fragment_output, VK_DYNAMIC_STATE_COLOR_WRITE_MASK_EXT, take_blends<&Blend::write_mask>},
    {fragment_output, VK_DYNAMIC_STATE_COLOR_BLEND_EQUATION_EXT,
     take_blends<&Blend::src_color, &Blend::dst_color, &Blend::color_op, &Blend::src_alpha,
                 &Blend::dst_alpha, &Blend::alpha_op>},
    {fragment_output, VK_DYNAMIC_STATE_SAMPLE_MASK_EXT, take_render<&RenderState::sample_mask>},
    {fragment_output, VK_DYNAMIC_STATE_LOGIC_OP_EXT, take_render<&RenderState::logic_op>},
    {fragment_output, VK_DYNAMIC_STATE_RASTERIZATION_SAMPLES_EXT,
     take_render<&RenderState::samples>},
    {fragment_output, VK_DYNAMIC_STATE_ALPHA_TO_COVERAGE_ENABLE_EXT,
     take_render<&RenderState::alpha_to_coverage>},
    {fragment_output, VK_DYNAMIC_STATE_ALPHA_TO_ONE_ENABLE_EXT,
     take_render<&RenderState::alpha_to_one>},
    {fragment_output, VK_DYNAMIC_STATE_LOGIC_OP_ENABLE_EXT,
     take_render<&RenderState::logic_op_enabled>},
};

/// A pipeline may have dozens of dynamic states, and each draw looks them all up.
constexpr std::size_t row_slots = 1021;
constexpr auto rows_by_remainder = [] {
    std::array<std::uint8_t, row_slots> rows{};
    for (std::size_t index = 0; index < std::size(dynamic_rows); ++index) {
        rows.at(dynamic_rows[index].state % row_slots) = static_cast<std::uint8_t>(index);
    }
    return rows;
}();

/// Another state's row, if this one has none.
constexpr const DynamicRow& row_near(VkDynamicState state) {
    return dynamic_rows[rows_by_remainder[static_cast<std::uint32_t>(state) % row_slots]];
}
static_assert(std::ranges::all_of(dynamic_rows,
                                  [](const DynamicRow& row) {
                                      return row_near(row.state).state == row.state;
                                  }),
              "two states have one remainder; choose another number of slots");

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

void link_state(PipelineState& state, const PipelineState& library) {
    RenderState& render = state.fixed.render;
    const RenderState& linked = library.fixed.render;
    if ((library.parts & fragment_output) != 0) {
        render.blends = linked.blends;
    }
    if (linked.sample_shading) {
        take_render<&RenderState::sample_shading, &RenderState::min_sample_shading>(state.fixed,
                                                                                    library.fixed);
    }
    for (const DynamicRow& row : dynamic_rows) {
        if ((library.parts & row.part) != 0) {
            row.take(state.fixed, library.fixed);
            if (std::count(library.dynamic.begin(), library.dynamic.end(), row.state) != 0) {
                state.dynamic.push_back(row.state);
            }
        }
    }
    state.parts |= library.parts;
}

GraphicsState fold_state(const PipelineState& pipeline, const GraphicsState& set) {
    GraphicsState state = pipeline.is_all_dynamic ? set : pipeline.fixed;
    for (const VkDynamicState which : pipeline.dynamic) {
        // A state without a row belongs to a hidden extension, whose commands report themselves.
        if (const DynamicRow& row = row_near(which); row.state == which) {
            row.take(state, set);
        }
    }
    state.render.depth_clip = state.depth_clip.value_or(!state.render.depth_clamp);
    clear_ignored(state);
    return state;
}

} // namespace barrier::layer
