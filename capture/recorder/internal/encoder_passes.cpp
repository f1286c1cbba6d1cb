// The beginning and the end of a pass.
#include <algorithm>
#include <cmath>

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
        // The layers of a 3D target are its slices.
        const bool is_volume = image.image.type == ImageType::Type3D;
        ImageRange range = image.range((is_volume ? slice.layer(0) : slice).aspect({}));
        range.mips = std::min(range.mips, 1U);
        const Extent3 size = mip_extent(image.image, range.first_mip);
        ImageSlice seen = slice;
        seen.range = range;
        if (is_volume) {
            const std::uint32_t first = slice.range.first_layer;
            seen = seen.layer(first, std::min(slice.range.layers, size.depth - first));
        }
        const bool is_line = image.image.type == ImageType::Type1D;
        const ImageViewId id = encoder.device().view(
            image,
            seen.range.layers == 1 ? (is_line ? ImageViewType::Type1D : ImageViewType::Type2D)
            : is_line              ? ImageViewType::Type1DArray
                                   : ImageViewType::Type2DArray,
            seen);
        pass.area.width = std::min(pass.area.width, size.width);
        pass.area.height = std::min(pass.area.height, size.height);
        pass.layers = std::min(pass.layers, seen.range.layers);
        samples = std::max(samples, image.image.samples);
        return {&image, range, id};
    }

    void add(const ColorTarget& target) {
        if (target.image.image == ImageId::None) {
            pass.colors.emplace_back();
            return;
        }
        const View color = view(target.image, ImageUsage::ColorAttachment);
        needs.push_back(
            {color.image, Usage::Color, color.range, target_of(target.load, target.store)});
        Attachment& attachment = pass.colors.emplace_back(Attachment{
            .view = color.id,
            .load = target.load,
            .store = target.store,
            .clear = clear_bits(target.clear, encoder.device().objects().get(color.id).format)});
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
            if (!any(depth.range.aspects & aspects & which)) {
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
    /// Those of the depth target that the pass has.
    Aspect aspects{};
    BeginPass pass{.area = {0, 0, remaining, remaining}, .layers = remaining};
    std::vector<ResourceUse> needs;
    std::uint32_t samples = 0;
};

/// Validates the pass too.
PassBuilder build_pass(Encoder& encoder, const PassDescription& description, const Site& site,
                       Aspect aspects = Aspect::Depth | Aspect::Stencil) {
    encoder.require_graphics_queue("a pass");
    PassBuilder builder{encoder, site, aspects};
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
        Resource& image = encoder.hold(input.image, site);
        image.require(ImageUsage::Sampled);
        builder.needs.push_back({&image, Usage::PixelRead, image.range(input), Target::Input});
    }
    validate(Command{builder.pass}, encoder.device().objects());
    return builder;
}

/// With no target, a pass covers what the viewports do.
Rect area_of_viewports(const DynamicState& dynamic) {
    constexpr float longest_side = 16384;
    float width = 1;
    float height = 1;
    for (const Viewport& view : dynamic.viewports) {
        width = std::max(width, std::min(view.x + view.width, longest_side));
        height = std::max(height, std::min(std::max(view.y, view.y + view.height), longest_side));
    }
    return {0, 0, static_cast<std::uint32_t>(std::ceil(width)),
            static_cast<std::uint32_t>(std::ceil(height))};
}

} // namespace

void Encoder::require_unsuspended() const {
    if (recording_.suspends) {
        misuse("nothing may follow the suspension of a pass");
    }
}

void Encoder::end_implied_pass() {
    if (is_in_implied_pass()) {
        append({EndPass{}}, pass_->site);
        pass_.reset();
    }
}

void Encoder::leave_pass(const char* what) {
    require_unsuspended();
    end_implied_pass();
    if (inherits_pass_) {
        misuse("{} is in a command buffer that inherits a pass", what);
    }
    if (pass_) {
        misuse("{} is inside the pass that began at {}:{}", what, pass_->site.file,
               pass_->site.line);
    }
}

void Encoder::open_pass(const Call& begin, std::uint32_t samples, bool named, const Site& site) {
    const Rect area = std::get<BeginPass>(begin.op).area;
    dynamic().scissors = {area};
    dynamic().viewports = {
        {0, 0, static_cast<float>(area.width), static_cast<float>(area.height), 0, 1}};
    pass_ = {site, samples, labels_.size(), named, &begin};
}

void Encoder::begin_pass(const PassDescription& description, const Site& site) {
    leave_pass("the pass");
    PassBuilder builder = build_pass(*this, description, site);
    if (!description.name.empty()) {
        append({BeginLabel{description.name}}, site);
    }
    append({std::move(builder.pass), std::move(builder.needs)}, site);
    open_pass(recording_.calls.back(), builder.samples, !description.name.empty(), site);
}

void Encoder::resume_pass(const PassDescription& description, const Site& site) {
    leave_pass("the pass");
    if (!recording_.steps.empty()) {
        misuse("a pass can be resumed only at the start of a command buffer");
    }
    const PassBuilder builder = build_pass(*this, description, site);
    recording_.resumes = builder.pass;
    open_pass(recording_.calls.emplace_back(Call{builder.pass}), builder.samples,
              !description.name.empty(), site);
}

void Encoder::require_labels_of_pass() const {
    if (!pass_ || pass_->is_implied) {
        misuse("no pass has begun");
    }
    if (labels_.size() != pass_->labels) {
        misuse("the label that began at {}:{} has not ended", labels_.back().file,
               labels_.back().line);
    }
}

void Encoder::end_pass(const Site& site) {
    require_labels_of_pass();
    append({EndPass{}}, site);
    if (pass_->named) {
        append({EndLabel{}}, site);
    }
    pass_.reset();
}

void Encoder::suspend_pass() {
    require_labels_of_pass();
    recording_.suspends = std::get<BeginPass>(pass_->begin->op);
    pass_.reset();
}

void Encoder::set_targets(const PassDescription& description, const Site& site) {
    require_graphics_queue("a target");
    const bool has_any = description.depth.image.image != ImageId::None ||
                         std::ranges::any_of(description.colors, [](const ColorTarget& color) {
                             return color.image.image != ImageId::None;
                         });
    PassBuilder builder = has_any ? build_pass(*this, description, site) : PassBuilder{*this, site};
    if (is_in_implied_pass() && std::get<BeginPass>(pass_->begin->op) == builder.pass) {
        return;
    }
    leave_pass("the change of targets");
    const Call& begin =
        recording_.calls.emplace_back(Call{std::move(builder.pass), std::move(builder.needs)});
    targets_ = {site, builder.samples, 0, false, &begin, true};
}

void Encoder::enter_pass(const PipelineData& pipeline, const DynamicState& dynamic,
                         const Site& site) {
    require_unsuspended();
    if (!pass_ && !targets_) {
        misuse("the draw is outside a pass");
    }
    const std::uint32_t samples = (pass_ ? pass_ : targets_)->samples;
    if (samples != 0 && pipeline.state.samples != samples) {
        misuse("pipeline \"{}\" is for {} samples, and the pass has {}", pipeline.name,
               pipeline.state.samples, samples);
    }
    if (samples == 0 && pass_ &&
        std::get<BeginPass>(pass_->begin->op).area != area_of_viewports(dynamic)) {
        end_implied_pass();
    }
    if (!pass_) {
        pass_ = targets_;
        pass_->site = site;
        if (samples == 0) {
            pass_->begin =
                &recording_.calls.emplace_back(Call{BeginPass{area_of_viewports(dynamic)}});
        }
        recording_.steps.push_back({site, pass_->begin});
    }
}

void Encoder::add_empty_pass(const PassDescription& description, Rect area, Aspect aspects,
                             const Site& site) {
    leave_pass("the clear");
    PassBuilder builder = build_pass(*this, description, site, aspects);
    if (area != Rect{} && area != builder.pass.area) {
        builder.pass.area = area;
        validate(Command{builder.pass}, device_->objects());
        for (ResourceUse& need : builder.needs) {
            need.target = Target::Loaded;
        }
    }
    append({std::move(builder.pass), std::move(builder.needs)}, site);
    append({EndPass{}}, site);
}

} // namespace barrier::recording
