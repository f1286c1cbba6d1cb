// The input's layout transitions, put off until something needs them. So those that follow one
// another fold into one, and a round trip vanishes.
#pragma once

#include <set>

#include "sync/plan/plan.h"
#include "sync/tracker/memory_state.h"

namespace barrier::sync {

/// What is planned for a run of subresources, within one submission.
struct PendingLayout {
    bool pending = false;
    bool discards = false;
    bool waits = true; ///< false if no barrier that asked for it had a source
    Layout target{};
    std::uint32_t source = no_command; ///< the last barrier that asked for it
    Stage dst_stages{};                ///< as that barrier wrote them
    Access dst_access{};
    std::uint32_t first_gap = 0; ///< the current layout is needed up to here
    bool operator==(const PendingLayout&) const = default;
};

class PendingLayouts {
public:
    struct Due {
        Span span;
        Layout current;
        PendingLayout plan;
    };

    explicit PendingLayouts(MemoryState& memory) : memory_(memory) {}

    /// Takes a transition from the barrier at `source`.
    void defer(const Dependency& transition, std::uint32_t source);

    /// Plans a transition for whatever part of the range would not be in the layout.
    void require(ImageId image, const ImageRange& range, Layout layout, bool with_other_aspect);

    /// Hands over the transitions that are pending in a range; the layout that they lead to is then
    /// needed up to `held_until`. Depth and stencil go together, as not every device can part them,
    /// and so do planes that aren't disjoint.
    std::vector<Due> take(ImageId image, ImageRange range, std::uint32_t held_until);

    /// The other images that may have a transition pending in the memory of `resource`.
    std::vector<ImageId> take_aliases_of(const Resource& resource);
    /// The images that the submission has touched.
    [[nodiscard]] std::vector<ImageId> touched() const;

    void clear();

private:
    MemoryState& memory_;
    std::unordered_map<ImageId, IntervalMap<PendingLayout>> images_;
    /// By the bit width of their size, and then by offset, so that a search passes few others.
    std::map<const HeapState*, std::map<int, std::set<std::pair<std::uint64_t, ImageId>>>>
        deferred_in_heaps_;
};

} // namespace barrier::sync
