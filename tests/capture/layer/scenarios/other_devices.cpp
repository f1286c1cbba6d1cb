// What lavapipe can run only under tests/layer/imitation.
#include <csignal>
#include <cstdlib>
#include <cstring>

#include "tests/capture/layer/scenarios/gpu.h"

namespace scenarios {
namespace {

void hand_over(VkCommandBuffer commands, const Buffer& buffer, std::uint32_t from, std::uint32_t to,
               bool releases) {
    constexpr VkPipelineStageFlags2 all = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT;
    const VkBufferMemoryBarrier2 half{VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER_2,
                                      nullptr,
                                      releases ? all : 0,
                                      releases ? VK_ACCESS_2_TRANSFER_WRITE_BIT : 0,
                                      releases ? 0 : all,
                                      releases ? 0 : VK_ACCESS_2_TRANSFER_READ_BIT,
                                      from,
                                      to,
                                      buffer.handle,
                                      0,
                                      VK_WHOLE_SIZE};
    const VkDependencyInfo info{.sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
                                .bufferMemoryBarrierCount = 1,
                                .pBufferMemoryBarriers = &half};
    vkCmdPipelineBarrier2(commands, &info);
}

/// Bytes pass from the transfer queue over the compute queue to the graphics queue. The host waits
/// for the last alone, and then reuses what the first has read.
template <bool Acquires> void three_queues(const Gpu& gpu) {
    const Buffer first = gpu.buffer();
    for (std::uint32_t round = 1; round <= 2; ++round) {
        first.words[0] = round;
        Buffer from = first;
        VkSemaphore ready{};
        VkFence fence{};
        for (const std::uint32_t family : {2U, 1U, 0U}) {
            const Buffer to =
                family == 0 ? gpu.buffer() : gpu.buffer_in(gpu.allocate(buffer_bytes), 0);
            const Gpu on_family = gpu.with_queue_of(family);
            VkCommandBuffer recorded = on_family.record([&](VkCommandBuffer commands) {
                if (Acquires && family != 2) {
                    hand_over(commands, from, family + 1, family, false);
                }
                copy(commands, from, to);
                family == 0 ? full_barrier(commands)
                            : hand_over(commands, to, family, family - 1, true);
            });
            VkSemaphore done = gpu.semaphore();
            fence = on_family.submit(recorded, ready, done);
            ready = done;
            from = to;
        }
        gpu.wait(fence);
        expect(from.words[0] == round, "the bytes passed through all queues");
    }
}

/// An image is filled on one family, and changes its layout on the way to another, which reads it.
void image_upload(const Gpu& gpu) {
    const Buffer from = gpu.buffer();
    const Buffer to = gpu.buffer();
    const Image image = gpu.image();
    from.words[0] = 7;
    const VkBufferImageCopy all{.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                .imageExtent = {image_size, image_size, 1}};
    const VkImageMemoryBarrier2 half{VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER_2,
                                     nullptr,
                                     VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
                                     VK_ACCESS_2_TRANSFER_WRITE_BIT,
                                     VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
                                     VK_ACCESS_2_TRANSFER_READ_BIT,
                                     VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL,
                                     VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
                                     2,
                                     0,
                                     image.handle,
                                     {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    const VkDependencyInfo handover{.sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
                                    .imageMemoryBarrierCount = 1,
                                    .pImageMemoryBarriers = &half};
    const Gpu uploader = gpu.with_queue_of(2);
    VkSemaphore uploaded = gpu.semaphore();
    VkCommandBuffer upload = uploader.record([&](VkCommandBuffer commands) {
        transition(commands, image, VK_IMAGE_LAYOUT_UNDEFINED, half.oldLayout);
        vkCmdCopyBufferToImage(commands, from.handle, image.handle, half.oldLayout, 1, &all);
        vkCmdPipelineBarrier2(commands, &handover);
    });
    VkCommandBuffer download = gpu.record([&](VkCommandBuffer commands) {
        vkCmdPipelineBarrier2(commands, &handover);
        vkCmdCopyImageToBuffer(commands, image.handle, half.newLayout, to.handle, 1, &all);
        full_barrier(commands);
    });
    uploader.submit(upload, {}, uploaded);
    gpu.wait(gpu.submit(download, uploaded));
    expect(to.words[0] == 7, "the texel passed through both queues");
}

/// The result starts and ends inside an atom, and the program invalidates only after its wait.
void non_coherent(const Gpu& gpu) {
    VkDeviceMemory memory = gpu.allocate(2 * buffer_bytes, VK_MEMORY_PROPERTY_HOST_CACHED_BIT);
    const Buffer from = gpu.buffer_in(memory, 0);
    const Buffer to = gpu.buffer_in(memory, buffer_bytes);
    std::uint32_t* words = gpu.map(memory);
    const VkMappedMemoryRange all{VK_STRUCTURE_TYPE_MAPPED_MEMORY_RANGE, nullptr, memory, 0,
                                  VK_WHOLE_SIZE};
    for (std::uint32_t round = 1; round <= 3; ++round) {
        words[0] = round;
        must(vkFlushMappedMemoryRanges(gpu.device, 1, &all));
        gpu.run([&](VkCommandBuffer commands) {
            const VkBufferCopy part{0, 20, 100};
            vkCmdCopyBuffer(commands, from.handle, to.handle, 1, &part);
        });
        must(vkInvalidateMappedMemoryRanges(gpu.device, 1, &all));
        expect(words[(buffer_bytes + 20) / 4] == round, "the copy arrived");
    }
}

/// Shows frames whose bytes are all the frame's number, with one command buffer for each image.
class Window {
public:
    explicit Window(const Gpu& gpu,
                    VkCompositeAlphaFlagBitsKHR alpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR)
        : gpu_(gpu), alpha_(alpha), texels_(gpu.buffer()) {
        resize(4);
    }

    void resize(std::uint32_t side) {
        must(vkDeviceWaitIdle(gpu_.device));
        const VkSwapchainCreateInfoKHR info{.sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
                                            .minImageCount = 3,
                                            .imageFormat = image_format,
                                            .imageExtent = {side, side},
                                            .imageArrayLayers = 1,
                                            .imageUsage = VK_IMAGE_USAGE_TRANSFER_DST_BIT,
                                            .queueFamilyIndexCount = 2,
                                            .pQueueFamilyIndices = garbage<std::uint32_t>(),
                                            .compositeAlpha = alpha_,
                                            .oldSwapchain = swapchain_};
        must(vkCreateSwapchainKHR(gpu_.device, &info, nullptr, &swapchain_));
        if (info.oldSwapchain != VK_NULL_HANDLE) {
            vkDestroySwapchainKHR(gpu_.device, info.oldSwapchain, nullptr);
        }
        VkImage images[3];
        std::uint32_t count = 3;
        must(vkGetSwapchainImagesKHR(gpu_.device, swapchain_, &count, images));
        for (std::uint32_t i = 0; i < count; ++i) {
            drawn_[i] = gpu_.semaphore();
            draws_[i] = gpu_.record([&](VkCommandBuffer commands) {
                constexpr VkImageLayout target = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
                const VkBufferImageCopy whole{
                    .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                    .imageExtent = {side, side, 1}};
                transition(commands, {images[i]}, VK_IMAGE_LAYOUT_UNDEFINED, target);
                vkCmdCopyBufferToImage(commands, texels_.handle, images[i], target, 1, &whole);
                transition(commands, {images[i]}, target, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
            });
        }
    }

    /// Returns the result of the last wait.
    VkResult show(int frames) {
        for (int i = 0; i < frames; ++i) {
            std::memset(texels_.words, ++frame_, buffer_bytes);
            std::uint32_t index = 0;
            VkSemaphore acquired = gpu_.semaphore();
            must(vkAcquireNextImageKHR(gpu_.device, swapchain_, UINT64_MAX, acquired, {}, &index));
            VkFence fence = gpu_.submit(draws_[index], acquired, drawn_[index]);
            if (const VkResult lost =
                    vkWaitForFences(gpu_.device, 1, &fence, VK_TRUE, UINT64_MAX)) {
                return lost;
            }
            const VkPresentInfoKHR info{VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
                                        nullptr,
                                        1,
                                        &drawn_[index],
                                        1,
                                        &swapchain_,
                                        &index};
            must(vkQueuePresentKHR(gpu_.queue, &info));
        }
        return VK_SUCCESS;
    }

    /// One call presents to both windows, behind one semaphore.
    void show_with(Window& other) {
        const VkSwapchainKHR swapchains[] = {swapchain_, other.swapchain_};
        std::uint32_t indices[2];
        VkSemaphore drawn = gpu_.semaphore();
        VkFence last{};
        for (Window* window : {this, &other}) {
            std::memset(window->texels_.words, ++frame_, buffer_bytes);
            std::uint32_t& index = indices[window == this ? 0 : 1];
            VkSemaphore acquired = gpu_.semaphore();
            must(vkAcquireNextImageKHR(gpu_.device, window->swapchain_, UINT64_MAX, acquired, {},
                                       &index));
            last = gpu_.submit(window->draws_[index], acquired,
                               window == this ? VkSemaphore{} : drawn);
        }
        const VkPresentInfoKHR info{
            VK_STRUCTURE_TYPE_PRESENT_INFO_KHR, nullptr, 1, &drawn, 2, swapchains, indices};
        must(vkQueuePresentKHR(gpu_.queue, &info));
        gpu_.wait(last);
    }

private:
    const Gpu& gpu_;
    VkCompositeAlphaFlagBitsKHR alpha_;
    Buffer texels_;
    VkSwapchainKHR swapchain_{};
    VkCommandBuffer draws_[3]{};
    VkSemaphore drawn_[3]{};
    int frame_ = 0;
};

void resizes(const Gpu& gpu) {
    Window window(gpu);
    must(window.show(7));
    window.resize(8);
    must(window.show(3));
}

void two_windows(const Gpu& gpu) {
    Window opaque(gpu);
    Window translucent(gpu, VK_COMPOSITE_ALPHA_PRE_MULTIPLIED_BIT_KHR);
    for (int frame = 0; frame < 5; ++frame) {
        opaque.show_with(translucent);
    }
}

/// One image stays on the first family. The other goes on to the second.
void images_on_two_families(const Gpu& gpu) {
    const Image images[] = {gpu.image(), gpu.image()};
    gpu.run([&](VkCommandBuffer commands) {
        for (const Image& image : images) {
            transition(commands, image, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
        }
    });
    gpu.with_queue_of(1).run([&](VkCommandBuffer commands) {
        transition(commands, images[1], VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
    });
}

void killed_between_frames(const Gpu& gpu) {
    must(Window(gpu).show(10));
    std::raise(SIGKILL);
}

template <bool Crashes> void driver_fails(const Gpu& gpu) {
    Window window(gpu);
    must(window.show(10));
    setenv("IMITATION_FAULT", Crashes ? "crash" : "loss", 1);
    expect(window.show(1) == VK_ERROR_DEVICE_LOST, "the device is lost");
    std::abort();
}

} // namespace

Scenarios other_device_scenarios() {
    const Extensions swapchains{VK_KHR_SWAPCHAIN_EXTENSION_NAME};
    return {{"three-queues", {three_queues<true>}},
            {"three-queues-without-acquires", {three_queues<false>}},
            {"image-upload", {image_upload}},
            {"non-coherent", {non_coherent}},
            {"images-on-two-families", {images_on_two_families}},
            {"two-windows", {two_windows, swapchains}},
            {"resizes", {resizes, swapchains}},
            {"killed-between-frames", {killed_between_frames, swapchains}},
            {"driver-crashes", {driver_fails<true>, swapchains}},
            {"loses-its-device", {driver_fails<false>, swapchains}}};
}

} // namespace scenarios
