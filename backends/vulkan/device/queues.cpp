#include "backends/vulkan/device/queues.h"

#include <fmt/core.h>

#include "backends/common/device_lost.h"

namespace barrier::backends::vulkan {
namespace {

/// Bounds the memory of a trace that never waits.
constexpr std::size_t most_in_flight = 1024;

} // namespace

Queues::Queues(Device& device) : device_(device), lanes_(device.queues.size()) {
    for (std::size_t queue = 0; queue < lanes_.size(); ++queue) {
        const VkCommandPoolCreateInfo info{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
                                           VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                           device.queues[queue].family};
        lanes_[queue].pool =
            device.create(vkCreateCommandPool, info, vkDestroyCommandPool, "create a command pool");
        if (device.queues[queue].kind == QueueKind::Graphics) {
            service_queue_ = queue;
        }
    }
}

std::size_t Queues::assign(const Queue& queue) {
    const auto [entry, is_new] = assigned_.try_emplace(queue.id, 0);
    if (!is_new) {
        return entry->second;
    }
    // The least used of one family, as queues that shared ownership must go on sharing it.
    const DeviceQueue& first = device_.queue_for(queue.kind);
    std::size_t& best = entry->second;
    best = static_cast<std::size_t>(&first - device_.queues.data());
    for (std::size_t other = best + 1; other < lanes_.size(); ++other) {
        if (other != service_queue_ && device_.queues[other].kind == first.kind &&
            lanes_[other].users < lanes_[best].users) {
            best = other;
        }
    }
    ++lanes_[best].users;
    return best;
}

std::shared_ptr<CommandBuffer> Queues::begin_commands(std::size_t queue, bool reusable) {
    Lane& lane = lanes_[queue];
    if (lane.idle_commands.empty()) {
        const VkCommandBufferAllocateInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                               nullptr, lane.pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY,
                                               1};
        VkCommandBuffer handle = VK_NULL_HANDLE;
        check(vkAllocateCommandBuffers(device_, &info, &handle), "allocate a command buffer");
        lane.idle_commands.push_back(handle);
    }
    std::shared_ptr<CommandBuffer> commands(new CommandBuffer{lane.idle_commands.back()},
                                            [this, &lane](CommandBuffer* done) {
                                                if (!device_.abandoned()) {
                                                    vkResetCommandBuffer(done->handle, 0);
                                                }
                                                lane.idle_commands.push_back(done->handle);
                                                delete done;
                                            });
    lane.idle_commands.pop_back();
    VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    begin.flags = reusable ? VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT
                           : VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT;
    check(vkBeginCommandBuffer(commands->handle, &begin), "begin a command buffer");
    return commands;
}

Ticket Queues::next_ticket(std::size_t queue) const {
    return {queue, lanes_[queue].finished + lanes_[queue].in_flight.size() + 1};
}

Ticket Queues::submit(Batch batch) {
    Lane& lane = lanes_[batch.queue];
    if (lane.in_flight.size() >= most_in_flight) {
        wait({batch.queue, lane.finished + 1});
    }
    if (idle_fences_.empty()) {
        const VkFenceCreateInfo info{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
        idle_fences_.push_back(
            device_.create(vkCreateFence, info, vkDestroyFence, "create a fence"));
    }
    VkCommandBufferSubmitInfo commands{VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO};
    if (batch.commands != nullptr) {
        commands.commandBuffer = batch.commands->handle;
        batch.keep_alive.push_back(batch.commands);
    }
    const VkSubmitInfo2 info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
                             .waitSemaphoreInfoCount = count_of(batch.waits),
                             .pWaitSemaphoreInfos = batch.waits.data(),
                             .commandBufferInfoCount = batch.commands != nullptr ? 1U : 0U,
                             .pCommandBufferInfos = &commands,
                             .signalSemaphoreInfoCount = count_of(batch.signals),
                             .pSignalSemaphoreInfos = batch.signals.data()};
    const Ticket ticket = next_ticket(batch.queue);
    check(vkQueueSubmit2(device_.queues[batch.queue].handle, 1, &info, idle_fences_.back()),
          "submit work");
    lane.in_flight.push_back({std::move(idle_fences_.back()), std::move(batch.keep_alive)});
    idle_fences_.pop_back();
    return ticket;
}

bool Queues::finished(Ticket ticket) const {
    return ticket.number <= lanes_[ticket.queue].finished;
}

void Queues::wait(Ticket ticket) {
    Lane& lane = lanes_[ticket.queue];
    if (!finished(ticket) && before_wait) {
        before_wait(ticket);
    }
    while (!finished(ticket)) {
        VkFence fence = lane.in_flight.front().fence;
        const VkResult result =
            vkWaitForFences(device_, 1, &fence, VK_TRUE, hang_seconds * 1'000'000'000);
        if (result != VK_SUCCESS) {
            device_.abandon();
        }
        if (result == VK_TIMEOUT) {
            throw DeviceLost(fmt::format("{} hangs: a submission has run for {} seconds",
                                         device_.physical.info.name, hang_seconds));
        }
        check(result, "finish a submission");
        check(vkResetFences(device_, 1, &fence), "reset a fence");
        idle_fences_.push_back(std::move(lane.in_flight.front().fence));
        lane.in_flight.pop_front();
        ++lane.finished;
    }
}

void Queues::wait_for_all() {
    for (std::size_t queue = 0; queue < lanes_.size(); ++queue) {
        wait({queue, next_ticket(queue).number - 1});
    }
}

void Queues::keep_while_in_use(KeepAlive keep_alive) {
    const auto shared = std::make_shared<KeepAlive>(std::move(keep_alive));
    for (Lane& lane : lanes_) {
        if (!lane.in_flight.empty()) {
            lane.in_flight.back().keep_alive.push_back(shared);
        }
    }
}

} // namespace barrier::backends::vulkan
