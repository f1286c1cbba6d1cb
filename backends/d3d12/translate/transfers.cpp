// Copies. Direct3D wants aligned rows, formats of one family, and another resource on each side.
#include "backends/d3d12/translate/translator.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include <fmt/core.h>

#include "format/formats.h"

namespace barrier::backends::d3d12 {
namespace {

constexpr std::uint64_t row_alignment = 256;
constexpr std::uint64_t footprint_alignment = 512;

Touch touch_of(const Texels& texels, std::uint64_t size, Usage usage) {
    if (texels.resource->image) {
        return {texels.resource, usage, Stage::Copy, {{}, texels.mip, 1, texels.layer, 1}};
    }
    return touch(Bytes{texels.resource, texels.offset, size}, usage, Stage::Copy);
}

/// The colour format that holds one aspect of a depth format as a buffer does.
Format color_twin(Format format, Aspect aspect) {
    switch (aspect_format(format, aspect)) {
    case Format::S8Uint: return Format::R8Uint;
    case Format::D16Unorm: return Format::R16Unorm;
    case Format::D32Sfloat: return Format::R32Sfloat;
    default: return Format::R32Uint;
    }
}

bool shares_memory(const Resource& one, const Resource& other) {
    return &one == &other || std::ranges::count(one.aliases, &other) != 0;
}

} // namespace

void Translator::upload(Bytes to, std::span<const std::uint8_t> bytes) {
    if (to.size != 0) {
        emit(Upload{to, {bytes.begin(), bytes.end()}}, {touch(to, Usage::CopyDest, Stage::Copy)});
    }
}

void Translator::add(const FillBuffer& fill) {
    upload(resources_.bytes(fill.buffer, fill.bytes.offset, fill.bytes.size),
           std::bit_cast<std::array<std::uint8_t, 4>>(fill.value));
}

void Translator::add(const UpdateBuffer& update) {
    upload(resources_.bytes(update.buffer, update.offset, update.bytes.size()), update.bytes);
}

void Translator::copy_bytes(const Resource& from, const Resource& to,
                            std::vector<BufferCopy> regions) {
    std::erase_if(regions, [](const BufferCopy& region) { return region.size == 0; });
    if (regions.empty()) {
        return;
    }
    const auto hull = [&](const Resource& buffer, std::uint64_t BufferCopy::*side) {
        std::uint64_t first = buffer.size;
        std::uint64_t end = 0;
        for (const BufferCopy& region : regions) {
            first = std::min(first, region.*side);
            end = std::max(end, region.*side + region.size);
        }
        return Bytes{&buffer, first, end - first};
    };
    Bytes source = hull(from, &BufferCopy::src_offset);
    if (shares_memory(from, to)) {
        for (BufferCopy& region : regions) {
            region.src_offset -= source.offset;
        }
        source = snapshot(source);
    }
    const Bytes target = hull(to, &BufferCopy::dst_offset);
    emit(CopyBytes{source.buffer, &to, std::move(regions)},
         {touch(source, Usage::CopySource, Stage::Copy),
          touch(target, Usage::CopyDest, Stage::Copy)});
}

Bytes Translator::snapshot(Bytes bytes) {
    const Bytes copy = resources_.scratch_buffer(bytes.size);
    copy_bytes(*bytes.buffer, *copy.buffer, {{bytes.offset, 0, bytes.size}});
    return copy;
}

const Resource& Translator::snapshot(const Resource& texture) {
    const Resource& copy = resources_.scratch_texture(*texture.image);
    emit(CopyWhole{&texture, &copy}, {{&texture, Usage::CopySource, Stage::Copy, texture.whole()},
                                      {&copy, Usage::CopyDest, Stage::Copy, copy.whole()}});
    return copy;
}

void Translator::add(const CopyBuffer& copy) {
    const Resource& from = resources_.get(copy.src);
    const Resource& to = resources_.get(copy.dst);
    std::vector<BufferCopy> regions = copy.regions;
    for (BufferCopy& region : regions) {
        region.src_offset += from.base;
        region.dst_offset += to.base;
    }
    copy_bytes(from, to, std::move(regions));
}

void Translator::copy_texels(const Texels& from, const Texels& to, Extent3 extent) {
    const Format format = (from.resource->image ? from : to).resource->image->format;
    const std::uint32_t block = format_info(format).block.height;
    const std::uint64_t size = std::uint64_t{std::max(from.row_pitch, to.row_pitch)} *
                               ((extent.height + block - 1) / block) * extent.depth;
    emit(CopyTexels{from, to, extent},
         {touch_of(from, size, Usage::CopySource), touch_of(to, size, Usage::CopyDest)});
}

void Translator::copy_rows(const Resource& buffer, const Resource& texture,
                           const BufferImageCopy& region, bool to_texture) {
    const Image& image = *texture.image;
    const CopyFootprint given = copy_footprint(image.format, region);
    if (given.span.size == 0) {
        return;
    }
    if (texture.is_depth()) {
        copy_depth_rows(buffer, texture, region, to_texture);
        return;
    }
    const std::uint64_t depth = given.slices / region.layers.layers;
    const std::uint64_t texel = format_info(image.format).block_bytes;
    const std::uint64_t pitch = round_up(given.row_bytes, std::lcm(row_alignment, texel));
    Bytes aligned;
    for (std::uint32_t layer = 0; layer < region.layers.layers; ++layer) {
        const std::uint64_t start = region.buffer_offset + layer * depth * given.slice_pitch;
        const Texels texels{&texture, region.layers.mip, region.layers.first_layer + layer,
                            region.offset};
        Texels rows{.resource = &buffer,
                    .offset = start,
                    .row_pitch = static_cast<std::uint32_t>(given.row_pitch)};
        std::vector<BufferCopy> moves;
        if (start % footprint_alignment != 0 || given.row_pitch % row_alignment != 0 ||
            (depth > 1 && given.slice_pitch != given.rows * given.row_pitch)) {
            if (aligned.buffer == nullptr) {
                aligned = resources_.scratch_buffer(pitch * given.rows * depth);
            }
            rows = {.resource = aligned.buffer, .row_pitch = static_cast<std::uint32_t>(pitch)};
            for (std::uint64_t row = 0; row < given.rows * depth; ++row) {
                BufferCopy move{start + row / given.rows * given.slice_pitch +
                                    row % given.rows * given.row_pitch,
                                row * pitch, given.row_bytes};
                if (!to_texture) {
                    std::swap(move.src_offset, move.dst_offset);
                }
                moves.push_back(move);
            }
        }
        if (to_texture) {
            copy_bytes(buffer, *rows.resource, std::move(moves));
            copy_texels(rows, texels, region.extent);
        } else {
            copy_texels(texels, rows, region.extent);
            copy_bytes(*rows.resource, buffer, std::move(moves));
        }
    }
}

/// Direct3D copies depth only as whole subresources, and vkd3d no single plane, so a shader does.
void Translator::copy_depth_rows(const Resource& buffer, const Resource& texture,
                                 const BufferImageCopy& region, bool to_texture) {
    const ImageLayers& layers = region.layers;
    const Extent3 extent = region.extent;
    const Resource& twin =
        resources_.scratch_texture({.format = color_twin(texture.image->format, layers.aspects),
                                    .extent = extent,
                                    .layers = layers.layers});
    BufferImageCopy plain = region;
    plain.layers = {Aspect::Color, 0, 0, layers.layers};
    plain.offset = {};
    if (to_texture) {
        copy_rows(buffer, twin, plain, true);
    }
    for (std::uint32_t layer = 0; layer < layers.layers; ++layer) {
        const TextureView color = slice_view(twin, Aspect::Color, 0, layer);
        const TextureView depth =
            slice_view(texture, layers.aspects, layers.mip, layers.first_layer + layer);
        const auto [x, y, z] = region.offset;
        blit(to_texture ? Blit{color, depth, {x, y, extent.width, extent.height}}
                        : Blit{depth,
                               color,
                               {0, 0, extent.width, extent.height},
                               {static_cast<float>(x), static_cast<float>(y)}});
    }
    if (!to_texture) {
        copy_rows(buffer, twin, plain, false);
    }
}

void Translator::add(const CopyBufferToImage& copy) {
    const Resource& buffer = resources_.get(copy.buffer);
    for (BufferImageCopy region : copy.regions) {
        region.buffer_offset += buffer.base;
        resources_.reuse_scratch();
        copy_rows(buffer, resources_.get(copy.image), region, true);
    }
}

void Translator::add(const CopyImageToBuffer& copy) {
    const Resource& buffer = resources_.get(copy.buffer);
    for (BufferImageCopy region : copy.regions) {
        region.buffer_offset += buffer.base;
        resources_.reuse_scratch();
        copy_rows(buffer, resources_.get(copy.image), region, false);
    }
}

void Translator::copy_region(const Resource& from, const Resource& to, const ImageCopy& region) {
    const Image& source = *from.image;
    const Image& target = *to.image;
    const ImageLayers& src = region.src_layers;
    const ImageLayers& dst = region.dst_layers;
    const Extent3 extent = region.extent;
    if (source.samples > 1) {
        if (source.format != target.format || extent != source.extent || extent != target.extent ||
            src.aspects != aspects_of(source.format) || src.layers != source.layers ||
            dst.layers != target.layers) {
            refuse(fmt::format("a copy of a part of the multisampled image \"{}\"", from.name));
        }
        emit(CopyWhole{&from, &to}, {{&from, Usage::CopySource, Stage::Copy, from.whole()},
                                     {&to, Usage::CopyDest, Stage::Copy, to.whole()}});
        return;
    }
    if (&from != &to && source.format == target.format && source.type == target.type &&
        !from.is_depth()) {
        for (std::uint32_t layer = 0; layer < src.layers; ++layer) {
            copy_texels({&from, src.mip, src.first_layer + layer, region.src_offset},
                        {&to, dst.mip, dst.first_layer + layer, region.dst_offset}, extent);
        }
        return;
    }
    if (to.is_depth() && !from.is_depth()) {
        refuse(fmt::format("a copy of colours into the depth image \"{}\"", to.name));
    }
    // A buffer has no format and no shape.
    const Extent3 src_block = format_info(source.format).block;
    const Extent3 dst_block = format_info(target.format).block;
    const Extent3 room = mip_extent(target, dst.mip);
    const std::uint32_t slices = std::max({extent.depth, src.layers, dst.layers});
    const Extent3 read{extent.width, extent.height, slices / src.layers};
    const Extent3 written{
        std::min((extent.width + src_block.width - 1) / src_block.width * dst_block.width,
                 room.width - region.dst_offset.x),
        std::min((extent.height + src_block.height - 1) / src_block.height * dst_block.height,
                 room.height - region.dst_offset.y),
        slices / dst.layers};
    for_each_flag(src.aspects, [&](Aspect aspect) {
        const Resource& between =
            *resources_.scratch_buffer(packed_size(source.format, aspect, read, src.layers)).buffer;
        BufferImageCopy out{.layers = src, .offset = region.src_offset, .extent = read};
        BufferImageCopy in{.layers = dst, .offset = region.dst_offset, .extent = written};
        out.layers.aspects = aspect;
        in.layers.aspects = src.aspects == dst.aspects ? aspect : dst.aspects;
        copy_rows(between, from, out, false);
        copy_rows(between, to, in, true);
    });
}

void Translator::add(const CopyImage& copy) {
    for (const ImageCopy& region : copy.regions) {
        resources_.reuse_scratch();
        copy_region(resources_.get(copy.src), resources_.get(copy.dst), region);
    }
}

} // namespace barrier::backends::d3d12
