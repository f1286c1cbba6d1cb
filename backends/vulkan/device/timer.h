// GPU timestamps around the trace's submissions and labels.
#pragma once

#include "backends/common/time_sheet.h"
#include "backends/vulkan/device/device.h"

namespace barrier::backends::vulkan {

class Timer {
public:
    /// Timestamps at labels disturb the work between them, so they are optional.
    Timer(const Device& device, bool labels) : device_(device), labels_(labels) {}

    void begin_submission(VkCommandBuffer commands, QueueId queue, const DeviceQueue& device_queue);
    void end_submission() { sheet_.end_submission(stamp()); }

    /// In a multiview pass a timestamp takes one query for each view.
    void begin_label(const std::string& name, std::uint32_t views);
    void end_label(std::uint32_t views);

    void end_frame(bool by_present) { sheet_.end_frame(by_present); }

    /// Call it once all work has finished.
    [[nodiscard]] GpuTimes times() const;

private:
    std::size_t stamp(std::uint32_t views = 1);

    const Device& device_;
    bool labels_;
    std::vector<Owned<VkQueryPool>> pools_;
    std::size_t next_query_ = 0;
    std::uint32_t valid_bits_ = 64;
    VkCommandBuffer commands_ = VK_NULL_HANDLE;
    TimeSheet sheet_;
};

} // namespace barrier::backends::vulkan
