// Sizes and channels of formats, and the arithmetic of images that rests on them.
#pragma once

#include "format/trace.h"

namespace barrier {

enum class Numeric { Unorm, Snorm, Uscaled, Sscaled, Uint, Sint, Ufloat, Sfloat, Srgb, Sfixed5 };

struct FormatChannel {
    char name; ///< R, G, B, A, D or S
    std::uint32_t bits;
    Numeric numeric;
};

struct FormatPlane {
    Format format;
    std::uint32_t width_divisor;
    std::uint32_t height_divisor;
};

struct FormatInfo {
    Format format;
    std::uint32_t block_bytes;
    Extent3 block;
    std::uint32_t packed_bits; ///< 0 unless the channels share a word, highest bits first
    bool compressed;
    std::vector<FormatChannel> channels;
    std::vector<FormatPlane> planes;
};

/// Throws BadInput for Undefined and for values that are no format.
const FormatInfo& format_info(Format format);

/// Color; Depth, Stencil or both; or each plane of a multi-planar format.
Aspect aspects_of(Format format);

/// The format in which a copy to or from a buffer moves one aspect.
Format aspect_format(Format format, Aspect aspect);

/// The size in texels of one aspect of a mip.
Extent3 mip_extent(const Image& image, std::uint32_t mip, Aspect aspect = Aspect::Color);

ImageRange whole_range(const Image& image);

inline ImageRange to_range(const ImageLayers& layers) {
    return {layers.aspects, layers.mip, 1, layers.first_layer, layers.layers};
}

/// The bytes of tightly packed texels. Saturates instead of overflowing.
std::uint64_t packed_size(Format format, Aspect aspect, Extent3 extent, std::uint32_t layers = 1);

/// Where the rows of a copy lie in its buffer.
struct CopyFootprint {
    ByteRange span; ///< from the first byte to the last; the size saturates
    std::uint64_t row_bytes;
    std::uint64_t row_pitch;
    std::uint64_t slice_pitch;
    std::uint64_t rows;
    std::uint64_t slices;
};

CopyFootprint copy_footprint(Format format, const BufferImageCopy& region);

/// The buffer bytes that a copy touches, without the gaps between rows, in rising order.
std::vector<ByteRange> copy_ranges(Format format, const BufferImageCopy& region);

/// Whether two images share their contents and layouts: both have the alias flag, and nothing but
/// their ids and names tells them apart.
inline bool are_identical_aliases(const Image& one, Image other) {
    other.id = one.id;
    other.name = one.name;
    return one.heap != HeapId::None && any(one.flags & ImageCreate::Alias) && one == other;
}

} // namespace barrier
