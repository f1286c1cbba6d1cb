// GPU timestamps around the trace's submissions and labels.
#pragma once

#include "backends/vulkan/device.h"

namespace barrier::vulkan {

class Timer {
public:
    /// Timestamps at labels disturb the work between them, so they are optional.
    Timer(const Device& device, bool labels) : device_(device), labels_(labels) {}

    void begin_submission(VkCommandBuffer commands, QueueId queue, const DeviceQueue& device_queue);
    void end_submission();

    /// In a multiview pass a timestamp takes one query for each view.
    void begin_label(const std::string& name, std::uint32_t views);
    void end_label(std::uint32_t views);

    void end_frame(bool by_present);

    /// Call it once all work has finished.
    [[nodiscard]] GpuTimes times() const;

private:
    struct OpenLabel {
        std::string name;
        std::size_t since;
    };
    struct Span {
        std::size_t begin;
        std::size_t end;
    };

    std::size_t stamp(std::uint32_t views = 1);

    const Device& device_;
    bool labels_;
    std::vector<Owned<VkQueryPool>> pools_;
    std::size_t next_query_ = 0;
    std::uint32_t valid_bits_ = 64;
    std::size_t frames_ = 0;
    bool has_presented_ = false;

    VkCommandBuffer commands_ = VK_NULL_HANDLE;
    std::size_t submission_begin_ = 0;
    /// A label may end in a later submission of its queue.
    std::map<QueueId, std::vector<OpenLabel>> open_labels_;
    std::vector<OpenLabel>* open_ = nullptr;

    std::vector<std::vector<Span>> spans_by_frame_;
    std::map<std::string, std::vector<Span>> spans_by_label_;
};

} // namespace barrier::vulkan
