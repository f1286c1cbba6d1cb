// Render passes that draw nothing: all that they do is load, store and change layouts.
#include "tests/capture/layer/scenarios/gpu.h"

namespace scenarios {
namespace {

constexpr VkAttachmentReference first_as_color{0, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL};
constexpr VkAttachmentReference first_as_input{0, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL};
constexpr VkSubpassDescription writes_first{.colorAttachmentCount = 1,
                                            .pColorAttachments = &first_as_color};
constexpr VkSubpassDescription reads_first{.inputAttachmentCount = 1,
                                           .pInputAttachments = &first_as_input};
constexpr VkPipelineStageFlags color_output = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT;
constexpr VkAccessFlags color_write = VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT;
constexpr std::uint32_t layer_count = 4;
constexpr std::uint32_t all_red = 0xff0000ff;
constexpr std::uint32_t all_blue = 0xffff0000;

struct EmptyPass {
    VkAttachmentLoadOp load = VK_ATTACHMENT_LOAD_OP_CLEAR;
    std::vector<VkSubpassDescription> subpasses;
    std::vector<std::uint32_t> view_masks;
    std::vector<VkSubpassDependency> dependencies;
    std::uint32_t layers = 1;
    /// The stages of the commands before and after it.
    VkPipelineStageFlags outside = VK_PIPELINE_STAGE_TRANSFER_BIT;
};

/// Takes its attachment from TRANSFER_DST to GENERAL, and clears to red.
void run_empty_pass(const Gpu& gpu, VkCommandBuffer commands, const Image& image, EmptyPass shape) {
    const auto count = static_cast<std::uint32_t>(shape.subpasses.size());
    constexpr VkPipelineStageFlags graphics = VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT;
    constexpr VkAccessFlags written = VK_ACCESS_MEMORY_WRITE_BIT;
    constexpr VkAccessFlags used = VK_ACCESS_MEMORY_READ_BIT | written;
    for (std::uint32_t index = 0; index < count; ++index) {
        shape.dependencies.push_back(
            {VK_SUBPASS_EXTERNAL, index, shape.outside, graphics, written, used});
        shape.dependencies.push_back(
            {index, VK_SUBPASS_EXTERNAL, graphics, shape.outside, written, used});
    }
    const VkAttachmentDescription attachment{.format = image_format,
                                             .samples = VK_SAMPLE_COUNT_1_BIT,
                                             .loadOp = shape.load,
                                             .initialLayout = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL,
                                             .finalLayout = VK_IMAGE_LAYOUT_GENERAL};
    const VkRenderPassMultiviewCreateInfo views{
        VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO, nullptr,
        static_cast<std::uint32_t>(shape.view_masks.size()), shape.view_masks.data()};
    const VkRenderPassCreateInfo pass{.sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                                      .pNext = shape.view_masks.empty() ? nullptr : &views,
                                      .attachmentCount = 1,
                                      .pAttachments = &attachment,
                                      .subpassCount = count,
                                      .pSubpasses = shape.subpasses.data(),
                                      .dependencyCount =
                                          static_cast<std::uint32_t>(shape.dependencies.size()),
                                      .pDependencies = shape.dependencies.data()};
    const VkClearValue red{{{1, 0, 0, 1}}};
    VkRenderPassBeginInfo begin{.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                .renderArea = {{}, {image_size, image_size}},
                                .clearValueCount = 1,
                                .pClearValues = &red};
    must(vkCreateRenderPass(gpu.device, &pass, nullptr, &begin.renderPass));
    const VkFramebufferCreateInfo framebuffer{.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                              .renderPass = begin.renderPass,
                                              .attachmentCount = 1,
                                              .pAttachments = &image.view,
                                              .width = image_size,
                                              .height = image_size,
                                              .layers = shape.layers};
    must(vkCreateFramebuffer(gpu.device, &framebuffer, nullptr, &begin.framebuffer));
    vkCmdBeginRenderPass(commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
    for (std::uint32_t index = 1; index < count; ++index) {
        vkCmdNextSubpass(commands, VK_SUBPASS_CONTENTS_INLINE);
    }
    vkCmdEndRenderPass(commands);
}

/// Runs the pass on a blue image, and expects the layers of the mask to have `color` afterwards.
void expect_after_pass(const Gpu& gpu, const EmptyPass& shape, std::uint32_t layers,
                       std::uint32_t color) {
    const Image image = gpu.image(VK_IMAGE_TILING_OPTIMAL, layer_count);
    const Buffer result = gpu.buffer();
    gpu.run([&](VkCommandBuffer commands) {
        constexpr VkImageLayout target = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
        const VkClearColorValue blue{{0, 0, 1, 1}};
        const VkImageSubresourceRange whole{VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, layer_count};
        transition(commands, image, VK_IMAGE_LAYOUT_UNDEFINED, target);
        vkCmdClearColorImage(commands, image.handle, target, &blue, 1, &whole);
        run_empty_pass(gpu, commands, image, shape);
        std::vector<VkBufferImageCopy> corners;
        for (std::uint32_t layer = 0; layer < layer_count; ++layer) {
            if ((layers >> layer & 1U) != 0) {
                corners.push_back({.bufferOffset = corners.size() * 4,
                                   .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, layer, 1},
                                   .imageExtent = {1, 1, 1}});
            }
        }
        vkCmdCopyImageToBuffer(commands, image.handle, VK_IMAGE_LAYOUT_GENERAL, result.handle,
                               static_cast<std::uint32_t>(corners.size()), corners.data());
    });
    expect(result.words[0] == color, "the pass left its colour");
}

void only_reads_its_attachment(const Gpu& gpu) {
    expect_after_pass(gpu, {.load = VK_ATTACHMENT_LOAD_OP_LOAD, .subpasses = {reads_first}}, 1,
                      all_blue);
}

void writes_then_reads_its_attachment(const Gpu& gpu) {
    expect_after_pass(
        gpu,
        {.subpasses = {writes_first, reads_first},
         .dependencies = {{0, 1, color_output, VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT, color_write,
                           VK_ACCESS_INPUT_ATTACHMENT_READ_BIT, VK_DEPENDENCY_BY_REGION_BIT}}},
        1, all_red);
}

/// View 0 is only in the first subpass, view 1 in both, view 2 in neither, and view 3 in the last.
void overlapping_views(const Gpu& gpu) {
    expect_after_pass(
        gpu,
        {.subpasses = {writes_first, writes_first},
         .view_masks = {0b0011, 0b1010},
         .dependencies = {{0, 1, color_output, color_output, color_write, color_write}}},
        0b0011, all_red);
}

void fewer_layers_than_the_view(const Gpu& gpu) {
    expect_after_pass(gpu, {.subpasses = {writes_first}, .layers = 2}, 0b0011, all_red);
}

void depends_on_all_commands(const Gpu& gpu) {
    expect_after_pass(gpu,
                      {.subpasses = {writes_first}, .outside = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT},
                      1, all_red);
}

} // namespace

Scenarios attachment_scenarios() {
    return {{"only-reads-its-attachment", {only_reads_its_attachment}},
            {"writes-then-reads-its-attachment", {writes_then_reads_its_attachment}},
            {"depends-on-all-commands", {depends_on_all_commands}},
            {"overlapping-views", {overlapping_views}},
            {"fewer-layers-than-the-view", {fewer_layers_than_the_view}}};
}

} // namespace scenarios
