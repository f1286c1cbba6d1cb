#pragma once

#include <deque>

#include "capture/layer/memory/host_memory.h"
#include "capture/layer/state/state.h"

namespace barrier::layer {

/// A submission that the host has not seen finish.
struct InFlight {
    struct TimelineWait {
        VkSemaphore semaphore;
        std::uint64_t value;
    };

    std::uint64_t serial;
    Ticket ticket;
    std::vector<std::shared_ptr<Touches>> touches;
    std::vector<QueuePoint> after;
    /// Waits that were submitted before their signals.
    std::vector<TimelineWait> early_waits;
};

struct QueueState {
    QueueId id;
    std::uint32_t family = 0; ///< Vulkan's index
    std::uint64_t submitted = 0;
    /// The trace says that the host has seen this much finish. A query result can put it ahead of
    /// what is known to have left `in_flight`.
    std::uint64_t reported = 0;
    std::deque<InFlight> in_flight;
    std::uint64_t last_early_wait = 0;
    std::uint64_t last_wait_for_host = 0; ///< through an event
    bool presented_since_idle = false;
};

} // namespace barrier::layer
