// Passes. A render pass becomes one pass for each subpass, with its dependencies and automatic
// layout changes spelled out as barriers around them.
#include "capture/layer/state/capture.h"
#include "format/commands.h"
#include "format/formats.h"

namespace barrier::layer {
namespace {

using Reference = RenderPassState::Reference;

constexpr int external = -1;

constexpr Access attachment_writes =
    Access::ColorAttachmentWrite | Access::DepthStencilAttachmentWrite;
constexpr Access attachment_accesses = attachment_writes | Access::InputAttachmentRead |
                                       Access::ColorAttachmentRead |
                                       Access::DepthStencilAttachmentRead;

LoadOp lower_load(VkAttachmentLoadOp op) {
    switch (op) {
    case VK_ATTACHMENT_LOAD_OP_LOAD: return LoadOp::Load;
    case VK_ATTACHMENT_LOAD_OP_CLEAR: return LoadOp::Clear;
    case VK_ATTACHMENT_LOAD_OP_DONT_CARE: return LoadOp::DontCare;
    default: return LoadOp::None;
    }
}

StoreOp lower_store(VkAttachmentStoreOp op) {
    switch (op) {
    case VK_ATTACHMENT_STORE_OP_STORE: return StoreOp::Store;
    case VK_ATTACHMENT_STORE_OP_DONT_CARE: return StoreOp::DontCare;
    default: return StoreOp::None;
    }
}

Layout layout_in(const Reference& reference, Aspect aspect) {
    return lower(aspect == Aspect::Stencil ? reference.stencil_layout : reference.layout, aspect);
}

ResolveMode color_resolve_mode(Format format) {
    const Numeric numeric = format_info(format).channels.at(0).numeric;
    return numeric == Numeric::Uint || numeric == Numeric::Sint ? ResolveMode::SampleZero
                                                                : ResolveMode::Average;
}

/// How the subpasses of a render pass use one attachment.
class AttachmentUses {
public:
    AttachmentUses(const RenderPassState& pass, std::uint32_t attachment)
        : pass_(pass), attachment_(attachment) {}

    /// Null if the subpass doesn't use it.
    [[nodiscard]] const Reference* in(int index) const {
        if (index == external) {
            return nullptr;
        }
        const RenderPassState::Subpass& subpass = pass_.subpasses[index];
        for (const std::span<const Reference> references :
             {std::span(&subpass.depth, 1), std::span(&subpass.depth_resolve, 1),
              std::span(subpass.colors), std::span(subpass.resolves), std::span(subpass.inputs),
              std::span(&subpass.rates, 1)}) {
            for (const Reference& reference : references) {
                if (reference.attachment == attachment_) {
                    return &reference;
                }
            }
        }
        return nullptr;
    }

    /// The last subpass before this one that uses it, or external.
    [[nodiscard]] int before(int index) const {
        do {
            --index;
        } while (index != external && in(index) == nullptr);
        return index;
    }

    [[nodiscard]] int last() const { return before(static_cast<int>(pass_.subpasses.size())); }

    /// The views that the subpasses from `first` up to `end` use it in. Without multiview, bit 0.
    [[nodiscard]] std::uint32_t views(std::size_t first, std::size_t end) const {
        std::uint32_t mask = 0;
        for (std::size_t index = first; index < std::min(end, pass_.subpasses.size()); ++index) {
            mask |= in(static_cast<int>(index)) != nullptr
                        ? std::max(pass_.subpasses[index].view_mask, 1U)
                        : 0;
        }
        return mask;
    }

    /// The load and the store of one aspect that a subpass has: those of each view stand in the
    /// first and in the last subpass that uses it.
    [[nodiscard]] Attachment operations(std::size_t subpass, Aspect aspect) const {
        const VkAttachmentDescription2& info = pass_.attachments[attachment_].info;
        const bool stencil = aspect == Aspect::Stencil;
        const std::uint32_t own = views(subpass, subpass + 1);
        const std::uint32_t earlier = own & views(0, subpass);
        const std::uint32_t later = own & views(subpass + 1, SIZE_MAX);
        return {.load = earlier == own ? LoadOp::Continue
                                       : lower_load(stencil ? info.stencilLoadOp : info.loadOp),
                .store = later == own ? StoreOp::Continue
                                      : lower_store(stencil ? info.stencilStoreOp : info.storeOp),
                .earlier_views = earlier == own ? 0 : earlier,
                .later_views = later == own ? 0 : later};
    }

    /// The scopes of a layout change between two uses. It happens after the sources of all
    /// dependencies out of the one, and before the destinations of all into the other.
    [[nodiscard]] Dependency scopes(int from, int to) const {
        Dependency scopes{.src_subpass = from, .dst_subpass = to};
        const bool unused = from == to;
        bool is_explicit = false;
        for (const Dependency& given : pass_.dependencies) {
            if (given.src_subpass == from &&
                (from != external || unused || in(given.dst_subpass))) {
                scopes.src_stages |= given.src_stages;
                scopes.src_access |= given.src_access;
            }
            if (given.dst_subpass == to && (to != external || unused || in(given.src_subpass))) {
                scopes.dst_stages |= given.dst_stages;
                scopes.dst_access |= given.dst_access;
            }
            is_explicit |= given.src_subpass == from && given.dst_subpass == to;
        }
        if (!is_explicit && from == external && !unused) {
            scopes.dst_stages |= Stage::AllCommands;
            scopes.dst_access |= attachment_accesses;
        } else if (!is_explicit && to == external && !unused) {
            scopes.src_stages |= Stage::AllCommands;
            scopes.src_access |= attachment_writes;
        } else if (from != external && to != external && only_reads(from) && only_reads(to)) {
            // Between two read-only layouts, the implementation adds a dependency of its own.
            constexpr Stage readers =
                Stage::FragmentShader | Stage::EarlyFragmentTests | Stage::LateFragmentTests;
            scopes.src_stages |= readers;
            scopes.dst_stages |= readers;
            scopes.dst_access |= Access::InputAttachmentRead | Access::DepthStencilAttachmentRead;
        }
        return scopes;
    }

    /// Outside the subpasses, `outside` gives the layouts.
    [[nodiscard]] Layout layout(int index, Aspect aspect, const Reference& outside) const {
        return layout_in(index == external ? outside : *in(index), aspect);
    }

private:
    [[nodiscard]] bool only_reads(int subpass) const {
        const Layout layout = layout_in(*in(subpass), Aspect::Depth);
        return layout == Layout::ShaderReadOnly || layout == Layout::DepthStencilReadOnly;
    }

    const RenderPassState& pass_;
    std::uint32_t attachment_;
};

/// What the automatic transitions of an attachment cover: the framebuffer's layers, or with
/// multiview those of the views that any subpass has.
std::vector<ImageRange> transitioned_ranges(const PassInstance& instance, const ViewState& view) {
    std::uint32_t views = 0;
    for (const RenderPassState::Subpass& subpass : instance.pass->subpasses) {
        views |= subpass.view_mask;
    }
    std::vector<ImageRange> ranges;
    for_each_layer_run(views, instance.layers, view.attachment_range.layers,
                       [&](std::uint32_t first, std::uint32_t count) {
                           ImageRange& range = ranges.emplace_back(view.attachment_range);
                           range.first_layer += first;
                           range.layers = count;
                       });
    return ranges;
}

/// Adds the layout changes of one attachment on the way into a subpass, or out of the render pass.
void add_transitions(Barrier& barrier, const PassInstance& instance, std::uint32_t index, int to) {
    const AttachmentUses uses(*instance.pass, index);
    if (to != external && uses.in(to) == nullptr) {
        return;
    }
    const int from = to == external ? uses.last() : uses.before(to);
    const RenderPassState::Description& description = instance.pass->attachments[index];
    const Reference initial{index, description.info.initialLayout, description.stencil_initial};
    const Reference final{index, description.info.finalLayout, description.stencil_final};
    const ViewState& view = instance.views.at(index);
    for (const ImageRange& range : transitioned_ranges(instance, view)) {
        const std::size_t first = barrier.dependencies.size();
        for_each_flag(range.aspects, [&](Aspect aspect) {
            const Layout old_layout = uses.layout(from, aspect, initial);
            const Layout new_layout = uses.layout(to, aspect, final);
            if (old_layout == new_layout) {
                return;
            }
            if (barrier.dependencies.size() > first &&
                barrier.dependencies.back().old_layout == old_layout &&
                barrier.dependencies.back().new_layout == new_layout) {
                barrier.dependencies.back().range.aspects |= aspect;
                return;
            }
            Dependency& transition = barrier.dependencies.emplace_back(uses.scopes(from, to));
            transition.image = view.view.image;
            transition.range = range;
            transition.range.aspects = aspect;
            transition.old_layout = old_layout;
            transition.new_layout = new_layout;
        });
    }
}

void add_pass_barrier(CommandBuffer& recording, int to) {
    const PassInstance& instance = recording.pass;
    Barrier barrier{.dialect = Dialect::Vulkan1, .origin = BarrierOrigin::RenderPass};
    for (const Dependency& dependency : instance.pass->dependencies) {
        if (dependency.dst_subpass == to) {
            barrier.dependencies.push_back(dependency);
        }
    }
    for (std::uint32_t index = 0; index < instance.pass->attachments.size(); ++index) {
        add_transitions(barrier, instance, index, to);
    }
    recording.add(std::move(barrier));
}

Attachment subpass_attachment(const PassInstance& instance, const Reference& reference,
                              Aspect aspect, const Reference& resolve, ResolveMode mode) {
    const auto has_aspect = [&](const Reference& which) {
        return which.attachment != VK_ATTACHMENT_UNUSED &&
               (aspect == Aspect::Color ||
                any(instance.views.at(which.attachment).attachment_range.aspects & aspect));
    };
    if (!has_aspect(reference)) {
        return {};
    }
    const ImageView& view = instance.views.at(reference.attachment).view;
    Attachment attachment =
        AttachmentUses(*instance.pass, reference.attachment).operations(instance.subpass, aspect);
    attachment.view = view.id;
    attachment.layout = layout_in(reference, aspect);
    if (attachment.load == LoadOp::Clear) {
        attachment.clear = lower(instance.clears.at(reference.attachment), aspect);
    }
    if (has_aspect(resolve) && (aspect == Aspect::Color || any(mode))) {
        attachment.resolve_view = instance.views.at(resolve.attachment).view.id;
        attachment.resolve_layout = layout_in(resolve, aspect);
        attachment.resolve_mode = aspect == Aspect::Color ? color_resolve_mode(view.format) : mode;
    }
    return attachment;
}

InputAttachment input_attachment(const PassInstance& instance, const Reference& reference) {
    if (reference.attachment == VK_ATTACHMENT_UNUSED) {
        return {};
    }
    const ViewState& view = instance.views.at(reference.attachment);
    const Aspect aspects =
        any(reference.input_aspects) ? reference.input_aspects : view.attachment_range.aspects;
    InputAttachment input{view.view.id, layout_in(reference, aspects), aspects};
    // Its first reference in the subpass has the operations, and inputs come last.
    const AttachmentUses uses(*instance.pass, reference.attachment);
    if (uses.in(static_cast<int>(instance.subpass)) == &reference) {
        const Attachment operations = uses.operations(instance.subpass, Aspect::Color);
        const Attachment of_stencil = uses.operations(instance.subpass, Aspect::Stencil);
        input.load = operations.load;
        input.store = operations.store;
        input.stencil_load = of_stencil.load;
        input.stencil_store = of_stencil.store;
        input.earlier_views = operations.earlier_views;
        input.later_views = operations.later_views;
    }
    return input;
}

void attach_rates(BeginPass& pass, const ViewState& rates, VkImageLayout layout, VkExtent2D texel) {
    pass.rates = rates.view.id;
    pass.rates_layout = lower(layout, Aspect::Color);
    pass.rate_width = texel.width;
    pass.rate_height = texel.height;
}

void begin_subpass(CommandBuffer& recording) {
    const PassInstance& instance = recording.pass;
    const RenderPassState::Subpass& subpass = instance.pass->subpasses.at(instance.subpass);
    BeginPass begin{
        .area = instance.area,
        .layers = instance.layers,
        .view_mask = subpass.view_mask,
        .depth = subpass_attachment(instance, subpass.depth, Aspect::Depth, subpass.depth_resolve,
                                    subpass.depth_resolve_mode),
        .stencil = subpass_attachment(instance, subpass.depth, Aspect::Stencil,
                                      subpass.depth_resolve, subpass.stencil_resolve_mode),
        .subpass = static_cast<std::int32_t>(instance.subpass),
    };
    for (std::size_t i = 0; i < subpass.colors.size(); ++i) {
        begin.colors.push_back(subpass_attachment(instance, subpass.colors[i], Aspect::Color,
                                                  subpass.resolves[i], {}));
    }
    for (const Reference& input : subpass.inputs) {
        begin.inputs.push_back(input_attachment(instance, input));
    }
    if (subpass.rates.attachment != VK_ATTACHMENT_UNUSED) {
        attach_rates(begin, instance.views.at(subpass.rates.attachment), subpass.rates.layout,
                     subpass.rate_texel);
    }
    add_pass_barrier(recording, begin.subpass);
    recording.add(std::move(begin));
}

Attachment rendering_attachment(Capture& capture, const VkRenderingAttachmentInfo* info,
                                Aspect aspect, VkRenderingFlags flags) {
    if (info == nullptr || info->imageView == VK_NULL_HANDLE) {
        return {};
    }
    const bool resumes = (flags & VK_RENDERING_RESUMING_BIT) != 0;
    const bool suspends = (flags & VK_RENDERING_SUSPENDING_BIT) != 0;
    Attachment attachment{capture.resources.views.get(info->imageView).view.id,
                          lower(info->imageLayout, aspect),
                          resumes ? LoadOp::Continue : lower_load(info->loadOp),
                          suspends ? StoreOp::Continue : lower_store(info->storeOp)};
    if (attachment.load == LoadOp::Clear) {
        attachment.clear = lower(info->clearValue, aspect);
    }
    if (!suspends && info->resolveMode != VK_RESOLVE_MODE_NONE &&
        info->resolveImageView != VK_NULL_HANDLE) {
        attachment.resolve_view = capture.resources.views.get(info->resolveImageView).view.id;
        attachment.resolve_layout = lower(info->resolveImageLayout, aspect);
        attachment.resolve_mode = known_flags<ResolveMode>(info->resolveMode);
    }
    return attachment;
}

} // namespace

void cmd_begin_render_pass(CommandBuffer& recording, const VkRenderPassBeginInfo* info,
                           VkSubpassContents /*contents*/) {
    Capture& capture = *recording.capture;
    const FramebufferState& framebuffer = capture.pipelines.framebuffers.get(info->framebuffer);
    PassInstance& instance = recording.pass;
    instance = {.pass = capture.pipelines.render_passes.get(info->renderPass),
                .area = lower(info->renderArea),
                .layers = framebuffer.layers};
    std::span<const VkImageView> views = framebuffer.views;
    const auto* late = find_in_chain<VkRenderPassAttachmentBeginInfo>(
        info->pNext, VK_STRUCTURE_TYPE_RENDER_PASS_ATTACHMENT_BEGIN_INFO);
    if (views.empty() && late != nullptr) {
        views = items(late->pAttachments, late->attachmentCount);
    }
    for (std::size_t i = 0; i < views.size(); ++i) {
        const ViewState& view = instance.views.emplace_back(capture.resources.views.get(views[i]));
        const VkAttachmentDescription2& attachment = instance.pass->attachments.at(i).info;
        const Aspect aspects = view.attachment_range.aspects;
        const bool clears =
            (aspects != Aspect::Stencil && attachment.loadOp == VK_ATTACHMENT_LOAD_OP_CLEAR) ||
            (any(aspects & Aspect::Stencil) &&
             attachment.stencilLoadOp == VK_ATTACHMENT_LOAD_OP_CLEAR);
        instance.clears.push_back(clears && i < info->clearValueCount ? info->pClearValues[i]
                                                                      : VkClearValue{});
    }
    begin_subpass(recording);
}

void cmd_next_subpass(CommandBuffer& recording, VkSubpassContents /*contents*/) {
    recording.add(EndPass{});
    ++recording.pass.subpass;
    begin_subpass(recording);
}

void cmd_end_render_pass(CommandBuffer& recording) {
    recording.add(EndPass{});
    add_pass_barrier(recording, external);
}

void cmd_begin_render_pass2(CommandBuffer& recording, const VkRenderPassBeginInfo* info,
                            const VkSubpassBeginInfo* begin) {
    cmd_begin_render_pass(recording, info, begin->contents);
}

void cmd_next_subpass2(CommandBuffer& recording, const VkSubpassBeginInfo* begin,
                       const VkSubpassEndInfo* /*end*/) {
    cmd_next_subpass(recording, begin->contents);
}

void cmd_end_render_pass2(CommandBuffer& recording, const VkSubpassEndInfo* /*end*/) {
    cmd_end_render_pass(recording);
}

void cmd_begin_rendering(CommandBuffer& recording, const VkRenderingInfo* info) {
    Capture& capture = *recording.capture;
    BeginPass begin{
        .area = lower(info->renderArea),
        .layers = info->viewMask == 0 ? info->layerCount : 1,
        .view_mask = info->viewMask,
        .depth = rendering_attachment(capture, info->pDepthAttachment, Aspect::Depth, info->flags),
        .stencil =
            rendering_attachment(capture, info->pStencilAttachment, Aspect::Stencil, info->flags),
    };
    for (const auto& color : items(info->pColorAttachments, info->colorAttachmentCount)) {
        begin.colors.push_back(rendering_attachment(capture, &color, Aspect::Color, info->flags));
    }
    const auto* rates = find_in_chain<VkRenderingFragmentShadingRateAttachmentInfoKHR>(
        info->pNext, VK_STRUCTURE_TYPE_RENDERING_FRAGMENT_SHADING_RATE_ATTACHMENT_INFO_KHR);
    if (rates != nullptr && rates->imageView != VK_NULL_HANDLE) {
        attach_rates(begin, capture.resources.views.get(rates->imageView), rates->imageLayout,
                     rates->shadingRateAttachmentTexelSize);
    }
    recording.add(std::move(begin));
    recording.local_reads = {.piece = recording.open_piece,
                             .position = recording.open_piece->commands.size() - 1};
}

void cmd_end_rendering(CommandBuffer& recording) {
    add_local_reads(recording);
    recording.add(EndPass{});
}

} // namespace barrier::layer
