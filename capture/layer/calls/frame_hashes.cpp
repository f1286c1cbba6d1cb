#include "capture/layer/calls/frame_hashes.h"

#include <cstring>

#include <xxhash.h>

namespace barrier::layer {
namespace {

/// A multiple of every texel size, and of 4.
constexpr std::uint64_t frame_alignment = 96;

std::uint64_t room_for(const PresentedImage& image) {
    return (image.bytes / frame_alignment + 1) * frame_alignment;
}

/// The objects of one copy. The layers above, and the trace, never see them.
class FrameCopy {
public:
    explicit FrameCopy(const Device& device) : device_(device), next_(device.next) {}
    FrameCopy(const FrameCopy&) = delete;
    FrameCopy& operator=(const FrameCopy&) = delete;

    ~FrameCopy() {
        next_.DestroyFence(device_.handle, fence_, nullptr);
        next_.DestroyCommandPool(device_.handle, pool_, nullptr);
        next_.DestroyBuffer(device_.handle, buffer_, nullptr);
        next_.FreeMemory(device_.handle, memory_, nullptr);
    }

    bool allocate(std::uint64_t size) {
        const VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                      .size = size,
                                      .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT};
        if (next_.CreateBuffer(device_.handle, &info, nullptr, &buffer_) != VK_SUCCESS) {
            return false;
        }
        VkMemoryRequirements needs{};
        next_.GetBufferMemoryRequirements(device_.handle, buffer_, &needs);
        const VkMemoryAllocateInfo memory{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr,
                                          needs.size, readable_type(needs.memoryTypeBits)};
        return next_.AllocateMemory(device_.handle, &memory, nullptr, &memory_) == VK_SUCCESS &&
               next_.BindBufferMemory(device_.handle, buffer_, memory_, 0) == VK_SUCCESS &&
               next_.MapMemory(device_.handle, memory_, 0, VK_WHOLE_SIZE, 0, &bytes_) == VK_SUCCESS;
    }

    bool record(std::uint32_t family, std::span<const PresentedImage> images) {
        const VkCommandPoolCreateInfo pool{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr, 0,
                                           family};
        if (next_.CreateCommandPool(device_.handle, &pool, nullptr, &pool_) != VK_SUCCESS) {
            return false;
        }
        const VkCommandBufferAllocateInfo one{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                              nullptr, pool_, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
        if (next_.AllocateCommandBuffers(device_.handle, &one, &commands_) != VK_SUCCESS) {
            return false;
        }
        // The loader gives its dispatch table only to the handles that pass through it.
        std::memcpy(commands_, device_.handle, sizeof(void*));
        const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
        if (next_.BeginCommandBuffer(commands_, &begin) != VK_SUCCESS) {
            return false;
        }
        std::uint64_t offset = 0;
        for (const PresentedImage& image : images) {
            if (image.bytes > 0) {
                copy(image, offset);
            }
            offset += room_for(image);
        }
        return next_.EndCommandBuffer(commands_) == VK_SUCCESS;
    }

    bool submit(VkQueue queue, std::span<const VkSemaphore> waits) {
        const VkFenceCreateInfo fence{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
        const std::vector<VkPipelineStageFlags> stages(waits.size(), all_commands);
        const VkSubmitInfo info{VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                nullptr,
                                static_cast<std::uint32_t>(waits.size()),
                                waits.data(),
                                stages.data(),
                                1,
                                &commands_};
        return next_.CreateFence(device_.handle, &fence, nullptr, &fence_) == VK_SUCCESS &&
               next_.QueueSubmit(queue, 1, &info, fence_) == VK_SUCCESS;
    }

    /// Null if the device is lost.
    [[nodiscard]] const char* wait() const {
        const VkResult result =
            next_.WaitForFences(device_.handle, 1, &fence_, VK_TRUE, UINT64_MAX);
        return result == VK_SUCCESS ? static_cast<const char*>(bytes_) : nullptr;
    }

private:
    static constexpr VkPipelineStageFlags all_commands = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;

    /// Every buffer can have coherent memory; a cached kind is much faster to read.
    [[nodiscard]] std::uint32_t readable_type(std::uint32_t allowed) const {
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

    void copy(const PresentedImage& image, std::uint64_t offset) const {
        VkImageMemoryBarrier change{VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                    nullptr,
                                    VK_ACCESS_MEMORY_WRITE_BIT,
                                    VK_ACCESS_TRANSFER_READ_BIT,
                                    VK_IMAGE_LAYOUT_PRESENT_SRC_KHR,
                                    VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
                                    VK_QUEUE_FAMILY_IGNORED,
                                    VK_QUEUE_FAMILY_IGNORED,
                                    image.handle,
                                    {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
        next_.CmdPipelineBarrier(commands_, all_commands, all_commands, 0, 0, nullptr, 0, nullptr,
                                 1, &change);
        const VkBufferImageCopy whole{.bufferOffset = offset,
                                      .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                      .imageExtent = image.extent};
        next_.CmdCopyImageToBuffer(commands_, image.handle, change.newLayout, buffer_, 1, &whole);
        std::swap(change.oldLayout, change.newLayout);
        const VkMemoryBarrier to_host{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
                                      VK_ACCESS_TRANSFER_WRITE_BIT, VK_ACCESS_HOST_READ_BIT};
        next_.CmdPipelineBarrier(commands_, all_commands, all_commands | VK_PIPELINE_STAGE_HOST_BIT,
                                 0, 1, &to_host, 0, nullptr, 1, &change);
    }

    const Device& device_;
    const DeviceTable& next_;
    VkBuffer buffer_{};
    VkDeviceMemory memory_{};
    void* bytes_ = nullptr;
    VkCommandPool pool_{};
    VkCommandBuffer commands_{};
    VkFence fence_{};
};

} // namespace

std::vector<std::uint64_t> hash_frames(const Device& device, VkQueue queue, std::uint32_t family,
                                       std::span<const VkSemaphore> waits,
                                       std::span<const PresentedImage> images) {
    std::uint64_t size = 0;
    for (const PresentedImage& image : images) {
        size += room_for(image);
    }
    std::vector<std::uint64_t> hashes(images.size());
    FrameCopy copy(device);
    if (!copy.allocate(size) || !copy.record(family, images) || !copy.submit(queue, waits)) {
        return {};
    }
    const char* texels = copy.wait();
    for (std::size_t i = 0; texels != nullptr && i < images.size(); ++i) {
        hashes[i] = images[i].bytes > 0 ? XXH3_64bits(texels, images[i].bytes) : 0;
        texels += room_for(images[i]);
    }
    return hashes;
}

} // namespace barrier::layer
