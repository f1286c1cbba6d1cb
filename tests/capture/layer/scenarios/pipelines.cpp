// Draws and dispatches, through the parts of Vulkan that the real programs don't reach.
#include <algorithm>
#include <bit>

#include "tests/capture/layer/scenarios/shading.h"

namespace scenarios {
namespace {

const Code swap_code = {
#include "swap.frag.inc"
};
const Code sum_code = {
#include "sum.comp.inc"
};
const Code task_code = {
#include "launch.task.inc"
};
const Code mesh_code = {
#include "cover.mesh.inc"
};
const Code control_code = {
#include "pass.tesc.inc"
};
const Code evaluation_code = {
#include "pass.tese.inc"
};
const Code shift_code = {
#include "shift.geom.inc"
};
const Code view_code = {
#include "view.frag.inc"
};

constexpr VkRect2D whole_image{{}, {image_size, image_size}};

void every_kind_of_input(const Gpu& gpu) {
    constexpr auto compute = VK_SHADER_STAGE_COMPUTE_BIT;
    const OneSet inputs(
        gpu, {{2, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC, 1, compute, garbage<VkSampler>()},
              {0, VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK, 4, compute},
              {1, VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER, 1, compute}});
    const std::uint32_t values[] = {1, 20, 300, 4000};
    const Buffer texels = gpu.buffer();
    const Buffer result = gpu.buffer();
    texels.words[1] = values[0];
    const VkBufferViewCreateInfo view_info{VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO,
                                           nullptr,
                                           0,
                                           texels.handle,
                                           VK_FORMAT_R32_UINT,
                                           0,
                                           VK_WHOLE_SIZE};
    VkBufferView view{};
    must(vkCreateBufferView(gpu.device, &view_info, nullptr, &view));
    const VkWriteDescriptorSetInlineUniformBlock block{
        VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_INLINE_UNIFORM_BLOCK, nullptr, 4, &values[1]};
    const VkDescriptorBufferInfo range{result.handle, 0, 4};
    VkWriteDescriptorSet writes[] = {inputs.write(0, VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK),
                                     inputs.write(1, VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER),
                                     inputs.write(2, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC)};
    writes[0].pNext = &block;
    writes[0].descriptorCount = 4;
    writes[1].pTexelBufferView = &view;
    writes[2].pBufferInfo = &range;
    vkUpdateDescriptorSets(gpu.device, 3, writes, 0, nullptr);

    const VkSpecializationMapEntry entry{7, 8, 4};
    const VkSpecializationInfo specialization{1, &entry, sizeof values, values};
    VkPipeline pipeline = compute_pipeline(gpu, inputs.layout, sum_code, &specialization);
    gpu.run([&](VkCommandBuffer commands) {
        const std::uint32_t offset = 256;
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
        vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, inputs.layout, 0, 1,
                                &inputs.set, 1, &offset);
        vkCmdPushConstants(commands, inputs.layout, compute, 0, 4, &values[3]);
        vkCmdDispatch(commands, 1, 1, 1);
    });
    expect(result.words[64] == 4321, "the sum has all four inputs");
}

template <class T> const T* unless(bool ignored, const T& state) {
    return ignored ? garbage<T>() : &state;
}

/// `stages` follow the vertex shader, unless they begin with a task shader. Without any, nothing is
/// rasterized.
VkPipeline covering_pipeline(const Gpu& gpu, VkPipelineLayout layout, VkRenderPass pass,
                             std::uint32_t subpass,
                             std::vector<VkPipelineShaderStageCreateInfo> stages) {
    const bool discards = stages.empty();
    const bool has_meshes = !discards && stages[0].stage == VK_SHADER_STAGE_TASK_BIT_EXT;
    const bool tessellates = stages.size() > 1 && !has_meshes;
    if (!has_meshes) {
        stages.push_back(stage(gpu, VK_SHADER_STAGE_VERTEX_BIT, cover_code));
    }
    const VkPipelineTessellationStateCreateInfo patches{
        VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO, nullptr, 0, 3};
    const VkPipelineVertexInputStateCreateInfo vertices{
        VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
    const VkPipelineInputAssemblyStateCreateInfo assembly{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology =
            tessellates ? VK_PRIMITIVE_TOPOLOGY_PATCH_LIST : VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    const VkViewport viewport{0, 0, image_size, image_size, 0, 1};
    const VkPipelineViewportStateCreateInfo viewports{
        VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
        nullptr,
        0,
        1,
        &viewport,
        1,
        garbage<VkRect2D>()};
    const VkPipelineRasterizationStateCreateInfo raster{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
        .rasterizerDiscardEnable = discards ? VK_TRUE : VK_FALSE,
        .cullMode = VK_CULL_MODE_FRONT_AND_BACK,
        .lineWidth = 1};
    const VkPipelineMultisampleStateCreateInfo samples{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    const VkPipelineColorBlendAttachmentState blend{.colorWriteMask = 0xf};
    const VkPipelineColorBlendStateCreateInfo blends{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
        .attachmentCount = 1,
        .pAttachments = &blend};
    const VkDynamicState set_later[] = {VK_DYNAMIC_STATE_SCISSOR, VK_DYNAMIC_STATE_CULL_MODE};
    const VkPipelineDynamicStateCreateInfo dynamic{
        VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO, nullptr, 0, 2, set_later};
    const VkGraphicsPipelineCreateInfo info{VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                            nullptr,
                                            0,
                                            static_cast<std::uint32_t>(stages.size()),
                                            stages.data(),
                                            unless(has_meshes, vertices),
                                            unless(has_meshes, assembly),
                                            unless(!tessellates, patches),
                                            unless(discards, viewports),
                                            &raster,
                                            unless(discards, samples),
                                            garbage<VkPipelineDepthStencilStateCreateInfo>(),
                                            unless(discards, blends),
                                            &dynamic,
                                            layout,
                                            pass,
                                            subpass};
    VkPipeline pipeline{};
    must(vkCreateGraphicsPipelines(gpu.device, {}, 1, &info, nullptr, &pipeline));
    return pipeline;
}

void cover(VkCommandBuffer commands, VkPipeline pipeline, VkRect2D scissor = whole_image) {
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    vkCmdSetCullMode(commands, VK_CULL_MODE_NONE);
    vkCmdSetScissor(commands, 0, 1, &scissor);
    vkCmdDraw(commands, 3, 1, 0, 0);
}

/// The second subpass reads the first one's attachment. Only its exit has an explicit dependency.
VkRenderPass two_subpass_pass(const Gpu& gpu) {
    const VkAttachmentDescription cleared{.format = image_format,
                                          .samples = VK_SAMPLE_COUNT_1_BIT,
                                          .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                          .finalLayout = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL};
    const VkAttachmentDescription attachments[] = {cleared, cleared};
    const VkAttachmentReference first{0, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL};
    const VkAttachmentReference input{0, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL};
    const VkAttachmentReference second{1, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL};
    const VkSubpassDescription subpasses[] = {
        {.colorAttachmentCount = 1, .pColorAttachments = &first},
        {.inputAttachmentCount = 1,
         .pInputAttachments = &input,
         .colorAttachmentCount = 1,
         .pColorAttachments = &second}};
    constexpr auto output = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT;
    constexpr auto written = VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT;
    const VkSubpassDependency dependencies[] = {
        {0, 1, output, VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT, written,
         VK_ACCESS_INPUT_ATTACHMENT_READ_BIT},
        {1, VK_SUBPASS_EXTERNAL, output, VK_PIPELINE_STAGE_TRANSFER_BIT, written,
         VK_ACCESS_TRANSFER_READ_BIT}};
    const VkRenderPassCreateInfo info{VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                                      nullptr,
                                      0,
                                      2,
                                      attachments,
                                      2,
                                      subpasses,
                                      2,
                                      dependencies};
    VkRenderPass pass{};
    must(vkCreateRenderPass(gpu.device, &info, nullptr, &pass));
    return pass;
}

void read_back(VkCommandBuffer commands, const Image& image, const Buffer& buffer,
               std::uint32_t layers = 1) {
    for (std::uint32_t layer = 0; layer < layers; ++layer) {
        const VkBufferImageCopy whole{.bufferOffset =
                                          VkDeviceSize{layer} * image_size * image_size * 4,
                                      .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, layer, 1},
                                      .imageExtent = {image_size, image_size, 1}};
        vkCmdCopyImageToBuffer(commands, image.handle, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
                               buffer.handle, 1, &whole);
    }
}

void subpasses(const Gpu& gpu) {
    VkRenderPass pass = two_subpass_pass(gpu);
    const Image first = gpu.image();
    const Image second = gpu.image();
    const VkImageView views[] = {first.view, second.view};
    const VkFramebufferCreateInfo info{VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                       nullptr,
                                       0,
                                       pass,
                                       2,
                                       views,
                                       image_size,
                                       image_size,
                                       1};
    VkFramebuffer framebuffer{};
    must(vkCreateFramebuffer(gpu.device, &info, nullptr, &framebuffer));
    const OneSet inputs(
        gpu, {{0, VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT, 1, VK_SHADER_STAGE_FRAGMENT_BIT}});
    const VkDescriptorImageInfo input{{}, first.view, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL};
    VkWriteDescriptorSet write = inputs.write(0, VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT);
    write.pImageInfo = &input;
    vkUpdateDescriptorSets(gpu.device, 1, &write, 0, nullptr);
    const Buffer result = gpu.buffer();
    gpu.run([&](VkCommandBuffer commands) {
        const VkClearValue clears[] = {{{{0, 0, 1, 1}}}, {}};
        const VkRenderPassBeginInfo begin{VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                          nullptr,
                                          pass,
                                          framebuffer,
                                          whole_image,
                                          2,
                                          clears};
        const auto draw = [&](std::uint32_t subpass, VkRect2D scissor) {
            const auto& code = subpass == 0 ? green_code : swap_code;
            cover(commands,
                  covering_pipeline(gpu, inputs.layout, pass, subpass,
                                    {stage(gpu, VK_SHADER_STAGE_FRAGMENT_BIT, code)}),
                  scissor);
        };
        vkCmdBeginRenderPass(commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
        draw(0, {{}, {1, 1}});
        vkCmdNextSubpass(commands, VK_SUBPASS_CONTENTS_INLINE);
        vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, inputs.layout, 0, 1,
                                &inputs.set, 0, nullptr);
        draw(1, whole_image);
        vkCmdEndRenderPass(commands);
        read_back(commands, second, result);
    });
    expect(result.words[0] == 0xff0000ff && result.words[1] == 0xffff0000, "one texel is red");
}

/// Clears an image with a layer for each view, through an imageless framebuffer, lets `draw` work
/// on it, and returns its texels.
const std::uint32_t* render(const Gpu& gpu, std::uint32_t views,
                            const std::function<void(VkCommandBuffer, VkRenderPass)>& draw) {
    const VkAttachmentDescription cleared{.format = image_format,
                                          .samples = VK_SAMPLE_COUNT_1_BIT,
                                          .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                          .finalLayout = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL};
    const VkAttachmentReference color{0, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL};
    const VkSubpassDescription subpass{.pInputAttachments = garbage<VkAttachmentReference>(),
                                       .colorAttachmentCount = 1,
                                       .pColorAttachments = &color};
    const std::uint32_t mask = views > 1 ? (1U << views) - 1 : 0;
    const VkRenderPassMultiviewCreateInfo multiview{
        VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO, nullptr, 1, &mask};
    const VkRenderPassCreateInfo pass_info{
        VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, &multiview, 0, 1, &cleared, 1, &subpass};
    VkRenderPass pass{};
    must(vkCreateRenderPass(gpu.device, &pass_info, nullptr, &pass));
    const VkFramebufferAttachmentImageInfo like{VK_STRUCTURE_TYPE_FRAMEBUFFER_ATTACHMENT_IMAGE_INFO,
                                                nullptr,
                                                0,
                                                attachment_usage,
                                                image_size,
                                                image_size,
                                                views,
                                                1,
                                                &image_format};
    const VkFramebufferAttachmentsCreateInfo attachments{
        VK_STRUCTURE_TYPE_FRAMEBUFFER_ATTACHMENTS_CREATE_INFO, nullptr, 1, &like};
    const VkFramebufferCreateInfo info{VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                       &attachments,
                                       VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT,
                                       pass,
                                       1,
                                       garbage<VkImageView>(),
                                       image_size,
                                       image_size,
                                       1};
    VkFramebuffer framebuffer{};
    must(vkCreateFramebuffer(gpu.device, &info, nullptr, &framebuffer));
    const Image target = gpu.image(VK_IMAGE_TILING_OPTIMAL, views);
    const Buffer result = gpu.buffer();
    gpu.run([&](VkCommandBuffer commands) {
        const VkClearValue clear{};
        const VkRenderPassAttachmentBeginInfo late{
            VK_STRUCTURE_TYPE_RENDER_PASS_ATTACHMENT_BEGIN_INFO, nullptr, 1, &target.view};
        const VkRenderPassBeginInfo begin{VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                          &late,
                                          pass,
                                          framebuffer,
                                          whole_image,
                                          1,
                                          &clear};
        vkCmdBeginRenderPass(commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
        draw(commands, pass);
        vkCmdEndRenderPass(commands);
        full_barrier(commands);
        read_back(commands, target, result, views);
    });
    return result.words;
}

void tessellates(const Gpu& gpu) {
    const OneSet inputs(gpu,
                        {{0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_GEOMETRY_BIT}});
    const Buffer shift = gpu.buffer();
    shift.words[0] = std::bit_cast<std::uint32_t>(1.0F);
    inputs.store(gpu, 0, shift);
    const std::uint32_t* texels = render(gpu, 1, [&](VkCommandBuffer commands, VkRenderPass pass) {
        vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, inputs.layout, 0, 1,
                                &inputs.set, 0, nullptr);
        cover(commands,
              covering_pipeline(
                  gpu, inputs.layout, pass, 0,
                  {stage(gpu, VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT, control_code),
                   stage(gpu, VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT, evaluation_code),
                   stage(gpu, VK_SHADER_STAGE_GEOMETRY_BIT, shift_code),
                   stage(gpu, VK_SHADER_STAGE_FRAGMENT_BIT, green_code)}));
        cover(commands, covering_pipeline(gpu, inputs.layout, pass, 0, {}));
    });
    expect(texels[1] == 0 && texels[2] == 0xff00ff00, "the right half is green");
}

/// The first three rows are each drawn by another kind of command.
void meshes(const Gpu& gpu) {
    const OneSet inputs(gpu,
                        {{0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_TASK_BIT_EXT}});
    const Buffer ones = gpu.buffer();
    std::fill_n(ones.words, 8, 1);
    inputs.store(gpu, 0, ones);
    const std::uint32_t* texels = render(gpu, 1, [&](VkCommandBuffer commands, VkRenderPass pass) {
        constexpr auto graphics = VK_PIPELINE_BIND_POINT_GRAPHICS;
        vkCmdBindDescriptorSets(commands, graphics, inputs.layout, 0, 1, &inputs.set, 0, nullptr);
        vkCmdBindPipeline(
            commands, graphics,
            covering_pipeline(gpu, inputs.layout, pass, 0,
                              {stage(gpu, VK_SHADER_STAGE_TASK_BIT_EXT, task_code),
                               stage(gpu, VK_SHADER_STAGE_MESH_BIT_EXT, mesh_code),
                               stage(gpu, VK_SHADER_STAGE_FRAGMENT_BIT, green_code)}));
        vkCmdSetCullMode(commands, VK_CULL_MODE_NONE);
        const auto in_row = [&](std::int32_t row, auto draw, auto... arguments) {
            const VkRect2D scissor{{0, row}, {image_size, 1}};
            vkCmdSetScissor(commands, 0, 1, &scissor);
            draw(commands, arguments...);
        };
        in_row(0, EXTENSION(gpu, vkCmdDrawMeshTasksEXT), 1, 1, 1);
        in_row(1, EXTENSION(gpu, vkCmdDrawMeshTasksIndirectEXT), ones.handle, 4, 1, 0);
        in_row(2, EXTENSION(gpu, vkCmdDrawMeshTasksIndirectCountEXT), ones.handle, 16, ones.handle,
               28, 2, 12);
    });
    expect(std::count(texels, texels + 16, 0xff00ff00) == 12, "three rows are green");
}

void two_views(const Gpu& gpu) {
    const OneSet unused(gpu, {{0, VK_DESCRIPTOR_TYPE_SAMPLER, 1, VK_SHADER_STAGE_FRAGMENT_BIT}});
    const std::uint32_t* texels = render(gpu, 2, [&](VkCommandBuffer commands, VkRenderPass pass) {
        cover(commands, covering_pipeline(gpu, unused.layout, pass, 0,
                                          {stage(gpu, VK_SHADER_STAGE_FRAGMENT_BIT, view_code)}));
    });
    expect(texels[0] == 0xff00ff00 && texels[16] == 0xff00ffff, "each view has its own colour");
}

void suspends_and_resumes(const Gpu& gpu) {
    const Image target = gpu.image();
    const Buffer result = gpu.buffer();
    gpu.run([&](VkCommandBuffer commands) {
        transition(commands, target, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL);
        const VkRenderingAttachmentInfo color{.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                              .imageView = target.view,
                                              .imageLayout = VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL,
                                              .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR};
        for (const VkRenderingFlags flags :
             {VK_RENDERING_SUSPENDING_BIT, VK_RENDERING_RESUMING_BIT}) {
            const VkRenderingInfo info{
                VK_STRUCTURE_TYPE_RENDERING_INFO, nullptr, flags, whole_image, 1, 0, 1, &color};
            vkCmdBeginRendering(commands, &info);
            const VkClearAttachment white{VK_IMAGE_ASPECT_COLOR_BIT, 0, {{{1, 1, 1, 1}}}};
            const VkClearRect texel{
                {{flags == VK_RENDERING_RESUMING_BIT ? 1 : 0, 0}, {1, 1}}, 0, 1};
            vkCmdClearAttachments(commands, 1, &white, 1, &texel);
            vkCmdEndRendering(commands);
        }
        transition(commands, target, VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL,
                   VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
        read_back(commands, target, result);
    });
    expect(result.words[0] == ~0U && result.words[1] == ~0U && result.words[2] == 0,
           "both halves of the pass drew");
}

void multi_draw(const Gpu& gpu) {
    const OneSet nothing(gpu, {{0, VK_DESCRIPTOR_TYPE_SAMPLER, 1, VK_SHADER_STAGE_FRAGMENT_BIT}});
    const Buffer indices = gpu.buffer();
    const std::uint32_t* texels = render(gpu, 1, [&](VkCommandBuffer commands, VkRenderPass pass) {
        cover(commands,
              covering_pipeline(gpu, nothing.layout, pass, 0,
                                {stage(gpu, VK_SHADER_STAGE_FRAGMENT_BIT, green_code)}),
              whole_image);
        const VkMultiDrawInfoEXT plain[] = {{0, 3}, {0, 0}, {0, 3}};
        EXTENSION(gpu, vkCmdDrawMultiEXT)(commands, 3, plain, 1, 0, sizeof plain[0]);
        const VkMultiDrawIndexedInfoEXT indexed[] = {{0, 3}, {0, 3}};
        vkCmdBindIndexBuffer(commands, indices.handle, 0, VK_INDEX_TYPE_UINT32);
        const auto draw_indexed = EXTENSION(gpu, vkCmdDrawMultiIndexedEXT);
        draw_indexed(commands, 2, indexed, 1, 0, sizeof indexed[0], nullptr);
    });
    expect(texels[0] == 0xff00ff00, "the image is green");
}

} // namespace

Scenarios pipeline_scenarios() {
    return {{"multi-draw", {multi_draw, {VK_EXT_MULTI_DRAW_EXTENSION_NAME}}},
            {"every-kind-of-input", {every_kind_of_input}},
            {"tessellates", {tessellates}},
            {"meshes", {meshes, {VK_EXT_MESH_SHADER_EXTENSION_NAME}}},
            {"two-views", {two_views}},
            {"subpasses", {subpasses}},
            {"suspends-and-resumes", {suspends_and_resumes}}};
}

} // namespace scenarios
