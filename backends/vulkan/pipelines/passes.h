// A pass of the trace as a render pass object of one subpass that changes no layout. Unlike dynamic
// rendering it can have input attachments, and every validation layer sees its attachments'
// hazards.
#pragma once

#include "backends/vulkan/resources/resources.h"

namespace barrier::backends::vulkan {

/// All that goes into a VkRenderPass.
struct PassShape {
    static constexpr std::uint32_t unused = VK_ATTACHMENT_UNUSED;

    struct Slot {
        VkFormat format{};
        std::uint32_t samples = 1;
        VkImageLayout layout{};
        VkImageLayout stencil_layout{};
        VkAttachmentLoadOp load = VK_ATTACHMENT_LOAD_OP_DONT_CARE;
        VkAttachmentStoreOp store = VK_ATTACHMENT_STORE_OP_DONT_CARE;
        VkAttachmentLoadOp stencil_load = VK_ATTACHMENT_LOAD_OP_DONT_CARE;
        VkAttachmentStoreOp stencil_store = VK_ATTACHMENT_STORE_OP_DONT_CARE;
        auto operator<=>(const Slot&) const = default; // NOLINT(modernize-use-nullptr)
    };
    struct Input {
        std::uint32_t slot = unused;
        Aspect aspects{};
        auto operator<=>(const Input&) const = default; // NOLINT(modernize-use-nullptr)
    };
    struct SelfDependency {
        Scope src;
        Scope dst;
        VkDependencyFlags flags = 0;
        auto operator<=>(const SelfDependency&) const = default; // NOLINT(modernize-use-nullptr)
    };

    std::vector<Slot> slots;
    std::vector<std::uint32_t> colors;
    std::vector<std::uint32_t> resolves;
    std::vector<Input> inputs;
    std::uint32_t depth = unused;
    /// The aspects that the pass may test.
    Aspect depth_aspects{};
    std::uint32_t depth_resolve = unused;
    ResolveMode depth_resolve_mode{};
    ResolveMode stencil_resolve_mode{};
    std::uint32_t view_mask = 0;
    std::uint32_t rates = unused;
    std::uint32_t rate_width = 0;
    std::uint32_t rate_height = 0;
    std::set<SelfDependency> self_dependencies;

    auto operator<=>(const PassShape&) const = default; // NOLINT(modernize-use-nullptr)

    /// The same for all passes that can share pipelines.
    [[nodiscard]] PassShape compatible() const;
};

struct PassPlan {
    PassShape shape;
    std::vector<VkImageView> views;
    std::vector<VkClearValue> clears;
    /// These order the loads and stores that Vulkan makes and the trace doesn't have: those between
    /// joined passes, and those of input attachments.
    BarrierCall before;
    BarrierCall after;
    /// The plan rests on the layout that an image happens to be in.
    bool reads_layouts = false;
};

PassPlan plan_pass(const BeginPass& pass, const Device& device, Resources& resources,
                   const Objects& objects);

Owned<VkRenderPass> make_render_pass(const Device& device, const PassShape& shape);

} // namespace barrier::backends::vulkan
