// Shaders and pipelines. Much of a graphics pipeline's description is ignored under some condition
// and may then point anywhere, so each part is read only where Vulkan says that it counts.
#include <cstring>

#include <spirv/unified1/spirv.h>

#include "capture/layer/calls/graphics_state.h"
#include "capture/layer/state/capture.h"
#include "format/spirv_words.h"

namespace barrier::layer {
namespace {

std::shared_ptr<Shareable<Shader>> read_shader(const VkShaderModuleCreateInfo& info) {
    return make_shareable(Shader{.spirv = {info.pCode, info.pCode + info.codeSize / 4}});
}

constexpr const char* hidden_spirv_extensions[] = {
#include "capture/layer/spirv_extension_rows.inc"
};

void read_declarations(PipelineState& state, const Shader& shader) {
    for_each_instruction<SpvOp>(shader.spirv, [&](SpvOp op, auto words) {
        const std::size_t kind = op == SpvOpDecorate ? 1 : op == SpvOpMemberDecorate ? 2 : 0;
        if (kind != 0 && words.size() > kind + 1 && words[kind] == SpvDecorationXfbBuffer) {
            state.feedback_targets |= 1U << (words[kind + 1] % 32);
        } else if (op == SpvOpExtension) {
            for (const char* name : hidden_spirv_extensions) {
                state.unsupported = spirv_text(words) == name ? name : state.unsupported;
            }
        }
    });
}

void raise_robustness(Robustness& robustness, const Robustness& least) {
    for (std::uint8_t Robustness::*kind :
         {&Robustness::storage_buffers, &Robustness::uniform_buffers, &Robustness::vertex_inputs,
          &Robustness::images}) {
        robustness.*kind = std::max(robustness.*kind, least.*kind);
    }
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
    if (const auto* stream = find_in_chain<VkPipelineRasterizationStateStreamCreateInfoEXT>(
            info.pNext, VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_STREAM_CREATE_INFO_EXT)) {
        render.rasterized_stream = stream->rasterizationStream;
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

bool never_rasterizes(const PipelineState& state) {
    return state.fixed.render.rasterizer_discard &&
           !is_dynamic(state, VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE);
}

struct PipelineTargets {
    std::size_t color_slots = 0;
    bool has_color = false;
    bool has_depth_or_stencil = false;
};

PipelineTargets read_targets(Capture& capture, const VkGraphicsPipelineCreateInfo& info,
                             VkFlags parts) {
    if (info.renderPass != VK_NULL_HANDLE) {
        const auto& subpass =
            capture.pipelines.render_passes.get(info.renderPass)->subpasses.at(info.subpass);
        const auto is_used = [](const auto& use) { return use.attachment != VK_ATTACHMENT_UNUSED; };
        return {subpass.colors.size(),
                std::any_of(subpass.colors.begin(), subpass.colors.end(), is_used),
                is_used(subpass.depth)};
    }
    if ((parts & fragment_output) == 0) {
        // Without the formats, a library's tests always count.
        return {.has_depth_or_stencil = true};
    }
    if (const auto* formats = find_in_chain<VkPipelineRenderingCreateInfo>(
            info.pNext, VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO)) {
        return {formats->colorAttachmentCount, formats->colorAttachmentCount > 0,
                formats->depthAttachmentFormat != VK_FORMAT_UNDEFINED ||
                    formats->stencilAttachmentFormat != VK_FORMAT_UNDEFINED};
    }
    return {};
}

/// Reads the parts that `state` says it has. `discards`: a linked library rasterizes nothing.
void read_fixed_functions(Capture& capture, PipelineState& state,
                          const VkGraphicsPipelineCreateInfo& info, bool discards) {
    RenderState& render = state.fixed.render;
    const auto given = [&](VkFlags parts, const auto* pointer) {
        return (state.parts & parts) != 0 && pointer != nullptr ? &capture.noting_hidden(*pointer)
                                                                : nullptr;
    };
    const bool has_vertices =
        (state.parts & vertex_input) != 0 && !has_stage(state, ShaderStage::Mesh);
    if (has_vertices && !is_dynamic(state, VK_DYNAMIC_STATE_VERTEX_INPUT_EXT) &&
        given(vertex_input, info.pVertexInputState)) {
        read_vertex_input(render, *info.pVertexInputState);
    }
    if (const auto* assembly = has_vertices ? info.pInputAssemblyState : nullptr) {
        render.topology = static_cast<PrimitiveTopology>(assembly->topology);
        render.primitive_restart = assembly->primitiveRestartEnable != VK_FALSE;
    }
    if (has_stage(state, ShaderStage::TessellationControl) &&
        given(pre_rasterization, info.pTessellationState)) {
        read_tessellation(render, *info.pTessellationState);
    }
    if (given(pre_rasterization, info.pRasterizationState)) {
        read_rasterization(state.fixed, *info.pRasterizationState);
    }
    if (discards || never_rasterizes(state)) {
        return;
    }
    if (given(pre_rasterization, info.pViewportState)) {
        read_viewports(state, *info.pViewportState);
    }
    if (const auto* rate = find_in_chain<VkPipelineFragmentShadingRateStateCreateInfoKHR>(
            info.pNext, VK_STRUCTURE_TYPE_PIPELINE_FRAGMENT_SHADING_RATE_STATE_CREATE_INFO_KHR)) {
        render.shading_rate = lower_rate(rate->fragmentSize, rate->combinerOps);
    }
    if ((state.parts & (fragment_shading | fragment_output)) == 0) {
        return;
    }
    if (given(fragment_shading | fragment_output, info.pMultisampleState)) {
        read_multisampling(state, *info.pMultisampleState);
    }
    const PipelineTargets targets = read_targets(capture, info, state.parts);
    render.blends.resize(targets.color_slots);
    if (targets.has_depth_or_stencil && given(fragment_shading, info.pDepthStencilState)) {
        read_depth_stencil(state.fixed, *info.pDepthStencilState);
    }
    if (targets.has_color && given(fragment_output, info.pColorBlendState)) {
        read_blending(state, *info.pColorBlendState);
    }
}

/// Those that the description itself has, besides those of the libraries that it links.
VkFlags own_parts(const VkGraphicsPipelineCreateInfo& info, bool links) {
    if (const auto* chosen = find_in_chain<VkGraphicsPipelineLibraryCreateInfoEXT>(
            info.pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT)) {
        return chosen->flags;
    }
    std::uint64_t flags = info.flags;
#ifdef VK_VERSION_1_4
    if (const auto* wider = find_in_chain<VkPipelineCreateFlags2CreateInfo>(
            info.pNext, VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO)) {
        flags = wider->flags;
    }
#endif
    return links || (flags & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR) != 0
               ? 0
               : vertex_input | pre_rasterization | fragment_shading | fragment_output;
}

std::shared_ptr<PipelineState> read_graphics(Capture& capture,
                                             const VkGraphicsPipelineCreateInfo& info) {
    const auto* linked = find_in_chain<VkPipelineLibraryCreateInfoKHR>(
        info.pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
    const auto libraries = linked != nullptr ? items(linked->pLibraries, linked->libraryCount)
                                             : std::span<const VkPipeline>();
    auto own = std::make_shared<PipelineState>(
        PipelineState{.parts = own_parts(info, !libraries.empty())});
    if (const auto* layout = capture.pipelines.layouts.find(info.layout)) {
        own->layout = *layout;
    }
    read_robustness(own->pipeline.robustness, info.pNext);
    const bool has_shaders = (own->parts & (pre_rasterization | fragment_shading)) != 0;
    for (const VkPipelineShaderStageCreateInfo& stage :
         items(info.pStages, has_shaders ? info.stageCount : 0)) {
        const bool shades_fragments = stage.stage == VK_SHADER_STAGE_FRAGMENT_BIT;
        if ((own->parts & (shades_fragments ? fragment_shading : pre_rasterization)) != 0) {
            add_stage(capture, *own, stage);
        }
    }
    if (info.pDynamicState != nullptr) {
        const auto given =
            items(info.pDynamicState->pDynamicStates, info.pDynamicState->dynamicStateCount);
        own->dynamic.assign(given.begin(), given.end());
    }
    read_fixed_functions(capture, *own, info,
                         std::any_of(libraries.begin(), libraries.end(), [&](VkPipeline library) {
                             return never_rasterizes(*capture.pipelines.states.get(library));
                         }));
    if (libraries.empty()) {
        return own;
    }
    auto whole = std::make_shared<PipelineState>();
    const auto link = [&](const PipelineState& library) {
        link_shaders(*whole, library);
        link_state(*whole, library);
    };
    link(*own);
    for (VkPipeline library : libraries) {
        link(*capture.pipelines.states.get(library));
    }
    return whole;
}

} // namespace

void read_robustness(Robustness& robustness, const void* chain) {
    if (const auto* given = find_in_chain<VkPipelineRobustnessCreateInfoEXT>(
            chain, VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO_EXT)) {
        // Turning it off only allows what a robust device does anyway.
        const auto level = [](std::uint32_t value) {
            return static_cast<std::uint8_t>(value > 1 ? value : 0);
        };
        raise_robustness(robustness, {level(given->storageBuffers), level(given->uniformBuffers),
                                      level(given->vertexInputs), level(given->images)});
    }
}

void link_shaders(PipelineState& state, const PipelineState& library) {
    std::vector<PipelineShader>& stages = state.pipeline.shaders;
    stages.insert(stages.end(), library.pipeline.shaders.begin(), library.pipeline.shaders.end());
    state.shaders.insert(state.shaders.end(), library.shaders.begin(), library.shaders.end());
    state.unsupported = state.unsupported != nullptr ? state.unsupported : library.unsupported;
    state.fragment_shader = state.fragment_shader ? state.fragment_shader : library.fragment_shader;
    state.feedback_targets |= library.feedback_targets;
    raise_robustness(state.pipeline.robustness, library.pipeline.robustness);
    if (!state.layout || library.shaders.empty() || !library.layout) {
        state.layout = state.layout ? state.layout : library.layout;
        return;
    }
    // With independent sets, a library may leave out those that it doesn't use.
    auto layout = std::make_shared<PipelineLayoutState>(*state.layout);
    for (std::size_t set = 0; set < library.layout->sets.size(); ++set) {
        auto& own = grown_to(layout->sets, set);
        own = own && !own->layout.value.bindings.empty() ? own : library.layout->sets[set];
    }
    state.layout = std::move(layout);
}

void retire_pipeline(Capture& capture, const PipelineState& state) {
    capture.retire(state.pipeline.id);
    for (const auto& [locations, relocated] : state.relocated) {
        capture.retire(relocated->pipeline.id);
    }
}

std::shared_ptr<const PipelineLayoutState>
read_pipeline_layout(Capture& capture, std::span<const VkDescriptorSetLayout> sets,
                     std::span<const VkPushConstantRange> constants) {
    auto layout = std::make_shared<PipelineLayoutState>();
    for (VkDescriptorSetLayout set : sets) {
        layout->sets.push_back(set != VK_NULL_HANDLE ? capture.descriptors.layouts.get(set)
                                                     : std::make_shared<SetLayoutState>());
    }
    for (const auto& range : constants) {
        layout->constants.push_back(
            {known_flags<ShaderStage>(range.stageFlags), range.offset, range.size});
        layout->constant_bytes = std::max(layout->constant_bytes, range.offset + range.size);
    }
    return layout;
}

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
    if (capture.has_feedback || capture.has_hidden_extensions) {
        read_declarations(state, state.shaders.back()->value);
    }
    if (info.stage == VK_SHADER_STAGE_FRAGMENT_BIT) {
        state.fragment_shader = state.shaders.back();
    }
    read_robustness(state.pipeline.robustness, capture.noting_hidden(info).pNext);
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
    capture.pipelines.layouts.add(
        *handle,
        read_pipeline_layout(capture, items(info->pSetLayouts, info->setLayoutCount),
                             items(info->pPushConstantRanges, info->pushConstantRangeCount)));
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
            read_robustness(state.pipeline.robustness, infos[i].pNext);
            add_stage(capture, state, infos[i].stage);
        }
    }
}

void destroy_pipeline(Capture& capture, VkPipeline handle) {
    if (const auto* state = capture.pipelines.states.find(handle)) {
        retire_pipeline(capture, **state);
        capture.pipelines.states.erase(handle);
    }
}

} // namespace barrier::layer
