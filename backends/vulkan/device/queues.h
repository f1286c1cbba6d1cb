// Work in flight. The host learns that work has finished only by waiting for it, and never polls:
// validation takes each such sign as synchronization, so a poll would hide hazards by chance.
#pragma once

#include <deque>
#include <functional>

#include "backends/vulkan/device/device.h"

namespace barrier::backends::vulkan {

/// A batch on one of the device's queues. Number 0 has always finished.
struct Ticket {
    std::size_t queue = 0;
    std::uint64_t number = 0;
};

inline constexpr std::uint64_t hang_seconds = 120;

struct CommandBuffer {
    VkCommandBuffer handle = VK_NULL_HANDLE;
    KeepAlive keep_alive;
};

struct Batch {
    std::size_t queue = 0;
    std::shared_ptr<CommandBuffer> commands; ///< ended; may be null
    std::vector<VkSemaphoreSubmitInfo> waits;
    std::vector<VkSemaphoreSubmitInfo> signals;
    KeepAlive keep_alive;
};

class Queues {
public:
    explicit Queues(Device& device);
    Queues(const Queues&) = delete;

    /// The device queue that stands in for one of the trace's. Several may get the same one.
    std::size_t assign(const Queue& queue);
    /// Where the replay's own transfers go: a queue of their own, if the device has one to spare.
    [[nodiscard]] std::size_t service_queue() const { return service_queue_; }

    /// It goes back to its pool with the last pointer to it, which must not outlive this object.
    std::shared_ptr<CommandBuffer> begin_commands(std::size_t queue, bool reusable = false);

    [[nodiscard]] Ticket next_ticket(std::size_t queue) const;
    Ticket submit(Batch batch);

    [[nodiscard]] bool finished(Ticket ticket) const;
    /// Throws Unavailable if the device is lost or hangs.
    void wait(Ticket ticket);
    void wait_for_all();

    /// Keeps things alive until all that was submitted so far has finished.
    void keep_while_in_use(KeepAlive keep_alive);

    /// Called before the host blocks on a batch.
    std::function<void(Ticket)> before_wait;

private:
    struct InFlight {
        Owned<VkFence> fence;
        KeepAlive keep_alive;
    };
    struct Lane {
        Owned<VkCommandPool> pool;
        std::vector<VkCommandBuffer> idle_commands;
        std::deque<InFlight> in_flight;
        std::uint64_t finished = 0;
        std::size_t users = 0;
    };

    Device& device_;
    std::vector<Owned<VkFence>> idle_fences_;
    std::deque<Lane> lanes_;
    std::unordered_map<QueueId, std::size_t> assigned_;
    std::size_t service_queue_ = 0;
};

} // namespace barrier::backends::vulkan
