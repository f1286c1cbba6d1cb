// Every way in which the host learns that work has finished.
#include "capture/layer/state/capture.h"
#include "capture/layer/state/device.h"

namespace barrier::layer {
namespace {

/// Collects what one call tells the host, and records the part of it that is new.
class Wait {
public:
    explicit Wait(Capture& capture) : capture_(capture) {}

    void add_work(QueuePoint point) {
        report(point);
        finish(point);
    }

    /// Unlike a fence, this covers the queue's presents too.
    void add_idle(QueueState& queue) {
        const QueuePoint point{queue.id, queue.submitted, true};
        if (std::exchange(queue.presented_since_idle, false) || is_news(point)) {
            wait_.work.push_back(point);
        }
        finish(point);
    }

    /// Says that the work has finished, but takes no readback: it may still be running.
    void report(QueuePoint point) {
        if (is_news(point)) {
            std::erase_if(wait_.work,
                          [&](const QueuePoint& old) { return old.queue == point.queue; });
            wait_.work.push_back(point);
            capture_.queues.states.at(point.queue).reported = point.serial;
        }
    }

    void add_fence(VkFence handle) {
        if (const FenceState* fence = capture_.queues.fences.find(handle)) {
            if (capture_.is_alive(fence->acquired)) {
                wait_.acquired.push_back(fence->acquired);
            }
            for (const QueuePoint point : fence->work) {
                add_work(point);
            }
            capture_.queues.fences.erase(handle);
        }
    }

    void add_semaphore(VkSemaphore handle, std::uint64_t value) {
        SemaphoreState& semaphore = capture_.queues.semaphores.get(handle);
        const std::vector<QueuePoint> points = take_signals(semaphore, value);
        if (std::any_of(points.begin(), points.end(), [&](QueuePoint at) { return is_news(at); })) {
            // The trace may never reach a value that was signalled outside it.
            wait_.semaphores.push_back({semaphore.id, std::min(value, semaphore.seen)});
        }
        for (const QueuePoint point : points) {
            finish(point);
        }
    }

    void record() {
        const bool has_new_work = !wait_.work.empty() || !wait_.semaphores.empty();
        if (!has_new_work && wait_.acquired.empty() && finished_.empty()) {
            return;
        }
        const CallSiteId site = wait_.site = capture_.site();
        HostMemory& memory = capture_.host_memory;
        // No thread of the program knows of this wait yet, so these writes came before it.
        for (const InFlight& work : finished_) {
            for (const auto& touches : work.touches) {
                memory.record_writes(*touches, site);
            }
        }
        if (has_new_work || !wait_.acquired.empty()) {
            capture_.builder.write(std::move(wait_));
        }
        for (const InFlight& work : finished_) {
            for (const auto& touches : work.touches) {
                memory.finish(*touches, work.ticket);
            }
        }
        memory.record_outputs(site);
        if (has_new_work &&
            (capture_.frame_rule == FrameRule::HostWaits || capture_.file.has_all_frames())) {
            capture_.end_frame(false);
        }
    }

private:
    [[nodiscard]] bool is_news(QueuePoint point) const {
        return point.queue != QueueId::None &&
               point.serial > capture_.queues.states.at(point.queue).reported;
    }

    /// The signals that must have happened for the semaphore to reach the value.
    static std::vector<QueuePoint> take_signals(SemaphoreState& semaphore, std::uint64_t value) {
        std::vector<QueuePoint> points;
        while (semaphore.seen < value && !semaphore.signals.empty()) {
            const auto signal = semaphore.signals.extract(semaphore.signals.begin());
            semaphore.seen = signal.key();
            points.push_back(signal.mapped());
        }
        return points;
    }

    /// Takes the work out of flight, with all that it waited for.
    void finish(QueuePoint last) {
        for (std::vector<QueuePoint> open{last}; !open.empty();) {
            const QueuePoint point = open.back();
            open.pop_back();
            if (point.queue == QueueId::None) {
                continue;
            }
            QueueState& queue = capture_.queues.states.at(point.queue);
            queue.reported = std::max(queue.reported, point.serial);
            while (!queue.in_flight.empty() && queue.in_flight.front().serial <= point.serial) {
                const InFlight& work = finished_.emplace_back(std::move(queue.in_flight.front()));
                queue.in_flight.pop_front();
                open.insert(open.end(), work.after.begin(), work.after.end());
                for (const InFlight::TimelineWait& wait : work.early_waits) {
                    if (SemaphoreState* semaphore =
                            capture_.queues.semaphores.find(wait.semaphore)) {
                        const auto points = take_signals(*semaphore, wait.value);
                        open.insert(open.end(), points.begin(), points.end());
                    }
                }
            }
        }
    }

    Capture& capture_;
    HostWait wait_;
    std::vector<InFlight> finished_;
};

std::uint64_t counter_value(const Device& device, VkSemaphore semaphore) {
    const DeviceTable& next = device.next;
    std::uint64_t value = 0;
    either(next.GetSemaphoreCounterValueKHR, next.GetSemaphoreCounterValue)(device.handle,
                                                                            semaphore, &value);
    return value;
}

} // namespace

void queue_wait_idle(Capture& capture, VkQueue handle) {
    Wait wait(capture);
    wait.add_idle(capture.queues.states.at(capture.queues.ids.get(handle)));
    wait.record();
}

void device_wait_idle(Capture& capture) {
    Wait wait(capture);
    for (auto& [id, queue] : capture.queues.states) {
        wait.add_idle(queue);
    }
    wait.record();
}

void wait_for_fences(Capture& capture, std::uint32_t count, const VkFence* fences, VkBool32 all,
                     std::uint64_t /*timeout*/) {
    const Device& device = capture.device;
    Wait wait(capture);
    for (VkFence fence : items(fences, count)) {
        if (all != VK_FALSE || device.next.GetFenceStatus(device.handle, fence) == VK_SUCCESS) {
            wait.add_fence(fence);
        }
    }
    wait.record();
}

void get_fence_status(Capture& capture, VkFence fence) {
    wait_for_fences(capture, 1, &fence, VK_TRUE, 0);
}

void reset_fences(Capture& capture, std::uint32_t count, const VkFence* fences) {
    for (VkFence fence : items(fences, count)) {
        capture.queues.fences.erase(fence);
    }
}

void destroy_fence(Capture& capture, VkFence fence) { capture.queues.fences.erase(fence); }

void wait_semaphores(Capture& capture, const VkSemaphoreWaitInfo* info, std::uint64_t /*timeout*/) {
    const bool all = (info->flags & VK_SEMAPHORE_WAIT_ANY_BIT) == 0;
    Wait wait(capture);
    for (std::uint32_t i = 0; i < info->semaphoreCount; ++i) {
        if (all || counter_value(capture.device, info->pSemaphores[i]) >= info->pValues[i]) {
            wait.add_semaphore(info->pSemaphores[i], info->pValues[i]);
        }
    }
    wait.record();
}

void get_semaphore_counter_value(Capture& capture, VkSemaphore semaphore, std::uint64_t* value) {
    Wait wait(capture);
    wait.add_semaphore(semaphore, *value);
    wait.record();
}

void record_seen_signal(Capture& capture, const SemaphoreState& semaphore) {
    Wait wait(capture);
    for (const auto& [value, point] : semaphore.signals) {
        wait.report(point);
    }
    wait.record();
}

void wait_for_present(Capture& capture, VkSwapchainKHR swapchain, std::uint64_t id,
                      std::uint64_t /*timeout*/) {
    Wait wait(capture);
    // An earlier present that was replaced may not have waited for its work.
    for (const auto& [present, work] : capture.queues.swapchains.get(swapchain).presents) {
        for (const QueuePoint point : present == id ? work : std::vector<QueuePoint>()) {
            wait.add_work(point);
        }
    }
    wait.record();
}

#ifdef VK_KHR_present_wait2
void wait_for_present2(Capture& capture, VkSwapchainKHR swapchain,
                       const VkPresentWait2InfoKHR* info) {
    wait_for_present(capture, swapchain, info->presentId, info->timeout);
}
#endif

void get_query_pool_results(Capture& capture, VkQueryPool pool, std::uint32_t first,
                            std::uint32_t count, std::size_t /*size*/, void* /*data*/,
                            VkDeviceSize /*stride*/, VkQueryResultFlags flags) {
    if ((flags & VK_QUERY_RESULT_WAIT_BIT) != 0) {
        Wait wait(capture);
        for (std::uint32_t i = 0; i < count; ++i) {
            wait.report(capture.commands.query_pools.get(pool).writers.at(first + i));
        }
        wait.record();
    }
}

} // namespace barrier::layer
