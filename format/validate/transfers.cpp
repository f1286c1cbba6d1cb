// Copies, blits, resolves and clears.
#include <algorithm>

#include "format/validate/support.h"

namespace barrier::validation {
namespace {

void validate_regions(const Buffer& buffer, const char* doing_to_buffer, const Image& image,
                      const char* doing_to_image, const std::vector<BufferImageCopy>& regions) {
    std::uint64_t separate_rows = 0;
    for (const BufferImageCopy& region : regions) {
        require_plain_texels(image, region.layers.aspects, doing_to_image);
        require_box(image, region.layers, region.offset, region.extent, doing_to_image);
        require((region.row_length == 0 || region.row_length >= region.extent.width) &&
                    (region.image_height == 0 || region.image_height >= region.extent.height),
                "the copy's row length or image height is less than its extent");
        const CopyFootprint footprint = copy_footprint(image.format, region);
        require_bytes(buffer, footprint.span, doing_to_buffer);
        if (footprint.row_pitch != footprint.row_bytes) {
            separate_rows += footprint.rows * footprint.slices;
        } else if (footprint.slice_pitch != footprint.row_pitch * footprint.rows) {
            separate_rows += footprint.slices;
        }
    }
    require_at_most(separate_rows, limits::copy_rows, "the copy's count of padded rows");
}

/// A copy's extent counts texels of its source, and a 3D image's slices pair with layers.
void validate_image_copy(const Image& src, const Image& dst, const ImageCopy& region) {
    const auto side = [&](const Image& image, Extent3 extent) {
        const bool mixed = (src.type == ImageType::Type3D) != (dst.type == ImageType::Type3D);
        extent.depth = mixed && image.type != ImageType::Type3D ? 1 : extent.depth;
        return extent;
    };
    require_box(src, region.src_layers, region.src_offset, side(src, region.extent),
                "the copy reads");
    const FormatInfo& from = format_info(aspect_format(src.format, region.src_layers.aspects));
    const FormatInfo& to = format_info(aspect_format(dst.format, region.dst_layers.aspects));
    if (from.block_bytes != to.block_bytes) {
        reject("the copy goes from format {} to {}, whose texels have another size",
               to_string(from.format), to_string(to.format));
    }
    const auto scaled = [](std::uint32_t size, std::uint32_t old_block, std::uint32_t new_block) {
        return (size + old_block - 1) / old_block * new_block;
    };
    const Extent3 written{scaled(region.extent.width, from.block.width, to.block.width),
                          scaled(region.extent.height, from.block.height, to.block.height),
                          region.extent.depth};
    require_box(dst, region.dst_layers, region.dst_offset, side(dst, written), "the copy writes");
    require(side(src, region.extent).depth * region.src_layers.layers ==
                side(dst, region.extent).depth * region.dst_layers.layers,
            "the copy reads and writes different numbers of layers or slices");
}

void require_corners(const Image& image, const ImageLayers& layers, Offset3 from, Offset3 to,
                     const char* doing) {
    const auto length = [](std::int64_t a, std::int64_t b) {
        return static_cast<std::uint32_t>(a > b ? a - b : b - a);
    };
    require_box(image, layers,
                {std::min(from.x, to.x), std::min(from.y, to.y), std::min(from.z, to.z)},
                {length(from.x, to.x), length(from.y, to.y), length(from.z, to.z)}, doing);
}

} // namespace

void validate_op(const CopyBuffer& copy, const Objects& objects) {
    const Buffer& src = need(objects, copy.src, "the copy's source");
    const Buffer& dst = need(objects, copy.dst, "the copy's destination");
    for (const BufferCopy& region : copy.regions) {
        require_bytes(src, {region.src_offset, region.size}, "the copy reads");
        require_bytes(dst, {region.dst_offset, region.size}, "the copy writes");
    }
}

void validate_op(const FillBuffer& fill, const Objects& objects) {
    require_bytes(need(objects, fill.buffer, "the fill's buffer"), fill.bytes, "the fill writes");
}

void validate_op(const UpdateBuffer& update, const Objects& objects) {
    require_bytes(need(objects, update.buffer, "the update's buffer"),
                  {update.offset, update.bytes.size()}, "the update writes");
}

void validate_op(const CopyBufferToImage& copy, const Objects& objects) {
    validate_regions(need(objects, copy.buffer, "the copy's buffer"), "the copy reads",
                     need(objects, copy.image, "the copy's image"), "the copy writes",
                     copy.regions);
}

void validate_op(const CopyImageToBuffer& copy, const Objects& objects) {
    validate_regions(need(objects, copy.buffer, "the copy's buffer"), "the copy writes",
                     need(objects, copy.image, "the copy's image"), "the copy reads", copy.regions);
}

void validate_op(const CopyImage& copy, const Objects& objects) {
    const Image& src = need(objects, copy.src, "the copy's source");
    const Image& dst = need(objects, copy.dst, "the copy's destination");
    require(src.samples == dst.samples, "the copy's images differ in their sample counts");
    for (const ImageCopy& region : copy.regions) {
        validate_image_copy(src, dst, region);
    }
}

void validate_op(const ResolveImage& resolve, const Objects& objects) {
    const Image& src = need(objects, resolve.src, "the resolve's source");
    const Image& dst = need(objects, resolve.dst, "the resolve's destination");
    require(src.samples > 1 && dst.samples == 1,
            "a resolve goes from a multisampled image to one that is not");
    for (const ImageCopy& region : resolve.regions) {
        validate_image_copy(src, dst, region);
    }
}

void validate_op(const BlitImage& blit, const Objects& objects) {
    const Image& src = need(objects, blit.src, "the blit's source");
    const Image& dst = need(objects, blit.dst, "the blit's destination");
    require(src.samples == 1 && dst.samples == 1, "a blit can't use a multisampled image");
    require(!format_info(dst.format).compressed, "a blit can't write a compressed image");
    for (const ImageBlit& region : blit.regions) {
        require_corners(src, region.src_layers, region.src_from, region.src_to, "the blit reads");
        require_corners(dst, region.dst_layers, region.dst_from, region.dst_to, "the blit writes");
        require(region.src_layers.layers == region.dst_layers.layers ||
                    src.type == ImageType::Type3D || dst.type == ImageType::Type3D,
                "the blit reads and writes different numbers of layers");
    }
}

void validate_op(const ClearImage& clear, const Objects& objects) {
    const Image& image = need(objects, clear.image, "the clear's image");
    require(!format_info(image.format).compressed, "a compressed image can't be cleared");
    for (const ImageRange& range : clear.ranges) {
        require_range(image, range, "the clear writes");
    }
}

} // namespace barrier::validation
