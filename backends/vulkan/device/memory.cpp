#include "backends/vulkan/device/memory.h"

#include <algorithm>

#include <fmt/core.h>

namespace barrier::backends::vulkan {
namespace {

constexpr std::uint64_t shared_block_bytes = 16 << 20;
constexpr std::uint64_t largest_shared_bytes = 4 << 20;
constexpr VkMemoryPropertyFlags mappable =
    VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
constexpr VkMemoryPropertyFlags ordinary =
    mappable | VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT | VK_MEMORY_PROPERTY_HOST_CACHED_BIT;

} // namespace

std::vector<std::uint32_t> Memory::types_for(std::uint32_t allowed, Placement placement) const {
    // Every device has coherent memory for buffers, so nothing here ever needs a flush.
    const bool host = placement == Placement::HostBuffer;
    const VkMemoryPropertyFlags needed =
        host || placement == Placement::SharedBuffer ? mappable : 0;
    const VkMemoryPropertyFlags liked =
        host ? VK_MEMORY_PROPERTY_HOST_CACHED_BIT : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    std::vector<std::uint32_t> types;
    for (const VkMemoryPropertyFlags wanted : {needed | liked, needed}) {
        for (std::uint32_t type = 0; type < device_.memory.memoryTypeCount; ++type) {
            const VkMemoryPropertyFlags flags = device_.memory.memoryTypes[type].propertyFlags;
            if ((allowed >> type & 1U) != 0 && (flags & ~ordinary) == 0 &&
                (flags & (needed | liked)) == wanted) {
                types.push_back(type);
            }
        }
    }
    return types;
}

std::shared_ptr<MemoryBlock> Memory::allocate_block(std::uint32_t type, std::uint64_t size,
                                                    Placement placement) {
    const VkMemoryType& properties = device_.memory.memoryTypes[type];
    VkMemoryAllocateInfo info{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, size, type};
    VkMemoryAllocateFlagsInfo flags{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, nullptr,
                                    VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    const bool for_buffers = placement <= Placement::SharedBuffer;
    if (for_buffers && device_.features.has("bufferDeviceAddress")) {
        chain(info, flags);
    }
    VkDeviceMemory handle = VK_NULL_HANDLE;
    if (size > device_.memory.memoryHeaps[properties.heapIndex].size ||
        vkAllocateMemory(device_, &info, nullptr, &handle) != VK_SUCCESS) {
        return nullptr;
    }
    auto block =
        std::make_shared<MemoryBlock>(MemoryBlock{{device_, handle, vkFreeMemory}, type, size});
    const bool map = for_buffers && (placement != Placement::DeviceBuffer || !staging_);
    if (map && (properties.propertyFlags & mappable) == mappable) {
        void* pointer = nullptr;
        check(vkMapMemory(device_, handle, 0, VK_WHOLE_SIZE, 0, &pointer), "map memory");
        block->mapped = static_cast<std::uint8_t*>(pointer);
    }
    return block;
}

Allocation Memory::allocate(const VkMemoryRequirements& needs, Placement placement) {
    for (const std::uint32_t type : types_for(needs.memoryTypeBits, placement)) {
        if (needs.size > largest_shared_bytes) {
            if (auto block = allocate_block(type, needs.size, placement)) {
                return {std::move(block), 0};
            }
            continue;
        }
        Allocation& next = next_[{type, placement}];
        next.offset = (next.offset + needs.alignment - 1) / needs.alignment * needs.alignment;
        if (next.block == nullptr || next.offset + needs.size > next.block->size) {
            next = {allocate_block(type, shared_block_bytes, placement), 0};
        }
        if (next.block != nullptr) {
            Allocation allocation = next;
            next.offset += needs.size;
            return allocation;
        }
    }
    device_.lacks(fmt::format("another {} bytes of memory", needs.size));
}

void Memory::require_room(std::uint64_t size) const {
    const VkMemoryHeap* heaps = device_.memory.memoryHeaps;
    if (std::none_of(heaps, heaps + device_.memory.memoryHeapCount,
                     [&](const VkMemoryHeap& heap) { return size <= heap.size; })) {
        device_.lacks(fmt::format("{} bytes of memory in one piece", size));
    }
}

Owned<VkBuffer> Memory::make_buffer(std::uint64_t size, VkBufferUsageFlags usage,
                                    bool exclusive) const {
    require_room(size);
    VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                            // Whole words, so that a fill can zero all of it.
                            .size = std::max<std::uint64_t>((size + 3) / 4 * 4, 4),
                            .usage = usage | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                     VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    if (!exclusive) {
        Device::share(info, device_.families());
    }
    return device_.create(vkCreateBuffer, info, vkDestroyBuffer, "create a buffer");
}

VkMemoryRequirements Memory::needs_of(VkBuffer buffer) const {
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(device_, buffer, &needs);
    return needs;
}

void Memory::bind(const DeviceBuffer& buffer) const {
    check(vkBindBufferMemory(device_, buffer.handle, buffer.memory.block->handle,
                             buffer.memory.offset),
          "bind a buffer's memory");
}

std::uint64_t Memory::address_of(VkBuffer buffer) const {
    const VkBufferDeviceAddressInfo info{VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr,
                                         buffer};
    return vkGetBufferDeviceAddress(device_, &info);
}

DeviceBuffer Memory::addressed_buffer(std::uint64_t size, VkBufferUsageFlags usage,
                                      Placement placement) {
    DeviceBuffer buffer{.handle =
                            make_buffer(size, usage | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT)};
    VkMemoryRequirements needs = needs_of(buffer.handle);
    needs.alignment = std::max(needs.alignment, address_alignment);
    buffer.memory = allocate(needs, placement);
    bind(buffer);
    buffer.address = address_of(buffer.handle);
    return buffer;
}

std::shared_ptr<DeviceBuffer> Memory::staging_buffer(std::uint64_t size, VkBufferUsageFlags usage) {
    auto buffer = std::make_shared<DeviceBuffer>();
    buffer->handle = make_buffer(size, usage);
    buffer->memory = allocate(needs_of(buffer->handle), Placement::HostBuffer);
    bind(*buffer);
    return buffer;
}

} // namespace barrier::backends::vulkan
