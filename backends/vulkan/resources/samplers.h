#pragma once

#include "backends/vulkan/device/device.h"

namespace barrier::backends::vulkan {

/// Null for none. A sampler and a view may each have their own, if the two are alike.
Owned<VkSamplerYcbcrConversion> make_conversion(const Device& device, const ColorConversion& ours);

struct DeviceSampler {
    Owned<VkSamplerYcbcrConversion> conversion;
    Owned<VkSampler> handle;
};

DeviceSampler make_sampler(const Device& device, const Sampler& ours);

} // namespace barrier::backends::vulkan
