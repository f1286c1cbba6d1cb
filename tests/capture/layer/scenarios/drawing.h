// Dynamic rendering, for the scenarios.
#pragma once

#include "tests/capture/layer/scenarios/shading.h"

namespace scenarios {

inline constexpr VkRect2D area{{}, {image_size, image_size}};
inline constexpr VkViewport whole_viewport{0, 0, image_size, image_size, 0, 1};

inline void begin_rendering(VkCommandBuffer commands, const std::vector<Image>& targets,
                            VkImageLayout layout = VK_IMAGE_LAYOUT_GENERAL) {
    std::vector<VkRenderingAttachmentInfo> colors;
    for (const Image& target : targets) {
        transition(commands, target, VK_IMAGE_LAYOUT_UNDEFINED, layout);
        colors.push_back({.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                          .imageView = target.view,
                          .imageLayout = layout,
                          .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR});
    }
    const VkRenderingInfo info{
        VK_STRUCTURE_TYPE_RENDERING_INFO,          nullptr,      0, area, 1, 0,
        static_cast<std::uint32_t>(colors.size()), colors.data()};
    vkCmdBeginRendering(commands, &info);
}

/// The whole description of a pipeline for dynamic rendering, which a scenario then changes.
struct Drawing {
    Drawing(const Gpu& gpu, VkPipelineLayout layout, const Code& vertex, const Code* fragment,
            std::uint32_t colors) {
        stages.push_back(stage(gpu, VK_SHADER_STAGE_VERTEX_BIT, vertex));
        if (fragment != nullptr) {
            stages.push_back(stage(gpu, VK_SHADER_STAGE_FRAGMENT_BIT, *fragment));
        }
        raster.rasterizerDiscardEnable = fragment == nullptr ? VK_TRUE : VK_FALSE;
        targets.colorAttachmentCount = blending.attachmentCount = colors;
        info.stageCount = static_cast<std::uint32_t>(stages.size());
        info.pStages = stages.data();
        info.layout = layout;
    }

    [[nodiscard]] VkPipeline create(const Gpu& gpu) const {
        VkPipeline pipeline{};
        must(vkCreateGraphicsPipelines(gpu.device, {}, 1, &info, nullptr, &pipeline));
        return pipeline;
    }

    std::vector<VkPipelineShaderStageCreateInfo> stages;
    VkFormat formats[2] = {image_format, image_format};
    VkPipelineRenderingCreateInfo targets{.sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
                                          .pColorAttachmentFormats = formats};
    VkPipelineVertexInputStateCreateInfo vertices{
        VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
    VkPipelineInputAssemblyStateCreateInfo assembly{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    VkPipelineViewportStateCreateInfo viewports{
        VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
        nullptr,
        0,
        1,
        &whole_viewport,
        1,
        &area};
    VkPipelineRasterizationStateCreateInfo raster{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
    VkPipelineMultisampleStateCreateInfo samples{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    VkPipelineDepthStencilStateCreateInfo tests{
        VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO};
    VkPipelineColorBlendAttachmentState blends[2] = {{.colorWriteMask = 0xf},
                                                     {.colorWriteMask = 0xf}};
    VkPipelineColorBlendStateCreateInfo blending{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO, .pAttachments = blends};
    VkGraphicsPipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                      .pNext = &targets,
                                      .pVertexInputState = &vertices,
                                      .pInputAssemblyState = &assembly,
                                      .pViewportState = &viewports,
                                      .pRasterizationState = &raster,
                                      .pMultisampleState = &samples,
                                      .pDepthStencilState = &tests,
                                      .pColorBlendState = &blending};
};

} // namespace scenarios
