// The trace's semaphores. The reader gives every signal before its waits, so each dependency can be
// a binary semaphore of its own. That can't hang, and every version of the validation layer follows
// it, which is not true of timeline semaphores.
#pragma once

#include "backends/vulkan/device/queues.h"

namespace barrier::backends::vulkan {

/// The end of some work, which later work can wait for. A default one has already happened.
struct Signal {
    Ticket ticket;
    VkPipelineStageFlags2 stages = 0;
    std::weak_ptr<Owned<VkSemaphore>> unused_semaphore;
    /// By device queue: the stages in which all later work waits for this already.
    std::map<std::size_t, VkPipelineStageFlags2> waiting;
};

class Semaphores {
public:
    Semaphores(const Device& device, Queues& queues, const Objects& objects)
        : device_(device), queues_(queues), objects_(objects) {}

    /// Makes a batch signal. It must be the next one on its queue, so add its waits first.
    std::shared_ptr<Signal> signal_after(Batch& batch, VkPipelineStageFlags2 stages);
    void wait_before(Batch& batch, Signal& signal, VkPipelineStageFlags2 stages);

    /// Notes that `signal` gives a semaphore of the trace this value.
    void set(SemaphoreId semaphore, std::uint64_t value, std::shared_ptr<Signal> signal);
    /// The signal that ends a wait for this value.
    std::shared_ptr<Signal> find(SemaphoreId semaphore, std::uint64_t value);

    void retire(ObjectId id) { histories_.erase(static_cast<SemaphoreId>(raw(id))); }

private:
    struct History {
        std::uint64_t reached = 0; ///< as the host knows
        std::deque<std::pair<std::uint64_t, std::shared_ptr<Signal>>> pending;
    };

    const Device& device_;
    Queues& queues_;
    const Objects& objects_;
    std::unordered_map<SemaphoreId, History> histories_;
};

} // namespace barrier::backends::vulkan
