// The accesses that a pass makes to its attachments.
#pragma once

#include "sync/uses/uses.h"

namespace barrier::sync {

class PassUses {
public:
    /// With `joins_aspects`, a write to depth or to stencil may rewrite the other.
    explicit PassUses(bool joins_aspects) : joins_aspects_(joins_aspects) {}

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
        Aspect aspect{};
        std::uint32_t color_index = 0;
        StoreOp store{};
        bool fills_area = false; ///< the render area is the whole of each subresource
        bool fills_resolve_area = false;
        bool written = false;
        bool is_input = false; ///< draws and clears leave it alone
    };

    void add_target(const Objects& objects, const BeginPass& pass, const Attachment& attachment,
                    Aspect aspect, std::uint32_t color_index, std::vector<Use>& uses);
    void add_input(const Objects& objects, const BeginPass& pass, const InputAttachment& input,
                   std::vector<Use>& uses);
    void add_other_aspects(std::size_t first, std::vector<Use>& uses) const;
    static void touch(Target& target, bool reads, bool writes, std::vector<Use>& uses);

    bool joins_aspects_;
    std::vector<Target> targets_;
    /// The images with both depth and stencil of which the pass may write one.
    std::vector<ImageId> joined_;
};

} // namespace barrier::sync
