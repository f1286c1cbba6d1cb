// The replay's own copies: zeroing, host writes to memory that the host can't map, and readbacks.
// Their barriers name only the resource at hand, so that they hide no hazard on another.
#pragma once

#include "backends/vulkan/device/memory.h"
#include "backends/vulkan/device/queues.h"
#include "backends/vulkan/resources/barriers.h"

namespace barrier::backends::vulkan {

struct DeviceImage {
    Allocation memory;
    Owned<VkImage> handle;
    Image description;
    /// Its depths are floats on the device, and 24 bits in the trace.
    bool has_widened_depth = false;
    /// After all work submitted so far: by mip and layer, then once more for stencil.
    std::vector<VkImageLayout> layouts;

    [[nodiscard]] VkImageLayout layout(Aspect aspect, std::uint32_t mip, std::uint32_t layer) const;
    void set_layout(const ImageRange& range, VkImageLayout layout);
};

class Transfers {
public:
    Transfers(const Device& device, Memory& memory, Queues& queues)
        : device_(device), memory_(memory), queues_(queues) {}

    void zero(const DeviceBuffer& buffer, ByteRange bytes);
    /// Also takes a new image to its first layout.
    void zero(DeviceImage& image);

    void write(const DeviceBuffer& buffer, std::span<const ByteRange> ranges,
               std::span<const std::uint8_t> bytes);
    void write(const DeviceImage& image, const HostImageWrite& region,
               std::span<const std::uint8_t> bytes);

    /// For what the host has waited for.
    std::unique_ptr<Readback> read(const DeviceBuffer& buffer, std::span<const ByteRange> ranges);
    std::unique_ptr<Readback> read(const DeviceImage& image, const ImageLayers& layers);

    /// Makes the commands of `batch` copy an image out in the COPY stage, behind the batch's waits
    /// and behind `after`. The batch must be the next on its queue.
    std::unique_ptr<Readback> read_in(Batch& batch, const DeviceImage& image, Scope after);

    /// Submits what has gathered. All later work, on any queue, sees it done.
    void flush();

private:
    VkCommandBuffer commands();
    std::shared_ptr<DeviceBuffer> staged(std::span<const std::uint8_t> bytes);
    Scope enter_transfer(const DeviceImage& image, const ImageLayers& layers, VkImageLayout wanted);
    std::shared_ptr<DeviceBuffer> copy_out(CommandBuffer& into, const DeviceImage& image,
                                           const ImageLayers& layers, Scope before, Scope after);

    const Device& device_;
    Memory& memory_;
    Queues& queues_;
    std::shared_ptr<CommandBuffer> pending_;
    std::uint64_t pending_bytes_ = 0;
};

} // namespace barrier::backends::vulkan
