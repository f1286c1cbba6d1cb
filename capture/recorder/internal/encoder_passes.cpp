// The beginning and the end of a pass.
#include <algorithm>

#include "capture/recorder/internal/encoder.h"
#include "format/formats.h"

namespace barrier::recording {
namespace {

ClearValue clear_bits(Color color, Format format) {
    const Numeric numeric = format_info(format).channels.front().numeric;
    const auto bits = [&](float value) {
        return numeric == Numeric::Uint || numeric == Numeric::Sint
                   ? static_cast<std::uint32_t>(static_cast<std::int64_t>(value))
                   : std::bit_cast<std::uint32_t>(value);
    };
    return {bits(color.r), bits(color.g), bits(color.b), bits(color.a)};
}

Target target_of(LoadOp load, StoreOp store) {
    if (load == LoadOp::Continue || store == StoreOp::Continue) {
        misuse("the Recorder's passes stand alone, so a target can't Continue");
    }
    return load == LoadOp::Clear || load == LoadOp::DontCare ? Target::Overwritten : Target::Loaded;
}

/// Gathers the targets of a pass, and the area that all of them have.
struct PassBuilder {
    struct View {
        Resource* image;
        ImageRange range;
        ImageViewId id;
    };

    View view(const ImageSlice& slice, ImageUsage usage) {
        Resource& image = encoder.hold(slice.image, site);
        image.require(usage);
        ImageRange range = image.range(slice.aspect({}));
        range.mips = std::min(range.mips, 1U);
        const ImageViewId id = encoder.device().view(
            image, range.layers == 1 ? ImageViewType::Type2D : ImageViewType::Type2DArray, range);
        const Extent3 size = mip_extent(image.image, range.first_mip);
        pass.area.width = std::min(pass.area.width, size.width);
        pass.area.height = std::min(pass.area.height, size.height);
        pass.layers = std::min(pass.layers, range.layers);
        samples = std::max(samples, image.image.samples);
        return {&image, range, id};
    }

    void add(const ColorTarget& target) {
        const View color = view(target.image, ImageUsage::ColorAttachment);
        needs.push_back(
            {color.image, Usage::Color, color.range, target_of(target.load, target.store)});
        Attachment& attachment = pass.colors.emplace_back(
            Attachment{.view = color.id,
                       .load = target.load,
                       .store = target.store,
                       .clear = clear_bits(target.clear, color.image->image.format)});
        if (target.resolve.image == ImageId::None) {
            return;
        }
        if (color.image->image.samples == 1) {
            misuse("{} has one sample, so there is nothing to resolve", color.image->name());
        }
        const View resolved = view(target.resolve, ImageUsage::ColorAttachment);
        needs.push_back({resolved.image, Usage::Color, resolved.range, Target::Resolved});
        attachment.resolve_view = resolved.id;
        const Numeric numeric = format_info(color.image->image.format).channels.front().numeric;
        attachment.resolve_mode = numeric == Numeric::Uint || numeric == Numeric::Sint
                                      ? ResolveMode::SampleZero
                                      : ResolveMode::Average;
    }

    void add(const DepthTarget& target) {
        const View depth = view(target.image, ImageUsage::DepthStencilAttachment);
        const auto aspect = [&](Aspect which, LoadOp load, StoreOp store) -> Attachment {
            if (!any(depth.range.aspects & which)) {
                return {};
            }
            ImageRange range = depth.range;
            range.aspects = which;
            const Target role = target_of(load, store);
            const bool read_only = role == Target::Loaded && store == StoreOp::None;
            needs.push_back(
                {depth.image, read_only ? Usage::DepthRead : Usage::DepthWrite, range, role});
            return {.view = depth.id,
                    .load = load,
                    .store = store,
                    .clear = {std::bit_cast<std::uint32_t>(target.clear), target.stencil_clear}};
        };
        if (!any(depth.range.aspects & (Aspect::Depth | Aspect::Stencil))) {
            misuse("{} has neither depth nor stencil", depth.image->name());
        }
        pass.depth = aspect(Aspect::Depth, target.load, target.store);
        pass.stencil = aspect(Aspect::Stencil, target.stencil_load, target.stencil_store);
    }

    Encoder& encoder;
    const Site& site;
    BeginPass pass{.area = {0, 0, remaining, remaining}, .layers = remaining};
    std::vector<ResourceUse> needs;
    std::uint32_t samples = 0;
};

} // namespace

void Encoder::begin_pass(const PassDescription& description, const Site& site) {
    require_outside_pass("the pass");
    require_graphics_queue("a pass");
    PassBuilder builder{*this, site};
    for (const ColorTarget& color : description.colors) {
        builder.add(color);
    }
    if (description.depth.image.image != ImageId::None) {
        builder.add(description.depth);
    }
    if (builder.needs.empty()) {
        misuse("the pass has no target");
    }
    for (const ImageSlice& input : description.inputs) {
        Resource& image = hold(input.image, site);
        image.require(ImageUsage::Sampled);
        builder.needs.push_back({&image, Usage::PixelRead, image.range(input), Target::Input});
    }
    validate(Command{builder.pass}, device_->objects());

    const Rect area = builder.pass.area;
    dynamic().scissors = {area};
    dynamic().viewports = {
        {0, 0, static_cast<float>(area.width), static_cast<float>(area.height), 0, 1}};
    const bool named = !description.name.empty();
    if (named) {
        begin_label(description.name, site);
    }
    append({std::move(builder.pass), std::move(builder.needs)}, site);
    pass_ = {site, builder.samples, labels_.size(), named};
}

void Encoder::end_pass(const Site& site) {
    if (!pass_) {
        misuse("no pass has begun");
    }
    if (labels_.size() != pass_->labels) {
        misuse("the label that began at {}:{} has not ended", labels_.back().file,
               labels_.back().line);
    }
    append({EndPass{}}, site);
    const bool named = pass_->named;
    pass_.reset();
    if (named) {
        end_label(site);
    }
}

} // namespace barrier::recording
