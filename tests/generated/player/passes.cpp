#include <deque>
#include <vector>

#include "tests/generated/player/player.h"

namespace generated {
namespace {

using References = std::vector<VkAttachmentReference2>;

struct Subpass {
    std::uint32_t view_mask;
    References inputs;
    References colors;
    References depth;
    std::vector<std::uint32_t> preserved;
};

struct Pass {
    std::vector<VkAttachmentDescription2> attachments;
    std::vector<Subpass> subpasses;
    std::vector<VkSubpassDependency2> dependencies;
};

VkRenderPass create_version_2(VkDevice device, const Pass& pass) {
    std::vector<VkSubpassDescription2> subpasses;
    subpasses.reserve(pass.subpasses.size());
    for (const Subpass& each : pass.subpasses) {
        subpasses.push_back({VK_STRUCTURE_TYPE_SUBPASS_DESCRIPTION_2, nullptr, 0,
                             VK_PIPELINE_BIND_POINT_GRAPHICS, each.view_mask, count(each.inputs),
                             each.inputs.data(), count(each.colors), each.colors.data(), nullptr,
                             each.depth.empty() ? nullptr : each.depth.data(),
                             count(each.preserved), each.preserved.data()});
    }
    const VkRenderPassCreateInfo2 info{VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO_2,
                                       nullptr,
                                       0,
                                       count(pass.attachments),
                                       pass.attachments.data(),
                                       count(subpasses),
                                       subpasses.data(),
                                       count(pass.dependencies),
                                       pass.dependencies.data()};
    VkRenderPass made{};
    must(vkCreateRenderPass2(device, &info, nullptr, &made));
    return made;
}

VkRenderPass create_version_1(VkDevice device, const Pass& pass) {
    std::deque<std::vector<VkAttachmentReference>> kept;
    const auto older = [&](const References& references) {
        std::vector<VkAttachmentReference>& list = kept.emplace_back();
        for (const VkAttachmentReference2& each : references) {
            list.push_back({each.attachment, each.layout});
        }
        return list.empty() ? nullptr : list.data();
    };
    std::vector<VkAttachmentDescription> attachments;
    attachments.reserve(pass.attachments.size());
    for (const VkAttachmentDescription2& each : pass.attachments) {
        attachments.push_back({0, each.format, each.samples, each.loadOp, each.storeOp,
                               each.stencilLoadOp, each.stencilStoreOp, each.initialLayout,
                               each.finalLayout});
    }
    std::vector<VkSubpassDescription> subpasses;
    std::vector<std::uint32_t> masks;
    for (const Subpass& each : pass.subpasses) {
        subpasses.push_back({0, VK_PIPELINE_BIND_POINT_GRAPHICS, count(each.inputs),
                             older(each.inputs), count(each.colors), older(each.colors), nullptr,
                             older(each.depth), count(each.preserved), each.preserved.data()});
        masks.push_back(each.view_mask);
    }
    std::vector<VkSubpassDependency> dependencies;
    dependencies.reserve(pass.dependencies.size());
    for (const VkSubpassDependency2& each : pass.dependencies) {
        dependencies.push_back({each.srcSubpass, each.dstSubpass, each.srcStageMask,
                                each.dstStageMask, each.srcAccessMask, each.dstAccessMask,
                                each.dependencyFlags});
    }
    const VkRenderPassMultiviewCreateInfo views{VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO,
                                                nullptr, count(masks), masks.data()};
    const VkRenderPassCreateInfo info{VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                                      masks.front() != 0 ? &views : nullptr,
                                      0,
                                      count(attachments),
                                      attachments.data(),
                                      count(subpasses),
                                      subpasses.data(),
                                      count(dependencies),
                                      dependencies.data()};
    VkRenderPass made{};
    must(vkCreateRenderPass(device, &info, nullptr, &made));
    return made;
}

} // namespace

void Player::begin_pass() {
    const std::uint32_t version = number();
    std::vector<VkImageView> views;
    std::vector<VkImageAspectFlags> aspects;
    std::vector<VkClearValue> clears;
    Pass given;
    given.attachments = list_of([&] {
        const Image& image = images.at(word());
        const std::uint32_t layer = number();
        views.push_back(view(image, layer, number()));
        aspects.push_back(image.aspect);
        clears.push_back({.color = {.float32 = {next<float>(), 0.25F, 0.5F, 1}}});
        return VkAttachmentDescription2{VK_STRUCTURE_TYPE_ATTACHMENT_DESCRIPTION_2,
                                        nullptr,
                                        0,
                                        image.format,
                                        VK_SAMPLE_COUNT_1_BIT,
                                        choice<VkAttachmentLoadOp>(),
                                        choice<VkAttachmentStoreOp>(),
                                        VK_ATTACHMENT_LOAD_OP_DONT_CARE,
                                        VK_ATTACHMENT_STORE_OP_DONT_CARE,
                                        choice<VkImageLayout>(),
                                        choice<VkImageLayout>()};
    });
    const auto reference = [&] {
        const std::uint32_t index = number();
        return VkAttachmentReference2{VK_STRUCTURE_TYPE_ATTACHMENT_REFERENCE_2, nullptr, index,
                                      choice<VkImageLayout>(), aspects.at(index)};
    };
    given.subpasses = list_of([&] {
        return Subpass{number(), list_of(reference), list_of(reference), list_of(reference),
                       list_of(number)};
    });
    given.dependencies = list_of([] {
        return VkSubpassDependency2{.sType = VK_STRUCTURE_TYPE_SUBPASS_DEPENDENCY_2,
                                    .srcSubpass = number(),
                                    .dstSubpass = number(),
                                    .srcStageMask = number(),
                                    .dstStageMask = number(),
                                    .srcAccessMask = number(),
                                    .dstAccessMask = number(),
                                    .dependencyFlags = number()};
    });
    pass = version == 2 ? create_version_2(device, given) : create_version_1(device, given);
    subpass = 0;
    const VkFramebufferCreateInfo info{VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                       nullptr,
                                       0,
                                       pass,
                                       count(views),
                                       views.data(),
                                       side,
                                       side,
                                       1};
    VkFramebuffer framebuffer{};
    must(vkCreateFramebuffer(device, &info, nullptr, &framebuffer));
    const VkRenderPassBeginInfo begin{VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                      nullptr,
                                      pass,
                                      framebuffer,
                                      whole_area,
                                      count(clears),
                                      clears.data()};
    vkCmdBeginRenderPass(commands(), &begin, VK_SUBPASS_CONTENTS_INLINE);
}

void Player::next_subpass() {
    vkCmdNextSubpass(commands(), VK_SUBPASS_CONTENTS_INLINE);
    ++subpass;
}

void Player::end_pass() { vkCmdEndRenderPass(commands()); }

} // namespace generated
