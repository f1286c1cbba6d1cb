// Work in flight that deals with the host, or with another API.
#include <thread>

#include "tests/capture/layer/scenarios/gpu.h"

namespace scenarios {
namespace {

VkEvent new_event(const Gpu& gpu) {
    const VkEventCreateInfo info{VK_STRUCTURE_TYPE_EVENT_CREATE_INFO};
    VkEvent event{};
    must(vkCreateEvent(gpu.device, &info, nullptr, &event));
    return event;
}

/// Only the event tells the host that it may write to what a copy has read.
void polls_an_event(const Gpu& gpu) {
    const Buffer from = gpu.buffer();
    const Buffer targets[] = {gpu.buffer(), gpu.buffer()};
    VkEvent copied = new_event(gpu);
    VkFence last{};
    for (std::uint32_t round = 0; round < 2; ++round) {
        from.words[0] = round + 1;
        last = gpu.submit(gpu.record([&](VkCommandBuffer commands) {
            copy(commands, from, targets[round]);
            vkCmdSetEvent(commands, copied, VK_PIPELINE_STAGE_TRANSFER_BIT);
            full_barrier(commands);
        }));
        while (vkGetEventStatus(gpu.device, copied) != VK_EVENT_SET) {
            std::this_thread::yield();
        }
        must(vkResetEvent(gpu.device, copied));
    }
    gpu.wait(last);
    expect(targets[0].words[0] == 1 && targets[1].words[0] == 2, "each copy has its own value");
}

template <bool WithBarrier> void writes_after_the_submit(const Gpu& gpu) {
    const Buffer from = gpu.buffer();
    const Buffer to = gpu.buffer();
    VkSemaphore written = gpu.timeline();
    const VkCommandBufferSubmitInfo list{VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, nullptr,
                                         gpu.record([&](VkCommandBuffer commands) {
                                             if (WithBarrier) {
                                                 take_host_writes(commands);
                                             }
                                             copy(commands, from, to);
                                             full_barrier(commands);
                                         })};
    const VkSemaphoreSubmitInfo wait{VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO, nullptr, written, 1,
                                     VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT};
    const VkSubmitInfo2 batch{VK_STRUCTURE_TYPE_SUBMIT_INFO_2, nullptr, 0, 1, &wait, 1, &list};
    must(vkQueueSubmit2(gpu.queue, 1, &batch, {}));
    from.words[0] = 7;
    const VkSemaphoreSignalInfo signal{VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, nullptr, written,
                                       1};
    must(vkSignalSemaphore(gpu.device, &signal));
    must(vkQueueWaitIdle(gpu.queue));
    expect(to.words[0] == 7, "the copy saw the late write");
}

/// The same behind an event, whose wait is the barrier.
template <VkAccessFlags Source> void writes_before_a_host_event(const Gpu& gpu) {
    const Buffer from = gpu.buffer();
    const Buffer to = gpu.buffer();
    VkEvent written = new_event(gpu);
    VkFence done = gpu.submit(gpu.record([&](VkCommandBuffer commands) {
        const VkMemoryBarrier from_host{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, Source,
                                        Source != 0 ? VkAccessFlags{VK_ACCESS_TRANSFER_READ_BIT}
                                                    : 0};
        vkCmdWaitEvents(commands, 1, &written, VK_PIPELINE_STAGE_HOST_BIT,
                        VK_PIPELINE_STAGE_TRANSFER_BIT, 1, &from_host, 0, nullptr, 0, nullptr);
        copy(commands, from, to);
        full_barrier(commands);
    }));
    from.words[0] = 7;
    must(vkSetEvent(gpu.device, written));
    gpu.wait(done);
    expect(to.words[0] == 7, "the copy saw the late write");
}

/// Lends a concurrent buffer out and takes it back. It needs several queue families.
template <std::uint32_t Outside> void lends_a_buffer(const Gpu& gpu) {
    const std::uint32_t families[] = {0, 1};
    const VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                  .size = buffer_bytes,
                                  .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                           VK_BUFFER_USAGE_TRANSFER_DST_BIT,
                                  .sharingMode = VK_SHARING_MODE_CONCURRENT,
                                  .queueFamilyIndexCount = 2,
                                  .pQueueFamilyIndices = families};
    Buffer lent{.memory = gpu.allocate(buffer_bytes)};
    must(vkCreateBuffer(gpu.device, &info, nullptr, &lent.handle));
    must(vkBindBufferMemory(gpu.device, lent.handle, lent.memory, 0));
    const auto pass_on = [&](VkCommandBuffer commands, bool out) {
        const VkBufferMemoryBarrier half{
            .sType = VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER,
            .srcAccessMask = out ? VkAccessFlags{VK_ACCESS_TRANSFER_WRITE_BIT} : 0,
            .dstAccessMask = out ? 0 : VkAccessFlags{VK_ACCESS_TRANSFER_READ_BIT},
            .srcQueueFamilyIndex = out ? VK_QUEUE_FAMILY_IGNORED : Outside,
            .dstQueueFamilyIndex = out ? Outside : VK_QUEUE_FAMILY_IGNORED,
            .buffer = lent.handle,
            .size = VK_WHOLE_SIZE};
        constexpr VkPipelineStageFlags all = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
        vkCmdPipelineBarrier(commands, all, all, 0, 0, nullptr, 1, &half, 0, nullptr);
    };
    gpu.wait(gpu.submit(gpu.record([&](VkCommandBuffer commands) {
        vkCmdFillBuffer(commands, lent.handle, 0, buffer_bytes, 7);
        pass_on(commands, true);
    })));
    const Buffer result = gpu.buffer();
    gpu.run([&](VkCommandBuffer commands) {
        pass_on(commands, false);
        copy(commands, lent, result);
    });
    expect(result.words[0] == 7, "the buffer came back");
}

} // namespace

Scenarios outsider_scenarios() {
    return {{"polls-an-event", {polls_an_event}},
            {"writes-after-the-submit", {writes_after_the_submit<true>}},
            {"writes-after-the-submit-without-a-barrier", {writes_after_the_submit<false>}},
            {"writes-before-an-event", {writes_before_a_host_event<VK_ACCESS_HOST_WRITE_BIT>}},
            {"writes-before-an-event-without-a-barrier", {writes_before_a_host_event<0>}},
            {"lends-to-external", {lends_a_buffer<VK_QUEUE_FAMILY_EXTERNAL>}},
            {"lends-to-foreign", {lends_a_buffer<VK_QUEUE_FAMILY_FOREIGN_EXT>}}};
}

} // namespace scenarios
