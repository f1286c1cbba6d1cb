// Ways in which a program orders its work.
#include <atomic>
#include <fstream>
#include <mutex>
#include <string>
#include <thread>

#include <unistd.h>

#include "tests/capture/layer/scenarios/gpu.h"

namespace scenarios {
namespace {

void missing_barrier(const Gpu& gpu) {
    const Buffer filled = gpu.buffer();
    gpu.run([&](VkCommandBuffer commands) {
        vkCmdFillBuffer(commands, filled.handle, 0, VK_WHOLE_SIZE, 1);
        copy(commands, filled, gpu.buffer());
    });
}

void event_and_secondary(const Gpu& gpu) {
    const Buffer filled = gpu.buffer();
    const VkEventCreateInfo info{VK_STRUCTURE_TYPE_EVENT_CREATE_INFO};
    VkEvent event{};
    must(vkCreateEvent(gpu.device, &info, nullptr, &event));
    VkCommandBuffer secondary = gpu.record(
        [&](VkCommandBuffer commands) {
            vkCmdFillBuffer(commands, filled.handle, 0, VK_WHOLE_SIZE, 3);
        },
        true);
    gpu.run([&](VkCommandBuffer commands) {
        vkCmdExecuteCommands(commands, 1, &secondary);
        vkCmdSetEvent(commands, event, VK_PIPELINE_STAGE_TRANSFER_BIT);
        const VkBufferMemoryBarrier written{.sType = VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER,
                                            .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                            .dstAccessMask = VK_ACCESS_TRANSFER_READ_BIT,
                                            .buffer = filled.handle,
                                            .size = VK_WHOLE_SIZE};
        vkCmdWaitEvents(commands, 1, &event, VK_PIPELINE_STAGE_TRANSFER_BIT,
                        VK_PIPELINE_STAGE_TRANSFER_BIT, 0, nullptr, 1, &written, 0, nullptr);
        copy(commands, filled, gpu.buffer());
    });
}

bool is_blocked(pid_t thread) {
    std::string status;
    std::getline(std::ifstream("/proc/self/task/" + std::to_string(thread) + "/stat"), status);
    return status.find(") S ") != std::string::npos;
}

/// The input is written after the submission, and before the signal that lets it start.
void wait_before_signal(const Gpu& gpu) {
    const Buffer from = gpu.buffer();
    const Buffer to = gpu.buffer();
    VkSemaphore semaphore = gpu.timeline();
    const VkCommandBufferSubmitInfo work{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO,
                                         .commandBuffer = gpu.record([&](VkCommandBuffer commands) {
                                             full_barrier(commands);
                                             take_host_writes(commands);
                                             copy(commands, from, to);
                                             full_barrier(commands);
                                         })};
    const auto at = [&](std::uint64_t value) {
        return VkSemaphoreSubmitInfo{VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO, nullptr, semaphore,
                                     value, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT};
    };
    const VkSemaphoreSubmitInfo start = at(1);
    const VkSemaphoreSubmitInfo end = at(2);
    const VkSubmitInfo2 info{
        VK_STRUCTURE_TYPE_SUBMIT_INFO_2, nullptr, 0, 1, &start, 1, &work, 1, &end};
    must(vkQueueSubmit2(gpu.queue, 1, &info, VK_NULL_HANDLE));
    // It blocks first, so a lock that is held across the wait would hang the signal.
    std::atomic<pid_t> waiter_id = 0;
    std::thread waiter([&] {
        waiter_id = gettid();
        const VkSemaphoreWaitInfo wait{
            VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, nullptr, 0, 1, &semaphore, &end.value};
        must(vkWaitSemaphores(gpu.device, &wait, UINT64_MAX));
    });
    while (!is_blocked(waiter_id)) {
        std::this_thread::yield();
    }
    from.words[0] = 42;
    const VkSemaphoreSignalInfo signal{VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, nullptr, semaphore,
                                       1};
    must(vkSignalSemaphore(gpu.device, &signal));
    waiter.join();
    expect(to.words[0] == 42, "the late input arrived");
}

void threads(const Gpu& gpu) {
    std::mutex queue_mutex;
    const auto work = [&](std::uint32_t number) {
        const Buffer from = gpu.buffer();
        const Buffer to = gpu.buffer();
        for (std::uint32_t round = 0; round < 20; ++round) {
            from.words[round] = number;
            VkCommandBuffer recorded = gpu.record([&](VkCommandBuffer commands) {
                copy(commands, from, to);
                full_barrier(commands);
            });
            std::unique_lock lock(queue_mutex);
            VkFence fence = gpu.submit(recorded);
            lock.unlock();
            gpu.wait(fence);
            expect(to.words[round] == number, "each thread gets its own bytes");
        }
    };
    const std::jthread all[] = {std::jthread(work, 1), std::jthread(work, 2), std::jthread(work, 3),
                                std::jthread(work, 4)};
}

/// Two devices, on each of which two threads make, use and destroy objects while a third polls.
void busy_threads(const Gpu& gpu) {
    const auto keep_busy = [](const Gpu& on) {
        std::mutex queue_mutex;
        VkSemaphore polled = on.timeline();
        const std::jthread poller([&](const std::stop_token& stop) {
            for (std::uint64_t value = 0; !stop.stop_requested();) {
                must(vkGetSemaphoreCounterValue(on.device, polled, &value));
                const VkSemaphoreSignalInfo signal{VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, nullptr,
                                                   polled, value + 1};
                must(vkSignalSemaphore(on.device, &signal));
                std::this_thread::sleep_for(std::chrono::microseconds(200));
            }
        });
        const auto work = [&](std::uint32_t number) {
            for (std::uint32_t round = 0; round < 10; ++round) {
                const Buffer from = on.buffer();
                const Buffer to = on.buffer();
                from.words[round] = number;
                VkCommandBuffer inner =
                    on.record([&](VkCommandBuffer commands) { copy(commands, from, to); }, true);
                VkCommandBuffer outer = on.record([&](VkCommandBuffer commands) {
                    vkCmdExecuteCommands(commands, 1, &inner);
                    full_barrier(commands);
                });
                std::unique_lock lock(queue_mutex);
                VkFence fence = on.submit(outer);
                lock.unlock();
                on.wait(fence);
                expect(to.words[round] == number, "each thread gets its own bytes");
                vkDestroyFence(on.device, fence, nullptr);
                for (const Buffer& buffer : {from, to}) {
                    vkDestroyBuffer(on.device, buffer.handle, nullptr);
                    vkFreeMemory(on.device, buffer.memory, nullptr);
                }
            }
        };
        const std::jthread workers[] = {std::jthread(work, 1), std::jthread(work, 2)};
    };
    const std::jthread second([&] {
        const Gpu other;
        keep_busy(other);
        vkDestroyDevice(other.device, nullptr);
    });
    keep_busy(gpu);
}

void long_list(const Gpu& gpu) {
    const Buffer filled = gpu.buffer();
    gpu.run([&](VkCommandBuffer commands) {
        for (std::uint32_t i = 0; i < 2500; ++i) {
            vkCmdFillBuffer(commands, filled.handle, i % 256 * 4, 4, i);
            full_barrier(commands);
        }
    });
}

} // namespace

Scenarios ordering_scenarios() {
    return {{"missing-barrier", {missing_barrier}},
            {"event-and-secondary", {event_and_secondary}},
            {"wait-before-signal", {wait_before_signal}},
            {"threads", {threads}},
            {"busy-threads", {busy_threads}},
            {"long-list", {long_list}}};
}

} // namespace scenarios
