#include "sync/uses/passes.h"

#include <algorithm>
#include <utility>

#include "format/commands.h"
#include "format/formats.h"
#include "sync/uses/pipelines.h"

namespace barrier::sync {
namespace {

/// The layers of a view that a pass renders to.
std::vector<Use> rendered_parts(const Objects& objects, const BeginPass& pass, ImageViewId view,
                                Layout layout, Aspect aspect, std::uint32_t without_views = 0) {
    Use whole = view_use(objects, view, layout);
    if (aspect != Aspect::Color) {
        // An attachment has all the aspects of its format, whatever its view says.
        whole.range.aspects = aspect & aspects_of(objects.get(whole.image).format);
    }
    std::vector<Use> parts;
    const std::uint32_t views = pass.view_mask & ~without_views;
    if (any(whole.range.aspects) && (views != 0 || pass.view_mask == 0)) {
        for_each_layer_run(views, pass.layers, whole.range.layers,
                           [&](std::uint32_t first, std::uint32_t count) {
                               Use& part = parts.emplace_back(whole);
                               part.range.first_layer += first;
                               part.range.layers = count;
                           });
    }
    return parts;
}

bool area_fills(const Objects& objects, const Rect& area, const std::vector<Use>& parts) {
    if (parts.empty()) {
        return false;
    }
    const Extent3 extent = mip_extent(objects.get(parts[0].image), parts[0].range.first_mip);
    return area.x == 0 && area.y == 0 && area.width >= extent.width &&
           area.height >= extent.height && extent.depth == 1;
}

/// Adds each part with the stage, the role and the kind of access of `how`.
void append(const std::vector<Use>& parts, const Use& how, std::vector<Use>& uses) {
    const bool color = how.stage == Stage::ColorAttachmentOutput;
    const Access read = color ? Access::ColorAttachmentRead : Access::DepthStencilAttachmentRead;
    const Access write = color ? Access::ColorAttachmentWrite : Access::DepthStencilAttachmentWrite;
    for (const Use& part : parts) {
        Use& use = uses.emplace_back(how);
        use.image = part.image;
        use.range = part.range;
        use.box = part.box;
        use.layout = part.layout;
        use.access = (how.reads ? read : Access::None) | (how.writes ? write : Access::None);
    }
}

void append_precaution(const std::vector<Use>& parts, const Use& how, std::vector<Use>& uses) {
    append(parts, as_rewrite(how, Caveat::Precaution), uses);
}

Stage first_stage(Aspect aspect) {
    return aspect == Aspect::Color ? Stage::ColorAttachmentOutput : Stage::EarlyFragmentTests;
}

Stage last_stage(Aspect aspect) {
    return aspect == Aspect::Color ? Stage::ColorAttachmentOutput : Stage::LateFragmentTests;
}

/// Only the operations that some outcome of the two tests leads to can run.
bool changes_stencil(const StencilOps& ops, const StencilValues* values, CompareOp depth) {
    const bool may_pass = ops.compare != CompareOp::Never;
    return (values == nullptr || (values->write_mask & 0xffU) != 0) &&
           ((ops.fail != StencilOp::Keep && ops.compare != CompareOp::Always) ||
            (ops.pass != StencilOp::Keep && may_pass && depth != CompareOp::Never) ||
            (ops.depth_fail != StencilOp::Keep && may_pass && depth != CompareOp::Always));
}

} // namespace

void PassUses::begin(const Objects& objects, const BeginPass& pass, std::vector<Use>& uses) {
    targets_.clear();
    joined_.clear();
    view_mask_ = pass.view_mask;
    const std::size_t first = uses.size();
    for (std::uint32_t index = 0; index < pass.colors.size(); ++index) {
        add_target(objects, pass, pass.colors[index], Aspect::Color, index, uses);
    }
    add_target(objects, pass, pass.depth, Aspect::Depth, 0, uses);
    add_target(objects, pass, pass.stencil, Aspect::Stencil, 0, uses);
    for (const InputAttachment& input : pass.inputs) {
        add_input(objects, pass, input, uses);
    }
    add_other_aspects(first, uses);
    rates_.clear();
    if (pass.rates != ImageViewId::None) {
        Use& use = rates_.emplace_back(view_use(objects, pass.rates, pass.rates_layout));
        use.stage = Stage::FragmentShadingRateAttachment;
        use.access = Access::FragmentShadingRateAttachmentRead;
        use.grade = Grade::Bounded;
        use.reads = true;
        // A device may read it as the pass begins, whatever the draws make of it.
        uses.push_back(use);
    }
}

void PassUses::add_input(const Objects& objects, const BeginPass& pass,
                         const InputAttachment& input, std::vector<Use>& uses) {
    const ImageView* view = objects.find(input.view);
    const Aspect aspects =
        view != nullptr ? aspects_of(objects.get(view->image).format) : Aspect::None;
    for_each_flag(aspects & (Aspect::Color | Aspect::Depth | Aspect::Stencil), [&](Aspect aspect) {
        const bool stencil = aspect == Aspect::Stencil;
        const Attachment operations{.view = input.view,
                                    // The other aspect may be in another layout.
                                    .layout = any(input.aspects & aspect) || !any(input.aspects)
                                                  ? input.layout
                                                  : Layout::Undefined,
                                    .load = stencil ? input.stencil_load : input.load,
                                    .store = stencil ? input.stencil_store : input.store,
                                    .earlier_views = input.earlier_views,
                                    .later_views = input.later_views};
        if (operations.load != LoadOp::Continue || operations.store != StoreOp::Continue) {
            add_target(objects, pass, operations, aspect, 0, uses);
            targets_.back().is_input = true;
        }
    });
}

/// Where one aspect has a load, a store or a resolve and the other has none, both have it.
void PassUses::add_other_aspects(std::size_t first, std::vector<Use>& uses) const {
    for (std::size_t index = first, end = uses.size(); index < end && !joined_.empty(); ++index) {
        Use other = as_rewrite(uses[index]);
        other.range.aspects = (Aspect::Depth | Aspect::Stencil) & ~other.range.aspects;
        const auto is_other = [&](const Use& use) {
            return use.image == other.image && use.role == other.role &&
                   use.range.aspects == other.range.aspects;
        };
        if (uses[index].caveat == Caveat::None &&
            std::count(joined_.begin(), joined_.end(), other.image) != 0 &&
            (other.writes || other.role == Role::Load) &&
            std::none_of(uses.begin() + first, uses.begin() + end, is_other)) {
            uses.push_back(other);
        }
    }
}

void PassUses::add_target(const Objects& objects, const BeginPass& pass,
                          const Attachment& attachment, Aspect aspect, std::uint32_t color_index,
                          std::vector<Use>& uses) {
    if (attachment.view == ImageViewId::None) {
        return;
    }
    Target& target = targets_.emplace_back();
    target.parts = rendered_parts(objects, pass, attachment.view, attachment.layout, aspect);
    target.stored_parts = attachment.later_views == 0
                              ? target.parts
                              : rendered_parts(objects, pass, attachment.view, attachment.layout,
                                               aspect, attachment.later_views);
    if (attachment.resolve_view != ImageViewId::None) {
        target.resolve_parts = rendered_parts(objects, pass, attachment.resolve_view,
                                              attachment.resolve_layout, aspect);
    }
    target.aspect = aspect;
    target.color_index = color_index;
    target.store = attachment.store;
    target.fills_area = area_fills(objects, pass.area, target.parts);
    target.fills_resolve_area = area_fills(objects, pass.area, target.resolve_parts);
    target.written = attachment.load == LoadOp::Clear || attachment.load == LoadOp::DontCare;
    const auto join = [&](const std::vector<Use>& parts) {
        if (by_vulkan_ && !parts.empty() &&
            has_all(aspects_of(objects.get(parts[0].image).format),
                    Aspect::Depth | Aspect::Stencil)) {
            joined_.push_back(parts[0].image);
        }
    };
    join(target.resolve_parts);
    if (target.written || attachment.store != StoreOp::None) {
        join(target.parts);
    }
    const ImageView& view = objects.get(attachment.view);
    if (by_vulkan_ && !target.parts.empty() && target.parts[0].range.layers != view.range.layers) {
        target.whole = target.parts[0];
        target.whole->range.first_layer = view.range.first_layer;
        target.whole->range.layers = view.range.layers;
    }
    target.has_access = target.written || attachment.load == LoadOp::Load;
    if (!target.has_access) {
        return;
    }
    const Use load{.stage = first_stage(aspect),
                   .role = Role::Load,
                   .reads = !target.written,
                   .writes = target.written,
                   .overwrites = target.written && target.fills_area,
                   .discards = attachment.load == LoadOp::DontCare,
                   .feeds_input = pass.view_mask != 0 &&
                                  any(objects.get(view.image).usage & ImageUsage::InputAttachment)};
    append(attachment.earlier_views == 0
               ? target.parts
               : rendered_parts(objects, pass, attachment.view, attachment.layout, aspect,
                                attachment.earlier_views),
           load, uses);
    if (target.whole) {
        append_precaution({*target.whole}, load, uses);
    }
}

/// With multiview, each view reads its own layer of an input.
void PassUses::narrow_inputs(std::vector<Use>& uses) const {
    for (std::size_t index = 0, end = uses.size(); index < end; ++index) {
        const Use whole = uses[index];
        if (whole.access != Access::InputAttachmentRead || whole.range.layers == 1) {
            continue;
        }
        uses[index] = as_rewrite(whole, Caveat::Precaution);
        for_each_layer_run(view_mask_, 1, whole.range.layers,
                           [&](std::uint32_t first, std::uint32_t count) {
                               Use& part = uses.emplace_back(whole);
                               part.range.first_layer += first;
                               part.range.layers = count;
                           });
    }
}

void PassUses::touch(Target& target, bool reads, bool writes, std::vector<Use>& uses) {
    if (reads) {
        append(target.parts,
               {.stage = first_stage(target.aspect), .role = Role::Attachment, .reads = true},
               uses);
    }
    if (writes) {
        append(target.parts,
               {.stage = last_stage(target.aspect), .role = Role::Attachment, .writes = true},
               uses);
        target.written = true;
    }
}

void PassUses::draw(const RenderState& state, const DynamicState* dynamic, std::vector<Use>& uses) {
    const bool tests_depth =
        state.depth_test && std::any_of(targets_.begin(), targets_.end(), [](const Target& target) {
            return target.aspect == Aspect::Depth && !target.is_input;
        });
    if (by_vulkan_ && view_mask_ != 0) {
        narrow_inputs(uses);
    }
    uses.insert(uses.end(), rates_.begin(), rates_.end());
    const CompareOp depth = tests_depth ? state.depth_compare : CompareOp::Always;
    for (Target& target : targets_) {
        if (target.is_input) {
            continue;
        }
        const bool tests = target.aspect == Aspect::Depth
                               ? state.depth_test
                               : target.aspect == Aspect::Stencil && state.stencil_test;
        if (by_vulkan_ && tests && !std::exchange(target.has_access, true)) {
            append_precaution(
                target.parts,
                {.stage = Stage::LateFragmentTests, .role = Role::Attachment, .reads = true}, uses);
        }
        if (target.aspect == Aspect::Color) {
            const Blend blend = target.color_index < state.blends.size()
                                    ? state.blends[target.color_index]
                                    : Blend{};
            const bool writes = any(blend.write_mask);
            // The Khronos layer takes a draw to write even with every channel masked.
            if (by_vulkan_ && !writes && !std::exchange(target.has_access, true)) {
                append_precaution(target.parts,
                                  {.stage = Stage::ColorAttachmentOutput,
                                   .role = Role::Attachment,
                                   .writes = true},
                                  uses);
            }
            touch(target, writes && (blend.enabled || state.logic_op_enabled), writes, uses);
        } else if (target.aspect == Aspect::Depth) {
            touch(target, state.depth_test || state.depth_bounds_test,
                  state.depth_test && state.depth_write, uses);
        } else if (state.stencil_test) {
            const bool known = dynamic != nullptr;
            touch(target, true,
                  changes_stencil(state.stencil_front, known ? &dynamic->stencil_front : nullptr,
                                  depth) ||
                      (!any(state.cull & CullMode::Back) &&
                       changes_stencil(state.stencil_back, known ? &dynamic->stencil_back : nullptr,
                                       depth)),
                  uses);
        }
    }
}

void PassUses::clear(const ClearAttachments& clear, std::vector<Use>& uses) {
    for (const AttachmentClear& cleared : clear.attachments) {
        for (Target& target : targets_) {
            if (!target.is_input && any(cleared.aspects & target.aspect) &&
                (target.aspect != Aspect::Color || target.color_index == cleared.color_index)) {
                touch(target, false, true, uses);
            }
        }
    }
}

void PassUses::end(std::vector<Use>& uses) {
    const std::size_t first = uses.size();
    for (const Target& target : targets_) {
        if (!target.resolve_parts.empty()) {
            const Stage stage = Stage::ColorAttachmentOutput;
            append(target.parts, {.stage = stage, .role = Role::Resolve, .reads = true}, uses);
            append(target.resolve_parts,
                   {.stage = stage,
                    .role = Role::Resolve,
                    .writes = true,
                    .overwrites = target.fills_resolve_area},
                   uses);
        }
        if (target.store != StoreOp::Continue &&
            (target.store != StoreOp::None || target.written)) {
            const bool discards = target.store != StoreOp::Store;
            append(target.stored_parts,
                   {.stage = last_stage(target.aspect),
                    .role = Role::Store,
                    .writes = true,
                    .overwrites = discards && target.fills_area,
                    .discards = discards},
                   uses);
            if (target.whole) {
                append_precaution(
                    {*target.whole},
                    {.stage = last_stage(target.aspect), .role = Role::Store, .writes = true},
                    uses);
            }
        }
    }
    add_other_aspects(first, uses);
    targets_.clear();
}

} // namespace barrier::sync
