// The renderer of docs/walkthrough.md. It knows nothing of barrier-tool, and has cautious barriers
// and one bug. It draws sparks with two frames in flight, and prints a hash of the pictures.
#include <span>

#include "gpu.h"

namespace {

constexpr std::uint32_t emitter_count = 16;
constexpr std::uint32_t side = 64;
constexpr std::uint32_t picture_bytes = 4 * side * side;

constexpr VkPipelineStageFlags2 all_stages = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT;
constexpr VkAccessFlags2 all_accesses = VK_ACCESS_2_MEMORY_READ_BIT | VK_ACCESS_2_MEMORY_WRITE_BIT;

void full_barrier(VkCommandBuffer commands, VkPipelineStageFlags2 to = all_stages) {
    const VkMemoryBarrier2 entry{
        VK_STRUCTURE_TYPE_MEMORY_BARRIER_2, {}, all_stages, all_accesses, to, all_accesses};
    const VkDependencyInfo info{VK_STRUCTURE_TYPE_DEPENDENCY_INFO, {}, 0, 1, &entry};
    vkCmdPipelineBarrier2(commands, &info);
}

void transition(VkCommandBuffer commands, VkImage image, VkImageLayout before, VkImageLayout after,
                VkPipelineStageFlags2 to = all_stages) {
    const VkImageMemoryBarrier2 entry{
        .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER_2,
        .srcStageMask = all_stages,
        .srcAccessMask = all_accesses,
        .dstStageMask = to,
        .dstAccessMask = all_accesses,
        .oldLayout = before,
        .newLayout = after,
        .image = image,
        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, VK_REMAINING_ARRAY_LAYERS}};
    const VkDependencyInfo info{.sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
                                .imageMemoryBarrierCount = 1,
                                .pImageMemoryBarriers = &entry};
    vkCmdPipelineBarrier2(commands, &info);
}

constexpr VkImageLayout undefined = VK_IMAGE_LAYOUT_UNDEFINED;
constexpr VkImageLayout general = VK_IMAGE_LAYOUT_GENERAL;
constexpr VkImageLayout sampled = VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL;
constexpr VkImageLayout attachment = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL;
constexpr VkImageLayout copied = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;

struct Renderer {
    Renderer() {
        VkImageView all_layers = gpu.view(glow_image, 0, emitter_count);
        for (std::uint32_t emitter = 0; emitter < emitter_count; ++emitter) {
            sets.push_back(
                gpu.set(gpu.buffer("sparks", 1024), gpu.view(glow_image, emitter), all_layers));
        }
    }

    void bind(VkCommandBuffer commands, VkPipelineBindPoint point, std::uint32_t emitter) {
        vkCmdBindDescriptorSets(commands, point, gpu.layout, 0, 1, &sets[emitter], 0, nullptr);
    }

    void move_sparks(VkCommandBuffer commands, std::uint32_t frame) {
        full_barrier(commands);
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, move);
        for (std::uint32_t emitter = 0; emitter < emitter_count; ++emitter) {
            const std::uint32_t step[] = {emitter, frame};
            vkCmdPushConstants(commands, gpu.layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, 8, step);
            bind(commands, VK_PIPELINE_BIND_POINT_COMPUTE, emitter);
            vkCmdDispatch(commands, 1, 1, 1);
            full_barrier(commands);
        }
    }

    void light_glow(VkCommandBuffer commands) {
        full_barrier(commands);
        transition(commands, glow_image, undefined, general);
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, glow);
        for (std::uint32_t emitter = 0; emitter < emitter_count; ++emitter) {
            bind(commands, VK_PIPELINE_BIND_POINT_COMPUTE, emitter);
            vkCmdDispatch(commands, side / 8, side / 8, 1);
            full_barrier(commands);
        }
    }

    void draw_picture(VkCommandBuffer commands) {
        transition(commands, picture_image, undefined, attachment);
        transition(commands, glow_image, general, sampled, VK_PIPELINE_STAGE_2_VERTEX_SHADER_BIT);
        const VkRenderingAttachmentInfo target{.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                               .imageView = picture_view,
                                               .imageLayout = attachment,
                                               .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR};
        const VkRenderingInfo pass{.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                                   .renderArea = {{}, {side, side}},
                                   .layerCount = 1,
                                   .colorAttachmentCount = 1,
                                   .pColorAttachments = &target};
        vkCmdBeginRendering(commands, &pass);
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, composite);
        bind(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, 0);
        vkCmdDraw(commands, 3, 1, 0, 0);
        vkCmdEndRendering(commands);
    }

    void read_back(VkCommandBuffer commands, VkBuffer buffer) const {
        transition(commands, picture_image, attachment, copied);
        const VkBufferImageCopy region{.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                       .imageExtent = {side, side, 1}};
        vkCmdCopyImageToBuffer(commands, picture_image, copied, buffer, 1, &region);
        full_barrier(commands, VK_PIPELINE_STAGE_2_HOST_BIT);
    }

    Gpu gpu;
    VkImage glow_image = gpu.image("glow", side, emitter_count,
                                   VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_SAMPLED_BIT);
    VkImage picture_image = gpu.image(
        "picture", side, 1, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT);
    VkImageView picture_view = gpu.view(picture_image, 0);
    std::vector<VkDescriptorSet> sets;
    VkPipeline move = gpu.compute("move", {
#include "move.comp.inc"
                                          });
    VkPipeline glow = gpu.compute("glow", {
#include "glow.comp.inc"
                                          });
    VkPipeline composite = gpu.graphics("composite",
                                        {
#include "cover.vert.inc"
                                        },
                                        {
#include "composite.frag.inc"
                                        },
                                        side);
};

struct FrameInFlight {
    explicit FrameInFlight(Gpu& gpu)
        : commands(gpu.command_buffer()), fence(gpu.fence()),
          readback(gpu.buffer("readback", picture_bytes, &pixels)) {}

    void* pixels = nullptr;
    VkCommandBuffer commands;
    VkFence fence;
    VkBuffer readback;
};

} // namespace

int main() {
    constexpr std::uint32_t frame_count = 8;
    Renderer renderer;
    Gpu& gpu = renderer.gpu;
    FrameInFlight frames[] = {FrameInFlight(gpu), FrameInFlight(gpu)};
    std::uint32_t hash = 0;
    for (std::uint32_t number = 0; number < frame_count + 2; ++number) {
        const FrameInFlight& frame = frames[number % 2];
        if (number >= 2) {
            require(vkWaitForFences(gpu.device, 1, &frame.fence, VK_TRUE, UINT64_MAX));
            require(vkResetFences(gpu.device, 1, &frame.fence));
            for (const std::uint8_t byte :
                 std::span(static_cast<std::uint8_t*>(frame.pixels), picture_bytes)) {
                hash = hash * 31 + byte;
            }
        }
        if (number < frame_count) {
            const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
            require(vkBeginCommandBuffer(frame.commands, &begin));
            renderer.move_sparks(frame.commands, number);
            renderer.light_glow(frame.commands);
            renderer.draw_picture(frame.commands);
            renderer.read_back(frame.commands, frame.readback);
            require(vkEndCommandBuffer(frame.commands));
            const VkSubmitInfo submit{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                      .commandBufferCount = 1,
                                      .pCommandBuffers = &frame.commands};
            require(vkQueueSubmit(gpu.queue, 1, &submit, frame.fence));
        }
    }
    std::printf("pictures %08x\n", hash);
}
