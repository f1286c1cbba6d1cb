#include <algorithm>

#include <fmt/core.h>

#include "backends/vulkan/commands/encoder.h"

namespace barrier::backends::vulkan {
namespace {

constexpr std::size_t most_update_bytes = 65536;

template <class T, class Convert> auto converted(const std::vector<T>& items, Convert convert) {
    std::vector<decltype(convert(items.front()))> result(items.size());
    std::transform(items.begin(), items.end(), result.begin(), convert);
    return result;
}

template <class T> auto converted(const std::vector<T>& items) {
    return converted(items, [](const T& item) { return to_vk(item); });
}

/// VkImageCopy or VkImageResolve.
template <class Region> Region image_region(const ImageCopy& copy) {
    return {to_vk(copy.src_layers), to_vk(copy.src_offset), to_vk(copy.dst_layers),
            to_vk(copy.dst_offset), to_vk(copy.extent)};
}

} // namespace

void Encoder::add(const CopyBuffer& copy) {
    std::vector<VkBufferCopy> regions;
    for (const BufferCopy& region : copy.regions) {
        if (region.size != 0) {
            regions.push_back({region.src_offset, region.dst_offset, region.size});
        }
    }
    if (!regions.empty()) {
        vkCmdCopyBuffer(commands_, buffer(copy.src), buffer(copy.dst), count_of(regions),
                        regions.data());
    }
}

void Encoder::add(const FillBuffer& fill) {
    if (fill.bytes.size != 0) {
        vkCmdFillBuffer(commands_, buffer(fill.buffer), fill.bytes.offset, fill.bytes.size,
                        fill.value);
    }
}

void Encoder::add(const UpdateBuffer& update) {
    for (std::size_t done = 0; done < update.bytes.size(); done += most_update_bytes) {
        vkCmdUpdateBuffer(commands_, buffer(update.buffer), update.offset + done,
                          std::min(most_update_bytes, update.bytes.size() - done),
                          update.bytes.data() + done);
    }
}

/// A copy moves bits, and a format that stands in has other bits for the same depth.
void Encoder::require_own_format(ImageId id, std::span<const BufferImageCopy> regions) {
    const DeviceImage& copied = state_.resources.image(id);
    for (const BufferImageCopy& region : regions) {
        if (copied.has_widened_depth && any(region.layers.aspects & Aspect::Depth)) {
            state_.device.lacks(fmt::format("{} for a copy of depths between \"{}\" and a buffer",
                                            to_string(copied.description.format),
                                            state_.objects.name(id)));
        }
    }
}

void Encoder::add(const CopyBufferToImage& copy) {
    require_own_format(copy.image, copy.regions);
    if (const auto regions = converted(copy.regions); !regions.empty()) {
        vkCmdCopyBufferToImage(commands_, buffer(copy.buffer), image(copy.image),
                               layout_in_use(copy.layout), count_of(regions), regions.data());
    }
}

void Encoder::add(const CopyImageToBuffer& copy) {
    require_own_format(copy.image, copy.regions);
    if (const auto regions = converted(copy.regions); !regions.empty()) {
        vkCmdCopyImageToBuffer(commands_, image(copy.image), layout_in_use(copy.layout),
                               buffer(copy.buffer), count_of(regions), regions.data());
    }
}

void Encoder::add(const CopyImage& copy) {
    const auto is_depth = [](const ImageLayers& layers) {
        return any(layers.aspects & (Aspect::Depth | Aspect::Stencil));
    };
    for (const ImageCopy& region : copy.regions) {
        state_.device.require("VK_KHR_maintenance8",
                              is_depth(region.src_layers) != is_depth(region.dst_layers));
    }
    if (const auto regions = converted(copy.regions, image_region<VkImageCopy>); !regions.empty()) {
        vkCmdCopyImage(commands_, image(copy.src), layout_in_use(copy.src_layout), image(copy.dst),
                       layout_in_use(copy.dst_layout), count_of(regions), regions.data());
    }
}

void Encoder::add(const ResolveImage& resolve) {
    require_queue(QueueKind::Graphics, "a resolve");
    const auto regions = converted(resolve.regions, image_region<VkImageResolve>);
    if (!regions.empty()) {
        vkCmdResolveImage(commands_, image(resolve.src), layout_in_use(resolve.src_layout),
                          image(resolve.dst), layout_in_use(resolve.dst_layout), count_of(regions),
                          regions.data());
    }
}

void Encoder::add(const BlitImage& blit) {
    require_queue(QueueKind::Graphics, "a blit");
    state_.device.require("VK_EXT_filter_cubic", blit.filter > Filter::Linear);
    state_.device.require_in_images(state_.objects.get(blit.src).format,
                                    VK_FORMAT_FEATURE_BLIT_SRC_BIT, "a blit's source");
    state_.device.require_in_images(state_.objects.get(blit.dst).format,
                                    VK_FORMAT_FEATURE_BLIT_DST_BIT, "a blit's target");
    const auto regions = converted(blit.regions, [](const ImageBlit& region) {
        return VkImageBlit{to_vk(region.src_layers),
                           {to_vk(region.src_from), to_vk(region.src_to)},
                           to_vk(region.dst_layers),
                           {to_vk(region.dst_from), to_vk(region.dst_to)}};
    });
    if (!regions.empty()) {
        vkCmdBlitImage(commands_, image(blit.src), layout_in_use(blit.src_layout), image(blit.dst),
                       layout_in_use(blit.dst_layout), count_of(regions), regions.data(),
                       static_cast<VkFilter>(blit.filter));
    }
}

void Encoder::add(const ClearImage& clear) {
    const auto ranges = converted(clear.ranges);
    if (ranges.empty()) {
        return;
    }
    const VkClearValue value = to_vk(clear.value);
    if (any(clear.ranges.front().aspects & (Aspect::Depth | Aspect::Stencil))) {
        require_queue(QueueKind::Graphics, "a depth clear");
        vkCmdClearDepthStencilImage(commands_, image(clear.image), layout_in_use(clear.layout),
                                    &value.depthStencil, count_of(ranges), ranges.data());
    } else {
        require_queue(QueueKind::Compute, "an image clear");
        vkCmdClearColorImage(commands_, image(clear.image), layout_in_use(clear.layout),
                             &value.color, count_of(ranges), ranges.data());
    }
}

} // namespace barrier::backends::vulkan
