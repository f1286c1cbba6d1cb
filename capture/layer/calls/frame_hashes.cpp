#include "capture/layer/calls/frame_hashes.h"

#include <xxhash.h>

#include "capture/layer/calls/own_copies.h"

namespace barrier::layer {

std::vector<std::uint64_t> hash_frames(const Device& device, VkQueue queue, std::uint32_t family,
                                       std::span<const VkSemaphore> waits,
                                       std::span<const PresentedImage> images) {
    std::vector<std::uint64_t> offsets{0};
    for (const PresentedImage& image : images) {
        offsets.push_back(offsets.back() + OwnCopies::room_for(image.bytes));
    }
    OwnCopies copies(device);
    if (!copies.begin(offsets.back(), family)) {
        return {};
    }
    for (std::size_t i = 0; i < images.size(); ++i) {
        if (images[i].bytes > 0) {
            copies.copy(images[i].handle, VK_IMAGE_ASPECT_COLOR_BIT,
                        VK_IMAGE_LAYOUT_PRESENT_SRC_KHR,
                        {.bufferOffset = offsets[i],
                         .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                         .imageExtent = images[i].extent});
        }
    }
    if (!copies.submit(queue, waits)) {
        return {};
    }
    std::vector<std::uint64_t> hashes(images.size());
    const std::uint8_t* texels = copies.wait();
    for (std::size_t i = 0; texels != nullptr && i < images.size(); ++i) {
        hashes[i] = images[i].bytes > 0 ? XXH3_64bits(texels + offsets[i], images[i].bytes) : 0;
    }
    return hashes;
}

} // namespace barrier::layer
