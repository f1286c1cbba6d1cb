// The commands that set dynamic state.
#include "capture/layer/calls/graphics_state.h"

#include "capture/layer/hooks.h"
#include "capture/layer/state/command_buffer.h"

namespace barrier::layer {
namespace {

template <class T> void set_faces(VkStencilFaceFlags faces, T& front, T& back, T value) {
    if ((faces & VK_STENCIL_FACE_FRONT_BIT) != 0) {
        front = value;
    }
    if ((faces & VK_STENCIL_FACE_BACK_BIT) != 0) {
        back = value;
    }
}

void set_stencil_value(CommandBuffer& recording, VkStencilFaceFlags faces,
                       std::uint32_t StencilValues::*member, std::uint32_t value) {
    DynamicState& state = recording.change_state().dynamic;
    set_faces(faces, state.stencil_front.*member, state.stencil_back.*member, value);
}

} // namespace

void cmd_set_viewport(CommandBuffer& recording, std::uint32_t first, std::uint32_t count,
                      const VkViewport* viewports) {
    assign_lowered(recording.change_state().dynamic.viewports, first, items(viewports, count));
}

void cmd_set_scissor(CommandBuffer& recording, std::uint32_t first, std::uint32_t count,
                     const VkRect2D* scissors) {
    assign_lowered(recording.change_state().dynamic.scissors, first, items(scissors, count));
}

void cmd_set_viewport_with_count(CommandBuffer& recording, std::uint32_t count,
                                 const VkViewport* viewports) {
    recording.change_state().dynamic.viewports.resize(count);
    cmd_set_viewport(recording, 0, count, viewports);
}

void cmd_set_scissor_with_count(CommandBuffer& recording, std::uint32_t count,
                                const VkRect2D* scissors) {
    recording.change_state().dynamic.scissors.resize(count);
    cmd_set_scissor(recording, 0, count, scissors);
}

void cmd_set_line_width(CommandBuffer& recording, float width) {
    recording.change_state().dynamic.line_width = width;
}

void cmd_set_depth_bias(CommandBuffer& recording, float constant, float clamp, float slope) {
    DynamicState& state = recording.change_state().dynamic;
    state.depth_bias_constant = constant;
    state.depth_bias_clamp = clamp;
    state.depth_bias_slope = slope;
}

void cmd_set_blend_constants(CommandBuffer& recording, const float color[4]) {
    recording.change_state().dynamic.blend_constants = {color[0], color[1], color[2], color[3]};
}

void cmd_set_depth_bounds(CommandBuffer& recording, float least, float most) {
    DynamicState& state = recording.change_state().dynamic;
    state.min_depth_bounds = least;
    state.max_depth_bounds = most;
}

void cmd_set_stencil_compare_mask(CommandBuffer& recording, VkStencilFaceFlags faces,
                                  std::uint32_t value) {
    set_stencil_value(recording, faces, &StencilValues::compare_mask, value);
}

void cmd_set_stencil_write_mask(CommandBuffer& recording, VkStencilFaceFlags faces,
                                std::uint32_t value) {
    set_stencil_value(recording, faces, &StencilValues::write_mask, value);
}

void cmd_set_stencil_reference(CommandBuffer& recording, VkStencilFaceFlags faces,
                               std::uint32_t value) {
    set_stencil_value(recording, faces, &StencilValues::reference, value);
}

void cmd_set_stencil_op(CommandBuffer& recording, VkStencilFaceFlags faces, VkStencilOp fail,
                        VkStencilOp pass, VkStencilOp depth_fail, VkCompareOp compare) {
    RenderState& state = recording.change_state().render;
    set_faces(faces, state.stencil_front, state.stencil_back,
              lower_stencil_ops(fail, pass, depth_fail, compare));
}

void cmd_set_vertex_input(CommandBuffer& recording, std::uint32_t binding_count,
                          const VkVertexInputBindingDescription2EXT* bindings,
                          std::uint32_t attribute_count,
                          const VkVertexInputAttributeDescription2EXT* attributes) {
    GraphicsState& state = recording.change_state();
    state.render.vertex_bindings.clear();
    for (const auto& given : items(bindings, binding_count)) {
        const bool per_instance = given.inputRate == VK_VERTEX_INPUT_RATE_INSTANCE;
        state.render.vertex_bindings.push_back(
            {given.binding, given.stride, per_instance, per_instance ? given.divisor : 1});
        grown_to(state.strides, given.binding) = given.stride;
    }
    state.render.vertex_attributes.clear();
    for (const auto& given : items(attributes, attribute_count)) {
        state.render.vertex_attributes.push_back(
            {given.location, given.binding, static_cast<Format>(given.format), given.offset});
    }
}

void cmd_set_line_stipple(CommandBuffer& recording, std::uint32_t factor, std::uint16_t pattern) {
    RenderState& state = recording.change_state().render;
    state.line_stipple_factor = factor;
    state.line_stipple_pattern = pattern;
}

void cmd_set_line_stipple_enable(CommandBuffer& recording, VkBool32 value) {
    recording.change_state().line_stipple = value != VK_FALSE;
}

void cmd_set_depth_clip_enable(CommandBuffer& recording, VkBool32 value) {
    recording.change_state().depth_clip = value != VK_FALSE;
}

void cmd_set_sample_mask(CommandBuffer& recording, VkSampleCountFlagBits samples,
                         const VkSampleMask* words) {
    recording.change_state().render.sample_mask = lower_sample_mask(samples, words);
}

void cmd_set_color_write_enable(CommandBuffer& recording, std::uint32_t count,
                                const VkBool32* enables) {
    recording.change_state().color_writes = lower_color_writes(items(enables, count));
}

void cmd_set_color_blend_enable(CommandBuffer& recording, std::uint32_t first, std::uint32_t count,
                                const VkBool32* enables) {
    for (const VkBool32 enable : items(enables, count)) {
        grown_to(recording.change_state().render.blends, first++).enabled = enable != VK_FALSE;
    }
}

void cmd_set_color_blend_equation(CommandBuffer& recording, std::uint32_t first,
                                  std::uint32_t count, const VkColorBlendEquationEXT* equations) {
    for (const VkColorBlendEquationEXT& equation : items(equations, count)) {
        assign_equation(grown_to(recording.change_state().render.blends, first++), equation);
    }
}

void cmd_set_color_write_mask(CommandBuffer& recording, std::uint32_t first, std::uint32_t count,
                              const VkColorComponentFlags* masks) {
    for (const VkColorComponentFlags mask : items(masks, count)) {
        grown_to(recording.change_state().render.blends, first++).write_mask =
            known_flags<ColorComponent>(mask);
    }
}

void cmd_set_cull_mode(CommandBuffer& recording, VkCullModeFlags value) {
    recording.change_state().render.cull = static_cast<CullMode>(value);
}

void cmd_set_front_face(CommandBuffer& recording, VkFrontFace value) {
    recording.change_state().render.front_face = static_cast<FrontFace>(value);
}

void cmd_set_primitive_topology(CommandBuffer& recording, VkPrimitiveTopology value) {
    recording.change_state().render.topology = static_cast<PrimitiveTopology>(value);
}

void cmd_set_depth_test_enable(CommandBuffer& recording, VkBool32 value) {
    recording.change_state().render.depth_test = value != VK_FALSE;
}

void cmd_set_depth_write_enable(CommandBuffer& recording, VkBool32 value) {
    recording.change_state().render.depth_write = value != VK_FALSE;
}

void cmd_set_depth_compare_op(CommandBuffer& recording, VkCompareOp value) {
    recording.change_state().render.depth_compare = static_cast<CompareOp>(value);
}

void cmd_set_depth_bounds_test_enable(CommandBuffer& recording, VkBool32 value) {
    recording.change_state().render.depth_bounds_test = value != VK_FALSE;
}

void cmd_set_stencil_test_enable(CommandBuffer& recording, VkBool32 value) {
    recording.change_state().render.stencil_test = value != VK_FALSE;
}

void cmd_set_rasterizer_discard_enable(CommandBuffer& recording, VkBool32 value) {
    recording.change_state().render.rasterizer_discard = value != VK_FALSE;
}

void cmd_set_depth_bias_enable(CommandBuffer& recording, VkBool32 value) {
    recording.change_state().render.depth_bias = value != VK_FALSE;
}

void cmd_set_primitive_restart_enable(CommandBuffer& recording, VkBool32 value) {
    recording.change_state().render.primitive_restart = value != VK_FALSE;
}

void cmd_set_patch_control_points(CommandBuffer& recording, std::uint32_t value) {
    recording.change_state().render.patch_points = value;
}

void cmd_set_logic_op(CommandBuffer& recording, VkLogicOp value) {
    recording.change_state().render.logic_op = static_cast<LogicOp>(value);
}

void cmd_set_tessellation_domain_origin(CommandBuffer& recording,
                                        VkTessellationDomainOrigin value) {
    recording.change_state().render.tessellation_origin =
        static_cast<TessellationDomainOrigin>(value);
}

void cmd_set_depth_clamp_enable(CommandBuffer& recording, VkBool32 value) {
    recording.change_state().render.depth_clamp = value != VK_FALSE;
}

void cmd_set_polygon_mode(CommandBuffer& recording, VkPolygonMode value) {
    recording.change_state().render.polygon_mode = static_cast<PolygonMode>(value);
}

void cmd_set_rasterization_samples(CommandBuffer& recording, VkSampleCountFlagBits value) {
    recording.change_state().render.samples = value;
}

void cmd_set_alpha_to_coverage_enable(CommandBuffer& recording, VkBool32 value) {
    recording.change_state().render.alpha_to_coverage = value != VK_FALSE;
}

void cmd_set_alpha_to_one_enable(CommandBuffer& recording, VkBool32 value) {
    recording.change_state().render.alpha_to_one = value != VK_FALSE;
}

void cmd_set_logic_op_enable(CommandBuffer& recording, VkBool32 value) {
    recording.change_state().render.logic_op_enabled = value != VK_FALSE;
}

void cmd_set_line_rasterization_mode(CommandBuffer& recording, VkLineRasterizationModeEXT value) {
    recording.change_state().render.line_mode = static_cast<LineRasterizationMode>(value);
}

void cmd_set_depth_clip_negative_one_to_one(CommandBuffer& recording, VkBool32 value) {
    recording.change_state().render.depth_negative_one_to_one = value != VK_FALSE;
}

void cmd_set_provoking_vertex_mode(CommandBuffer& recording, VkProvokingVertexModeEXT value) {
    recording.change_state().render.provoking_vertex_last =
        value == VK_PROVOKING_VERTEX_MODE_LAST_VERTEX_EXT;
}

void cmd_set_fragment_shading_rate(CommandBuffer& recording, const VkExtent2D* size,
                                   const VkFragmentShadingRateCombinerOpKHR ops[2]) {
    recording.change_state().render.shading_rate = lower_rate(*size, ops);
}

} // namespace barrier::layer
