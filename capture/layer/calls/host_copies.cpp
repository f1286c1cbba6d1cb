// What the host does to images by itself. Its writes and reads are those of a mapping. Its changes
// of layout and copies between images run on a queue that stands for it, which it then waits for.
#include <xxhash.h>

#include "capture/layer/state/capture.h"
#include "capture/layer/state/device.h"
#include "format/formats.h"

namespace barrier::layer {
#ifdef VK_VERSION_1_4
namespace {

constexpr Dependency of_everything{.src_stages = Stage::AllCommands,
                                   .src_access = Access::MemoryWrite,
                                   .dst_stages = Stage::AllCommands | Stage::Host,
                                   .dst_access = Access::MemoryRead | Access::MemoryWrite};

void run_on_host(Capture& capture, std::vector<Operation> operations) {
    CommandList list;
    for (Operation& operation : operations) {
        list.commands.push_back({std::move(operation), capture.site()});
    }
    if (capture.skims()) {
        for (const Command& command : list.commands) {
            capture.file.prelude()->skim(command, 1, capture.file.objects());
        }
        return;
    }
    QueuePoint& last = capture.queues.of_host;
    if (last.queue == QueueId::None) {
        last.queue = capture.builder.define(Queue{.name = "host"});
    }
    const CommandListId id = capture.builder.define(std::move(list));
    capture.builder.write(Submission{
        .queue = last.queue, .serial = ++last.serial, .lists = {id}, .site = capture.site()});
    capture.builder.write(HostWait{.work = {last}, .site = capture.site()});
    capture.retire(id);
}

Barrier own_barrier(std::vector<Dependency> dependencies) {
    return {.dependencies = std::move(dependencies), .origin = BarrierOrigin::Engine};
}

/// Tightly packed. Where the program has them in the driver's own order, the image is asked.
template <class Region>
std::vector<std::uint8_t> texels_of(Capture& capture, VkImage handle, VkImageLayout layout,
                                    VkHostImageCopyFlags flags, const Region& region) {
    const Image& image = capture.resources.images.get(handle);
    const BufferImageCopy rows{0,
                               region.memoryRowLength,
                               region.memoryImageHeight,
                               lower_layers(region.imageSubresource, image),
                               lower(region.imageOffset),
                               lower(region.imageExtent)};
    std::vector<std::uint8_t> texels;
    if (flags == 0) {
        const auto* const first = static_cast<const std::uint8_t*>(region.pHostPointer);
        for (const ByteRange& row : copy_ranges(image.format, rows)) {
            texels.insert(texels.end(), first + row.offset, first + row.offset + row.size);
        }
        return texels;
    }
    texels.resize(packed_size(image.format, rows.layers.aspects, rows.extent, rows.layers.layers));
    const VkImageToMemoryCopy packed{.sType = VK_STRUCTURE_TYPE_IMAGE_TO_MEMORY_COPY,
                                     .pHostPointer = texels.data(),
                                     .imageSubresource = region.imageSubresource,
                                     .imageExtent = region.imageExtent};
    const VkCopyImageToMemoryInfo info{
        VK_STRUCTURE_TYPE_COPY_IMAGE_TO_MEMORY_INFO, nullptr, 0, handle, layout, 1, &packed};
    const DeviceTable& next = capture.device.next;
    either(next.CopyImageToMemoryEXT, next.CopyImageToMemory)(capture.device.handle, &info);
    return texels;
}

} // namespace

void copy_memory_to_image(Capture& capture, const VkCopyMemoryToImageInfo* info) {
    if (capture.file.prelude() != nullptr) {
        return;
    }
    const Image& image = capture.resources.images.get(info->dstImage);
    for (const VkMemoryToImageCopy& region : items(info->pRegions, info->regionCount)) {
        HostImageWrite write{.image = image.id,
                             .layers = lower_layers(region.imageSubresource, image),
                             .offset = lower(region.imageOffset),
                             .extent = lower(region.imageExtent),
                             .site = capture.site()};
        if (capture.settings.contents) {
            write.data = capture.builder.share(
                Blob{.bytes = texels_of(capture, info->dstImage, info->dstImageLayout, info->flags,
                                        region)});
        }
        capture.builder.write(write);
    }
    capture.builder.evict();
}

void copy_image_to_memory(Capture& capture, const VkCopyImageToMemoryInfo* info) {
    const Image& image = capture.resources.images.get(info->srcImage);
    for (const VkImageToMemoryCopy& region : items(info->pRegions, info->regionCount)) {
        Output output{.image = image.id,
                      .layers = lower_layers(region.imageSubresource, image),
                      .mapped = true,
                      .site = capture.site(),
                      .ends_frame = capture.settings.frame_end.kind == FrameEnd::Readbacks};
        // An output is a whole mip.
        if (lower(region.imageExtent) ==
            mip_extent(image, output.layers.mip, output.layers.aspects)) {
            const std::vector<std::uint8_t> texels =
                texels_of(capture, info->srcImage, info->srcImageLayout, info->flags, region);
            output.hash = XXH3_64bits(texels.data(), texels.size());
        }
        capture.builder.write(std::move(output));
    }
}

void copy_image_to_image(Capture& capture, const VkCopyImageToImageInfo* info) {
    const Image& src = capture.resources.images.get(info->srcImage);
    const Image& dst = capture.resources.images.get(info->dstImage);
    // The host copies in more layouts than a queue does.
    std::vector<Dependency> before{of_everything};
    std::vector<Dependency> after{of_everything};
    const auto usable = [&](const Image& image, const ImageLayers& layers, VkImageLayout given,
                            Layout wanted) {
        Dependency change = of_everything;
        change.image = image.id;
        change.range = to_range(layers);
        change.old_layout = lower(given, layers.aspects);
        change.new_layout = change.old_layout == Layout::General ? Layout::General : wanted;
        if (change.old_layout != change.new_layout && std::ranges::count(before, change) == 0) {
            before.push_back(change);
            Dependency& back = after.emplace_back(change);
            std::swap(back.old_layout, back.new_layout);
        }
        return change.new_layout;
    };
    CopyImage copy{.src = src.id, .dst = dst.id};
    for (const VkImageCopy2& region : items(info->pRegions, info->regionCount)) {
        const ImageCopy& added = copy.regions.emplace_back(
            ImageCopy{lower_layers(region.srcSubresource, src), lower(region.srcOffset),
                      lower_layers(region.dstSubresource, dst), lower(region.dstOffset),
                      lower(region.extent)});
        copy.src_layout = usable(src, added.src_layers, info->srcImageLayout, Layout::TransferSrc);
        copy.dst_layout = usable(dst, added.dst_layers, info->dstImageLayout, Layout::TransferDst);
    }
    run_on_host(capture, {own_barrier(before), copy, own_barrier(after)});
}

void transition_image_layout(Capture& capture, std::uint32_t count,
                             const VkHostImageLayoutTransitionInfo* infos) {
    std::vector<Operation> barriers;
    for (const VkHostImageLayoutTransitionInfo& info : items(infos, count)) {
        const Image& image = capture.resources.images.get(info.image);
        const ImageRange range = lower(info.subresourceRange, image);
        std::vector<Dependency> changes;
        for_each_flag(range.aspects, [&](Aspect aspect) {
            Dependency& change = changes.emplace_back(of_everything);
            change.image = image.id;
            change.range = range;
            change.range.aspects = aspect;
            change.old_layout = lower(info.oldLayout, aspect);
            change.new_layout = lower(info.newLayout, aspect);
        });
        barriers.emplace_back(own_barrier(std::move(changes)));
    }
    run_on_host(capture, std::move(barriers));
}
#endif
} // namespace barrier::layer
