// Render pass and framebuffer objects. Both versions of a render pass are read into one form.
#include "capture/layer/state/capture.h"

namespace barrier::layer {
namespace {

template <class T> RenderPassState::Reference read_reference(const T& given) {
    if (given.attachment == VK_ATTACHMENT_UNUSED) {
        return {};
    }
    RenderPassState::Reference reference{given.attachment, given.layout, given.layout};
    if constexpr (requires { given.pNext; }) {
        if (const auto* stencil = find_in_chain<VkAttachmentReferenceStencilLayout>(
                given.pNext, VK_STRUCTURE_TYPE_ATTACHMENT_REFERENCE_STENCIL_LAYOUT)) {
            reference.stencil_layout = stencil->stencilLayout;
        }
    }
    return reference;
}

template <class T> RenderPassState::Description read_description(const T& given) {
    RenderPassState::Description description{{.format = given.format,
                                              .loadOp = given.loadOp,
                                              .storeOp = given.storeOp,
                                              .stencilLoadOp = given.stencilLoadOp,
                                              .stencilStoreOp = given.stencilStoreOp,
                                              .initialLayout = given.initialLayout,
                                              .finalLayout = given.finalLayout},
                                             given.initialLayout,
                                             given.finalLayout};
    if constexpr (requires { given.pNext; }) {
        if (const auto* stencil = find_in_chain<VkAttachmentDescriptionStencilLayout>(
                given.pNext, VK_STRUCTURE_TYPE_ATTACHMENT_DESCRIPTION_STENCIL_LAYOUT)) {
            description.stencil_initial = stencil->stencilInitialLayout;
            description.stencil_final = stencil->stencilFinalLayout;
        }
    }
    return description;
}

template <class T> RenderPassState::Subpass read_subpass(const T& given) {
    constexpr bool second_version = requires { given.pNext; };
    RenderPassState::Subpass subpass;
    for (const auto& input : items(given.pInputAttachments, given.inputAttachmentCount)) {
        subpass.inputs.push_back(read_reference(input));
        if constexpr (second_version) {
            subpass.inputs.back().input_aspects = known_flags<Aspect>(input.aspectMask);
        }
    }
    for (std::uint32_t i = 0; i < given.colorAttachmentCount; ++i) {
        subpass.colors.push_back(read_reference(given.pColorAttachments[i]));
        subpass.resolves.push_back(given.pResolveAttachments != nullptr
                                       ? read_reference(given.pResolveAttachments[i])
                                       : RenderPassState::Reference{});
    }
    if (given.pDepthStencilAttachment != nullptr) {
        subpass.depth = read_reference(*given.pDepthStencilAttachment);
    }
    if constexpr (second_version) {
        subpass.view_mask = given.viewMask;
        const auto* rates = find_in_chain<VkFragmentShadingRateAttachmentInfoKHR>(
            given.pNext, VK_STRUCTURE_TYPE_FRAGMENT_SHADING_RATE_ATTACHMENT_INFO_KHR);
        if (rates != nullptr && rates->pFragmentShadingRateAttachment != nullptr) {
            subpass.rates = read_reference(*rates->pFragmentShadingRateAttachment);
            subpass.rate_texel = rates->shadingRateAttachmentTexelSize;
        }
        const auto* resolve = find_in_chain<VkSubpassDescriptionDepthStencilResolve>(
            given.pNext, VK_STRUCTURE_TYPE_SUBPASS_DESCRIPTION_DEPTH_STENCIL_RESOLVE);
        if (resolve != nullptr && resolve->pDepthStencilResolveAttachment != nullptr) {
            subpass.depth_resolve = read_reference(*resolve->pDepthStencilResolveAttachment);
            subpass.depth_resolve_mode = known_flags<ResolveMode>(resolve->depthResolveMode);
            subpass.stencil_resolve_mode = known_flags<ResolveMode>(resolve->stencilResolveMode);
        }
    }
    return subpass;
}

/// In a subpass dependency, ALL_COMMANDS means ALL_GRAPHICS.
Stage read_stages(VkPipelineStageFlags2 mask) {
    const Stage stages = known_flags<Stage>(mask);
    return any(stages & Stage::AllCommands) ? (stages & ~Stage::AllCommands) | Stage::AllGraphics
                                            : stages;
}

template <class T> Dependency read_masks(const T& given) {
    return {.src_stages = read_stages(given.srcStageMask),
            .src_access = known_flags<Access>(given.srcAccessMask),
            .dst_stages = read_stages(given.dstStageMask),
            .dst_access = known_flags<Access>(given.dstAccessMask)};
}

template <class T> Dependency read_dependency(const T& given) {
    Dependency dependency = read_masks(given);
    if constexpr (requires { given.pNext; }) {
        if (const auto* masks =
                find_in_chain<VkMemoryBarrier2>(given.pNext, VK_STRUCTURE_TYPE_MEMORY_BARRIER_2)) {
            dependency = read_masks(*masks);
        }
    }
    dependency.by_region = (given.dependencyFlags & VK_DEPENDENCY_BY_REGION_BIT) != 0;
    // VK_SUBPASS_EXTERNAL becomes -1.
    dependency.src_subpass = static_cast<std::int32_t>(given.srcSubpass);
    dependency.dst_subpass = static_cast<std::int32_t>(given.dstSubpass);
    return dependency;
}

template <class T> std::shared_ptr<RenderPassState> read_render_pass(const T& info) {
    auto pass = std::make_shared<RenderPassState>();
    for (const auto& given : items(info.pAttachments, info.attachmentCount)) {
        pass->attachments.push_back(read_description(given));
    }
    for (const auto& given : items(info.pSubpasses, info.subpassCount)) {
        pass->subpasses.push_back(read_subpass(given));
    }
    for (const auto& given : items(info.pDependencies, info.dependencyCount)) {
        if (given.srcSubpass != given.dstSubpass) {
            pass->dependencies.push_back(read_dependency(given));
        }
    }
    return pass;
}

} // namespace

void create_render_pass(Capture& capture, const VkRenderPassCreateInfo* info,
                        VkRenderPass* handle) {
    auto pass = read_render_pass(*info);
    if (const auto* views = find_in_chain<VkRenderPassMultiviewCreateInfo>(
            info->pNext, VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO)) {
        for (std::uint32_t i = 0; i < views->subpassCount; ++i) {
            pass->subpasses.at(i).view_mask = views->pViewMasks[i];
        }
    }
    if (const auto* aspects = find_in_chain<VkRenderPassInputAttachmentAspectCreateInfo>(
            info->pNext, VK_STRUCTURE_TYPE_RENDER_PASS_INPUT_ATTACHMENT_ASPECT_CREATE_INFO)) {
        for (const auto& given : items(aspects->pAspectReferences, aspects->aspectReferenceCount)) {
            pass->subpasses.at(given.subpass).inputs.at(given.inputAttachmentIndex).input_aspects =
                known_flags<Aspect>(given.aspectMask);
        }
    }
    capture.pipelines.render_passes.add(*handle, std::move(pass));
}

void create_render_pass2(Capture& capture, const VkRenderPassCreateInfo2* info,
                         VkRenderPass* handle) {
    capture.pipelines.render_passes.add(*handle, read_render_pass(*info));
}

void destroy_render_pass(Capture& capture, VkRenderPass handle) {
    capture.pipelines.render_passes.erase(handle);
}

void create_framebuffer(Capture& capture, const VkFramebufferCreateInfo* info,
                        VkFramebuffer* handle) {
    const bool imageless = (info->flags & VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT) != 0;
    const auto views = items(info->pAttachments, imageless ? 0 : info->attachmentCount);
    capture.pipelines.framebuffers.add(*handle, {{views.begin(), views.end()}, info->layers});
}

void destroy_framebuffer(Capture& capture, VkFramebuffer handle) {
    capture.pipelines.framebuffers.erase(handle);
}

} // namespace barrier::layer
