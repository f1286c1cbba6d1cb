#include "capture/layer/calls/own_copies.h"

#include <cstring>
#include <vector>

namespace barrier::layer {
namespace {

constexpr VkPipelineStageFlags all_commands = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;

} // namespace

OwnCopies::~OwnCopies() {
    next_.DestroyFence(device_.handle, fence_, nullptr);
    next_.DestroyCommandPool(device_.handle, pool_, nullptr);
    next_.DestroyBuffer(device_.handle, buffer_, nullptr);
    next_.FreeMemory(device_.handle, memory_, nullptr);
}

/// Every buffer can have coherent memory; a cached kind is much faster to read.
std::uint32_t OwnCopies::readable_type(std::uint32_t allowed) const {
    constexpr VkMemoryPropertyFlags coherent = VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    const VkPhysicalDeviceMemoryProperties& all = device_.memory_properties;
    for (const auto wanted : {coherent | VK_MEMORY_PROPERTY_HOST_CACHED_BIT, coherent}) {
        for (std::uint32_t type = 0; type < all.memoryTypeCount; ++type) {
            if ((allowed >> type & 1U) != 0 &&
                (all.memoryTypes[type].propertyFlags & wanted) == wanted) {
                return type;
            }
        }
    }
    return 0;
}

bool OwnCopies::allocate(std::uint64_t size) {
    const VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                  .size = size,
                                  .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    if (next_.CreateBuffer(device_.handle, &info, nullptr, &buffer_) != VK_SUCCESS) {
        return false;
    }
    VkMemoryRequirements needs{};
    next_.GetBufferMemoryRequirements(device_.handle, buffer_, &needs);
    const VkMemoryAllocateInfo memory{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size,
                                      readable_type(needs.memoryTypeBits)};
    return next_.AllocateMemory(device_.handle, &memory, nullptr, &memory_) == VK_SUCCESS &&
           next_.BindBufferMemory(device_.handle, buffer_, memory_, 0) == VK_SUCCESS &&
           next_.MapMemory(device_.handle, memory_, 0, VK_WHOLE_SIZE, 0, &bytes_) == VK_SUCCESS;
}

void OwnCopies::order_all(VkAccessFlags next_accesses) const {
    const VkMemoryBarrier all{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_MEMORY_WRITE_BIT,
                              next_accesses};
    next_.CmdPipelineBarrier(commands_, all_commands, all_commands | VK_PIPELINE_STAGE_HOST_BIT, 0,
                             1, &all, 0, nullptr, 0, nullptr);
}

bool OwnCopies::begin(std::uint64_t size, std::uint32_t family) {
    const VkCommandPoolCreateInfo pool{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr, 0,
                                       family};
    if (!allocate(size) ||
        next_.CreateCommandPool(device_.handle, &pool, nullptr, &pool_) != VK_SUCCESS) {
        return false;
    }
    const VkCommandBufferAllocateInfo one{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr,
                                          pool_, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    if (next_.AllocateCommandBuffers(device_.handle, &one, &commands_) != VK_SUCCESS) {
        return false;
    }
    // The loader gives its dispatch table only to the handles that pass through it.
    std::memcpy(commands_, device_.handle, sizeof(void*));
    const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    if (next_.BeginCommandBuffer(commands_, &begin) != VK_SUCCESS) {
        return false;
    }
    order_all(VK_ACCESS_TRANSFER_READ_BIT);
    return true;
}

void OwnCopies::copy(VkBuffer buffer, const VkBufferCopy& region) const {
    next_.CmdCopyBuffer(commands_, buffer, buffer_, 1, &region);
}

void OwnCopies::copy(VkImage image, VkImageAspectFlags aspects, VkImageLayout layout,
                     const VkBufferImageCopy& region) const {
    const VkImageSubresourceLayers& part = region.imageSubresource;
    VkImageMemoryBarrier change{
        VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        nullptr,
        VK_ACCESS_MEMORY_WRITE_BIT,
        VK_ACCESS_MEMORY_READ_BIT,
        layout,
        layout == VK_IMAGE_LAYOUT_GENERAL ? layout : VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
        VK_QUEUE_FAMILY_IGNORED,
        VK_QUEUE_FAMILY_IGNORED,
        image,
        {aspects, part.mipLevel, 1, part.baseArrayLayer, part.layerCount}};
    next_.CmdPipelineBarrier(commands_, all_commands, all_commands, 0, 0, nullptr, 0, nullptr, 1,
                             &change);
    next_.CmdCopyImageToBuffer(commands_, image, change.newLayout, buffer_, 1, &region);
    std::swap(change.oldLayout, change.newLayout);
    next_.CmdPipelineBarrier(commands_, all_commands, all_commands, 0, 0, nullptr, 0, nullptr, 1,
                             &change);
}

bool OwnCopies::submit(VkQueue queue, std::span<const VkSemaphore> waits) {
    order_all(VK_ACCESS_HOST_READ_BIT | VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT);
    const VkFenceCreateInfo fence{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    const std::vector<VkPipelineStageFlags> stages(waits.size(), all_commands);
    const VkSubmitInfo info{VK_STRUCTURE_TYPE_SUBMIT_INFO,
                            nullptr,
                            static_cast<std::uint32_t>(waits.size()),
                            waits.data(),
                            stages.data(),
                            1,
                            &commands_};
    return next_.EndCommandBuffer(commands_) == VK_SUCCESS &&
           next_.CreateFence(device_.handle, &fence, nullptr, &fence_) == VK_SUCCESS &&
           next_.QueueSubmit(queue, 1, &info, fence_) == VK_SUCCESS;
}

const std::uint8_t* OwnCopies::wait() const {
    const VkResult result = next_.WaitForFences(device_.handle, 1, &fence_, VK_TRUE, UINT64_MAX);
    return result == VK_SUCCESS ? static_cast<const std::uint8_t*>(bytes_) : nullptr;
}

} // namespace barrier::layer
