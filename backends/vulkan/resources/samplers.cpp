#include "backends/vulkan/resources/samplers.h"

#include <algorithm>

namespace barrier::backends::vulkan {

Owned<VkSamplerYcbcrConversion> make_conversion(const Device& device, const ColorConversion& ours) {
    if (ours.format == Format::Undefined) {
        return {};
    }
    device.require("samplerYcbcrConversion");
    device.require_in_images(ours.format, VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT, "sampling");
    const auto location = [](bool midpoint) {
        return midpoint ? VK_CHROMA_LOCATION_MIDPOINT : VK_CHROMA_LOCATION_COSITED_EVEN;
    };
    const VkSamplerYcbcrConversionCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_SAMPLER_YCBCR_CONVERSION_CREATE_INFO,
        .format = to_vk(ours.format),
        .ycbcrModel = static_cast<VkSamplerYcbcrModelConversion>(ours.model),
        .ycbcrRange =
            ours.narrow_range ? VK_SAMPLER_YCBCR_RANGE_ITU_NARROW : VK_SAMPLER_YCBCR_RANGE_ITU_FULL,
        .components = std::bit_cast<VkComponentMapping>(ours.swizzle),
        .xChromaOffset = location(ours.x_midpoint),
        .yChromaOffset = location(ours.y_midpoint),
        .chromaFilter = static_cast<VkFilter>(ours.chroma_filter),
        .forceExplicitReconstruction = ours.explicit_reconstruction};
    return device.create(vkCreateSamplerYcbcrConversion, info, vkDestroySamplerYcbcrConversion,
                         "create a colour conversion");
}

DeviceSampler make_sampler(const Device& device, const Sampler& ours) {
    VkSamplerCreateInfo info{.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                             .magFilter = static_cast<VkFilter>(ours.mag_filter),
                             .minFilter = static_cast<VkFilter>(ours.min_filter),
                             .mipmapMode = static_cast<VkSamplerMipmapMode>(ours.mipmap_mode),
                             .addressModeU = static_cast<VkSamplerAddressMode>(ours.address_u),
                             .addressModeV = static_cast<VkSamplerAddressMode>(ours.address_v),
                             .addressModeW = static_cast<VkSamplerAddressMode>(ours.address_w),
                             .mipLodBias = ours.lod_bias,
                             .anisotropyEnable = ours.max_anisotropy > 0,
                             .maxAnisotropy =
                                 std::min(ours.max_anisotropy, device.limits.maxSamplerAnisotropy),
                             .compareEnable = ours.compare,
                             .compareOp = static_cast<VkCompareOp>(ours.compare_op),
                             .minLod = ours.min_lod,
                             .maxLod = ours.max_lod,
                             .borderColor = static_cast<VkBorderColor>(ours.border),
                             .unnormalizedCoordinates = ours.unnormalized};
    device.require("samplerAnisotropy", ours.max_anisotropy > 0);
    device.require("VK_EXT_filter_cubic",
                   std::max(ours.mag_filter, ours.min_filter) > Filter::Linear);
    device.require("samplerMirrorClampToEdge",
                   std::max({ours.address_u, ours.address_v, ours.address_w}) ==
                       SamplerAddressMode::MirrorClampToEdge);
    if (ours.non_seamless_cube) {
        device.require("nonSeamlessCubeMap");
        info.flags |= VK_SAMPLER_CREATE_NON_SEAMLESS_CUBE_MAP_BIT_EXT;
    }
    VkSamplerCustomBorderColorCreateInfoEXT border{
        VK_STRUCTURE_TYPE_SAMPLER_CUSTOM_BORDER_COLOR_CREATE_INFO_EXT, nullptr,
        to_vk(ours.custom_border).color};
    if (ours.border == BorderColor::FloatCustom || ours.border == BorderColor::IntCustom) {
        device.require("customBorderColorWithoutFormat");
        chain(info, border);
    }
    VkSamplerReductionModeCreateInfo reduction{VK_STRUCTURE_TYPE_SAMPLER_REDUCTION_MODE_CREATE_INFO,
                                               nullptr,
                                               static_cast<VkSamplerReductionMode>(ours.reduction)};
    if (ours.reduction != SamplerReductionMode::WeightedAverage) {
        device.require("samplerFilterMinmax");
        chain(info, reduction);
    }
    DeviceSampler sampler{make_conversion(device, ours.conversion)};
    VkSamplerYcbcrConversionInfo conversion{VK_STRUCTURE_TYPE_SAMPLER_YCBCR_CONVERSION_INFO,
                                            nullptr, sampler.conversion};
    if (sampler.conversion != VK_NULL_HANDLE) {
        chain(info, conversion);
    }
    sampler.handle = device.create(vkCreateSampler, info, vkDestroySampler, "create a sampler");
    return sampler;
}

} // namespace barrier::backends::vulkan
