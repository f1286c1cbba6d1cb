// Device memory, in few allocations.
#pragma once

#include "backends/vulkan/device/device.h"

namespace barrier::backends::vulkan {

/// A shared buffer is mapped, and as near to the device as that allows.
enum class Placement { DeviceBuffer, HostBuffer, SharedBuffer, OptimalImage, LinearImage };

/// Shaders and builds count on the alignment of a buffer's address, whatever a device promises.
inline constexpr VkDeviceSize address_alignment = 256;

struct MemoryBlock {
    Owned<VkDeviceMemory> handle;
    std::uint32_t type = 0;
    std::uint64_t size = 0;
    std::uint8_t* mapped = nullptr; ///< coherent; null if the host can't reach the block
};

/// A block is freed with the last allocation in it.
struct Allocation {
    std::shared_ptr<MemoryBlock> block;
    std::uint64_t offset = 0;

    [[nodiscard]] std::uint8_t* mapped() const {
        return block->mapped != nullptr ? block->mapped + offset : nullptr;
    }
};

struct DeviceBuffer {
    Allocation memory;
    Owned<VkBuffer> handle;
    std::uint64_t address = 0; ///< 0 unless it was made for that
};

class Memory {
public:
    /// With `staging`, device buffers are not mapped even where they could be.
    Memory(const Device& device, bool staging) : device_(device), staging_(staging) {}

    Allocation allocate(const VkMemoryRequirements& needs, Placement placement);

    /// A buffer with no memory yet.
    [[nodiscard]] Owned<VkBuffer> make_buffer(std::uint64_t size, VkBufferUsageFlags usage,
                                              bool exclusive = false) const;
    [[nodiscard]] VkMemoryRequirements needs_of(VkBuffer buffer) const;
    void bind(const DeviceBuffer& buffer) const;

    /// A mapped buffer to copy from or to.
    std::shared_ptr<DeviceBuffer> staging_buffer(std::uint64_t size, VkBufferUsageFlags usage = 0);

    DeviceBuffer addressed_buffer(std::uint64_t size, VkBufferUsageFlags usage,
                                  Placement placement);
    [[nodiscard]] std::uint64_t address_of(VkBuffer buffer) const;

    /// Throws Unavailable if no heap of the device is that large.
    void require_room(std::uint64_t size) const;

private:
    [[nodiscard]] std::vector<std::uint32_t> types_for(std::uint32_t allowed,
                                                       Placement placement) const;
    std::shared_ptr<MemoryBlock> allocate_block(std::uint32_t type, std::uint64_t size,
                                                Placement placement);

    const Device& device_;
    bool staging_;
    /// Where the next small allocation goes. Placements never share a block, so the device's
    /// granularity between buffers and images doesn't matter.
    std::map<std::pair<std::uint32_t, Placement>, Allocation> next_;
};

} // namespace barrier::backends::vulkan
