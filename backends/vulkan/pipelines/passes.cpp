#include "backends/vulkan/pipelines/passes.h"

#include <algorithm>

#include "format/commands.h"
#include "format/error.h"
#include "format/formats.h"

namespace barrier::backends::vulkan {
namespace {

constexpr Scope color_accesses{VK_PIPELINE_STAGE_2_COLOR_ATTACHMENT_OUTPUT_BIT,
                               VK_ACCESS_2_COLOR_ATTACHMENT_READ_BIT |
                                   VK_ACCESS_2_COLOR_ATTACHMENT_WRITE_BIT};
constexpr Scope depth_accesses{
    VK_PIPELINE_STAGE_2_EARLY_FRAGMENT_TESTS_BIT | VK_PIPELINE_STAGE_2_LATE_FRAGMENT_TESTS_BIT,
    VK_ACCESS_2_DEPTH_STENCIL_ATTACHMENT_READ_BIT | VK_ACCESS_2_DEPTH_STENCIL_ATTACHMENT_WRITE_BIT};
constexpr Aspect depth_and_stencil = Aspect::Depth | Aspect::Stencil;

bool is_read_only(VkImageLayout layout) {
    return layout == VK_IMAGE_LAYOUT_DEPTH_STENCIL_READ_ONLY_OPTIMAL ||
           layout == VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL;
}

class Planner {
public:
    Planner(const Device& device, Resources& resources, const Objects& objects)
        : device_(device), resources_(resources), objects_(objects) {}

    PassPlan plan(const BeginPass& pass) {
        PassShape& shape = plan_.shape;
        shape.view_mask = pass.view_mask;
        layers_ = std::max(pass.layers, 1U);
        for (const Attachment& color : pass.colors) {
            shape.colors.push_back(attach(color, Aspect::Color));
            shape.resolves.push_back(attach_resolve(color, Aspect::Color));
        }
        for (const Aspect aspect : {Aspect::Depth, Aspect::Stencil}) {
            const Attachment& attachment = aspect == Aspect::Depth ? pass.depth : pass.stencil;
            if (attachment.view == ImageViewId::None || !any(aspects(attachment.view) & aspect)) {
                continue;
            }
            shape.depth = attach(attachment, aspect);
            shape.depth_aspects |= aspect;
            if (const auto slot = attach_resolve(attachment, aspect); slot != PassShape::unused) {
                shape.depth_resolve = slot;
                (aspect == Aspect::Depth ? shape.depth_resolve_mode : shape.stencil_resolve_mode) =
                    attachment.resolve_mode;
            }
        }
        for (const InputAttachment& input : pass.inputs) {
            shape.inputs.push_back(attach_input(input));
        }
        if (pass.rates != ImageViewId::None) {
            attach_rates(pass);
        }
        for (const Member& member : members_) {
            keep_other_aspects(member.view, aspects(member.view));
        }
        return std::move(plan_);
    }

private:
    struct Member {
        ImageViewId view;
        Aspect attached;
    };

    [[nodiscard]] Aspect aspects(ImageViewId view) const {
        return aspects_of(objects_.get(view).format);
    }

    /// Two views of the same texels are one attachment.
    std::uint32_t slot_of(ImageViewId id) {
        const ImageView& view = objects_.get(id);
        for (std::uint32_t slot = 0; slot < members_.size(); ++slot) {
            const ImageView& other = objects_.get(members_[slot].view);
            if (other.image == view.image && other.format == view.format &&
                other.range.first_mip == view.range.first_mip &&
                other.range.first_layer == view.range.first_layer) {
                return slot;
            }
        }
        members_.push_back({id});
        plan_.shape.slots.push_back(
            {to_vk(device_.stand_in_for(view.format)), objects_.get(view.image).samples});
        plan_.views.push_back(resources_.view(id));
        plan_.clears.emplace_back();
        return count_of(members_) - 1;
    }

    /// Those that the pass renders to. The view's other layers may be in other layouts.
    [[nodiscard]] std::vector<ImageRange> subresources(const ImageView& view, Aspect aspect) const {
        const ImageRange& all = view.range;
        if (objects_.get(view.image).type == ImageType::Type3D) {
            return {{aspect, all.first_mip, all.mips, 0, 1}};
        }
        std::vector<ImageRange> ranges;
        for_each_layer_run(
            plan_.shape.view_mask, layers_, all.layers,
            [&](std::uint32_t first, std::uint32_t count) {
                ranges.push_back({aspect, all.first_mip, all.mips, all.first_layer + first, count});
            });
        return ranges;
    }

    /// Each of the view's other layers, if validation is on: it takes a pass to use them too.
    [[nodiscard]] std::vector<ImageRange> idle_layers(const ImageView& view, Aspect aspect) const {
        std::vector<ImageRange> idle;
        if (!device_.instance.validates() || objects_.get(view.image).type == ImageType::Type3D) {
            return idle;
        }
        const std::uint32_t mask = plan_.shape.view_mask;
        for (std::uint32_t layer = 0; layer < view.range.layers; ++layer) {
            if (mask != 0 ? layer >= 32 || (mask >> layer & 1U) == 0 : layer >= layers_) {
                idle.push_back(
                    {aspect, view.range.first_mip, 1, view.range.first_layer + layer, 1});
            }
        }
        return idle;
    }

    /// One operation serves all views here. Where the trace spares some, it keeps the contents of
    /// all, and the encoder has cleared those that need it.
    static LoadOp for_all_views(LoadOp load, std::uint32_t earlier_views) {
        return earlier_views != 0 ? LoadOp::Continue : load;
    }

    static StoreOp for_all_views(StoreOp store, std::uint32_t later_views) {
        return later_views != 0 ? StoreOp::Continue : store;
    }

    [[nodiscard]] VkAttachmentLoadOp load_op(LoadOp load) const {
        switch (load) {
        case LoadOp::Clear: return VK_ATTACHMENT_LOAD_OP_CLEAR;
        case LoadOp::DontCare: return VK_ATTACHMENT_LOAD_OP_DONT_CARE;
        case LoadOp::None:
            if (device_.features.has(VK_EXT_LOAD_STORE_OP_NONE_EXTENSION_NAME)) {
                return VK_ATTACHMENT_LOAD_OP_NONE_EXT;
            }
            break;
        case LoadOp::Load:
        case LoadOp::Continue: break;
        }
        return VK_ATTACHMENT_LOAD_OP_LOAD;
    }

    static VkAttachmentStoreOp store_op(StoreOp store, VkImageLayout layout) {
        switch (store) {
        case StoreOp::Store: return VK_ATTACHMENT_STORE_OP_STORE;
        case StoreOp::DontCare: return VK_ATTACHMENT_STORE_OP_DONT_CARE;
        case StoreOp::None: return VK_ATTACHMENT_STORE_OP_NONE;
        case StoreOp::Continue: break;
        }
        return is_read_only(layout) ? VK_ATTACHMENT_STORE_OP_NONE : VK_ATTACHMENT_STORE_OP_STORE;
    }

    std::uint32_t use(ImageViewId id, Aspect aspect, VkImageLayout layout, LoadOp load,
                      StoreOp store) {
        const std::uint32_t index = slot_of(id);
        members_[index].attached |= aspect;
        PassShape::Slot& slot = plan_.shape.slots[index];
        const bool stencil = aspect == Aspect::Stencil;
        const VkAttachmentLoadOp vulkan_load = load_op(load);
        (stencil ? slot.stencil_layout : slot.layout) = layout;
        (stencil ? slot.stencil_load : slot.load) = vulkan_load;
        (stencil ? slot.stencil_store : slot.store) = store_op(store, layout);

        // All graphics stages, so as to chain with whatever the trace puts between its passes.
        const Scope own = aspect == Aspect::Color ? color_accesses : depth_accesses;
        const Scope other{VK_PIPELINE_STAGE_2_ALL_GRAPHICS_BIT, own.access};
        const ImageView& view = objects_.get(id);
        const DeviceImage& image = resources_.image(view.image);
        const bool added_load = vulkan_load == VK_ATTACHMENT_LOAD_OP_LOAD && load != LoadOp::Load;
        std::vector<ImageRange> ranges = subresources(view, aspect);
        for (const ImageRange& idle : idle_layers(view, aspect)) {
            plan_.reads_layouts = true;
            const VkImageLayout now = image.layout(aspect, idle.first_mip, idle.first_layer);
            if (now == layout) {
                ranges.push_back(idle);
            } else {
                plan_.before.image(all_writes, all_accesses, image.handle, idle, now, layout);
                plan_.after.image(all_writes, all_accesses, image.handle, idle, layout, now);
            }
        }
        for (const ImageRange& range : ranges) {
            if (added_load) {
                plan_.before.image(other, own, image.handle, range, layout, layout);
            }
            if (store == StoreOp::Continue || (added_load && store == StoreOp::None)) {
                plan_.after.image(own, other, image.handle, range, layout, layout);
            }
        }
        return index;
    }

    std::uint32_t attach(const Attachment& attachment, Aspect aspect) {
        if (attachment.view == ImageViewId::None) {
            return PassShape::unused;
        }
        const std::uint32_t slot = use(attachment.view, aspect, layout_in_use(attachment.layout),
                                       for_all_views(attachment.load, attachment.earlier_views),
                                       for_all_views(attachment.store, attachment.later_views));
        VkClearValue& clear = plan_.clears[slot];
        if (aspect == Aspect::Color) {
            clear = to_vk(attachment.clear);
        } else if (aspect == Aspect::Depth) {
            clear.depthStencil.depth = std::bit_cast<float>(attachment.clear.r);
        } else {
            clear.depthStencil.stencil = attachment.clear.g;
        }
        return slot;
    }

    std::uint32_t attach_resolve(const Attachment& attachment, Aspect aspect) {
        if (attachment.view == ImageViewId::None || attachment.resolve_view == ImageViewId::None ||
            (aspect != Aspect::Color && !any(attachment.resolve_mode))) {
            return PassShape::unused;
        }
        return use(attachment.resolve_view, aspect, layout_in_use(attachment.resolve_layout),
                   LoadOp::DontCare, StoreOp::Store);
    }

    PassShape::Input attach_input(const InputAttachment& input) {
        if (input.view == ImageViewId::None) {
            return {};
        }
        const std::uint32_t slot = slot_of(input.view);
        const Aspect read =
            aspects(input.view) & (any(input.aspects) ? input.aspects : ~Aspect::None);
        for_each_flag(read & ~members_[slot].attached, [&](Aspect aspect) {
            const LoadOp load = aspect == Aspect::Stencil ? input.stencil_load : input.load;
            const StoreOp store = for_all_views(
                aspect == Aspect::Stencil ? input.stencil_store : input.store, input.later_views);
            if (load == LoadOp::Clear) {
                throw Unavailable(
                    "replay can't clear \"" + objects_.name(objects_.get(input.view).image) +
                    "\" in a pass that only reads it: the trace has no value for that");
            }
            use(input.view, aspect, layout_in_use(input.layout),
                for_all_views(load, input.earlier_views),
                store == StoreOp::Continue ? StoreOp::None : store);
        });
        return {slot, read};
    }

    void attach_rates(const BeginPass& pass) {
        device_.require("attachmentFragmentShadingRate");
        VkPhysicalDeviceFragmentShadingRatePropertiesKHR tiles{
            VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FRAGMENT_SHADING_RATE_PROPERTIES_KHR};
        VkPhysicalDeviceProperties2 head{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &tiles};
        vkGetPhysicalDeviceProperties2(device_.physical.handle, &head);
        const VkExtent2D least = tiles.minFragmentShadingRateAttachmentTexelSize;
        const VkExtent2D most = tiles.maxFragmentShadingRateAttachmentTexelSize;
        if (std::clamp(pass.rate_width, least.width, most.width) != pass.rate_width ||
            std::clamp(pass.rate_height, least.height, most.height) != pass.rate_height) {
            device_.lacks("shading rates for tiles " + std::to_string(pass.rate_width) + " wide");
        }
        PassShape& shape = plan_.shape;
        shape.rates = slot_of(pass.rates);
        shape.rate_width = pass.rate_width;
        shape.rate_height = pass.rate_height;
        PassShape::Slot& slot = shape.slots[shape.rates];
        slot.layout = VK_IMAGE_LAYOUT_GENERAL;
        slot.load = VK_ATTACHMENT_LOAD_OP_LOAD;
        slot.store = VK_ATTACHMENT_STORE_OP_NONE;
    }

    /// Vulkan attaches depth and stencil together, also where the trace names only one.
    void keep_other_aspects(ImageViewId id, Aspect all) {
        const std::uint32_t slot = slot_of(id);
        const ImageView& view = objects_.get(id);
        for_each_flag(all & depth_and_stencil & ~members_[slot].attached, [&](Aspect aspect) {
            plan_.reads_layouts = true;
            const DeviceImage& image = resources_.image(view.image);
            const std::vector<ImageRange> ranges = subresources(view, aspect);
            const VkImageLayout now =
                image.layout(aspect, view.range.first_mip,
                             (ranges.empty() ? view.range : ranges[0]).first_layer);
            const bool attachable = now == VK_IMAGE_LAYOUT_GENERAL ||
                                    now == VK_IMAGE_LAYOUT_DEPTH_STENCIL_READ_ONLY_OPTIMAL ||
                                    now == VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL;
            if (attachable || now == plan_.shape.slots[slot].layout) {
                use(id, aspect, now, LoadOp::Continue, StoreOp::None);
                return;
            }
            use(id, aspect, VK_IMAGE_LAYOUT_GENERAL, LoadOp::Load, StoreOp::None);
            for (const ImageRange& range : ranges) {
                plan_.before.image(all_writes, depth_accesses, image.handle, range, now,
                                   VK_IMAGE_LAYOUT_GENERAL);
                plan_.after.image(depth_accesses, all_accesses, image.handle, range,
                                  VK_IMAGE_LAYOUT_GENERAL, now);
            }
        });
        PassShape::Slot& both = plan_.shape.slots[slot];
        if (all == Aspect::Stencil) {
            both.layout = both.stencil_layout;
        } else if (all != depth_and_stencil) {
            both.stencil_layout = both.layout;
        }
    }

    const Device& device_;
    Resources& resources_;
    const Objects& objects_;
    PassPlan plan_;
    std::uint32_t layers_ = 1;
    std::vector<Member> members_;
};

/// Where the aspects' layouts differ, each must be given in its one-aspect form.
VkImageLayout layout_of(const PassShape::Slot& slot, Aspect aspect) {
    const bool depth = aspect == Aspect::Depth;
    const VkImageLayout layout = depth ? slot.layout : slot.stencil_layout;
    if (slot.layout == slot.stencil_layout) {
        return layout;
    }
    if (layout == VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL) {
        return depth ? VK_IMAGE_LAYOUT_DEPTH_ATTACHMENT_OPTIMAL
                     : VK_IMAGE_LAYOUT_STENCIL_ATTACHMENT_OPTIMAL;
    }
    if (layout == VK_IMAGE_LAYOUT_DEPTH_STENCIL_READ_ONLY_OPTIMAL) {
        return depth ? VK_IMAGE_LAYOUT_DEPTH_READ_ONLY_OPTIMAL
                     : VK_IMAGE_LAYOUT_STENCIL_READ_ONLY_OPTIMAL;
    }
    return layout;
}

/// The slots of a shape in Vulkan's structs, which point at each other.
class Attachments {
public:
    explicit Attachments(const PassShape& shape)
        : stencil_descriptions_(shape.slots.size()), stencil_references_(shape.slots.size()) {
        for (std::uint32_t index = 0; index < shape.slots.size(); ++index) {
            const PassShape::Slot& slot = shape.slots[index];
            const VkImageLayout layout = layout_of(slot, Aspect::Depth);
            const VkImageLayout stencil = layout_of(slot, Aspect::Stencil);
            descriptions.push_back({VK_STRUCTURE_TYPE_ATTACHMENT_DESCRIPTION_2, nullptr, 0,
                                    slot.format, static_cast<VkSampleCountFlagBits>(slot.samples),
                                    slot.load, slot.store, slot.stencil_load, slot.stencil_store,
                                    layout, layout});
            references_.push_back(
                {VK_STRUCTURE_TYPE_ATTACHMENT_REFERENCE_2, nullptr, index, layout});
            if (stencil != layout) {
                stencil_descriptions_[index] = {
                    VK_STRUCTURE_TYPE_ATTACHMENT_DESCRIPTION_STENCIL_LAYOUT, nullptr, stencil,
                    stencil};
                stencil_references_[index] = {VK_STRUCTURE_TYPE_ATTACHMENT_REFERENCE_STENCIL_LAYOUT,
                                              nullptr, stencil};
                descriptions.back().pNext = &stencil_descriptions_[index];
                references_.back().pNext = &stencil_references_[index];
            }
        }
    }

    [[nodiscard]] VkAttachmentReference2 reference(std::uint32_t slot) const {
        if (slot == PassShape::unused) {
            return {VK_STRUCTURE_TYPE_ATTACHMENT_REFERENCE_2, nullptr, slot};
        }
        return references_[slot];
    }

    std::vector<VkAttachmentDescription2> descriptions;

private:
    std::vector<VkAttachmentReference2> references_;
    std::vector<VkAttachmentDescriptionStencilLayout> stencil_descriptions_;
    std::vector<VkAttachmentReferenceStencilLayout> stencil_references_;
};

} // namespace

PassShape PassShape::compatible() const {
    PassShape plain = *this;
    for (Slot& slot : plain.slots) {
        slot = {slot.format, slot.samples, VK_IMAGE_LAYOUT_GENERAL, VK_IMAGE_LAYOUT_GENERAL};
    }
    return plain;
}

PassPlan plan_pass(const BeginPass& pass, const Device& device, Resources& resources,
                   const Objects& objects) {
    if (pass.colors.size() > device.limits.maxColorAttachments) {
        device.lacks(std::to_string(pass.colors.size()) + " colour attachments");
    }
    return Planner(device, resources, objects).plan(pass);
}

Owned<VkRenderPass> make_render_pass(const Device& device, const PassShape& shape) {
    const Attachments attachments(shape);
    std::vector<VkAttachmentReference2> colors;
    std::vector<VkAttachmentReference2> resolves;
    std::vector<VkAttachmentReference2> inputs;
    for (std::size_t index = 0; index < shape.colors.size(); ++index) {
        colors.push_back(attachments.reference(shape.colors[index]));
        resolves.push_back(attachments.reference(shape.resolves[index]));
    }
    for (const PassShape::Input& input : shape.inputs) {
        inputs.push_back(attachments.reference(input.slot));
        inputs.back().aspectMask = raw(input.aspects);
    }
    const bool resolves_color = std::any_of(shape.resolves.begin(), shape.resolves.end(),
                                            [](auto slot) { return slot != PassShape::unused; });
    const VkAttachmentReference2 depth = attachments.reference(shape.depth);
    VkSubpassDescription2 subpass{.sType = VK_STRUCTURE_TYPE_SUBPASS_DESCRIPTION_2,
                                  .pipelineBindPoint = VK_PIPELINE_BIND_POINT_GRAPHICS,
                                  .viewMask = shape.view_mask,
                                  .inputAttachmentCount = count_of(inputs),
                                  .pInputAttachments = inputs.data(),
                                  .colorAttachmentCount = count_of(colors),
                                  .pColorAttachments = colors.data(),
                                  .pResolveAttachments = resolves_color ? resolves.data() : nullptr,
                                  .pDepthStencilAttachment =
                                      shape.depth != PassShape::unused ? &depth : nullptr};
    const VkAttachmentReference2 depth_target = attachments.reference(shape.depth_resolve);
    VkSubpassDescriptionDepthStencilResolve depth_resolve{
        VK_STRUCTURE_TYPE_SUBPASS_DESCRIPTION_DEPTH_STENCIL_RESOLVE, nullptr,
        static_cast<VkResolveModeFlagBits>(shape.depth_resolve_mode),
        static_cast<VkResolveModeFlagBits>(shape.stencil_resolve_mode), &depth_target};
    if (shape.depth_resolve != PassShape::unused) {
        chain(subpass, depth_resolve);
    }
    const VkAttachmentReference2 rate_image = attachments.reference(shape.rates);
    VkFragmentShadingRateAttachmentInfoKHR rates{
        VK_STRUCTURE_TYPE_FRAGMENT_SHADING_RATE_ATTACHMENT_INFO_KHR,
        nullptr,
        &rate_image,
        {shape.rate_width, shape.rate_height}};
    if (shape.rates != PassShape::unused) {
        chain(subpass, rates);
    }
    std::vector<VkMemoryBarrier2> masks;
    masks.reserve(shape.self_dependencies.size());
    std::vector<VkSubpassDependency2> dependencies;
    for (const PassShape::SelfDependency& self : shape.self_dependencies) {
        masks.push_back({VK_STRUCTURE_TYPE_MEMORY_BARRIER_2, nullptr, self.src.stages,
                         self.src.access, self.dst.stages, self.dst.access});
        dependencies.push_back({.sType = VK_STRUCTURE_TYPE_SUBPASS_DEPENDENCY_2,
                                .pNext = &masks.back(),
                                .dependencyFlags = self.flags});
    }
    const VkRenderPassCreateInfo2 info{.sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO_2,
                                       .attachmentCount = count_of(attachments.descriptions),
                                       .pAttachments = attachments.descriptions.data(),
                                       .subpassCount = 1,
                                       .pSubpasses = &subpass,
                                       .dependencyCount = count_of(dependencies),
                                       .pDependencies = dependencies.data()};
    return device.create(vkCreateRenderPass2, info, vkDestroyRenderPass, "create a render pass");
}

} // namespace barrier::backends::vulkan
