// Reads frames back on their way to the screen, for `capture --hash-frames`.
#pragma once

#include <vector>

#include "capture/layer/state/device.h"

namespace barrier::layer {

struct PresentedImage {
    VkImage handle;
    VkExtent3D extent;
    std::uint64_t bytes; ///< 0: it can't be copied from
};

/// Waits for the present's semaphores, which uses up their signals, and hashes each image's first
/// layer. It blocks, so call it without the device's lock. Returns nothing, and leaves the
/// semaphores alone, if the copy can't be submitted.
std::vector<std::uint64_t> hash_frames(const Device& device, VkQueue queue, std::uint32_t family,
                                       std::span<const VkSemaphore> waits,
                                       std::span<const PresentedImage> images);

} // namespace barrier::layer
