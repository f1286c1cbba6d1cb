// Copies and resolves.
#include "capture/d3d12/play/player.h"

#include "capture/d3d12/objects/descriptions.h"
#include "format/formats.h"

namespace barrier::interposer {
namespace {

Offset3 corner_of(const std::optional<D3D12_BOX>& box) {
    return box ? Offset3{static_cast<std::int32_t>(box->left), static_cast<std::int32_t>(box->top),
                         static_cast<std::int32_t>(box->front)}
               : Offset3{};
}

Extent3 extent_of(const std::optional<D3D12_BOX>& box, Extent3 whole) {
    const auto side = [](UINT from, UINT to) { return to - std::min(from, to); };
    return box ? Extent3{side(box->left, box->right), side(box->top, box->bottom),
                         side(box->front, box->back)}
               : whole;
}

/// Direct3D counts whole blocks where a mip is smaller than one.
Extent3 cut_to(Extent3 extent, const Image& image, const ImageLayers& layers, Offset3 corner) {
    const Extent3 whole = mip_extent(image, layers.mip, layers.aspects);
    const auto side = [](std::uint32_t size, std::uint32_t limit, std::int32_t from) {
        return std::min(size, limit - std::min(limit, static_cast<std::uint32_t>(from)));
    };
    return {side(extent.width, whole.width, corner.x), side(extent.height, whole.height, corner.y),
            side(extent.depth, whole.depth, corner.z)};
}

bool is_empty(Extent3 extent) { return std::min({extent.width, extent.height, extent.depth}) == 0; }

} // namespace

void Player::copy_buffer(ID3D12Resource* to, UINT64 to_offset, ID3D12Resource* from,
                         UINT64 from_offset, UINT64 size) {
    if (size != 0) {
        const BufferSlice source = bytes(resource(from), from_offset, size, Touch::Reads);
        commands_.copy(source, bytes(resource(to), to_offset, size, Touch::Writes), site_);
    }
}

void Player::copy_rows(ResourceState& buffer, const D3D12_PLACED_SUBRESOURCE_FOOTPRINT& place,
                       Offset3 in_buffer, ResourceState& texture, BufferImageCopy region,
                       bool to_texture) {
    const ImageId image = capture_.image_id(texture);
    region.extent = cut_to(region.extent, texture.image, region.layers, region.offset);
    if (is_empty(region.extent)) {
        return;
    }
    const FormatInfo& format =
        format_info(aspect_format(texture.image.format, region.layers.aspects));
    const std::uint64_t pitch = place.Footprint.RowPitch;
    if (pitch % format.block_bytes != 0) {
        unsupported("rows that hold no whole number of texels");
    }
    const std::uint64_t rows =
        (place.Footprint.Height + format.block.height - 1) / format.block.height;
    region.row_length = static_cast<std::uint32_t>(pitch / format.block_bytes * format.block.width);
    region.image_height = static_cast<std::uint32_t>(rows * format.block.height);
    region.buffer_offset = place.Offset +
                           (in_buffer.z * rows + in_buffer.y / format.block.height) * pitch +
                           std::uint64_t{in_buffer.x / format.block.width} * format.block_bytes;
    // Devices differ in the top byte of a 24-bit depth.
    const Touch writes =
        texture.image.format == Format::D24UnormS8Uint && region.layers.aspects == Aspect::Depth
            ? Touch::Measures
            : Touch::Writes;
    for (const ByteRange& row : copy_ranges(texture.image.format, region)) {
        bytes(buffer, row.offset, row.size, to_texture ? Touch::Reads : writes);
    }
    if (to_texture) {
        commands_.copy(capture_.buffer_id(buffer), image, region, site_);
    } else {
        commands_.copy(image, capture_.buffer_id(buffer), region, site_);
    }
}

void Player::copy_texture(const D3D12_TEXTURE_COPY_LOCATION& to, Offset3 corner,
                          const D3D12_TEXTURE_COPY_LOCATION& from,
                          const std::optional<D3D12_BOX>& box) {
    ResourceState& source = resource(from.pResource);
    ResourceState& target = resource(to.pResource);
    if (source.is_buffer()) {
        const D3D12_SUBRESOURCE_FOOTPRINT& shape = from.PlacedFootprint.Footprint;
        copy_rows(source, from.PlacedFootprint, corner_of(box), target,
                  {.layers = subresource_of(target.image, to.SubresourceIndex),
                   .offset = corner,
                   .extent = extent_of(box, {shape.Width, shape.Height, shape.Depth})},
                  true);
        return;
    }
    const ImageLayers layers = subresource_of(source.image, from.SubresourceIndex);
    const Extent3 extent =
        cut_to(extent_of(box, mip_extent(source.image, layers.mip, layers.aspects)), source.image,
               layers, corner_of(box));
    if (target.is_buffer()) {
        copy_rows(target, to.PlacedFootprint, corner, source,
                  {.layers = layers, .offset = corner_of(box), .extent = extent}, false);
    } else if (!is_empty(extent)) {
        const ImageCopy region{layers, corner_of(box),
                               subresource_of(target.image, to.SubresourceIndex), corner, extent};
        commands_.copy(capture_.image_id(source), capture_.image_id(target), region, site_);
    }
}

void Player::copy_resource(ID3D12Resource* to, ID3D12Resource* from) {
    ResourceState& source = resource(from);
    if (source.is_buffer()) {
        copy_buffer(to, 0, from, 0, source.description.Width);
        return;
    }
    ResourceState& target = resource(to);
    for (std::uint32_t mip = 0; mip < source.image.mips; ++mip) {
        const ImageCopy region{
            .src_layers = {aspects_of(source.image.format), mip, 0, source.image.layers},
            .dst_layers = {aspects_of(target.image.format), mip, 0, source.image.layers},
            .extent = mip_extent(source.image, mip)};
        commands_.copy(capture_.image_id(source), capture_.image_id(target), region, site_);
    }
}

void Player::resolve(ID3D12Resource* to, UINT to_index, Offset3 corner, ID3D12Resource* from,
                     UINT from_index, const std::optional<D3D12_RECT>& rect) {
    ResourceState& source = resource(from);
    ResourceState& target = resource(to);
    const Rect area =
        rect ? rect_of(*rect) : Rect{0, 0, source.image.extent.width, source.image.extent.height};
    const ImageCopy region{subresource_of(source.image, from_index),
                           {area.x, area.y},
                           subresource_of(target.image, to_index),
                           corner,
                           {area.width, area.height, 1}};
    if (region.src_layers.aspects != Aspect::Color || source.image.format != target.image.format) {
        unsupported("a resolve of depth, or into another format");
    }
    commands_.resolve(capture_.image_id(source), capture_.image_id(target), region, site_);
}

void Player::write_word(D3D12_GPU_VIRTUAL_ADDRESS address, std::uint32_t value) {
    commands_.fill(bytes_at(address, sizeof value, Touch::Writes), value, site_);
}

} // namespace barrier::interposer
