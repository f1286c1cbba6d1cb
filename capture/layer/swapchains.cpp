// Swapchains, whose images become ordinary images with acquires and presents between their uses.
#include "capture/layer/capture.h"
#include "capture/layer/device.h"

namespace barrier::layer {
namespace {

ImageId swapchain_image(Capture& capture, VkSwapchainKHR swapchain, std::uint32_t index) {
    // A program may ask for the images only after its first acquire.
    if (index >= capture.swapchains.get(swapchain).images.size()) {
        const Device& device = capture.device;
        std::uint32_t count = 0;
        device.next.GetSwapchainImagesKHR(device.handle, swapchain, &count, nullptr);
        std::vector<VkImage> images(count);
        device.next.GetSwapchainImagesKHR(device.handle, swapchain, &count, images.data());
        get_swapchain_images(capture, swapchain, &count, images.data());
    }
    return capture.images.get(capture.swapchains.get(swapchain).images.at(index)).id;
}

} // namespace

void create_swapchain(Capture& capture, const VkSwapchainCreateInfoKHR* info,
                      VkSwapchainKHR* handle) {
    const bool is_mutable = (info->flags & VK_SWAPCHAIN_CREATE_MUTABLE_FORMAT_BIT_KHR) != 0;
    capture.swapchains.add(
        *handle, {{.format = static_cast<Format>(info->imageFormat),
                   .extent = {info->imageExtent.width, info->imageExtent.height, 1},
                   .layers = info->imageArrayLayers,
                   .usage = known_flags<ImageUsage>(info->imageUsage),
                   .flags = is_mutable ? ImageCreate::MutableFormat | ImageCreate::ExtendedUsage
                                       : ImageCreate::None,
                   .concurrent = info->imageSharingMode == VK_SHARING_MODE_CONCURRENT,
                   .presentable = true}});
}

void destroy_swapchain(Capture& capture, VkSwapchainKHR handle) {
    if (const SwapchainState* swapchain = capture.swapchains.find(handle)) {
        for (VkImage image : swapchain->images) {
            destroy_image(capture, image);
        }
        capture.swapchains.erase(handle);
    }
}

void get_swapchain_images(Capture& capture, VkSwapchainKHR handle, std::uint32_t* count,
                          VkImage* images) {
    SwapchainState& swapchain = capture.swapchains.get(handle);
    for (std::size_t i = swapchain.images.size(); images != nullptr && i < *count; ++i) {
        Image& image = capture.images.add(images[i], swapchain.description);
        image.name = "swapchain image " + std::to_string(i);
        image.id = capture.builder.define(image);
        swapchain.images.push_back(images[i]);
    }
}

void acquire_next_image(Capture& capture, VkSwapchainKHR swapchain, std::uint64_t /*timeout*/,
                        VkSemaphore semaphore, VkFence fence, std::uint32_t* index) {
    Acquire acquire{.image = swapchain_image(capture, swapchain, *index), .site = capture.site()};
    if (SemaphoreState* state = capture.semaphores.find(semaphore)) {
        acquire.semaphore = state->id;
        state->signals.clear();
    }
    if (fence != VK_NULL_HANDLE) {
        capture.fences.add(fence, {.acquired = acquire.image});
    }
    capture.builder.write(acquire);
}

void acquire_next_image2(Capture& capture, const VkAcquireNextImageInfoKHR* info,
                         std::uint32_t* index) {
    acquire_next_image(capture, info->swapchain, info->timeout, info->semaphore, info->fence,
                       index);
}

void queue_present(Capture& capture, VkQueue queue, const VkPresentInfoKHR* info) {
    Present present{.queue = capture.queue_ids.get(queue), .site = capture.site()};
    capture.queues.at(present.queue).presented_since_idle = true;
    for (VkSemaphore semaphore : items(info->pWaitSemaphores, info->waitSemaphoreCount)) {
        present.waits.push_back(capture.semaphores.get(semaphore).id);
    }
    for (std::uint32_t i = 0; i < info->swapchainCount && !capture.finished; ++i) {
        present.image = swapchain_image(capture, info->pSwapchains[i], info->pImageIndices[i]);
        capture.builder.write(present);
        // A binary semaphore's signal can be consumed only once.
        present.waits.clear();
        capture.end_frame();
    }
}

} // namespace barrier::layer
