// Swapchains, whose images become ordinary images with acquires and presents between their uses.
#include <cstdio>

#include "capture/layer/calls/frame_hashes.h"
#include "capture/layer/state/capture.h"
#include "format/formats.h"
#include "platform/stack.h"

namespace barrier::layer {
namespace {

ImageId swapchain_image(Capture& capture, VkSwapchainKHR swapchain, std::uint32_t index) {
    // A program may ask for the images only after its first acquire.
    if (index >= capture.queues.swapchains.get(swapchain).images.size()) {
        const Device& device = capture.device;
        std::uint32_t count = 0;
        device.next.GetSwapchainImagesKHR(device.handle, swapchain, &count, nullptr);
        std::vector<VkImage> images(count);
        device.next.GetSwapchainImagesKHR(device.handle, swapchain, &count, images.data());
        get_swapchain_images(capture, swapchain, &count, images.data());
    }
    return capture.resources.images.get(capture.queues.swapchains.get(swapchain).images.at(index))
        .id;
}

Image describe_images(const VkSwapchainCreateInfoKHR& info) {
    const bool is_mutable = (info.flags & VK_SWAPCHAIN_CREATE_MUTABLE_FORMAT_BIT_KHR) != 0;
    return {.format = static_cast<Format>(info.imageFormat),
            .extent = {info.imageExtent.width, info.imageExtent.height, 1},
            .layers = info.imageArrayLayers,
            .usage = known_flags<ImageUsage>(info.imageUsage),
            .flags = is_mutable ? ImageCreate::MutableFormat | ImageCreate::ExtendedUsage
                                : ImageCreate::None,
            .concurrent = info.imageSharingMode == VK_SHARING_MODE_CONCURRENT,
            .presentable = true,
            .opaque = info.compositeAlpha == VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR};
}

bool can_copy_frames(const Device& device, VkSurfaceKHR surface) {
    VkSurfaceCapabilitiesKHR abilities{};
    device.surface_capabilities(device.physical, surface, &abilities);
    if ((abilities.supportedUsageFlags & VK_IMAGE_USAGE_TRANSFER_SRC_BIT) == 0) {
        std::fputs("barrier-tool: this window's frames can't be read, so they get no hashes\n",
                   stderr);
        return false;
    }
    return true;
}

/// Empty if none of them is to be hashed.
std::vector<PresentedImage> images_to_hash(Capture& capture, const VkPresentInfoKHR& info) {
    std::vector<PresentedImage> images(
        capture.settings.hash_frames && capture.file.prelude() == nullptr ? info.swapchainCount
                                                                          : 0);
    for (std::size_t i = 0; i < images.size(); ++i) {
        const SwapchainState& swapchain = capture.queues.swapchains.get(info.pSwapchains[i]);
        const Image& like = swapchain.description;
        if (swapchain.is_hashed) {
            images[i] = {swapchain.images.at(info.pImageIndices[i]),
                         std::bit_cast<VkExtent3D>(like.extent),
                         packed_size(like.format, Aspect::Color, like.extent)};
        }
    }
    return images;
}

/// Its fences and ids tell the host that the work which it waited for has finished.
void note_what_tells_of_the_present(Capture& capture, const VkPresentInfoKHR& info) {
    constexpr std::size_t most_presents = 64;
    std::vector<QueuePoint> work;
    for (VkSemaphore handle : items(info.pWaitSemaphores, info.waitSemaphoreCount)) {
        for (const auto& [value, signal] : capture.queues.semaphores.get(handle).signals) {
            work.push_back(signal);
        }
    }
    const auto* fences = find_in_chain<VkSwapchainPresentFenceInfoEXT>(
        info.pNext, VK_STRUCTURE_TYPE_SWAPCHAIN_PRESENT_FENCE_INFO_EXT);
    const auto* ids = find_in_chain<VkPresentIdKHR>(info.pNext, VK_STRUCTURE_TYPE_PRESENT_ID_KHR);
    const std::uint64_t* numbers = ids != nullptr ? ids->pPresentIds : nullptr;
#ifdef VK_KHR_present_id2
    if (const auto* newer =
            find_in_chain<VkPresentId2KHR>(info.pNext, VK_STRUCTURE_TYPE_PRESENT_ID_2_KHR)) {
        numbers = newer->pPresentIds;
    }
#endif
    for (std::uint32_t i = 0; i < info.swapchainCount; ++i) {
        if (fences != nullptr && fences->pFences[i] != VK_NULL_HANDLE) {
            capture.queues.fences.add(fences->pFences[i], {work});
        }
        auto& presents = capture.queues.swapchains.get(info.pSwapchains[i]).presents;
        if (numbers != nullptr && numbers[i] != 0) {
            presents.emplace_back(numbers[i], work);
        }
        if (presents.size() > most_presents) {
            presents.pop_front();
        }
    }
}

void record_present(Capture& capture, VkQueue queue, const VkPresentInfoKHR& info,
                    std::span<const std::uint64_t> hashes) {
    const FrameEnd::Kind chosen = capture.settings.frame_end.kind;
    // A program may mark both its last submission and its present.
    const bool is_boundary = ends_frame_by_boundary(capture, capture.noting_hidden(info).pNext) &&
                             std::exchange(capture.has_unmarked_work, false);
    Present present{.queue = capture.queues.ids.get(queue),
                    .site = capture.site(),
                    .ends_frame = is_boundary || chosen == FrameEnd::Presents ||
                                  (chosen == FrameEnd::Automatic && !capture.has_frame_boundaries)};
    note_what_tells_of_the_present(capture, info);
    capture.queues.states.at(present.queue).presented_since_idle = true;
    for (VkSemaphore semaphore : items(info.pWaitSemaphores, info.waitSemaphoreCount)) {
        if (const SemaphoreId id = take_wait(capture, semaphore, 0); id != SemaphoreId::None) {
            present.waits.push_back(id);
        }
    }
    for (std::uint32_t i = 0; i < info.swapchainCount && !capture.file.has_ended(); ++i) {
        present.image = swapchain_image(capture, info.pSwapchains[i], info.pImageIndices[i]);
        present.hash = hashes.empty() ? 0 : hashes[i];
        capture.builder.write(present);
        // A binary semaphore's signal can be consumed only once.
        present.waits.clear();
    }
    retire_spent_semaphores(capture);
    capture.end_frame(true);
}

} // namespace

VKAPI_ATTR VkResult VKAPI_CALL create_swapchain(VkDevice handle,
                                                const VkSwapchainCreateInfoKHR* info,
                                                const VkAllocationCallbacks* allocator,
                                                VkSwapchainKHR* swapchain) {
    Device& device = device_of(handle);
    bool is_hashed = false;
    record_call(device, {}, [&](Capture& capture) { is_hashed = capture.settings.hash_frames; });
    is_hashed = is_hashed && can_copy_frames(device, info->surface);
    VkSwapchainCreateInfoKHR passed = *info;
    passed.imageUsage |= is_hashed ? VK_IMAGE_USAGE_TRANSFER_SRC_BIT : 0;
    const VkResult result = device.next.CreateSwapchainKHR(handle, &passed, allocator, swapchain);
    if (took_effect(result)) {
        record_call(device, {}, [&](Capture& capture) {
            capture.queues.swapchains.add(
                *swapchain, {describe_images(capture.noting_hidden(*info)), is_hashed});
        });
    }
    return device.returned(result);
}

void destroy_swapchain(Capture& capture, VkSwapchainKHR handle) {
    if (const SwapchainState* swapchain = capture.queues.swapchains.find(handle)) {
        for (VkImage image : swapchain->images) {
            destroy_image(capture, image);
        }
        capture.queues.swapchains.erase(handle);
    }
}

void get_swapchain_images(Capture& capture, VkSwapchainKHR handle, std::uint32_t* count,
                          VkImage* images) {
    SwapchainState& swapchain = capture.queues.swapchains.get(handle);
    for (std::size_t i = swapchain.images.size(); images != nullptr && i < *count; ++i) {
        Image& image = capture.resources.images.add(images[i], swapchain.description);
        image.name = "swapchain image " + std::to_string(i);
        image.id = capture.builder.define(image);
        swapchain.images.push_back(images[i]);
    }
}

void acquire_next_image(Capture& capture, VkSwapchainKHR swapchain, std::uint64_t /*timeout*/,
                        VkSemaphore semaphore, VkFence fence, std::uint32_t* index) {
    Acquire acquire{.image = swapchain_image(capture, swapchain, *index), .site = capture.site()};
    if (capture.queues.semaphores.find(semaphore) != nullptr) {
        SemaphoreState& state = take_signal(capture, semaphore);
        acquire.semaphore = state.id;
        state.signals.clear();
    }
    if (fence != VK_NULL_HANDLE) {
        capture.queues.fences.add(fence, {.acquired = acquire.image});
    }
    capture.builder.write(acquire);
}

void acquire_next_image2(Capture& capture, const VkAcquireNextImageInfoKHR* info,
                         std::uint32_t* index) {
    acquire_next_image(capture, info->swapchain, info->timeout, info->semaphore, info->fence,
                       index);
}

VKAPI_ATTR VkResult VKAPI_CALL queue_present(VkQueue queue, const VkPresentInfoKHR* info) {
    Device& device = device_of(queue);
    auto queues = device.use_queues();
    std::vector<PresentedImage> images;
    std::uint32_t family = 0;
    record_call(device, {}, [&](Capture& capture) {
        family = capture.queues.states.at(capture.queues.ids.get(queue)).family;
        constexpr VkQueueFlags copies =
            VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT;
        if ((capture.families.at(family).queueFlags & copies) != 0) {
            images = images_to_hash(capture, *info);
        }
    });
    VkPresentInfoKHR passed = *info;
    std::vector<std::uint64_t> hashes;
    if (!images.empty()) {
        hashes = hash_frames(device, queue, family,
                             items(info->pWaitSemaphores, info->waitSemaphoreCount), images);
        passed.waitSemaphoreCount = hashes.empty() ? info->waitSemaphoreCount : 0;
    }
    record_call(device, BARRIER_CALLER(),
                [&](Capture& capture) { record_present(capture, queue, *info, hashes); });
    const VkResult result = device.next.QueuePresentKHR(queue, &passed);
    queues.unlock();
    if (device.is_waiting) {
        const std::lock_guard turn(device.submit_mutex);
        start_if_due(device);
    }
    return device.returned(result);
}

} // namespace barrier::layer
