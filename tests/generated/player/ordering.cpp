#include <string>
#include <vector>

#include "tests/generated/player/player.h"

namespace generated {
namespace {

/// One call's barriers, in the forms of both versions of the API.
struct Barriers {
    explicit Barriers(const Player& player) {
        for (std::uint32_t left = number(); left != 0; --left) {
            add(player);
        }
    }

    void add(const Player& player) {
        const VkMemoryBarrier2 masks{VK_STRUCTURE_TYPE_MEMORY_BARRIER_2,
                                     nullptr,
                                     next<VkFlags64>(),
                                     next<VkFlags64>(),
                                     next<VkFlags64>(),
                                     next<VkFlags64>()};
        source |= static_cast<VkFlags>(masks.srcStageMask);
        target |= static_cast<VkFlags>(masks.dstStageMask);
        const auto from = static_cast<VkFlags>(masks.srcAccessMask);
        const auto to = static_cast<VkFlags>(masks.dstAccessMask);
        const std::string resource = word();
        if (resource == "-") {
            memory2.push_back(masks);
            memory.push_back({VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, from, to});
            return;
        }
        const std::uint32_t first = number();
        const std::uint32_t cells = number();
        const auto before = choice<VkImageLayout>();
        const auto after = choice<VkImageLayout>();
        const std::uint32_t any = VK_QUEUE_FAMILY_IGNORED;
        if (player.buffers.contains(resource)) {
            VkBuffer buffer = player.buffers.at(resource);
            buffers2.push_back({VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER_2, nullptr,
                                masks.srcStageMask, masks.srcAccessMask, masks.dstStageMask,
                                masks.dstAccessMask, any, any, buffer, first * cell_bytes,
                                cells * cell_bytes});
            buffers.push_back({VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER, nullptr, from, to, any, any,
                               buffer, first * cell_bytes, cells * cell_bytes});
            return;
        }
        const Image& image = player.images.at(resource);
        const VkImageSubresourceRange range{image.aspect, 0, 1, first, cells};
        images2.push_back({VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER_2, nullptr, masks.srcStageMask,
                           masks.srcAccessMask, masks.dstStageMask, masks.dstAccessMask, before,
                           after, any, any, image.handle, range});
        images.push_back({VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER, nullptr, from, to, before, after,
                          any, any, image.handle, range});
    }

    [[nodiscard]] VkDependencyInfo info() const {
        return {VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
                nullptr,
                flags,
                count(memory2),
                memory2.data(),
                count(buffers2),
                buffers2.data(),
                count(images2),
                images2.data()};
    }

    std::uint32_t version = number();
    VkDependencyFlags flags = number();
    VkPipelineStageFlags source = 0;
    VkPipelineStageFlags target = 0;
    std::vector<VkMemoryBarrier> memory;
    std::vector<VkMemoryBarrier2> memory2;
    std::vector<VkBufferMemoryBarrier> buffers;
    std::vector<VkBufferMemoryBarrier2> buffers2;
    std::vector<VkImageMemoryBarrier> images;
    std::vector<VkImageMemoryBarrier2> images2;
};

using Semaphores = std::vector<VkSemaphoreSubmitInfo>;

void submit_version_1(VkQueue queue, const Semaphores& waits, VkCommandBuffer commands,
                      const Semaphores& signals, VkFence fence) {
    std::vector<VkSemaphore> awaited;
    std::vector<VkPipelineStageFlags> stages;
    for (const VkSemaphoreSubmitInfo& wait : waits) {
        awaited.push_back(wait.semaphore);
        stages.push_back(static_cast<VkFlags>(wait.stageMask));
    }
    std::vector<VkSemaphore> signalled;
    for (const VkSemaphoreSubmitInfo& signal : signals) {
        signalled.push_back(signal.semaphore);
    }
    const VkSubmitInfo info{VK_STRUCTURE_TYPE_SUBMIT_INFO,
                            nullptr,
                            count(awaited),
                            awaited.data(),
                            stages.data(),
                            1,
                            &commands,
                            count(signalled),
                            signalled.data()};
    must(vkQueueSubmit(queue, 1, &info, fence));
}

} // namespace

VkCommandBuffer Player::commands() {
    if (recording == VK_NULL_HANDLE) {
        const VkCommandBufferAllocateInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                               nullptr, pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
        must(vkAllocateCommandBuffers(device, &info, &recording));
        name(VK_OBJECT_TYPE_COMMAND_BUFFER, recording, program);
        const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
        must(vkBeginCommandBuffer(recording, &begin));
    }
    return recording;
}

VkSemaphore Player::semaphore(const std::string& text) {
    if (!semaphores.contains(text)) {
        const VkSemaphoreCreateInfo info{VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
        must(vkCreateSemaphore(device, &info, nullptr, &semaphores[text]));
        name(VK_OBJECT_TYPE_SEMAPHORE, semaphores[text], text);
    }
    return semaphores[text];
}

VkEvent Player::event(const std::string& text) {
    if (!events.contains(text)) {
        const VkEventCreateInfo info{VK_STRUCTURE_TYPE_EVENT_CREATE_INFO};
        must(vkCreateEvent(device, &info, nullptr, &events[text]));
        name(VK_OBJECT_TYPE_EVENT, events[text], text);
    }
    return events[text];
}

void Player::barrier() {
    const Barriers given(*this);
    if (given.version == 2) {
        const VkDependencyInfo info = given.info();
        vkCmdPipelineBarrier2(commands(), &info);
    } else {
        vkCmdPipelineBarrier(commands(), given.source, given.target, given.flags,
                             count(given.memory), given.memory.data(), count(given.buffers),
                             given.buffers.data(), count(given.images), given.images.data());
    }
}

void Player::set_event() {
    VkEvent handle = event(word());
    const Barriers given(*this);
    if (given.version == 2) {
        const VkDependencyInfo info = given.info();
        vkCmdSetEvent2(commands(), handle, &info);
    } else {
        vkCmdSetEvent(commands(), handle, given.source);
    }
}

void Player::wait_event() {
    VkEvent handle = event(word());
    const Barriers given(*this);
    if (given.version == 2) {
        const VkDependencyInfo info = given.info();
        vkCmdWaitEvents2(commands(), 1, &handle, &info);
    } else {
        vkCmdWaitEvents(commands(), 1, &handle, given.source, given.target, count(given.memory),
                        given.memory.data(), count(given.buffers), given.buffers.data(),
                        count(given.images), given.images.data());
    }
}

void Player::submit() {
    const auto read_semaphore = [&] {
        return VkSemaphoreSubmitInfo{VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO, nullptr,
                                     semaphore(word()), 0, next<VkFlags64>()};
    };
    const std::uint32_t version = number();
    const Semaphores waits = list_of(read_semaphore);
    const Semaphores signals = list_of(read_semaphore);
    VkFence fence{};
    if (const bool host_waits = number() != 0; host_waits) {
        const VkFenceCreateInfo info{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
        must(vkCreateFence(device, &info, nullptr, &fence));
    }
    must(vkEndCommandBuffer(commands()));
    if (version == 2) {
        const VkCommandBufferSubmitInfo list{VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, nullptr,
                                             recording};
        const VkSubmitInfo2 info{VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
                                 nullptr,
                                 0,
                                 count(waits),
                                 waits.data(),
                                 1,
                                 &list,
                                 count(signals),
                                 signals.data()};
        must(vkQueueSubmit2(queue, 1, &info, fence));
    } else {
        submit_version_1(queue, waits, recording, signals, fence);
    }
    recording = VK_NULL_HANDLE;
    if (fence != VK_NULL_HANDLE) {
        must(vkWaitForFences(device, 1, &fence, VK_TRUE, UINT64_MAX));
    }
}

void Player::acquire() {
    const std::string text = word();
    VkSwapchainKHR swapchain = swapchains.at(text);
    std::uint32_t length = 0;
    must(vkGetSwapchainImagesKHR(device, swapchain, &length, nullptr));
    std::vector<VkImage> all(length);
    must(vkGetSwapchainImagesKHR(device, swapchain, &length, all.data()));
    std::uint32_t index = 0;
    must(vkAcquireNextImageKHR(device, swapchain, UINT64_MAX, semaphore(word()), {}, &index));
    images[text] = {all[index], VK_FORMAT_R8G8B8A8_UNORM, VK_IMAGE_ASPECT_COLOR_BIT, index, text};
    name(VK_OBJECT_TYPE_IMAGE, all[index], text);
}

void Player::present() {
    const std::string text = word();
    const std::vector<VkSemaphore> waits = list_of([&] { return semaphore(word()); });
    const VkPresentInfoKHR info{VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
                                nullptr,
                                count(waits),
                                waits.data(),
                                1,
                                &swapchains.at(text),
                                &images.at(text).index_in_swapchain};
    must(vkQueuePresentKHR(queue, &info));
}

} // namespace generated
