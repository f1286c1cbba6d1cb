// Copies, blits, resolves and clears. Each template serves a command and its second version.
#include "capture/layer/state/capture.h"

namespace barrier::layer {
namespace {

/// The layouts of transfers mean the same for every aspect.
Layout transfer_layout(VkImageLayout layout) { return lower(layout, Aspect::Color); }

template <class Region>
void add_buffer_copy(CommandBuffer& recording, VkBuffer src, VkBuffer dst,
                     std::span<const Region> regions) {
    auto& buffers = recording.capture->resources.buffers;
    CopyBuffer copy{buffers.get(src).id, buffers.get(dst).id};
    for (const Region& region : regions) {
        copy.regions.push_back({region.srcOffset, region.dstOffset, region.size});
    }
    recording.add(std::move(copy));
}

template <class Copy, class Region>
void add_buffer_image_copy(CommandBuffer& recording, VkBuffer buffer, VkImage handle,
                           VkImageLayout layout, std::span<const Region> regions) {
    const Image& image = recording.capture->resources.images.get(handle);
    Copy copy;
    copy.buffer = recording.capture->resources.buffers.get(buffer).id;
    copy.image = image.id;
    copy.layout = transfer_layout(layout);
    for (const Region& region : regions) {
        copy.regions.push_back({region.bufferOffset, region.bufferRowLength,
                                region.bufferImageHeight,
                                lower_layers(region.imageSubresource, image),
                                lower(region.imageOffset), lower(region.imageExtent)});
    }
    recording.add(std::move(copy));
}

template <class Transfer, class Region>
Transfer between_images(CommandBuffer& recording, VkImage src_handle, VkImageLayout src_layout,
                        VkImage dst_handle, VkImageLayout dst_layout,
                        std::span<const Region> regions) {
    const Image& src = recording.capture->resources.images.get(src_handle);
    const Image& dst = recording.capture->resources.images.get(dst_handle);
    Transfer transfer{src.id, transfer_layout(src_layout), dst.id, transfer_layout(dst_layout)};
    for (const Region& region : regions) {
        const ImageLayers from = lower_layers(region.srcSubresource, src);
        const ImageLayers to = lower_layers(region.dstSubresource, dst);
        if constexpr (std::is_same_v<Transfer, BlitImage>) {
            transfer.regions.push_back({from, lower(region.srcOffsets[0]),
                                        lower(region.srcOffsets[1]), to,
                                        lower(region.dstOffsets[0]), lower(region.dstOffsets[1])});
        } else {
            transfer.regions.push_back(
                {from, lower(region.srcOffset), to, lower(region.dstOffset), lower(region.extent)});
        }
    }
    return transfer;
}

template <class Transfer, class Info>
Transfer between_images(CommandBuffer& recording, const Info& info) {
    return between_images<Transfer>(recording, info.srcImage, info.srcImageLayout, info.dstImage,
                                    info.dstImageLayout, items(info.pRegions, info.regionCount));
}

void add_blit(CommandBuffer& recording, BlitImage blit, VkFilter filter) {
    blit.filter = static_cast<Filter>(filter);
    recording.add(std::move(blit));
}

void add_clear(CommandBuffer& recording, VkImage handle, VkImageLayout layout, ClearValue value,
               std::span<const VkImageSubresourceRange> ranges) {
    const Image& image = recording.capture->resources.images.get(handle);
    ClearImage clear{image.id, transfer_layout(layout), value};
    for (const VkImageSubresourceRange& range : ranges) {
        clear.ranges.push_back(lower(range, image));
    }
    recording.add(std::move(clear));
}

} // namespace

void cmd_copy_buffer(CommandBuffer& recording, VkBuffer src, VkBuffer dst, std::uint32_t count,
                     const VkBufferCopy* regions) {
    add_buffer_copy(recording, src, dst, items(regions, count));
}

void cmd_copy_buffer2(CommandBuffer& recording, const VkCopyBufferInfo2* info) {
    add_buffer_copy(recording, info->srcBuffer, info->dstBuffer,
                    items(info->pRegions, info->regionCount));
}

void cmd_copy_buffer_to_image(CommandBuffer& recording, VkBuffer buffer, VkImage image,
                              VkImageLayout layout, std::uint32_t count,
                              const VkBufferImageCopy* regions) {
    add_buffer_image_copy<CopyBufferToImage>(recording, buffer, image, layout,
                                             items(regions, count));
}

void cmd_copy_buffer_to_image2(CommandBuffer& recording, const VkCopyBufferToImageInfo2* info) {
    add_buffer_image_copy<CopyBufferToImage>(recording, info->srcBuffer, info->dstImage,
                                             info->dstImageLayout,
                                             items(info->pRegions, info->regionCount));
}

void cmd_copy_image_to_buffer(CommandBuffer& recording, VkImage image, VkImageLayout layout,
                              VkBuffer buffer, std::uint32_t count,
                              const VkBufferImageCopy* regions) {
    add_buffer_image_copy<CopyImageToBuffer>(recording, buffer, image, layout,
                                             items(regions, count));
}

void cmd_copy_image_to_buffer2(CommandBuffer& recording, const VkCopyImageToBufferInfo2* info) {
    add_buffer_image_copy<CopyImageToBuffer>(recording, info->dstBuffer, info->srcImage,
                                             info->srcImageLayout,
                                             items(info->pRegions, info->regionCount));
}

void cmd_copy_image(CommandBuffer& recording, VkImage src, VkImageLayout src_layout, VkImage dst,
                    VkImageLayout dst_layout, std::uint32_t count, const VkImageCopy* regions) {
    recording.add(between_images<CopyImage>(recording, src, src_layout, dst, dst_layout,
                                            items(regions, count)));
}

void cmd_copy_image2(CommandBuffer& recording, const VkCopyImageInfo2* info) {
    recording.add(between_images<CopyImage>(recording, *info));
}

void cmd_resolve_image(CommandBuffer& recording, VkImage src, VkImageLayout src_layout, VkImage dst,
                       VkImageLayout dst_layout, std::uint32_t count,
                       const VkImageResolve* regions) {
    recording.add(between_images<ResolveImage>(recording, src, src_layout, dst, dst_layout,
                                               items(regions, count)));
}

void cmd_resolve_image2(CommandBuffer& recording, const VkResolveImageInfo2* info) {
    recording.add(between_images<ResolveImage>(recording, *info));
}

void cmd_blit_image(CommandBuffer& recording, VkImage src, VkImageLayout src_layout, VkImage dst,
                    VkImageLayout dst_layout, std::uint32_t count, const VkImageBlit* regions,
                    VkFilter filter) {
    add_blit(recording,
             between_images<BlitImage>(recording, src, src_layout, dst, dst_layout,
                                       items(regions, count)),
             filter);
}

void cmd_blit_image2(CommandBuffer& recording, const VkBlitImageInfo2* info) {
    add_blit(recording, between_images<BlitImage>(recording, *info), info->filter);
}

void cmd_update_buffer(CommandBuffer& recording, VkBuffer buffer, VkDeviceSize offset,
                       VkDeviceSize size, const void* data) {
    UpdateBuffer update{recording.capture->resources.buffers.get(buffer).id, offset,
                        std::vector<std::uint8_t>(size)};
    if (recording.capture->settings.contents) {
        std::copy_n(static_cast<const std::uint8_t*>(data), size, update.bytes.begin());
    }
    recording.add(std::move(update));
}

void cmd_fill_buffer(CommandBuffer& recording, VkBuffer handle, VkDeviceSize offset,
                     VkDeviceSize size, std::uint32_t value) {
    const Buffer& buffer = recording.capture->resources.buffers.get(handle);
    recording.add(
        FillBuffer{buffer.id, {offset, resolve_size(buffer, offset, size) / 4 * 4}, value});
}

void cmd_clear_color_image(CommandBuffer& recording, VkImage image, VkImageLayout layout,
                           const VkClearColorValue* value, std::uint32_t count,
                           const VkImageSubresourceRange* ranges) {
    add_clear(recording, image, layout, lower(*value), items(ranges, count));
}

void cmd_clear_depth_stencil_image(CommandBuffer& recording, VkImage image, VkImageLayout layout,
                                   const VkClearDepthStencilValue* value, std::uint32_t count,
                                   const VkImageSubresourceRange* ranges) {
    add_clear(recording, image, layout, lower(*value), items(ranges, count));
}

void cmd_clear_attachments(CommandBuffer& recording, std::uint32_t count,
                           const VkClearAttachment* attachments, std::uint32_t rect_count,
                           const VkClearRect* rects) {
    ClearAttachments clear;
    for (const VkClearAttachment& given : items(attachments, count)) {
        const auto aspects = static_cast<Aspect>(given.aspectMask);
        clear.attachments.push_back({aspects, aspects == Aspect::Color ? given.colorAttachment : 0,
                                     lower(given.clearValue, aspects)});
    }
    for (const VkClearRect& rect : items(rects, rect_count)) {
        clear.rects.push_back({lower(rect.rect), rect.baseArrayLayer, rect.layerCount});
    }
    recording.add(std::move(clear));
}

} // namespace barrier::layer
