#include "backends/vulkan/pipelines/graphics_state.h"

#include <algorithm>

namespace barrier::backends::vulkan {
namespace {

constexpr VkDynamicState dynamic_states[] = {
    VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT,  VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT,
    VK_DYNAMIC_STATE_LINE_WIDTH,           VK_DYNAMIC_STATE_DEPTH_BIAS,
    VK_DYNAMIC_STATE_BLEND_CONSTANTS,      VK_DYNAMIC_STATE_DEPTH_BOUNDS,
    VK_DYNAMIC_STATE_STENCIL_COMPARE_MASK, VK_DYNAMIC_STATE_STENCIL_WRITE_MASK,
    VK_DYNAMIC_STATE_STENCIL_REFERENCE};
constexpr VkPipelineDynamicStateCreateInfo dynamic_info{
    VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO, nullptr, 0, std::size(dynamic_states),
    dynamic_states};

struct LineRow {
    LineRasterizationMode mode;
    const char* plain;
    const char* stippled;
};
constexpr LineRow line_rows[] = {
    {LineRasterizationMode::Default, "VK_EXT_line_rasterization", "stippledRectangularLines"},
    {LineRasterizationMode::Rectangular, "rectangularLines", "stippledRectangularLines"},
    {LineRasterizationMode::Bresenham, "bresenhamLines", "stippledBresenhamLines"},
    {LineRasterizationMode::RectangularSmooth, "smoothLines", "stippledSmoothLines"},
};

VkStencilOpState stencil_ops(const StencilOps& ops) {
    return {static_cast<VkStencilOp>(ops.fail), static_cast<VkStencilOp>(ops.pass),
            static_cast<VkStencilOp>(ops.depth_fail), static_cast<VkCompareOp>(ops.compare)};
}

void set_stencil(VkCommandBuffer commands, VkStencilFaceFlags face, const StencilValues& values) {
    vkCmdSetStencilCompareMask(commands, face, values.compare_mask);
    vkCmdSetStencilWriteMask(commands, face, values.write_mask);
    vkCmdSetStencilReference(commands, face, values.reference);
}

} // namespace

GraphicsState::GraphicsState(const Device& device, const RenderState& state,
                             const PassShape& pass) {
    set_vertex_input(device, state);
    set_primitives(device, state);
    set_rasterization(device, state);
    set_lines(device, state);
    set_tests(device, state, pass);
    set_blending(device, state, pass);
}

void GraphicsState::set_vertex_input(const Device& device, const RenderState& state) {
    for (const VertexBinding& binding : state.vertex_bindings) {
        if (binding.binding >= device.limits.maxVertexInputBindings) {
            device.lacks("vertex binding " + std::to_string(binding.binding));
        }
        bindings_.push_back(
            {binding.binding, binding.stride,
             binding.per_instance ? VK_VERTEX_INPUT_RATE_INSTANCE : VK_VERTEX_INPUT_RATE_VERTEX});
        if (binding.per_instance && binding.divisor != 1) {
            device.require(binding.divisor == 0 ? "vertexAttributeInstanceRateZeroDivisor"
                                                : "vertexAttributeInstanceRateDivisor");
            divisors_.push_back({binding.binding, binding.divisor});
        }
    }
    for (const VertexAttribute& attribute : state.vertex_attributes) {
        device.require_in_buffers(attribute.format, VK_FORMAT_FEATURE_VERTEX_BUFFER_BIT,
                                  "vertices");
        if (attribute.location >= device.limits.maxVertexInputAttributes) {
            device.lacks("vertex location " + std::to_string(attribute.location));
        }
        attributes_.push_back(
            {attribute.location, attribute.binding, to_vk(attribute.format), attribute.offset});
    }
    vertex_input_ = {.sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
                     .vertexBindingDescriptionCount = count_of(bindings_),
                     .pVertexBindingDescriptions = bindings_.data(),
                     .vertexAttributeDescriptionCount = count_of(attributes_),
                     .pVertexAttributeDescriptions = attributes_.data()};
    if (!divisors_.empty()) {
        divisor_state_ = {VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_DIVISOR_STATE_CREATE_INFO_EXT,
                          nullptr, count_of(divisors_), divisors_.data()};
        chain(vertex_input_, divisor_state_);
    }
}

void GraphicsState::set_primitives(const Device& device, const RenderState& state) {
    assembly_ = {VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO, nullptr, 0,
                 static_cast<VkPrimitiveTopology>(state.topology), state.primitive_restart};
    origin_ = {VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_DOMAIN_ORIGIN_STATE_CREATE_INFO, nullptr,
               static_cast<VkTessellationDomainOrigin>(state.tessellation_origin)};
    tessellation_ = {VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO, &origin_, 0,
                     state.patch_points};
    viewport_ = {VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO};
    if (state.depth_negative_one_to_one) {
        device.require("depthClipControl");
        clip_control_ = {VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_DEPTH_CLIP_CONTROL_CREATE_INFO_EXT,
                         nullptr, VK_TRUE};
        chain(viewport_, clip_control_);
    }
}

void GraphicsState::set_rasterization(const Device& device, const RenderState& state) {
    device.require("depthClamp", state.depth_clamp);
    device.require("fillModeNonSolid", state.polygon_mode != PolygonMode::Fill);
    device.require("sampleRateShading", state.sample_shading);
    device.require("alphaToOne", state.alpha_to_one);
    rasterization_ = {.sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
                      .depthClampEnable = state.depth_clamp,
                      .rasterizerDiscardEnable = state.rasterizer_discard,
                      .polygonMode = static_cast<VkPolygonMode>(state.polygon_mode),
                      .cullMode = raw(state.cull),
                      .frontFace = static_cast<VkFrontFace>(state.front_face),
                      .depthBiasEnable = state.depth_bias,
                      .lineWidth = 1};
    // Without the extension, clamping is what turns clipping off.
    if (state.depth_clip == state.depth_clamp) {
        device.require("depthClipEnable");
        depth_clip_ = {VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_DEPTH_CLIP_STATE_CREATE_INFO_EXT,
                       nullptr, 0, state.depth_clip};
        chain(rasterization_, depth_clip_);
    }
    if (state.provoking_vertex_last) {
        device.require("provokingVertexLast");
        provoking_ = {
            VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_PROVOKING_VERTEX_STATE_CREATE_INFO_EXT,
            nullptr, VK_PROVOKING_VERTEX_MODE_LAST_VERTEX_EXT};
        chain(rasterization_, provoking_);
    }
    if (state.rasterized_stream != 0) {
        device.require("geometryStreams");
        stream_ = {VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_STREAM_CREATE_INFO_EXT, nullptr,
                   0, state.rasterized_stream};
        chain(rasterization_, stream_);
    }
    sample_mask_[0] = static_cast<VkSampleMask>(state.sample_mask);
    sample_mask_[1] = static_cast<VkSampleMask>(state.sample_mask >> 32U);
    multisample_ = {.sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                    .rasterizationSamples = static_cast<VkSampleCountFlagBits>(state.samples),
                    .sampleShadingEnable = state.sample_shading,
                    .minSampleShading = state.min_sample_shading,
                    .pSampleMask = sample_mask_,
                    .alphaToCoverageEnable = state.alpha_to_coverage,
                    .alphaToOneEnable = state.alpha_to_one};
}

void GraphicsState::set_lines(const Device& device, const RenderState& state) {
    const bool stippled = state.line_stipple_factor != 0;
    if (state.line_mode == LineRasterizationMode::Default && !stippled) {
        return;
    }
    for (const LineRow& row : line_rows) {
        device.require(stippled ? row.stippled : row.plain, row.mode == state.line_mode);
    }
    lines_ = {.sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_LINE_STATE_CREATE_INFO_EXT,
              .lineRasterizationMode = static_cast<VkLineRasterizationModeEXT>(state.line_mode),
              .stippledLineEnable = stippled,
              .lineStippleFactor = state.line_stipple_factor,
              .lineStipplePattern = state.line_stipple_pattern};
    chain(rasterization_, lines_);
}

void GraphicsState::set_tests(const Device& device, const RenderState& state,
                              const PassShape& pass) {
    const bool depth = any(pass.depth_aspects & Aspect::Depth);
    const bool stencil = any(pass.depth_aspects & Aspect::Stencil);
    device.require("depthBounds", depth && state.depth_bounds_test);
    tests_ = {.sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
              .depthTestEnable = depth && state.depth_test,
              .depthWriteEnable = depth && state.depth_test && state.depth_write,
              .depthCompareOp = static_cast<VkCompareOp>(state.depth_compare),
              .depthBoundsTestEnable = depth && state.depth_bounds_test,
              .stencilTestEnable = stencil && state.stencil_test,
              .front = stencil_ops(state.stencil_front),
              .back = stencil_ops(state.stencil_back),
              .maxDepthBounds = 1};
}

void GraphicsState::set_blending(const Device& device, const RenderState& state,
                                 const PassShape& pass) {
    for (std::size_t index = 0; index < pass.colors.size(); ++index) {
        const Blend blend = index < state.blends.size() ? state.blends[index] : Blend{};
        if (!blend.enabled) {
            blends_.push_back({.colorWriteMask = raw(blend.write_mask)});
            continue;
        }
        device.require("dualSrcBlend", std::max({blend.src_color, blend.dst_color, blend.src_alpha,
                                                 blend.dst_alpha}) >= BlendFactor::Src1Color);
        device.require("VK_EXT_blend_operation_advanced",
                       std::max(blend.color_op, blend.alpha_op) > BlendOp::Max);
        blends_.push_back({VK_TRUE, static_cast<VkBlendFactor>(blend.src_color),
                           static_cast<VkBlendFactor>(blend.dst_color),
                           static_cast<VkBlendOp>(blend.color_op),
                           static_cast<VkBlendFactor>(blend.src_alpha),
                           static_cast<VkBlendFactor>(blend.dst_alpha),
                           static_cast<VkBlendOp>(blend.alpha_op), raw(blend.write_mask)});
    }
    device.require("logicOp", state.logic_op_enabled);
    blending_ = {.sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                 .logicOpEnable = state.logic_op_enabled,
                 .logicOp = static_cast<VkLogicOp>(state.logic_op),
                 .attachmentCount = count_of(blends_),
                 .pAttachments = blends_.data()};
}

VkGraphicsPipelineCreateInfo GraphicsState::info() const {
    const bool patches = assembly_.topology == VK_PRIMITIVE_TOPOLOGY_PATCH_LIST;
    return {.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
            .pVertexInputState = &vertex_input_,
            .pInputAssemblyState = &assembly_,
            .pTessellationState = patches ? &tessellation_ : nullptr,
            .pViewportState = &viewport_,
            .pRasterizationState = &rasterization_,
            .pMultisampleState = &multisample_,
            .pDepthStencilState = &tests_,
            .pColorBlendState = &blending_,
            .pDynamicState = &dynamic_info};
}

void set_dynamic_state(VkCommandBuffer commands, const Device& device, const DynamicState& state,
                       bool rasterizes) {
    const std::size_t count = std::max<std::size_t>(state.viewports.size(), 1);
    if (count > device.limits.maxViewports) {
        device.lacks(std::to_string(count) + " viewports");
    }
    std::vector<VkViewport> viewports(count, {0, 0, 1, 1, 0, 1});
    std::vector<VkRect2D> scissors(count);
    for (std::size_t index = 0; index < state.viewports.size(); ++index) {
        viewports[index] = std::bit_cast<VkViewport>(state.viewports[index]);
    }
    for (std::size_t index = 0; index < std::min(count, state.scissors.size()); ++index) {
        scissors[index] = to_vk(state.scissors[index]);
    }
    vkCmdSetViewportWithCount(commands, count_of(viewports), viewports.data());
    vkCmdSetScissorWithCount(commands, count_of(scissors), scissors.data());
    vkCmdSetLineWidth(commands, state.line_width);
    vkCmdSetDepthBias(commands, state.depth_bias_constant, state.depth_bias_clamp,
                      state.depth_bias_slope);
    if (!rasterizes) {
        return;
    }
    const Color& color = state.blend_constants;
    const float constants[] = {color.r, color.g, color.b, color.a};
    vkCmdSetBlendConstants(commands, constants);
    vkCmdSetDepthBounds(commands, state.min_depth_bounds, state.max_depth_bounds);
    set_stencil(commands, VK_STENCIL_FACE_FRONT_BIT, state.stencil_front);
    set_stencil(commands, VK_STENCIL_FACE_BACK_BIT, state.stencil_back);
}

} // namespace barrier::backends::vulkan
