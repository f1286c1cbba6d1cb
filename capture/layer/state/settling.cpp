#include "capture/layer/state/settling.h"

#include "capture/layer/state/device.h"

namespace barrier::layer {
namespace {

bool writes_mapping(const Capture& capture, const InFlight& work, HeapId heap) {
    return std::any_of(work.touches.begin(), work.touches.end(), [&](const auto& touches) {
        return capture.host_memory.writes_mapping(*touches, work.ticket, heap);
    });
}

std::vector<VkQueue> queues_that_write(Capture& capture, HeapId heap) {
    std::vector<VkQueue> found;
    for (const auto& [handle, id] : capture.queues.ids) {
        const auto& in_flight = capture.queues.states.at(id).in_flight;
        if (std::any_of(in_flight.begin(), in_flight.end(), [&](const InFlight& work) {
                return writes_mapping(capture, work, heap);
            })) {
            found.push_back(handle);
        }
    }
    return found;
}

void settle_queue(Capture& capture, VkQueue queue) {
    for (const InFlight& work : capture.queues.states.at(capture.queues.ids.get(queue)).in_flight) {
        for (const auto& touches : work.touches) {
            capture.host_memory.settle_bounded(*touches, work.ticket);
        }
    }
}

} // namespace

void end_watch(Capture& capture, Unsettled& unsettled, bool has_run) {
    for (; !unsettled.empty(); unsettled.pop_back()) {
        const auto& [touches, ticket] = unsettled.back();
        if (has_run) {
            capture.host_memory.settle(*touches, ticket);
        } else {
            capture.host_memory.leave_unsettled(*touches, ticket);
        }
    }
}

bool run_to_the_end(Device& device, VkQueue queue) {
    constexpr std::uint64_t limit_ns = 120'000'000'000;
    const DeviceTable& next = device.next;
    const VkFenceCreateInfo info{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    if (device.own_fence != VK_NULL_HANDLE ||
        next.CreateFence(device.handle, &info, nullptr, &device.own_fence) != VK_SUCCESS ||
        next.QueueSubmit(queue, 0, nullptr, device.own_fence) != VK_SUCCESS ||
        next.WaitForFences(device.handle, 1, &device.own_fence, VK_TRUE, limit_ns) != VK_SUCCESS) {
        return false;
    }
    next.DestroyFence(device.handle, std::exchange(device.own_fence, {}), nullptr);
    return true;
}

void settle_mapping(Device& device, HeapId heap) {
    const std::lock_guard turn(device.submit_mutex);
    std::vector<VkQueue> writers;
    record_call(device, {}, [&](Capture& capture) {
        if (!work_needs_the_program(capture)) {
            writers = queues_that_write(capture, heap);
        }
    });
    for (VkQueue queue : writers) {
        const std::lock_guard all_queues(device.queues_mutex);
        if (run_to_the_end(device, queue)) {
            record_call(device, {}, [&](Capture& capture) { settle_queue(capture, queue); });
        }
    }
}

} // namespace barrier::layer
