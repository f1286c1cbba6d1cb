// Render passes, clears and discards.
#include "capture/d3d12/play/player.h"

#include <bit>

#include "capture/d3d12/objects/descriptions.h"
#include "format/formats.h"

namespace barrier::interposer {
namespace {

LoadOp load_of(const PassTarget& target, D3D12_RENDER_PASS_FLAGS flags) {
    if ((flags & D3D12_RENDER_PASS_FLAG_RESUMING_PASS) != 0) {
        return LoadOp::Load;
    }
    switch (target.begin.Type) {
    case D3D12_RENDER_PASS_BEGINNING_ACCESS_TYPE_DISCARD: return LoadOp::DontCare;
    case D3D12_RENDER_PASS_BEGINNING_ACCESS_TYPE_CLEAR: return LoadOp::Clear;
    default: return LoadOp::Load;
    }
}

/// One that is not takes no slot either.
bool is_drawn_to(const PassTarget& color) {
    constexpr int kept_for_shaders = 5; // PRESERVE_LOCAL_SRV, and then _UAV, in newer headers
    return color.begin.Type != D3D12_RENDER_PASS_BEGINNING_ACCESS_TYPE_NO_ACCESS &&
           static_cast<int>(color.begin.Type) < kept_for_shaders;
}

void require_whole_resolve(const PassTarget& color, Extent3 size) {
    const auto& part = color.resolved_parts[0];
    const Rect area = rect_of(part.SrcRect);
    const bool is_whole =
        area == Rect{} ||
        (area.x == 0 && area.y == 0 && area.width >= size.width && area.height >= size.height);
    if (!color.averages || color.resolved_parts.size() != 1 || part.DstX != 0 || part.DstY != 0 ||
        !is_whole) {
        unsupported("a resolve that is not the average of one whole subresource");
    }
}

bool suspends(D3D12_RENDER_PASS_FLAGS flags) {
    return (flags & D3D12_RENDER_PASS_FLAG_SUSPENDING_PASS) != 0;
}

StoreOp store_of(const PassTarget& target, D3D12_RENDER_PASS_FLAGS flags, Aspect aspect) {
    if (target.end == D3D12_RENDER_PASS_ENDING_ACCESS_TYPE_NO_ACCESS ||
        (target.view && any(target.view->read_only_aspects & aspect))) {
        return StoreOp::None;
    }
    return target.end == D3D12_RENDER_PASS_ENDING_ACCESS_TYPE_DISCARD && !suspends(flags)
               ? StoreOp::DontCare
               : StoreOp::Store;
}

/// Those that are left of them within the slice's first mip. With none given, an empty one for all.
std::vector<Rect> areas_of(const std::vector<D3D12_RECT>& rects, const Image& image,
                           const ImageSlice& slice) {
    const Extent3 size = mip_extent(image, slice.range.first_mip);
    std::vector<Rect> areas(rects.empty() ? 1 : 0);
    for (D3D12_RECT rect : rects) {
        rect.right = std::min(rect.right, static_cast<LONG>(size.width));
        rect.bottom = std::min(rect.bottom, static_cast<LONG>(size.height));
        if (const Rect area = rect_of(rect); area.width != 0 && area.height != 0) {
            areas.push_back(area);
        }
    }
    return areas;
}

/// ClearUnorderedAccessViewUint gives each channel its low bits, whatever they mean there.
ClearValue value_of_bits(ClearValue bits, Format format) {
    auto values = std::bit_cast<std::array<std::uint32_t, 4>>(bits);
    for (const FormatChannel& channel : format_info(format).channels) {
        std::uint32_t& value =
            values.at(std::min<std::size_t>(std::string_view("RGBA").find(channel.name), 3));
        const std::uint32_t mask = ~0U >> (32 - channel.bits);
        value &= mask;
        if (channel.numeric == Numeric::Unorm) {
            value =
                std::bit_cast<std::uint32_t>(static_cast<float>(value) / static_cast<float>(mask));
        } else if (channel.numeric == Numeric::Sint && value > mask / 2) {
            value |= ~mask;
        } else if (channel.numeric != Numeric::Uint && channel.numeric != Numeric::Sint &&
                   channel.bits != 32 && value != 0) {
            unsupported("other bits than zeros for the format " + to_string(format));
        }
    }
    return std::bit_cast<ClearValue>(values);
}

} // namespace

// A pass that is suspended stores, and its resumption loads. Passes on one target are in order.
void Player::begin_pass(const std::vector<PassTarget>& colors, const PassTarget& depth,
                        const PassTarget& stencil, D3D12_RENDER_PASS_FLAGS flags) {
    settings.colors.clear();
    settings.depth = nullptr;
    targets_.reset();
    if (depth.resolved != nullptr || stencil.resolved != nullptr) {
        unsupported("a resolve of depth or stencil");
    }
    PassDescription pass{
        .depth = {slice(depth.view), load_of(depth, flags), store_of(depth, flags, Aspect::Depth),
                  depth.begin.Clear.ClearValue.DepthStencil.Depth, load_of(stencil, flags),
                  store_of(stencil, flags, Aspect::Stencil),
                  stencil.begin.Clear.ClearValue.DepthStencil.Stencil}};
    for (const PassTarget& color : colors) {
        if (!is_drawn_to(color)) {
            continue;
        }
        ColorTarget& target = pass.colors.emplace_back(ColorTarget{
            slice(color.view), load_of(color, flags), store_of(color, flags, Aspect::Color),
            std::bit_cast<Color>(color.begin.Clear.ClearValue.Color)});
        if (color.resolved != nullptr && !suspends(flags)) {
            ResourceState& to = resource(color.resolved);
            const ImageLayers place =
                subresource_of(to.image, color.resolved_parts[0].DstSubresource);
            require_whole_resolve(color, mip_extent(to.image, place.mip));
            target.resolve = ImageSlice(capture_.image_id(to))
                                 .mip(place.mip)
                                 .layer(place.first_layer)
                                 .viewed_as(target.image.format);
        }
    }
    if (!pass.colors.empty() || depth.view) {
        commands_.begin_pass(pass, site_);
        is_in_pass_ = true;
    }
}

void Player::end_pass() {
    if (std::exchange(is_in_pass_, false)) {
        commands_.end_pass(site_);
    }
}

void Player::clear_color(const SharedView& view, Color color,
                         const std::vector<D3D12_RECT>& rects) {
    if (const ImageSlice target = slice(view); target.image != ImageId::None) {
        for (const Rect area : areas_of(rects, view->resource.lock()->image, target)) {
            commands_.clear(target, color, area, site_);
        }
    }
}

void Player::clear_depth(const SharedView& view, D3D12_CLEAR_FLAGS flags, float depth,
                         UINT8 stencil, const std::vector<D3D12_RECT>& rects) {
    const ImageSlice target = slice(view);
    if (target.image == ImageId::None) {
        return;
    }
    const Image& image = view->resource.lock()->image;
    const Aspect aspects = aspects_of(image.format) &
                           (((flags & D3D12_CLEAR_FLAG_DEPTH) != 0 ? Aspect::Depth : Aspect{}) |
                            ((flags & D3D12_CLEAR_FLAG_STENCIL) != 0 ? Aspect::Stencil : Aspect{}));
    for (const Rect area : any(aspects) ? areas_of(rects, image, target) : std::vector<Rect>()) {
        commands_.clear_depth(target.aspect(aspects), std::clamp(depth, 0.F, 1.F), stencil, area,
                              site_);
    }
}

void Player::clear_unordered(const SharedView& view, ClearValue value, bool as_bits,
                             const std::vector<D3D12_RECT>& rects) {
    const std::shared_ptr<ResourceState> cleared = view ? view->resource.lock() : nullptr;
    if (!cleared) {
        return;
    }
    if (!cleared->is_buffer()) {
        const ImageSlice target = slice(view);
        const Format format =
            target.format != Format::Undefined ? target.format : cleared->image.format;
        for (const Rect area : areas_of(rects, cleared->image, target)) {
            commands_.clear_storage(target, as_bits ? value_of_bits(value, format) : value, area,
                                    site_);
        }
        return;
    }
    const Binding& seen = view->binding;
    const Format format =
        seen.texel_format != Format::Undefined ? seen.texel_format : Format::R32Uint;
    const auto clear = [&](std::uint64_t from, std::uint64_t to) {
        if (from < to) {
            commands_.clear_storage(
                bytes(*cleared, seen.buffer.offset + from, to - from, Touch::Writes),
                as_bits ? value_of_bits(value, format) : value, format, site_);
        }
    };
    clear(0, rects.empty() ? seen.buffer.size : 0);
    const std::uint64_t texel = format_info(format).block_bytes;
    for (const D3D12_RECT& rect : rects) {
        const auto at = [&](LONG edge) {
            return std::min(texel * std::max<LONG>(edge, 0), seen.buffer.size);
        };
        clear(at(rect.left), rect.top <= 0 && rect.bottom > 0 ? at(rect.right) : 0);
    }
}

void Player::discard(ID3D12Resource* native, UINT first, UINT count) {
    ResourceState& texture = resource(native);
    if (texture.is_buffer()) {
        return;
    }
    const ImageSlice whole(capture_.image_id(texture));
    const UINT all = texture.image.mips * texture.image.layers *
                     std::popcount(raw(aspects_of(texture.image.format)));
    if (first == 0 && count >= all) {
        commands_.discard(whole, site_);
        return;
    }
    for (UINT index = first; index < all && index - first < count; ++index) {
        const ImageLayers part = subresource_of(texture.image, index);
        commands_.discard(whole.aspect(part.aspects).mip(part.mip).layer(part.first_layer), site_);
    }
}

} // namespace barrier::interposer
