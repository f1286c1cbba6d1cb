// The accesses that a pass makes to its attachments.
#pragma once

#include <optional>

#include "sync/uses/uses.h"

namespace barrier::sync {

class PassUses {
public:
    /// With `by_vulkan`, it adds what a Vulkan pass may touch besides, such as the other of depth
    /// and stencil.
    explicit PassUses(bool by_vulkan) : by_vulkan_(by_vulkan) {}

    void begin(const Objects& objects, const BeginPass& pass, std::vector<Use>& uses);
    void draw(const RenderState& state, const DynamicState* dynamic, std::vector<Use>& uses);
    void clear(const ClearAttachments& clear, std::vector<Use>& uses);
    void end(std::vector<Use>& uses);

private:
    /// One aspect of one attachment.
    struct Target {
        std::vector<Use> parts; ///< more than one if a view mask has gaps
        std::vector<Use> stored_parts;
        std::vector<Use> resolve_parts;
        /// The whole view, if the pass renders to less. The Khronos layer takes it to use all.
        std::optional<Use> whole;
        Aspect aspect{};
        std::uint32_t color_index = 0;
        StoreOp store{};
        bool fills_area = false; ///< the render area is the whole of each subresource
        bool fills_resolve_area = false;
        bool written = false;
        bool has_access = false; ///< a load or a test stands before whatever follows
        bool is_input = false;   ///< draws and clears leave it alone
    };

    void add_target(const Objects& objects, const BeginPass& pass, const Attachment& attachment,
                    Aspect aspect, std::uint32_t color_index, std::vector<Use>& uses);
    void add_input(const Objects& objects, const BeginPass& pass, const InputAttachment& input,
                   std::vector<Use>& uses);
    void add_other_aspects(std::size_t first, std::vector<Use>& uses) const;
    void narrow_inputs(std::vector<Use>& uses) const;
    static void touch(Target& target, bool reads, bool writes, std::vector<Use>& uses);

    bool by_vulkan_;
    std::uint32_t view_mask_ = 0;
    std::vector<Target> targets_;
    /// What each draw reads of the attachment of shading rates.
    std::vector<Use> rates_;
    /// The images with both depth and stencil of which the pass may write one.
    std::vector<ImageId> joined_;
};

} // namespace barrier::sync
