#pragma once

#include <span>

#include "capture/layer/state/device.h"

namespace barrier::layer {

/// Copies from the program's resources to the host, in one submission. The layers above, and the
/// trace, never see it.
class OwnCopies {
public:
    /// A multiple of every texel size, and of 4.
    static constexpr std::uint64_t alignment = 96;
    static std::uint64_t room_for(std::uint64_t bytes) {
        return (bytes / alignment + 1) * alignment;
    }

    explicit OwnCopies(const Device& device) : device_(device), next_(device.next) {}
    OwnCopies(const OwnCopies&) = delete;
    OwnCopies& operator=(const OwnCopies&) = delete;
    ~OwnCopies();

    /// False if the device has no room for that many bytes.
    bool begin(std::uint64_t size, std::uint32_t family);
    void copy(VkBuffer buffer, const VkBufferCopy& region) const;
    /// The `aspects` change their layout together, and are left in `layout`.
    void copy(VkImage image, VkImageAspectFlags aspects, VkImageLayout layout,
              const VkBufferImageCopy& region) const;
    bool submit(VkQueue queue, std::span<const VkSemaphore> waits = {});
    /// Null if the device is lost.
    [[nodiscard]] const std::uint8_t* wait() const;

private:
    bool allocate(std::uint64_t size);
    [[nodiscard]] std::uint32_t readable_type(std::uint32_t allowed) const;
    void order_all(VkAccessFlags next_accesses) const;

    const Device& device_;
    const DeviceTable& next_;
    VkBuffer buffer_{};
    VkDeviceMemory memory_{};
    void* bytes_ = nullptr;
    VkCommandPool pool_{};
    VkCommandBuffer commands_{};
    VkFence fence_{};
};

} // namespace barrier::layer
