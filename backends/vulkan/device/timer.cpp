#include "backends/vulkan/device/timer.h"

#include <algorithm>

namespace barrier::backends::vulkan {
namespace {

constexpr std::uint32_t queries_in_a_pool = 1024;

} // namespace

std::size_t Timer::stamp(std::uint32_t views) {
    if (next_query_ + views > pools_.size() * queries_in_a_pool) {
        next_query_ = pools_.size() * queries_in_a_pool;
        const VkQueryPoolCreateInfo info{VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, nullptr, 0,
                                         VK_QUERY_TYPE_TIMESTAMP, queries_in_a_pool};
        pools_.push_back(
            device_.create(vkCreateQueryPool, info, vkDestroyQueryPool, "create a query pool"));
        vkResetQueryPool(device_, pools_.back(), 0, queries_in_a_pool);
    }
    vkCmdWriteTimestamp2(commands_, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT, pools_.back(),
                         static_cast<std::uint32_t>(next_query_ % queries_in_a_pool));
    return std::exchange(next_query_, next_query_ + views);
}

void Timer::begin_submission(VkCommandBuffer commands, QueueId queue,
                             const DeviceQueue& device_queue) {
    if (device_queue.timestamp_bits == 0) {
        device_.lacks("timestamps on a " + to_string(device_queue.kind) + " queue");
    }
    valid_bits_ = std::min(valid_bits_, device_queue.timestamp_bits);
    commands_ = commands;
    sheet_.begin_submission(queue, stamp());
}

void Timer::begin_label(const std::string& name, std::uint32_t views) {
    if (labels_) {
        sheet_.begin_label(name, stamp(views));
    }
}

void Timer::end_label(std::uint32_t views) {
    if (sheet_.has_open_label()) {
        sheet_.end_label(stamp(views));
    }
}

GpuTimes Timer::times() const {
    const auto ticks = [&](std::size_t query) {
        std::uint64_t value = 0;
        check(vkGetQueryPoolResults(device_, pools_[query / queries_in_a_pool],
                                    static_cast<std::uint32_t>(query % queries_in_a_pool), 1,
                                    sizeof value, &value, sizeof value,
                                    VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
              "read a timestamp");
        return value;
    };
    // A narrow counter wraps, so measure from half its range before the first timestamp.
    const std::uint64_t mask = ~std::uint64_t{0} >> (64 - valid_bits_);
    const std::uint64_t origin = pools_.empty() ? 0 : ticks(0) - mask / 2;
    return sheet_.times([&](std::size_t query) { return (ticks(query) - origin) & mask; },
                        device_.limits.timestampPeriod / 1e6);
}

} // namespace barrier::backends::vulkan
