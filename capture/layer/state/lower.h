// Vulkan's small values in the trace's terms.
#pragma once

#include <algorithm>
#include <bit>
#include <optional>

#include <vulkan/vulkan_core.h>

#include "format/trace.h"

namespace barrier::layer {

/// An array of Vulkan's, whose pointer may be anything when the count is 0.
template <class T> std::span<const T> items(const T* first, std::size_t count) {
    return {count == 0 ? nullptr : first, count};
}

template <class T> const T* find_in_chain(const void* chain, VkStructureType type) {
    const auto* link = static_cast<const VkBaseInStructure*>(chain);
    while (link != nullptr && link->sType != type) {
        link = link->pNext;
    }
    return reinterpret_cast<const T*>(link);
}

/// Leaves out the flags that are newer than the schema, which a reader would refuse.
template <Flags E> E known_flags(std::uint64_t bits) {
    static const std::uint64_t known = [] {
        std::uint64_t all = 0;
        for (const EnumName& name : enum_names(E{})) {
            all |= name.value;
        }
        return all;
    }();
    return static_cast<E>(bits & known);
}

inline Offset3 lower(VkOffset3D offset) { return std::bit_cast<Offset3>(offset); }
inline Extent3 lower(VkExtent3D extent) { return std::bit_cast<Extent3>(extent); }
inline Rect lower(VkRect2D rect) { return std::bit_cast<Rect>(rect); }
inline Viewport lower(VkViewport viewport) { return std::bit_cast<Viewport>(viewport); }
inline ClearValue lower(VkClearColorValue color) { return std::bit_cast<ClearValue>(color); }
inline ClearValue lower(VkClearDepthStencilValue value) {
    return {std::bit_cast<std::uint32_t>(value.depth), value.stencil};
}

inline ShadingRate lower_rate(VkExtent2D size, const VkFragmentShadingRateCombinerOpKHR ops[2]) {
    const auto log2 = [](std::uint32_t side) {
        return static_cast<std::uint8_t>(std::bit_width(side / 2));
    };
    return {log2(size.width), log2(size.height), static_cast<std::uint8_t>(ops[0]),
            static_cast<std::uint8_t>(ops[1])};
}

inline constexpr Aspect depth_and_stencil = Aspect::Depth | Aspect::Stencil;

/// Only the member of the union that the aspects select holds a value.
inline ClearValue lower(const VkClearValue& value, Aspect aspects) {
    if (!any(aspects & depth_and_stencil)) {
        return lower(value.color);
    }
    return lower(
        VkClearDepthStencilValue{any(aspects & Aspect::Depth) ? value.depthStencil.depth : 0.0F,
                                 any(aspects & Aspect::Stencil) ? value.depthStencil.stencil : 0});
}

/// The layout that `layout` means for the lowest of the aspects.
Layout lower(VkImageLayout layout, Aspect aspects);

/// The layout that means these two for depth and for stencil, or the first for colour. Nothing if
/// only a layout for each aspect can say that.
std::optional<VkImageLayout> vulkan_layout(Layout layout, std::optional<Layout> of_stencil = {});

/// Resolves the remaining counts; a multi-planar image's colour becomes its planes.
ImageRange lower(const VkImageSubresourceRange& range, const Image& image);

inline ImageLayers lower_layers(const VkImageSubresourceLayers& given, const Image& image) {
    const bool remaining = given.layerCount == VK_REMAINING_ARRAY_LAYERS;
    return {static_cast<Aspect>(given.aspectMask), given.mipLevel, given.baseArrayLayer,
            remaining ? image.layers - given.baseArrayLayer : given.layerCount};
}

inline std::uint64_t resolve_size(const Buffer& buffer, VkDeviceSize offset, VkDeviceSize size) {
    return size == VK_WHOLE_SIZE ? buffer.size - std::min(offset, buffer.size) : size;
}

} // namespace barrier::layer
