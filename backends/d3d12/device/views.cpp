#include <bit>

#include "format/formats.h"

#include "backends/d3d12/device/dxgi_formats.h"
#include "backends/d3d12/device/views.h"

namespace barrier::backends::d3d12 {
namespace {

/// Only an array view can start at a later layer. Shaders read it as a plain one all the same.
bool is_layered(const TextureView& view) {
    return view.type >= ImageViewType::Type1DArray || view.range.first_layer != 0;
}

UINT component_mapping(const TextureView& view) {
    // Stencil comes in the second component.
    const bool stencil = view.range.aspects == Aspect::Stencil;
    // DXGI has only the kind of BC1 that can be transparent.
    const bool opaque =
        view.format == Format::Bc1RgbUnormBlock || view.format == Format::Bc1RgbSrgbBlock;
    const auto source = [&](ComponentSwizzle swizzle, UINT own) -> UINT {
        if (swizzle == ComponentSwizzle::Zero || swizzle == ComponentSwizzle::One) {
            return swizzle == ComponentSwizzle::One ? D3D12_SHADER_COMPONENT_MAPPING_FORCE_VALUE_1
                                                    : D3D12_SHADER_COMPONENT_MAPPING_FORCE_VALUE_0;
        }
        const UINT component =
            swizzle == ComponentSwizzle::Identity ? own : raw(swizzle) - raw(ComponentSwizzle::R);
        if (opaque && component == 3) {
            return D3D12_SHADER_COMPONENT_MAPPING_FORCE_VALUE_1;
        }
        return stencil && component < 2 ? 1 - component : component;
    };
    const auto [r, g, b, a] = view.swizzle;
    return D3D12_ENCODE_SHADER_4_COMPONENT_MAPPING(source(r, 0), source(g, 1), source(b, 2),
                                                   source(a, 3));
}

D3D12_SHADER_RESOURCE_VIEW_DESC describe_read(const TextureView& view) {
    const Image& image = *view.texture->image;
    const auto [aspects, own_mip, mips, layer, layers] = view.range;
    const UINT mip = own_mip + view.texture->hidden_mips();
    const UINT plane = aspects == Aspect::Stencil ? 1 : 0;
    const bool layered = is_layered(view);
    D3D12_SHADER_RESOURCE_VIEW_DESC out{shader_format(image, view.format, aspects),
                                        D3D12_SRV_DIMENSION_UNKNOWN, component_mapping(view)};
    if (image.type == ImageType::Type3D) {
        out.ViewDimension = D3D12_SRV_DIMENSION_TEXTURE3D;
        out.Texture3D = {mip, mips};
    } else if (image.type == ImageType::Type1D) {
        // The plain form has the same first members, here and for targets.
        out.ViewDimension =
            layered ? D3D12_SRV_DIMENSION_TEXTURE1DARRAY : D3D12_SRV_DIMENSION_TEXTURE1D;
        out.Texture1DArray = {mip, mips, layer, layered ? layers : 0};
    } else if (view.type == ImageViewType::Cube || view.type == ImageViewType::CubeArray) {
        out.ViewDimension =
            layered ? D3D12_SRV_DIMENSION_TEXTURECUBEARRAY : D3D12_SRV_DIMENSION_TEXTURECUBE;
        out.TextureCubeArray = {mip, mips, layer, layers / 6};
    } else if (image.samples > 1) {
        out.ViewDimension =
            layered ? D3D12_SRV_DIMENSION_TEXTURE2DMSARRAY : D3D12_SRV_DIMENSION_TEXTURE2DMS;
        out.Texture2DMSArray = {layer, layers};
    } else if (layered) {
        out.ViewDimension = D3D12_SRV_DIMENSION_TEXTURE2DARRAY;
        out.Texture2DArray = {mip, mips, layer, layers, plane};
    } else {
        out.ViewDimension = D3D12_SRV_DIMENSION_TEXTURE2D;
        out.Texture2D = {mip, mips, plane};
    }
    return out;
}

D3D12_UNORDERED_ACCESS_VIEW_DESC describe_unordered(const TextureView& view) {
    const Image& image = *view.texture->image;
    const auto [aspects, mip, mips, layer, layers] = view.range;
    const bool layered = is_layered(view);
    D3D12_UNORDERED_ACCESS_VIEW_DESC out{shader_format(image, view.format, aspects)};
    if (image.samples > 1 || view.texture->is_depth()) {
        refuse("the multisampled or depth image \"" + view.texture->name + "\" as storage");
    } else if (image.type == ImageType::Type3D) {
        out.ViewDimension = D3D12_UAV_DIMENSION_TEXTURE3D;
        out.Texture3D = {mip, 0, mip_extent(image, mip).depth};
    } else if (image.type == ImageType::Type1D) {
        out.ViewDimension =
            layered ? D3D12_UAV_DIMENSION_TEXTURE1DARRAY : D3D12_UAV_DIMENSION_TEXTURE1D;
        out.Texture1DArray = {mip, layer, layers};
    } else {
        out.ViewDimension =
            layered ? D3D12_UAV_DIMENSION_TEXTURE2DARRAY : D3D12_UAV_DIMENSION_TEXTURE2D;
        out.Texture2DArray = {mip, layer, layers};
    }
    return out;
}

std::array<float, 4> border_of(const Sampler& sampler) {
    switch (sampler.border) {
    case BorderColor::FloatTransparentBlack:
    case BorderColor::IntTransparentBlack: return {};
    case BorderColor::FloatOpaqueBlack: return {0, 0, 0, 1};
    case BorderColor::FloatOpaqueWhite: return {1, 1, 1, 1};
    case BorderColor::FloatCustom:
        return std::bit_cast<std::array<float, 4>>(sampler.custom_border);
    default: refuse("samplers with the border " + to_string(sampler.border));
    }
}

} // namespace

void Views::write_constants(D3D12_GPU_VIRTUAL_ADDRESS address, std::uint64_t size, Handle to) {
    const D3D12_CONSTANT_BUFFER_VIEW_DESC view{
        address, static_cast<UINT>(round_up(size, constants_alignment))};
    device_->CreateConstantBufferView(&view, to);
}

void Views::write_buffer(const Slot& slot, const Bound& bound, Handle to) {
    const Bytes& bytes = bound.bytes;
    const bool typed = bound.texel_format != Format::Undefined && slot.kind == SlotKind::Texels;
    const bool is_raw = slot.native != nullptr && slot.native->raw;
    const UINT stride = slot.native != nullptr && !is_raw ? bound.stride : 0;
    if (stride == unknown_stride) {
        refuse("a structured buffer with no stride, where the pipeline's first use gave one");
    }
    const UINT element = stride != 0 ? stride
                         : typed     ? format_info(bound.texel_format).block_bytes
                                     : 4;
    if (bytes.offset % element != 0) {
        refuse("a view of \"" + bytes.buffer->name + "\" that starts within an element");
    }
    ID3D12Resource* buffer = bytes.buffer != nullptr ? memory_.get(*bytes.buffer) : nullptr;
    const DXGI_FORMAT format = is_raw        ? DXGI_FORMAT_R32_TYPELESS
                               : stride != 0 ? DXGI_FORMAT_UNKNOWN
                               : typed       ? typed_format(bound.texel_format)
                                             : DXGI_FORMAT_R32_UINT;
    const auto count = static_cast<UINT>(std::max<std::uint64_t>(bytes.size / element, 1));
    if (count > 1U << D3D12_REQ_BUFFER_RESOURCE_TEXEL_COUNT_2_TO_EXP) {
        refuse("a view of \"" + bytes.buffer->name + "\" with more than 2^27 elements");
    }
    if (slot.unordered) {
        D3D12_UNORDERED_ACCESS_VIEW_DESC view{format, D3D12_UAV_DIMENSION_BUFFER};
        view.Buffer = {bytes.offset / element, count, stride, bound.counter.offset,
                       is_raw ? D3D12_BUFFER_UAV_FLAG_RAW : D3D12_BUFFER_UAV_FLAG_NONE};
        device_->CreateUnorderedAccessView(
            buffer, bound.counter.buffer != nullptr ? memory_.get(*bound.counter.buffer) : nullptr,
            &view, to);
    } else {
        D3D12_SHADER_RESOURCE_VIEW_DESC view{format, D3D12_SRV_DIMENSION_BUFFER,
                                             D3D12_DEFAULT_SHADER_4_COMPONENT_MAPPING};
        view.Buffer = {bytes.offset / element, count, stride,
                       is_raw ? D3D12_BUFFER_SRV_FLAG_RAW : D3D12_BUFFER_SRV_FLAG_NONE};
        device_->CreateShaderResourceView(buffer, &view, to);
    }
}

void Views::write(const Slot& slot, const Bound& bound, Handle to) {
    if (slot.kind != SlotKind::Texture) {
        write_buffer(slot, bound, to);
        return;
    }
    static const Resource nothing{.image = Image{.format = Format::R8G8B8A8Unorm}};
    const bool is_null = bound.view.texture == nullptr;
    const TextureView view = is_null ? TextureView{&nothing, ImageViewType::Type2D,
                                                   Format::R8G8B8A8Unorm, nothing.whole()}
                                     : bound.view;
    const Image& image = *view.texture->image;
    if (image.type == ImageType::Type3D && view.type != ImageViewType::Type3D) {
        refuse("a shader's 2D view of the 3D image \"" + view.texture->name + '"');
    }
    ID3D12Resource* texture = is_null ? nullptr : memory_.get(*view.texture);
    if (slot.unordered) {
        const D3D12_UNORDERED_ACCESS_VIEW_DESC description = describe_unordered(view);
        device_->CreateUnorderedAccessView(texture, nullptr, &description, to);
    } else {
        const D3D12_SHADER_RESOURCE_VIEW_DESC description = describe_read(view);
        device_->CreateShaderResourceView(texture, &description, to);
    }
}

void Views::write(const Sampler* bound, Handle to) {
    const Sampler sampler = bound != nullptr ? *bound : Sampler{};
    if (std::max(sampler.min_filter, sampler.mag_filter) > Filter::Linear) {
        refuse("samplers with a cubic filter");
    }
    UINT reduction = sampler.compare ? D3D12_FILTER_REDUCTION_TYPE_COMPARISON
                                     : D3D12_FILTER_REDUCTION_TYPE_STANDARD;
    if (sampler.reduction != SamplerReductionMode::WeightedAverage) {
        reduction = raw(sampler.reduction) + 1;
    }
    const bool anisotropic = sampler.max_anisotropy > 1;
    if (anisotropic && std::min(sampler.min_filter, sampler.mag_filter) == Filter::Nearest) {
        refuse("anisotropic samplers with a nearest filter");
    }
    // Direct3D's address modes and comparisons are Vulkan's, from 1.
    const auto address = [](SamplerAddressMode mode) {
        return static_cast<D3D12_TEXTURE_ADDRESS_MODE>(raw(mode) + 1);
    };
    D3D12_SAMPLER_DESC out{
        .Filter = anisotropic
                      ? D3D12_ENCODE_ANISOTROPIC_FILTER(reduction)
                      : D3D12_ENCODE_BASIC_FILTER(raw(sampler.min_filter), raw(sampler.mag_filter),
                                                  raw(sampler.mipmap_mode), reduction),
        .AddressU = address(sampler.address_u),
        .AddressV = address(sampler.address_v),
        .AddressW = address(sampler.address_w),
        .MipLODBias = sampler.lod_bias,
        .MaxAnisotropy =
            anisotropic ? static_cast<UINT>(std::min(sampler.max_anisotropy, 16.F)) : 1,
        .ComparisonFunc = static_cast<D3D12_COMPARISON_FUNC>(raw(sampler.compare_op) + 1),
        .MinLOD = sampler.min_lod,
        .MaxLOD = sampler.max_lod};
    if (sampler.address_u == SamplerAddressMode::ClampToBorder ||
        sampler.address_v == SamplerAddressMode::ClampToBorder ||
        sampler.address_w == SamplerAddressMode::ClampToBorder) {
        std::ranges::copy(border_of(sampler), out.BorderColor);
    }
    device_->CreateSampler(&out, to);
}

void Views::write_color_target(const TextureView& view, Handle to) {
    if (view.texture == nullptr) {
        const D3D12_RENDER_TARGET_VIEW_DESC none{DXGI_FORMAT_R8G8B8A8_UNORM,
                                                 D3D12_RTV_DIMENSION_TEXTURE2D};
        device_->CreateRenderTargetView(nullptr, &none, to);
        return;
    }
    const Image& image = *view.texture->image;
    const auto [aspects, mip, mips, layer, layers] = view.range;
    D3D12_RENDER_TARGET_VIEW_DESC out{shader_format(image, view.format, Aspect::Color)};
    if (image.type == ImageType::Type3D) {
        out.ViewDimension = D3D12_RTV_DIMENSION_TEXTURE3D;
        out.Texture3D = {mip, layer, layers};
    } else if (image.type == ImageType::Type1D) {
        out.ViewDimension = D3D12_RTV_DIMENSION_TEXTURE1DARRAY;
        out.Texture1DArray = {mip, layer, layers};
    } else if (image.samples > 1) {
        out.ViewDimension = D3D12_RTV_DIMENSION_TEXTURE2DMSARRAY;
        out.Texture2DMSArray = {layer, layers};
    } else {
        out.ViewDimension = D3D12_RTV_DIMENSION_TEXTURE2DARRAY;
        out.Texture2DArray = {mip, layer, layers};
    }
    device_->CreateRenderTargetView(memory_.get(*view.texture), &out, to);
}

void Views::write_depth_target(const TextureView& view, bool read_only, Handle to) {
    const Image& image = *view.texture->image;
    const auto [aspects, mip, mips, layer, layers] = view.range;
    D3D12_DEPTH_STENCIL_VIEW_DESC out{typed_format(image.format)};
    if (read_only) {
        out.Flags =
            D3D12_DSV_FLAG_READ_ONLY_DEPTH |
            (view.texture->planes() > 1 ? D3D12_DSV_FLAG_READ_ONLY_STENCIL : D3D12_DSV_FLAG_NONE);
    }
    if (image.type == ImageType::Type1D) {
        out.ViewDimension = D3D12_DSV_DIMENSION_TEXTURE1DARRAY;
        out.Texture1DArray = {mip, layer, layers};
    } else if (image.samples > 1) {
        out.ViewDimension = D3D12_DSV_DIMENSION_TEXTURE2DMSARRAY;
        out.Texture2DMSArray = {layer, layers};
    } else {
        out.ViewDimension = D3D12_DSV_DIMENSION_TEXTURE2DARRAY;
        out.Texture2DArray = {mip, layer, layers};
    }
    device_->CreateDepthStencilView(memory_.get(*view.texture), &out, to);
}

} // namespace barrier::backends::d3d12
