#include "backends/vulkan/device/semaphores.h"

#include <algorithm>

namespace barrier::backends::vulkan {
namespace {

VkSemaphoreSubmitInfo submit_info(VkSemaphore semaphore, VkPipelineStageFlags2 stages) {
    return {VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO, nullptr, semaphore, 0, stages};
}

} // namespace

std::shared_ptr<Signal> Semaphores::signal_after(Batch& batch, VkPipelineStageFlags2 stages) {
    const VkSemaphoreCreateInfo info{VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
    const auto semaphore = std::make_shared<Owned<VkSemaphore>>(
        device_.create(vkCreateSemaphore, info, vkDestroySemaphore, "create a semaphore"));
    batch.signals.push_back(submit_info(*semaphore, stages));
    batch.keep_alive.push_back(semaphore);
    return std::make_shared<Signal>(Signal{queues_.next_ticket(batch.queue), stages, semaphore});
}

void Semaphores::wait_before(Batch& batch, Signal& signal, VkPipelineStageFlags2 stages) {
    VkPipelineStageFlags2& waiting = signal.waiting[batch.queue];
    if (queues_.finished(signal.ticket) || (stages & ~waiting) == 0 ||
        (waiting & VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT) != 0) {
        return;
    }
    waiting |= stages;
    auto semaphore = std::exchange(signal.unused_semaphore, {}).lock();
    if (semaphore == nullptr) {
        // A timeline value has a second waiter, so its queue signals once more.
        Batch again{signal.ticket.queue};
        semaphore = signal_after(again, signal.stages)->unused_semaphore.lock();
        queues_.submit(std::move(again));
    }
    batch.waits.push_back(submit_info(*semaphore, stages));
    batch.keep_alive.push_back(semaphore);
}

void Semaphores::set(SemaphoreId semaphore, std::uint64_t value, std::shared_ptr<Signal> signal) {
    History& history = histories_[semaphore];
    if (!objects_.get(semaphore).timeline) {
        history.pending.clear();
    }
    while (!history.pending.empty() && queues_.finished(history.pending.front().second->ticket)) {
        history.reached = std::max(history.reached, history.pending.front().first);
        history.pending.pop_front();
    }
    history.pending.emplace_back(value, std::move(signal));
}

std::shared_ptr<Signal> Semaphores::find(SemaphoreId semaphore, std::uint64_t value) {
    const Semaphore& description = objects_.get(semaphore);
    const History& history = histories_[semaphore];
    if (!description.timeline || value > std::max(history.reached, description.initial_value)) {
        for (const auto& [signalled, signal] : history.pending) {
            if (!description.timeline || signalled >= value) {
                return signal;
            }
        }
    }
    return std::make_shared<Signal>();
}

} // namespace barrier::backends::vulkan
