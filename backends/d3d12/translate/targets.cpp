// All that writes to render targets without a draw of the trace: loads, clears, resolves and blits.
// There are no Direct3D render passes, so barriers may stand anywhere.
#include "backends/d3d12/translate/translator.h"

#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "format/formats.h"

namespace barrier::backends::d3d12 {
namespace {

Touch target_touch(const TextureView& view) {
    return view.texture->is_depth()
               ? touch(view, Usage::DepthWrite, Stage::LateFragmentTests)
               : touch(view, Usage::RenderTarget, Stage::ColorAttachmentOutput);
}

Rect whole_rect(const TextureView& view) {
    const Extent3 extent = mip_extent(*view.texture->image, view.range.first_mip);
    return {0, 0, extent.width, extent.height};
}

bool is_integer(Format format) {
    const Numeric numeric = format_info(format).channels.at(0).numeric;
    return numeric == Numeric::Uint || numeric == Numeric::Sint;
}

/// Direct3D clears with floats, which hold 24 bits.
bool survives_float(const TextureView& view, ClearValue value) {
    if (view.texture->is_depth() || !is_integer(view.format)) {
        return true;
    }
    return std::max({value.r, value.g, value.b, value.a}) < 1U << 24U;
}

TextureView layer_of(TextureView view, std::uint32_t layer) {
    view.range.first_layer += layer;
    view.range.layers = 1;
    return view;
}

/// One axis of a blit, turned so that the target runs forwards.
struct BlitAxis {
    BlitAxis(std::int32_t src_from, std::int32_t src_to, std::int32_t from, std::int32_t to)
        : first(std::min(from, to)), size(static_cast<std::uint32_t>(std::abs(to - from))),
          origin(static_cast<float>(from < to ? src_from : src_to)),
          scale(static_cast<float>(src_to - src_from) / static_cast<float>(to - from)) {}

    std::int32_t first;
    std::uint32_t size;
    float origin;
    float scale;
};

} // namespace

TextureView slice_view(const Resource& texture, Aspect aspect, std::uint32_t mip,
                       std::uint32_t slice) {
    const Image& image = *texture.image;
    const ImageViewType type = image.type == ImageType::Type3D   ? ImageViewType::Type3D
                               : image.type == ImageType::Type2D ? ImageViewType::Type2DArray
                               : image.layers > 1                ? ImageViewType::Type1DArray
                                                                 : ImageViewType::Type1D;
    return {&texture, type, image.format, {aspect, mip, 1, slice, 1}};
}

TextureView Translator::view(ImageViewId id) {
    const ImageView& view = objects_.get(id);
    return {&resources_.get(view.image), view.type, view.format, view.range, view.swizzle};
}

TextureView Translator::target(ImageViewId id, Aspect aspect) {
    if (id == ImageViewId::None) {
        return {};
    }
    TextureView result = view(id);
    result.range.aspects = aspect & aspects_of(result.texture->image->format);
    result.range.mips = 1;
    result.range.layers = std::min(result.range.layers, pass_->layers);
    return result;
}

void Translator::blit(Blit blit) {
    const Resource& target = *blit.to.texture;
    if (!target.is_depth() && !target.is_renderable()) {
        refuse(fmt::format("a blit or a clear of \"{}\", since {} is no format to render to",
                           target.name, to_string(target.image->format)));
    }
    std::vector<Touch> touches{target_touch(blit.to)};
    if (blit.from.texture != nullptr) {
        const Touch read = touch(blit.from, Usage::PixelRead, Stage::FragmentShader);
        if (blit.from.texture == &target && read.range.first_mip == touches[0].range.first_mip &&
            read.range.first_layer == touches[0].range.first_layer) {
            blit.from.texture = &snapshot(target);
        }
        touches.push_back(touch(blit.from, read.usage, read.stage));
    }
    emit(blit, std::move(touches));
}

void Translator::clear(TextureView view, ClearValue value, Rect rect) {
    if (view.texture == nullptr || !any(view.range.aspects) || view.range.layers == 0 ||
        rect.width == 0 || rect.height == 0) {
        return;
    }
    if ((view.texture->is_depth() || view.texture->is_renderable()) &&
        survives_float(view, value)) {
        emit(ClearTarget{view, value, rect}, {target_touch(view)});
        return;
    }
    for (std::uint32_t layer = 0; layer < view.range.layers; ++layer) {
        blit({.to = layer_of(view, layer), .rect = rect, .value = value});
    }
}

void Translator::clear(const Resource& texture, const ImageRange& range, ClearValue value) {
    for (std::uint32_t mip = range.first_mip; mip < range.first_mip + range.mips; ++mip) {
        TextureView view = slice_view(texture, range.aspects, mip, range.first_layer);
        view.range.layers = std::max(range.layers, mip_extent(*texture.image, mip).depth);
        clear(view, value, whole_rect(view));
    }
}

void Translator::add(const ClearImage& command) {
    for (const ImageRange& range : command.ranges) {
        if (range.layers != 0) {
            clear(resources_.get(command.image), range, command.value);
        }
    }
}

void Translator::add(const BeginPass& pass) {
    if (pass.view_mask != 0) {
        refuse("multiview passes");
    }
    if (pass.rates != ImageViewId::None) {
        refuse("shading rates");
    }
    pass_ = &pass;
    targets_ = {};
    const auto load = [&](const Attachment& attachment, Aspect aspect) {
        const TextureView view = target(attachment.view, aspect);
        if (attachment.load == LoadOp::Clear) {
            clear(view, attachment.clear, pass.area);
        }
        return view;
    };
    for (const Attachment& color : pass.colors) {
        targets_.colors.push_back(load(color, Aspect::Color));
    }
    const Aspect aspects = load(pass.depth, Aspect::Depth).range.aspects |
                           load(pass.stencil, Aspect::Stencil).range.aspects;
    targets_.depth =
        target(pass.depth.view != ImageViewId::None ? pass.depth.view : pass.stencil.view, aspects);
}

void Translator::add(const ClearAttachments& command) {
    for (const AttachmentClear& each : command.attachments) {
        TextureView whole = targets_.depth;
        whole.range.aspects &= each.aspects;
        if (each.aspects == Aspect::Color && each.color_index < targets_.colors.size()) {
            whole = targets_.colors[each.color_index];
        }
        for (const ClearRect& rect : command.rects) {
            TextureView view = layer_of(whole, rect.first_layer);
            view.range.layers = rect.layers;
            clear(view, each.value, rect.rect);
        }
    }
}

void Translator::resolve(const TextureView& from, const TextureView& to, Offset3 from_corner,
                         Rect rect, ResolveMode mode) {
    const auto plain = [&](const TextureView& view) {
        return rect == whole_rect(view) && view.format == from.format &&
               !any(view.texture->image->flags & ImageCreate::MutableFormat);
    };
    const bool integer = from.range.aspects == Aspect::Color && is_integer(from.format);
    const bool native = from.range.aspects == Aspect::Color && !integer &&
                        mode == ResolveMode::Average && plain(from) && plain(to);
    for (std::uint32_t layer = 0; layer < std::min(from.range.layers, to.range.layers); ++layer) {
        TextureView source = layer_of(from, layer);
        const TextureView result = layer_of(to, layer);
        source.type = ImageViewType::Type2DArray;
        if (native) {
            emit(Resolve{source, result}, {touch(source, Usage::ResolveSource, Stage::Resolve),
                                           touch(result, Usage::ResolveDest, Stage::Resolve)});
        } else {
            blit({.from = source,
                  .to = result,
                  .rect = rect,
                  .origin = {static_cast<float>(from_corner.x), static_cast<float>(from_corner.y)},
                  .resolve = integer ? ResolveMode::SampleZero : mode});
        }
    }
}

void Translator::add(const EndPass& /*end*/) {
    const auto finish = [&](const Attachment& attachment, Aspect aspect, ResolveMode usual) {
        const TextureView from = target(attachment.view, aspect);
        const TextureView to = target(attachment.resolve_view, aspect);
        if (any(from.range.aspects & to.range.aspects)) {
            resolve(from, to, {pass_->area.x, pass_->area.y}, pass_->area,
                    any(attachment.resolve_mode) ? attachment.resolve_mode : usual);
        }
    };
    for (const Attachment& color : pass_->colors) {
        finish(color, Aspect::Color, ResolveMode::Average);
    }
    finish(pass_->depth, Aspect::Depth, ResolveMode::SampleZero);
    finish(pass_->stencil, Aspect::Stencil, ResolveMode::SampleZero);
}

void Translator::add(const ResolveImage& command) {
    const auto side = [&](ImageId image, const ImageLayers& layers) {
        TextureView view =
            slice_view(resources_.get(image), Aspect::Color, layers.mip, layers.first_layer);
        view.range.layers = layers.layers;
        return view;
    };
    for (const ImageCopy& region : command.regions) {
        resolve(
            side(command.src, region.src_layers), side(command.dst, region.dst_layers),
            region.src_offset,
            {region.dst_offset.x, region.dst_offset.y, region.extent.width, region.extent.height},
            ResolveMode::Average);
    }
}

void Translator::add(const BlitImage& command) {
    if (command.filter > Filter::Linear) {
        refuse("blits with a cubic filter");
    }
    const Resource& from = resources_.get(command.src);
    const Resource& to = resources_.get(command.dst);
    for (const ImageBlit& region : command.regions) {
        const auto axis = [&](std::int32_t Offset3::*along) {
            return BlitAxis(region.src_from.*along, region.src_to.*along, region.dst_from.*along,
                            region.dst_to.*along);
        };
        const BlitAxis x = axis(&Offset3::x);
        const BlitAxis y = axis(&Offset3::y);
        const BlitAxis z = axis(&Offset3::z);
        const ImageLayers& src = region.src_layers;
        const ImageLayers& dst = region.dst_layers;
        // Only one of layers and depth can be more than 1.
        for (std::uint32_t slice = 0; x.size != 0 && y.size != 0 && slice < dst.layers * z.size;
             ++slice) {
            const float depth = z.origin + (static_cast<float>(slice % z.size) + 0.5F) * z.scale;
            for_each_flag(src.aspects, [&](Aspect aspect) {
                resources_.reuse_scratch();
                blit({slice_view(from, aspect, src.mip, src.first_layer + slice / z.size),
                      slice_view(to, aspect, dst.mip, dst.first_layer + z.first + slice),
                      {x.first, y.first, x.size, y.size},
                      {x.origin, y.origin, depth},
                      {x.scale, y.scale},
                      command.filter});
            });
        }
    }
}

} // namespace barrier::backends::d3d12
