// The trace's plain values as Vulkan's.
#pragma once

#include <bit>

#include <volk.h>

#include "format/trace.h"

namespace barrier::backends::vulkan {

template <class Container> std::uint32_t count_of(const Container& container) {
    return static_cast<std::uint32_t>(container.size());
}

/// Puts `link` into the pNext chain of `head`.
template <class Head, class Link> void chain(Head& head, Link& link) {
    link.pNext = const_cast<void*>(head.pNext);
    head.pNext = &link;
}

inline VkOffset3D to_vk(Offset3 offset) { return {offset.x, offset.y, offset.z}; }
inline VkExtent3D to_vk(Extent3 extent) { return {extent.width, extent.height, extent.depth}; }
inline VkRect2D to_vk(Rect rect) { return {{rect.x, rect.y}, {rect.width, rect.height}}; }
inline VkFormat to_vk(Format format) { return static_cast<VkFormat>(format); }
inline VkClearValue to_vk(ClearValue value) { return std::bit_cast<VkClearValue>(value); }

inline VkImageSubresourceRange to_vk(const ImageRange& range) {
    return {raw(range.aspects), range.first_mip, range.mips, range.first_layer, range.layers};
}

inline VkImageSubresourceLayers to_vk(const ImageLayers& layers) {
    return {raw(layers.aspects), layers.mip, layers.first_layer, layers.layers};
}

inline VkBufferImageCopy to_vk(const BufferImageCopy& copy) {
    return {copy.buffer_offset, copy.row_length,    copy.image_height,
            to_vk(copy.layers), to_vk(copy.offset), to_vk(copy.extent)};
}

/// Layouts that Vulkan lacks, or has only with a window or an extension, collapse to GENERAL.
inline VkImageLayout to_vk(Layout layout) {
    switch (layout) {
    case Layout::Undefined: return VK_IMAGE_LAYOUT_UNDEFINED;
    case Layout::ShaderReadOnly: return VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL;
    case Layout::TransferSrc: return VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;
    case Layout::TransferDst: return VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
    case Layout::ColorAttachment: return VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL;
    case Layout::DepthStencilReadOnly: return VK_IMAGE_LAYOUT_DEPTH_STENCIL_READ_ONLY_OPTIMAL;
    case Layout::DepthStencilAttachment: return VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL;
    case Layout::Preinitialized:
    case Layout::General:
    case Layout::Common:
    case Layout::ReadOnly:
    case Layout::ReadWrite:
    case Layout::ResolveSrc:
    case Layout::ResolveDst:
    case Layout::Present:
    case Layout::FeedbackLoop:
    case Layout::ShadingRate: break;
    }
    return VK_IMAGE_LAYOUT_GENERAL;
}

/// The layout in which a command uses an image. No driver may be told that it is undefined.
inline VkImageLayout layout_in_use(Layout layout) {
    return layout == Layout::Undefined ? VK_IMAGE_LAYOUT_GENERAL : to_vk(layout);
}

} // namespace barrier::backends::vulkan
