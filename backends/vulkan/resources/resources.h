// The trace's buffers, images, views and samplers on the device. Each is made at its first use.
#pragma once

#include "backends/vulkan/resources/samplers.h"
#include "backends/vulkan/resources/transfers.h"
#include "format/image_twins.h"
#include "format/ranges.h"

namespace barrier::backends::vulkan {

class Resources {
public:
    Resources(const Device& device, Memory& memory, Transfers& transfers, const Objects& objects)
        : device_(device), memory_(memory), transfers_(transfers), objects_(objects) {}

    const DeviceBuffer& buffer(BufferId id);
    DeviceImage& image(ImageId id);
    VkImageView view(ImageViewId id);
    /// None gives a plain sampler.
    VkSampler sampler(SamplerId id);

    void define(const Image& image) { twins_.define(image); }

    /// Call it first, or else all queue families share everything.
    void expect(QueueSharing sharing) { sharing_ = std::move(sharing); }
    /// The device's families between which a dependency moves its resource, if it does.
    [[nodiscard]] Owners owners(const Dependency& dependency) const;

    void retire(ObjectId id, KeepAlive& keep_alive);

    /// The formats of images so far that another stands in for.
    [[nodiscard]] const std::set<Format>& replaced_formats() const { return replaced_formats_; }

private:
    /// Holds a heap's buffers at their recorded offsets. Its images get memory of their own.
    struct DeviceHeap {
        Allocation memory;
        /// The ranges that buffers have covered so far, merged: start to end.
        RangeSet covered;
    };

    bool place_in_heap(const Buffer& description, DeviceBuffer& buffer);
    void refuse_lost_overlap(const Buffer& description, bool placed);
    [[nodiscard]] VkImageTiling choose_tiling(const VkImageCreateInfo& info, ImageId id) const;
    [[nodiscard]] std::vector<std::uint32_t> families_of(ImageId first_twin) const;

    const Device& device_;
    Memory& memory_;
    Transfers& transfers_;
    const Objects& objects_;
    std::optional<QueueSharing> sharing_;
    ImageTwins twins_;
    std::set<Format> replaced_formats_;
    std::unordered_map<HeapId, DeviceHeap> heaps_;
    std::unordered_map<BufferId, DeviceBuffer> buffers_;
    /// Buffers of a heap that this device can't bind at their offset.
    std::set<BufferId> displaced_;
    /// Twins are one image, under the id of the first.
    std::unordered_map<ImageId, DeviceImage> images_;
    std::unordered_map<ImageViewId, Owned<VkSamplerYcbcrConversion>> conversions_;
    std::unordered_map<ImageViewId, Owned<VkImageView>> views_;
    std::unordered_map<SamplerId, DeviceSampler> samplers_;
};

} // namespace barrier::backends::vulkan
