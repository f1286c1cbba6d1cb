// Programs of many frames, for late starts and for the ways in which a frame may end.
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include <malloc.h>
#include <unistd.h>

#include "tests/capture/layer/scenarios/gpu.h"

namespace scenarios {
namespace {

/// Each frame reads back what the device was given some frames before, through a buffer and an
/// image that the host never maps. The image's two layers stay in different layouts, and one
/// command buffer and one semaphore's signal are always older than their frame.
class Conveyor {
public:
    explicit Conveyor(const Gpu& gpu)
        : gpu_(gpu), kept_(gpu.buffer_in(gpu.allocate(buffer_bytes), 0)), result_(gpu.buffer()),
          image_(gpu.image(VK_IMAGE_TILING_OPTIMAL, 2)), between_(gpu.semaphore()) {
        shift_ = gpu.record([&](VkCommandBuffer commands) { shift(commands); });
        gpu.submit(gpu.record([&](VkCommandBuffer commands) {
            const VkClearColorValue black{};
            const VkImageSubresourceRange both{VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 2};
            vkCmdFillBuffer(commands, kept_.handle, 0, buffer_bytes, 0);
            transition(commands, image_, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
            vkCmdClearColorImage(commands, image_.handle, VK_IMAGE_LAYOUT_GENERAL, &black, 1,
                                 &both);
            change_second_layer(commands, VK_IMAGE_LAYOUT_GENERAL,
                                VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
        }),
                   {}, between_);
    }

    void frame(std::uint32_t number) const {
        gpu_.submit(shift_, between_);
        gpu_.wait(gpu_.submit(gpu_.record([&](VkCommandBuffer commands) {
            if (std::getenv("RACY") != nullptr) {
                vkCmdFillBuffer(commands, kept_.handle, 0, 64, number);
            }
            vkCmdFillBuffer(commands, kept_.handle, 0, 64, number);
            full_barrier(commands);
        }),
                              {}, between_));
        expect(result_.words[0] == (number > 3 ? number - 3 : 0),
               "the number of three frames ago arrived");
    }

    /// Creates nothing that it doesn't destroy.
    void repeat(int frames) const {
        const VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                .commandBufferCount = 1,
                                .pCommandBuffers = &shift_};
        for (int frame = 0; frame < frames; ++frame) {
            const Buffer passing = gpu_.buffer_in(kept_.memory, 0);
            must(vkQueueSubmit(gpu_.queue, 1, &info, {}));
            must(vkQueueWaitIdle(gpu_.queue));
            vkDestroyBuffer(gpu_.device, passing.handle, nullptr);
        }
    }

private:
    void change_second_layer(VkCommandBuffer commands, VkImageLayout from, VkImageLayout to) const {
        const VkImageMemoryBarrier change{VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                          nullptr,
                                          VK_ACCESS_TRANSFER_WRITE_BIT,
                                          VK_ACCESS_TRANSFER_READ_BIT |
                                              VK_ACCESS_TRANSFER_WRITE_BIT,
                                          from,
                                          to,
                                          VK_QUEUE_FAMILY_IGNORED,
                                          VK_QUEUE_FAMILY_IGNORED,
                                          image_.handle,
                                          {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 1, 1}};
        constexpr VkPipelineStageFlags transfer = VK_PIPELINE_STAGE_TRANSFER_BIT;
        vkCmdPipelineBarrier(commands, transfer, transfer, 0, 0, nullptr, 0, nullptr, 1, &change);
    }

    void shift(VkCommandBuffer commands) const {
        constexpr VkImageSubresourceLayers first{VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1};
        constexpr VkImageSubresourceLayers second{VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 1};
        constexpr VkExtent3D extent{image_size, image_size, 1};
        constexpr VkImageLayout source = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;
        constexpr VkImageLayout general = VK_IMAGE_LAYOUT_GENERAL;
        const VkBufferImageCopy out{.imageSubresource = second, .imageExtent = extent};
        const VkImageCopy across{first, {}, second, {}, extent};
        const VkBufferImageCopy in{.imageSubresource = first, .imageExtent = extent};
        full_barrier(commands);
        vkCmdCopyImageToBuffer(commands, image_.handle, source, result_.handle, 1, &out);
        change_second_layer(commands, source, general);
        vkCmdCopyImage(commands, image_.handle, general, image_.handle, general, 1, &across);
        change_second_layer(commands, general, source);
        vkCmdCopyBufferToImage(commands, kept_.handle, image_.handle, general, 1, &in);
        full_barrier(commands);
    }

    const Gpu& gpu_;
    Buffer kept_;
    Buffer result_;
    Image image_;
    VkSemaphore between_;
    VkCommandBuffer shift_{};
};

void thirty_frames(const Gpu& gpu) {
    const Conveyor conveyor(gpu);
    for (std::uint32_t number = 1; number <= 30; ++number) {
        conveyor.frame(number);
    }
}

void never_ends(const Gpu& gpu) {
    thirty_frames(gpu);
    for (;;) {
        pause();
    }
}

/// Signals `capture` after its tenth frame, and goes on once that has told the layer.
void triggers_itself(const Gpu& gpu) {
    const Conveyor conveyor(gpu);
    for (std::uint32_t number = 1; number <= 20; ++number) {
        conveyor.frame(number);
        if (number == 10) {
            kill(getppid(), SIGUSR1);
            while (access(std::getenv("BARRIER_CAPTURE_TRIGGER"), F_OK) != 0) {
                usleep(1000);
            }
        }
    }
}

void prints_growth(const Gpu& gpu) {
    const Conveyor conveyor(gpu);
    conveyor.repeat(200);
    const std::size_t before = mallinfo2().uordblks;
    conveyor.repeat(2000);
    std::printf("%ld", static_cast<long>(mallinfo2().uordblks - before));
}

/// Five frames of three waits each. The last submission of each has a label, a readback, and with
/// the extension a frame boundary.
template <bool HasBoundaries> void waits_thrice(const Gpu& gpu) {
    const Buffer kept = gpu.buffer_in(gpu.allocate(buffer_bytes), 0);
    const Buffer result = gpu.buffer();
    for (std::uint32_t number = 1; number <= 5; ++number) {
        for (int part = 0; part < 2; ++part) {
            gpu.run([&](VkCommandBuffer commands) {
                vkCmdFillBuffer(commands, kept.handle, 0, buffer_bytes, number);
            });
        }
        VkCommandBuffer last = gpu.record([&](VkCommandBuffer commands) {
            const VkDebugUtilsLabelEXT label{VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, nullptr,
                                             "done"};
            copy(commands, kept, result);
            EXTENSION(gpu, vkCmdInsertDebugUtilsLabelEXT)(commands, &label);
            full_barrier(commands);
        });
        VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                          .commandBufferCount = 1,
                          .pCommandBuffers = &last};
#ifdef VK_VERSION_1_4
        const VkFrameBoundaryEXT boundary{VK_STRUCTURE_TYPE_FRAME_BOUNDARY_EXT, nullptr,
                                          VK_FRAME_BOUNDARY_FRAME_END_BIT_EXT, number};
        info.pNext = HasBoundaries ? &boundary : nullptr;
#endif
        must(vkQueueSubmit(gpu.queue, 1, &info, {}));
        const VkDebugUtilsLabelEXT on_queue{VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, nullptr,
                                            "submitted"};
        EXTENSION(gpu, vkQueueInsertDebugUtilsLabelEXT)(gpu.queue, &on_queue);
        must(vkQueueWaitIdle(gpu.queue));
        expect(result.words[0] == number, "the frame arrived");
    }
}

/// Uploads to four buffers of one large mapping. It shows interest in the last three: by a barrier,
/// by an invalidation, and by a usage that serves no draw.
void maps_a_block(const Gpu& gpu) {
    VkDeviceMemory block = gpu.allocate(1 << 20);
    std::ignore = gpu.map(block);
    const Buffer staging = gpu.buffer();
    Buffer targets[4];
    for (std::uint32_t i = 0; i < 4; ++i) {
        const VkBufferCreateInfo info{VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, nullptr, 0,
                                      buffer_bytes,
                                      VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                                          (i < 3 ? VkFlags{VK_BUFFER_USAGE_VERTEX_BUFFER_BIT} : 0)};
        must(vkCreateBuffer(gpu.device, &info, nullptr, &targets[i].handle));
        must(vkBindBufferMemory(gpu.device, targets[i].handle, block, i * buffer_bytes));
    }
    gpu.wait(gpu.submit(gpu.record([&](VkCommandBuffer commands) {
        for (const Buffer& target : targets) {
            copy(commands, staging, target);
        }
        const VkBufferMemoryBarrier to_host{VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER,
                                            nullptr,
                                            VK_ACCESS_TRANSFER_WRITE_BIT,
                                            VK_ACCESS_HOST_READ_BIT,
                                            0,
                                            0,
                                            targets[1].handle,
                                            0,
                                            VK_WHOLE_SIZE};
        vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT,
                             0, 0, nullptr, 1, &to_host, 0, nullptr);
    })));
    const VkMappedMemoryRange third{VK_STRUCTURE_TYPE_MAPPED_MEMORY_RANGE, nullptr, block,
                                    2 * buffer_bytes, buffer_bytes};
    must(vkInvalidateMappedMemoryRanges(gpu.device, 1, &third));
}

} // namespace

Scenarios frame_scenarios() {
    return {{"thirty-frames", {thirty_frames}},
            {"never-ends", {never_ends}},
            {"triggers-itself", {triggers_itself}},
            {"prints-growth", {prints_growth}},
            {"waits-thrice", {waits_thrice<false>, {VK_KHR_SWAPCHAIN_EXTENSION_NAME}}},
            {"marks-boundaries", {waits_thrice<true>, {"VK_EXT_frame_boundary"}}},
            {"maps-a-block", {maps_a_block}}};
}

} // namespace scenarios
