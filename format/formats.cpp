#include "format/formats.h"

#include <algorithm>
#include <limits>
#include <unordered_map>

#include "format/error.h"

namespace barrier {
namespace {

constexpr std::uint64_t largest = std::numeric_limits<std::uint64_t>::max();

std::uint64_t times(std::uint64_t a, std::uint64_t b) {
    return b != 0 && a > largest / b ? largest : a * b;
}

std::uint64_t plus(std::uint64_t a, std::uint64_t b) { return a > largest - b ? largest : a + b; }

std::uint64_t blocks(std::uint64_t texels, std::uint64_t block) {
    return (texels + block - 1) / block;
}

const FormatPlane* plane_of(const FormatInfo& info, Aspect aspect) {
    constexpr Aspect planes[] = {Aspect::Plane0, Aspect::Plane1, Aspect::Plane2};
    for (std::size_t index = 0; index < info.planes.size(); ++index) {
        if (aspect == planes[index]) {
            return &info.planes[index];
        }
    }
    return nullptr;
}

} // namespace

const FormatInfo& format_info(Format format) {
    // Never destroyed: the layer may be called while the process runs its exit handlers.
    static const auto* const table = [] {
        const std::vector<FormatInfo> rows = {
#include "format/format_rows.inc"
        };
        auto* by_format = new std::unordered_map<Format, FormatInfo>;
        for (const FormatInfo& row : rows) {
            by_format->emplace(row.format, row);
        }
        return by_format;
    }();
    const auto found = table->find(format);
    if (found == table->end()) {
        throw BadInput("format " + to_string(format) + " has no texels");
    }
    return found->second;
}

Aspect aspects_of(Format format) {
    // Every access to an image asks, and Vulkan's first formats are the usual ones.
    if (format != Format::Undefined && format < Format::D16Unorm) {
        return Aspect::Color;
    }
    const FormatInfo& info = format_info(format);
    if (!info.planes.empty()) {
        const Aspect third = info.planes.size() > 2 ? Aspect::Plane2 : Aspect::None;
        return Aspect::Plane0 | Aspect::Plane1 | third;
    }
    Aspect aspects = Aspect::None;
    for (const FormatChannel& channel : info.channels) {
        aspects |= channel.name == 'D' ? Aspect::Depth : Aspect::None;
        aspects |= channel.name == 'S' ? Aspect::Stencil : Aspect::None;
    }
    return any(aspects) ? aspects : Aspect::Color;
}

Format aspect_format(Format format, Aspect aspect) {
    if (aspect == Aspect::Stencil) {
        return Format::S8Uint;
    }
    switch (format) {
    case Format::D16UnormS8Uint: return Format::D16Unorm;
    case Format::D24UnormS8Uint: return Format::X8D24UnormPack32;
    case Format::D32SfloatS8Uint: return Format::D32Sfloat;
    default: break;
    }
    const FormatPlane* plane = plane_of(format_info(format), aspect);
    return plane != nullptr ? plane->format : format;
}

Extent3 mip_extent(const Image& image, std::uint32_t mip, Aspect aspect) {
    Extent3 extent = image.extent;
    if (const FormatPlane* plane = plane_of(format_info(image.format), aspect)) {
        extent.width /= plane->width_divisor;
        extent.height /= plane->height_divisor;
    }
    const auto shrink = [&](std::uint32_t size) {
        return std::max(size >> std::min(mip, 31U), 1U);
    };
    return {shrink(extent.width), shrink(extent.height), shrink(extent.depth)};
}

ImageRange whole_range(const Image& image) {
    return {aspects_of(image.format), 0, image.mips, 0, image.layers};
}

std::uint64_t packed_size(Format format, Aspect aspect, Extent3 extent, std::uint32_t layers) {
    return copy_footprint(format, {.layers = {aspect, 0, 0, layers}, .extent = extent}).span.size;
}

CopyFootprint copy_footprint(Format format, const BufferImageCopy& region) {
    const FormatInfo& info = format_info(aspect_format(format, region.layers.aspects));
    const std::uint32_t length = region.row_length != 0 ? region.row_length : region.extent.width;
    const std::uint32_t height =
        region.image_height != 0 ? region.image_height : region.extent.height;
    CopyFootprint footprint{};
    footprint.row_bytes = blocks(region.extent.width, info.block.width) * info.block_bytes;
    footprint.row_pitch = blocks(length, info.block.width) * info.block_bytes;
    footprint.slice_pitch = times(blocks(height, info.block.height), footprint.row_pitch);
    footprint.rows = blocks(region.extent.height, info.block.height);
    footprint.slices = blocks(region.extent.depth, info.block.depth) * region.layers.layers;
    footprint.span.offset = region.buffer_offset;
    if (footprint.row_bytes != 0 && footprint.rows != 0 && footprint.slices != 0) {
        const std::uint64_t last_row = plus(times(footprint.slices - 1, footprint.slice_pitch),
                                            times(footprint.rows - 1, footprint.row_pitch));
        footprint.span.size = plus(last_row, footprint.row_bytes);
    }
    return footprint;
}

std::vector<ByteRange> copy_ranges(Format format, const BufferImageCopy& region) {
    const CopyFootprint footprint = copy_footprint(format, region);
    if (footprint.span.size == footprint.row_bytes * footprint.rows * footprint.slices) {
        return {footprint.span};
    }
    const bool rows_touch = footprint.row_pitch == footprint.row_bytes;
    const std::uint64_t runs = rows_touch ? 1 : footprint.rows;
    const std::uint64_t run_bytes = footprint.row_bytes * (rows_touch ? footprint.rows : 1);
    std::vector<ByteRange> ranges;
    for (std::uint64_t slice = 0; slice < footprint.slices; ++slice) {
        const std::uint64_t start = region.buffer_offset + slice * footprint.slice_pitch;
        for (std::uint64_t run = 0; run < runs; ++run) {
            ranges.push_back({start + run * footprint.row_pitch, run_bytes});
        }
    }
    return ranges;
}

} // namespace barrier
