#include "capture/d3d12/objects/descriptions.h"

#include <bit>

#include <fmt/core.h>

#include "format/d3d12/formats.h"
#include "format/formats.h"

namespace barrier::interposer {
namespace {

using enum ComponentSwizzle;

/// A format that the trace has only with other channels.
struct StandIn {
    DXGI_FORMAT format;
    DXGI_FORMAT stored;
    std::array<ComponentSwizzle, 4> channels;
};

constexpr StandIn stand_ins[] = {
    {DXGI_FORMAT_A8_UNORM, DXGI_FORMAT_R8_UNORM, {Zero, Zero, Zero, R}},
    {DXGI_FORMAT_B8G8R8X8_UNORM, DXGI_FORMAT_B8G8R8A8_UNORM, {R, G, B, One}},
    {DXGI_FORMAT_B8G8R8X8_UNORM_SRGB, DXGI_FORMAT_B8G8R8A8_UNORM_SRGB, {R, G, B, One}},
    {DXGI_FORMAT_B8G8R8X8_TYPELESS, DXGI_FORMAT_B8G8R8A8_TYPELESS, {R, G, B, One}},
};

StandIn stand_in_for(DXGI_FORMAT format) {
    const auto* found = std::ranges::find(stand_ins, format, &StandIn::format);
    return found != std::end(stand_ins) ? *found : StandIn{format, format, {R, G, B, A}};
}

bool holds_integers(Format format) {
    const Numeric numeric = format_info(format).channels.at(0).numeric;
    return numeric == Numeric::Uint || numeric == Numeric::Sint;
}

const dxgi::FormatRow& row_for(DXGI_FORMAT format, bool is_depth) {
    format = stand_in_for(format).stored;
    for (const dxgi::FormatRow& row : dxgi::format_rows) {
        // A typeless texture is resolved and filtered as its family's real numbers.
        if ((row.typed == format || (row.typeless == format && !holds_integers(row.format)) ||
             (row.depth_view == format && format != DXGI_FORMAT_UNKNOWN)) &&
            (!is_depth || row.depth_view != DXGI_FORMAT_UNKNOWN)) {
            return row;
        }
    }
    unsupported(fmt::format("the DXGI format {}", static_cast<int>(format)));
}

bool has_depth(const Image& image) { return any(aspects_of(image.format) & Aspect::Depth); }

ImageSlice viewed(const Image& image, DXGI_FORMAT format) {
    return format == DXGI_FORMAT_UNKNOWN || has_depth(image)
               ? ImageSlice()
               : ImageSlice().viewed_as(format_of(format));
}

Swizzle swizzle_of(UINT mapping, std::array<ComponentSwizzle, 4> channels) {
    const auto component = [&](UINT index) {
        const UINT source = D3D12_DECODE_SHADER_4_COMPONENT_MAPPING(index, mapping);
        const ComponentSwizzle found = source < 4 ? channels.at(source)
                                       : source == D3D12_SHADER_COMPONENT_MAPPING_FORCE_VALUE_0
                                           ? Zero
                                           : One;
        return raw(found) == raw(R) + index ? Identity : found;
    };
    return {component(0), component(1), component(2), component(3)};
}

float least_level_of(const D3D12_SHADER_RESOURCE_VIEW_DESC& view) {
    switch (view.ViewDimension) {
    case D3D12_SRV_DIMENSION_TEXTURE1D: return view.Texture1D.ResourceMinLODClamp;
    case D3D12_SRV_DIMENSION_TEXTURE1DARRAY: return view.Texture1DArray.ResourceMinLODClamp;
    case D3D12_SRV_DIMENSION_TEXTURE2D: return view.Texture2D.ResourceMinLODClamp;
    case D3D12_SRV_DIMENSION_TEXTURE2DARRAY: return view.Texture2DArray.ResourceMinLODClamp;
    case D3D12_SRV_DIMENSION_TEXTURE3D: return view.Texture3D.ResourceMinLODClamp;
    case D3D12_SRV_DIMENSION_TEXTURECUBE: return view.TextureCube.ResourceMinLODClamp;
    case D3D12_SRV_DIMENSION_TEXTURECUBEARRAY: return view.TextureCubeArray.ResourceMinLODClamp;
    default: return 0;
    }
}

} // namespace

Format format_of(DXGI_FORMAT format) { return row_for(format, false).format; }

Image image_of(const D3D12_RESOURCE_DESC& description) {
    const auto allows = [&](D3D12_RESOURCE_FLAGS flag, ImageUsage usage) {
        return (description.Flags & flag) != 0 ? usage : ImageUsage{};
    };
    if (description.Format == DXGI_FORMAT_A8_UNORM &&
        (description.Flags & D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET) != 0) {
        unsupported("a render target with only alpha");
    }
    const bool is_volume = description.Dimension == D3D12_RESOURCE_DIMENSION_TEXTURE3D;
    const dxgi::FormatRow& row = row_for(
        description.Format, (description.Flags & D3D12_RESOURCE_FLAG_ALLOW_DEPTH_STENCIL) != 0);
    Image image{
        .type = static_cast<ImageType>(description.Dimension - D3D12_RESOURCE_DIMENSION_TEXTURE1D),
        .format = row.format,
        .extent = {static_cast<std::uint32_t>(description.Width), description.Height,
                   is_volume ? description.DepthOrArraySize : 1U},
        .mips = description.MipLevels,
        .layers = is_volume ? 1U : description.DepthOrArraySize,
        .samples = description.SampleDesc.Count,
        .usage =
            ImageUsage::TransferSrc | ImageUsage::TransferDst |
            (ImageUsage::Sampled &
             ~allows(D3D12_RESOURCE_FLAG_DENY_SHADER_RESOURCE, ImageUsage::Sampled)) |
            allows(D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET, ImageUsage::ColorAttachment) |
            allows(D3D12_RESOURCE_FLAG_ALLOW_DEPTH_STENCIL, ImageUsage::DepthStencilAttachment) |
            allows(D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS, ImageUsage::Storage)};
    if (image.mips == 0) {
        image.mips =
            std::bit_width(std::max({image.extent.width, image.extent.height, image.extent.depth}));
    }
    // Even a typed texture may be viewed in another format of its family, as back buffers often
    // are.
    if (!has_depth(image) && row.typed != row.typeless) {
        image.flags |= ImageCreate::MutableFormat;
    }
    if (image.type == ImageType::Type2D && image.layers >= 6 && image.samples == 1 &&
        image.extent.width == image.extent.height) {
        image.flags |= ImageCreate::CubeCompatible;
    }
    if (is_volume && any(image.usage & ImageUsage::ColorAttachment)) {
        image.flags |= ImageCreate::Create2DArrayCompatible;
    }
    return image;
}

ImageLayers subresource_of(const Image& image, UINT index) {
    const Aspect aspect = !has_depth(image)                        ? Aspect::Color
                          : index / image.mips / image.layers == 0 ? Aspect::Depth
                                                                   : Aspect::Stencil;
    return {aspect, index % image.mips, index / image.mips % image.layers, 1};
}

ImageSlice slice_of(const Image& image, const D3D12_SHADER_RESOURCE_VIEW_DESC* view) {
    if (view == nullptr) {
        return {};
    }
    ImageSlice slice = viewed(image, view->Format);
    const bool is_stencil = view->Format == DXGI_FORMAT_X24_TYPELESS_G8_UINT ||
                            view->Format == DXGI_FORMAT_X32_TYPELESS_G8X24_UINT;
    slice.range.aspects = is_stencil ? Aspect::Stencil : Aspect{};
    slice.swizzle =
        swizzle_of(view->Shader4ComponentMapping, is_stencil ? std::array{Zero, R, Zero, One}
                                                             : stand_in_for(view->Format).channels);
    // Each kind that has mips starts with the same two members.
    const ImageSlice mips = slice.mip(view->Texture2D.MostDetailedMip, view->Texture2D.MipLevels);
    if (least_level_of(*view) > static_cast<float>(view->Texture2D.MostDetailedMip)) {
        unsupported("ResourceMinLODClamp");
    }
    const D3D12_TEXCUBE_ARRAY_SRV& cubes = view->TextureCubeArray;
    switch (view->ViewDimension) {
    case D3D12_SRV_DIMENSION_TEXTURE1DARRAY:
    case D3D12_SRV_DIMENSION_TEXTURE2DARRAY:
        return mips.layer(view->Texture2DArray.FirstArraySlice, view->Texture2DArray.ArraySize);
    case D3D12_SRV_DIMENSION_TEXTURE2DMS: return slice.layer(0);
    case D3D12_SRV_DIMENSION_TEXTURE2DMSARRAY:
        return slice.layer(view->Texture2DMSArray.FirstArraySlice,
                           view->Texture2DMSArray.ArraySize);
    case D3D12_SRV_DIMENSION_TEXTURECUBE: return mips.layer(0, 6);
    case D3D12_SRV_DIMENSION_TEXTURECUBEARRAY:
        return mips.layer(
            cubes.First2DArrayFace,
            6 * std::min(cubes.NumCubes, (image.layers - cubes.First2DArrayFace) / 6));
    default: return mips.layer(0);
    }
}

ImageSlice slice_of(const Image& image, const D3D12_UNORDERED_ACCESS_VIEW_DESC* view) {
    if (view == nullptr) {
        return ImageSlice().mip(0);
    }
    const ImageSlice slice = viewed(image, view->Format).mip(view->Texture2D.MipSlice);
    switch (view->ViewDimension) {
    case D3D12_UAV_DIMENSION_TEXTURE1D:
    case D3D12_UAV_DIMENSION_TEXTURE2D: return slice.layer(0);
    case D3D12_UAV_DIMENSION_TEXTURE1DARRAY:
    case D3D12_UAV_DIMENSION_TEXTURE2DARRAY:
        return slice.layer(view->Texture2DArray.FirstArraySlice, view->Texture2DArray.ArraySize);
    case D3D12_UAV_DIMENSION_TEXTURE3D:
        if (view->Texture3D.FirstWSlice != 0 ||
            view->Texture3D.WSize < mip_extent(image, view->Texture3D.MipSlice).depth) {
            unsupported("an unordered access view of some slices of a volume");
        }
        return slice;
    default: unsupported("a multisampled unordered access view");
    }
}

ImageSlice slice_of(const Image& image, const D3D12_RENDER_TARGET_VIEW_DESC* view) {
    // The slices of a volume stand where layers do.
    const auto layers_at = [&](UINT mip) { return image.layers * mip_extent(image, mip).depth; };
    if (view == nullptr) {
        return ImageSlice().mip(0).layer(0, layers_at(0));
    }
    const ImageSlice slice = viewed(image, view->Format);
    switch (view->ViewDimension) {
    case D3D12_RTV_DIMENSION_TEXTURE1D:
    case D3D12_RTV_DIMENSION_TEXTURE2D: return slice.mip(view->Texture2D.MipSlice).layer(0);
    case D3D12_RTV_DIMENSION_TEXTURE2DMS: return slice.layer(0);
    case D3D12_RTV_DIMENSION_TEXTURE2DMSARRAY:
        return slice.layer(view->Texture2DMSArray.FirstArraySlice,
                           view->Texture2DMSArray.ArraySize);
    default:
        const auto& [mip, first, count, plane] = view->Texture2DArray;
        return slice.mip(mip).layer(first, std::min(count, layers_at(mip) - first));
    }
}

ImageSlice slice_of(const Image& /*image*/, const D3D12_DEPTH_STENCIL_VIEW_DESC* view) {
    const ImageSlice slice;
    switch (view != nullptr ? view->ViewDimension : D3D12_DSV_DIMENSION_UNKNOWN) {
    case D3D12_DSV_DIMENSION_TEXTURE1D:
    case D3D12_DSV_DIMENSION_TEXTURE2D: return slice.mip(view->Texture2D.MipSlice).layer(0);
    case D3D12_DSV_DIMENSION_TEXTURE1DARRAY:
    case D3D12_DSV_DIMENSION_TEXTURE2DARRAY:
        return slice.mip(view->Texture2DArray.MipSlice)
            .layer(view->Texture2DArray.FirstArraySlice, view->Texture2DArray.ArraySize);
    case D3D12_DSV_DIMENSION_TEXTURE2DMS: return slice.layer(0);
    case D3D12_DSV_DIMENSION_TEXTURE2DMSARRAY:
        return slice.layer(view->Texture2DMSArray.FirstArraySlice,
                           view->Texture2DMSArray.ArraySize);
    default: return slice.mip(0);
    }
}

Sampler sampler_of(const D3D12_SAMPLER_DESC& description) {
    const D3D12_FILTER filter = description.Filter;
    const UINT reduction = D3D12_DECODE_FILTER_REDUCTION(filter);
    const bool compares = reduction == D3D12_FILTER_REDUCTION_TYPE_COMPARISON;
    Sampler sampler{.mag_filter = static_cast<Filter>(D3D12_DECODE_MAG_FILTER(filter)),
                    .min_filter = static_cast<Filter>(D3D12_DECODE_MIN_FILTER(filter)),
                    .mipmap_mode = static_cast<SamplerMipmapMode>(D3D12_DECODE_MIP_FILTER(filter)),
                    .address_u = from_one<SamplerAddressMode>(description.AddressU),
                    .address_v = from_one<SamplerAddressMode>(description.AddressV),
                    .address_w = from_one<SamplerAddressMode>(description.AddressW),
                    .lod_bias = description.MipLODBias,
                    .max_anisotropy = (filter & D3D12_ANISOTROPIC_FILTERING_BIT) != 0
                                          ? static_cast<float>(description.MaxAnisotropy)
                                          : 0,
                    .compare = compares,
                    .compare_op =
                        compares ? from_one<CompareOp>(description.ComparisonFunc) : CompareOp{},
                    .min_lod = std::max(description.MinLOD, 0.F),
                    .max_lod = std::min(description.MaxLOD, 1000.F),
                    .reduction = static_cast<SamplerReductionMode>(std::max(reduction, 1U) - 1)};
    if (std::ranges::count(std::array{sampler.address_u, sampler.address_v, sampler.address_w},
                           SamplerAddressMode::ClampToBorder) == 0) {
        return sampler;
    }
    using Channels = std::array<float, 4>;
    const Channels border = std::to_array(description.BorderColor);
    sampler.border = border == Channels{}             ? BorderColor::FloatTransparentBlack
                     : border == Channels{0, 0, 0, 1} ? BorderColor::FloatOpaqueBlack
                     : border == Channels{1, 1, 1, 1} ? BorderColor::FloatOpaqueWhite
                                                      : BorderColor::FloatCustom;
    if (sampler.border == BorderColor::FloatCustom) {
        sampler.custom_border = std::bit_cast<ClearValue>(border);
    }
    return sampler;
}

Sampler sampler_of(const D3D12_STATIC_SAMPLER_DESC& description) {
    const D3D12_STATIC_SAMPLER_DESC& d = description;
    const float color = d.BorderColor == D3D12_STATIC_BORDER_COLOR_OPAQUE_WHITE ? 1 : 0;
    const float alpha = d.BorderColor == D3D12_STATIC_BORDER_COLOR_TRANSPARENT_BLACK ? 0 : 1;
    return sampler_of(D3D12_SAMPLER_DESC{d.Filter,
                                         d.AddressU,
                                         d.AddressV,
                                         d.AddressW,
                                         d.MipLODBias,
                                         d.MaxAnisotropy,
                                         d.ComparisonFunc,
                                         {color, color, color, alpha},
                                         d.MinLOD,
                                         d.MaxLOD});
}

Rect rect_of(const D3D12_RECT& rect) {
    const auto within = [](LONG value, LONG least) {
        return std::clamp<LONG>(value, least, D3D12_VIEWPORT_BOUNDS_MAX);
    };
    const LONG left = within(rect.left, 0);
    const LONG top = within(rect.top, 0);
    return {left, top, static_cast<std::uint32_t>(within(rect.right, left) - left),
            static_cast<std::uint32_t>(within(rect.bottom, top) - top)};
}

} // namespace barrier::interposer
