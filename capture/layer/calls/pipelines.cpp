// Shaders and pipelines. Much of a graphics pipeline's description is ignored under some condition
// and may then point anywhere, so each part is read only where Vulkan says that it counts.
#include <cstring>

#include "capture/layer/calls/graphics_state.h"
#include "capture/layer/state/capture.h"

namespace barrier::layer {
namespace {

std::shared_ptr<Shareable<Shader>> read_shader(const VkShaderModuleCreateInfo& info) {
    return make_shareable(Shader{.spirv = {info.pCode, info.pCode + info.codeSize / 4}});
}

bool is_dynamic(const PipelineState& state, VkDynamicState which) {
    return std::find(state.dynamic.begin(), state.dynamic.end(), which) != state.dynamic.end();
}

bool has_stage(const PipelineState& state, ShaderStage stage) {
    return std::any_of(state.pipeline.shaders.begin(), state.pipeline.shaders.end(),
                       [&](const PipelineShader& shader) { return shader.stage == stage; });
}

void read_vertex_input(RenderState& render, const VkPipelineVertexInputStateCreateInfo& info) {
    const auto* divisors = find_in_chain<VkPipelineVertexInputDivisorStateCreateInfoEXT>(
        info.pNext, VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_DIVISOR_STATE_CREATE_INFO_EXT);
    for (const auto& given :
         items(info.pVertexBindingDescriptions, info.vertexBindingDescriptionCount)) {
        VertexBinding binding{given.binding, given.stride,
                              given.inputRate == VK_VERTEX_INPUT_RATE_INSTANCE};
        for (std::uint32_t i = 0; divisors != nullptr && i < divisors->vertexBindingDivisorCount;
             ++i) {
            if (divisors->pVertexBindingDivisors[i].binding == given.binding) {
                binding.divisor = divisors->pVertexBindingDivisors[i].divisor;
            }
        }
        render.vertex_bindings.push_back(binding);
    }
    for (const auto& given :
         items(info.pVertexAttributeDescriptions, info.vertexAttributeDescriptionCount)) {
        render.vertex_attributes.push_back(std::bit_cast<VertexAttribute>(given));
    }
}

void read_tessellation(RenderState& render, const VkPipelineTessellationStateCreateInfo& info) {
    render.patch_points = info.patchControlPoints;
    if (const auto* domain = find_in_chain<VkPipelineTessellationDomainOriginStateCreateInfo>(
            info.pNext, VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_DOMAIN_ORIGIN_STATE_CREATE_INFO)) {
        render.tessellation_origin = static_cast<TessellationDomainOrigin>(domain->domainOrigin);
    }
}

void read_rasterization(GraphicsState& state, const VkPipelineRasterizationStateCreateInfo& info) {
    RenderState& render = state.render;
    render.rasterizer_discard = info.rasterizerDiscardEnable != VK_FALSE;
    render.polygon_mode = static_cast<PolygonMode>(info.polygonMode);
    render.cull = static_cast<CullMode>(info.cullMode);
    render.front_face = static_cast<FrontFace>(info.frontFace);
    render.depth_clamp = info.depthClampEnable != VK_FALSE;
    render.depth_bias = info.depthBiasEnable != VK_FALSE;
    state.dynamic.line_width = info.lineWidth;
    state.dynamic.depth_bias_constant = info.depthBiasConstantFactor;
    state.dynamic.depth_bias_clamp = info.depthBiasClamp;
    state.dynamic.depth_bias_slope = info.depthBiasSlopeFactor;
    if (const auto* clip = find_in_chain<VkPipelineRasterizationDepthClipStateCreateInfoEXT>(
            info.pNext,
            VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_DEPTH_CLIP_STATE_CREATE_INFO_EXT)) {
        state.depth_clip = clip->depthClipEnable != VK_FALSE;
    }
    if (const auto* vertex =
            find_in_chain<VkPipelineRasterizationProvokingVertexStateCreateInfoEXT>(
                info.pNext,
                VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_PROVOKING_VERTEX_STATE_CREATE_INFO_EXT)) {
        render.provoking_vertex_last =
            vertex->provokingVertexMode == VK_PROVOKING_VERTEX_MODE_LAST_VERTEX_EXT;
    }
    if (const auto* line = find_in_chain<VkPipelineRasterizationLineStateCreateInfoEXT>(
            info.pNext, VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_LINE_STATE_CREATE_INFO_EXT)) {
        render.line_mode = static_cast<LineRasterizationMode>(line->lineRasterizationMode);
        state.line_stipple = line->stippledLineEnable != VK_FALSE;
        render.line_stipple_factor = line->lineStippleFactor;
        render.line_stipple_pattern = line->lineStipplePattern;
    }
}

void read_viewports(PipelineState& state, const VkPipelineViewportStateCreateInfo& info) {
    DynamicState& dynamic = state.fixed.dynamic;
    if (!is_dynamic(state, VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT)) {
        dynamic.viewports.resize(info.viewportCount);
        if (!is_dynamic(state, VK_DYNAMIC_STATE_VIEWPORT)) {
            assign_lowered(dynamic.viewports, 0, items(info.pViewports, info.viewportCount));
        }
    }
    if (!is_dynamic(state, VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT)) {
        dynamic.scissors.resize(info.scissorCount);
        if (!is_dynamic(state, VK_DYNAMIC_STATE_SCISSOR)) {
            assign_lowered(dynamic.scissors, 0, items(info.pScissors, info.scissorCount));
        }
    }
    if (const auto* clip = find_in_chain<VkPipelineViewportDepthClipControlCreateInfoEXT>(
            info.pNext, VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_DEPTH_CLIP_CONTROL_CREATE_INFO_EXT)) {
        state.fixed.render.depth_negative_one_to_one = clip->negativeOneToOne != VK_FALSE;
    }
}

void read_multisampling(PipelineState& state, const VkPipelineMultisampleStateCreateInfo& info) {
    RenderState& render = state.fixed.render;
    render.samples = info.rasterizationSamples;
    render.sample_shading = info.sampleShadingEnable != VK_FALSE;
    render.min_sample_shading = render.sample_shading ? info.minSampleShading : 0;
    render.alpha_to_coverage = info.alphaToCoverageEnable != VK_FALSE;
    render.alpha_to_one = info.alphaToOneEnable != VK_FALSE;
    if (!is_dynamic(state, VK_DYNAMIC_STATE_SAMPLE_MASK_EXT) && info.pSampleMask != nullptr) {
        render.sample_mask = lower_sample_mask(info.rasterizationSamples, info.pSampleMask);
    }
}

void read_depth_stencil(GraphicsState& state, const VkPipelineDepthStencilStateCreateInfo& info) {
    RenderState& render = state.render;
    render.depth_test = info.depthTestEnable != VK_FALSE;
    render.depth_write = info.depthWriteEnable != VK_FALSE;
    render.depth_compare = static_cast<CompareOp>(info.depthCompareOp);
    render.depth_bounds_test = info.depthBoundsTestEnable != VK_FALSE;
    render.stencil_test = info.stencilTestEnable != VK_FALSE;
    const auto read_face = [](const VkStencilOpState& face, StencilOps& ops,
                              StencilValues& values) {
        ops = lower_stencil_ops(face.failOp, face.passOp, face.depthFailOp, face.compareOp);
        values = {face.compareMask, face.writeMask, face.reference};
    };
    read_face(info.front, render.stencil_front, state.dynamic.stencil_front);
    read_face(info.back, render.stencil_back, state.dynamic.stencil_back);
    state.dynamic.min_depth_bounds = info.minDepthBounds;
    state.dynamic.max_depth_bounds = info.maxDepthBounds;
}

bool has_dynamic_blends(const PipelineState& state) {
    return is_dynamic(state, VK_DYNAMIC_STATE_COLOR_BLEND_ENABLE_EXT) &&
           is_dynamic(state, VK_DYNAMIC_STATE_COLOR_BLEND_EQUATION_EXT) &&
           is_dynamic(state, VK_DYNAMIC_STATE_COLOR_WRITE_MASK_EXT);
}

void read_blending(PipelineState& state, const VkPipelineColorBlendStateCreateInfo& info) {
    RenderState& render = state.fixed.render;
    render.logic_op_enabled = info.logicOpEnable != VK_FALSE;
    render.logic_op = static_cast<LogicOp>(info.logicOp);
    state.fixed.dynamic.blend_constants = std::bit_cast<Color>(info.blendConstants);
    const std::size_t count =
        has_dynamic_blends(state)
            ? 0
            : std::min<std::size_t>(info.attachmentCount, render.blends.size());
    for (std::size_t i = 0; i < count; ++i) {
        const VkPipelineColorBlendAttachmentState& given = info.pAttachments[i];
        render.blends[i].enabled = given.blendEnable != VK_FALSE;
        render.blends[i].write_mask = known_flags<ColorComponent>(given.colorWriteMask);
        assign_equation(render.blends[i], given);
    }
    const auto* writes = find_in_chain<VkPipelineColorWriteCreateInfoEXT>(
        info.pNext, VK_STRUCTURE_TYPE_PIPELINE_COLOR_WRITE_CREATE_INFO_EXT);
    if (writes != nullptr && !is_dynamic(state, VK_DYNAMIC_STATE_COLOR_WRITE_ENABLE_EXT)) {
        state.fixed.color_writes =
            lower_color_writes(items(writes->pColorWriteEnables, writes->attachmentCount));
    }
}

struct PipelineTargets {
    std::size_t color_slots = 0;
    bool has_color = false;
    bool has_depth_or_stencil = false;
};

PipelineTargets read_targets(Capture& capture, const VkGraphicsPipelineCreateInfo& info) {
    if (info.renderPass != VK_NULL_HANDLE) {
        const auto& subpass =
            capture.pipelines.render_passes.get(info.renderPass)->subpasses.at(info.subpass);
        const auto is_used = [](const auto& use) { return use.attachment != VK_ATTACHMENT_UNUSED; };
        return {subpass.colors.size(),
                std::any_of(subpass.colors.begin(), subpass.colors.end(), is_used),
                is_used(subpass.depth)};
    }
    if (const auto* formats = find_in_chain<VkPipelineRenderingCreateInfo>(
            info.pNext, VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO)) {
        return {formats->colorAttachmentCount, formats->colorAttachmentCount > 0,
                formats->depthAttachmentFormat != VK_FORMAT_UNDEFINED ||
                    formats->stencilAttachmentFormat != VK_FORMAT_UNDEFINED};
    }
    return {};
}

void read_fixed_functions(Capture& capture, PipelineState& state,
                          const VkGraphicsPipelineCreateInfo& info) {
    RenderState& render = state.fixed.render;
    const bool has_vertices = has_stage(state, ShaderStage::Vertex);
    if (has_vertices && !is_dynamic(state, VK_DYNAMIC_STATE_VERTEX_INPUT_EXT) &&
        info.pVertexInputState != nullptr) {
        read_vertex_input(render, *info.pVertexInputState);
    }
    if (const auto* assembly = has_vertices ? info.pInputAssemblyState : nullptr) {
        render.topology = static_cast<PrimitiveTopology>(assembly->topology);
        render.primitive_restart = assembly->primitiveRestartEnable != VK_FALSE;
    }
    if (has_stage(state, ShaderStage::TessellationControl) && info.pTessellationState != nullptr) {
        read_tessellation(render, *info.pTessellationState);
    }
    if (info.pRasterizationState != nullptr) {
        read_rasterization(state.fixed, *info.pRasterizationState);
    }
    if (render.rasterizer_discard &&
        !is_dynamic(state, VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE)) {
        return;
    }
    if (info.pViewportState != nullptr) {
        read_viewports(state, *info.pViewportState);
    }
    if (info.pMultisampleState != nullptr) {
        read_multisampling(state, *info.pMultisampleState);
    }
    const PipelineTargets targets = read_targets(capture, info);
    render.blends.resize(targets.color_slots);
    if (targets.has_depth_or_stencil && info.pDepthStencilState != nullptr) {
        read_depth_stencil(state.fixed, *info.pDepthStencilState);
    }
    if (targets.has_color && info.pColorBlendState != nullptr) {
        read_blending(state, *info.pColorBlendState);
    }
}

std::shared_ptr<PipelineState> read_graphics(Capture& capture,
                                             const VkGraphicsPipelineCreateInfo& info) {
    auto state = std::make_shared<PipelineState>();
    const auto* libraries = find_in_chain<VkPipelineLibraryCreateInfoKHR>(
        info.pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
    if ((info.flags & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR) != 0 ||
        (libraries != nullptr && libraries->libraryCount > 0)) {
        state->unsupported = "a pipeline made from libraries";
        return state;
    }
    state->layout = capture.pipelines.layouts.get(info.layout);
    for (const VkPipelineShaderStageCreateInfo& stage : items(info.pStages, info.stageCount)) {
        add_stage(capture, *state, stage);
    }
    if (info.pDynamicState != nullptr) {
        const auto given =
            items(info.pDynamicState->pDynamicStates, info.pDynamicState->dynamicStateCount);
        state->dynamic.assign(given.begin(), given.end());
    }
    read_fixed_functions(capture, *state, info);
    return state;
}

} // namespace

void add_stage(Capture& capture, PipelineState& state,
               const VkPipelineShaderStageCreateInfo& info) {
    if (info.module != VK_NULL_HANDLE) {
        state.shaders.push_back(capture.pipelines.shaders.get(info.module));
    } else if (const auto* code = find_in_chain<VkShaderModuleCreateInfo>(
                   info.pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO)) {
        state.shaders.push_back(read_shader(*code));
    } else {
        state.unsupported = "a pipeline made from shader module identifiers";
        return;
    }
    PipelineShader stage{.stage = static_cast<ShaderStage>(info.stage),
                         .entry = info.pName,
                         .flags = known_flags<PipelineShaderStageCreate>(info.flags)};
    if (const VkSpecializationInfo* constants = info.pSpecializationInfo) {
        for (const auto& entry : items(constants->pMapEntries, constants->mapEntryCount)) {
            Specialization value{entry.constantID,
                                 static_cast<std::uint32_t>(std::min<std::size_t>(entry.size, 8))};
            if (value.size > 0) {
                std::memcpy(&value.bits, static_cast<const char*>(constants->pData) + entry.offset,
                            value.size);
                stage.specializations.push_back(value);
            }
        }
    }
    if (const auto* size = find_in_chain<VkPipelineShaderStageRequiredSubgroupSizeCreateInfo>(
            info.pNext,
            VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO)) {
        stage.subgroup_size = size->requiredSubgroupSize;
    }
    state.pipeline.shaders.push_back(std::move(stage));
}

PipelineId pipeline_id(Capture& capture, PipelineState& state) {
    Pipeline& pipeline = state.pipeline;
    if (pipeline.id == PipelineId::None) {
        PipelineLayout layout{.constants = state.layout->constants};
        for (const auto& set : state.layout->sets) {
            layout.groups.push_back(set->layout.id(capture.builder));
        }
        pipeline.layout = capture.builder.share(std::move(layout));
        for (std::size_t i = 0; i < state.shaders.size(); ++i) {
            pipeline.shaders[i].shader = state.shaders[i]->id(capture.builder);
        }
        state.shaders.clear();
        pipeline.id = capture.builder.define(pipeline);
    }
    return pipeline.id;
}

void create_shader_module(Capture& capture, const VkShaderModuleCreateInfo* info,
                          VkShaderModule* handle) {
    capture.pipelines.shaders.add(*handle, read_shader(*info));
}

void destroy_shader_module(Capture& capture, VkShaderModule handle) {
    capture.pipelines.shaders.erase(handle);
}

void create_pipeline_layout(Capture& capture, const VkPipelineLayoutCreateInfo* info,
                            VkPipelineLayout* handle) {
    auto layout = std::make_shared<PipelineLayoutState>();
    for (VkDescriptorSetLayout set : items(info->pSetLayouts, info->setLayoutCount)) {
        layout->sets.push_back(set != VK_NULL_HANDLE ? capture.descriptors.layouts.get(set)
                                                     : std::make_shared<SetLayoutState>());
    }
    for (const auto& range : items(info->pPushConstantRanges, info->pushConstantRangeCount)) {
        layout->constants.push_back(
            {known_flags<ShaderStage>(range.stageFlags), range.offset, range.size});
        layout->constant_bytes = std::max(layout->constant_bytes, range.offset + range.size);
    }
    capture.pipelines.layouts.add(*handle, std::move(layout));
}

void destroy_pipeline_layout(Capture& capture, VkPipelineLayout handle) {
    capture.pipelines.layouts.erase(handle);
}

void create_graphics_pipelines(Capture& capture, VkPipelineCache /*cache*/, std::uint32_t count,
                               const VkGraphicsPipelineCreateInfo* infos, VkPipeline* handles) {
    for (std::uint32_t i = 0; i < count; ++i) {
        if (handles[i] != VK_NULL_HANDLE) {
            capture.pipelines.states.add(handles[i], read_graphics(capture, infos[i]));
        }
    }
}

void create_compute_pipelines(Capture& capture, VkPipelineCache /*cache*/, std::uint32_t count,
                              const VkComputePipelineCreateInfo* infos, VkPipeline* handles) {
    for (std::uint32_t i = 0; i < count; ++i) {
        if (handles[i] != VK_NULL_HANDLE) {
            PipelineState& state =
                *capture.pipelines.states.add(handles[i], std::make_shared<PipelineState>());
            state.layout = capture.pipelines.layouts.get(infos[i].layout);
            add_stage(capture, state, infos[i].stage);
        }
    }
}

void destroy_pipeline(Capture& capture, VkPipeline handle) {
    if (const auto* state = capture.pipelines.states.find(handle)) {
        capture.retire((*state)->pipeline.id);
        capture.pipelines.states.erase(handle);
    }
}

} // namespace barrier::layer
