#include "format/validate/support.h"

#include <bit>

namespace barrier::validation {
namespace {

/// "4-7", even where the end is past 64 bits.
std::string span_text(std::uint64_t first, std::uint64_t count) {
    if (count <= 1) {
        return std::to_string(first);
    }
    return fits(first, count - 1, UINT64_MAX) ? fmt::format("{}-{}", first, first + (count - 1))
                                              : fmt::format("{} and {} more", first, count - 1);
}

bool fits_side(std::int32_t offset, std::uint32_t size, std::uint32_t side, std::uint32_t block) {
    return offset >= 0 && fits(offset, size, (side + block - 1) / block * block);
}

} // namespace

std::string named(const char* kind, std::uint32_t id, const std::string& name) {
    constexpr std::size_t longest = 200;
    return name.empty() ? fmt::format("{} {}", kind, id)
                        : fmt::format("{} \"{}\"", kind, name.substr(0, longest).c_str());
}

void require_at_most(std::uint64_t value, std::uint64_t limit, const char* what) {
    if (value > limit) {
        reject("{} is {}, past the limit of {}", what, value, limit);
    }
}

void require_sample_count(std::uint32_t samples) {
    if (!std::has_single_bit(samples) || samples > limits::samples) {
        reject("{} samples is not a power of two up to {}", samples, limits::samples);
    }
}

void require_bytes(const Buffer& buffer, ByteRange bytes, const char* doing) {
    if (!fits(bytes.offset, bytes.size, buffer.size)) {
        reject("{} bytes {} of {}, which holds {}", doing, span_text(bytes.offset, bytes.size),
               named(buffer), buffer.size);
    }
}

void require_range(const Image& image, const ImageRange& range, const char* doing) {
    if (!fits(range.first_mip, range.mips, image.mips)) {
        reject("{} mips {} of {}, which has {}", doing, span_text(range.first_mip, range.mips),
               named(image), image.mips);
    }
    if (!fits(range.first_layer, range.layers, image.layers)) {
        reject("{} layers {} of {}, which has {}", doing,
               span_text(range.first_layer, range.layers), named(image), image.layers);
    }
}

void require_box(const Image& image, const ImageLayers& layers, Offset3 offset, Extent3 extent,
                 const char* doing) {
    require_range(image, to_range(layers), doing);
    if (!any(layers.aspects) || !has_all(aspects_of(image.format), layers.aspects)) {
        reject("{} the {} aspect of {}, whose format is {}", doing, to_string(layers.aspects),
               named(image), to_string(image.format));
    }
    const Extent3 size = mip_extent(image, layers.mip, layers.aspects);
    const Extent3 block = format_info(aspect_format(image.format, layers.aspects)).block;
    if (!fits_side(offset.x, extent.width, size.width, block.width) ||
        !fits_side(offset.y, extent.height, size.height, block.height) ||
        !fits_side(offset.z, extent.depth, size.depth, block.depth)) {
        reject("{} {}x{}x{} texels at {},{},{} of {}, whose mip {} is {}x{}x{}", doing,
               extent.width, extent.height, extent.depth, offset.x, offset.y, offset.z,
               named(image), layers.mip, size.width, size.height, size.depth);
    }
}

void require_plain_texels(const Image& image, Aspect aspects, const char* doing) {
    if (!std::has_single_bit(raw(aspects))) {
        reject("{} the aspects {} of {}, where it must name one", doing, to_string(aspects),
               named(image));
    }
    if (image.samples != 1) {
        reject("{} {}, which is multisampled", doing, named(image));
    }
}

void require_queries(const QueryPool& pool, std::uint32_t first, std::uint32_t count) {
    if (!fits(first, count, pool.count)) {
        reject("it names queries {} of {}, which has {}", span_text(first, count),
               named("query pool", raw(pool.id), pool.name), pool.count);
    }
}

} // namespace barrier::validation
