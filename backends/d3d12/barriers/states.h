// Where a subresource needs a barrier, in terms of neither barrier model.
//
// Within one ExecuteCommandLists call a subresource goes through phases: runs of touches that need
// nothing between them. One change leads from each phase to the next and names all of both, which
// is what Direct3D asks for. It stands where the trace has a barrier, if there is one between them.
#pragma once

#include "backends/d3d12/translate/steps.h"

namespace barrier::backends::d3d12 {

struct Phase {
    Usage usage{};
    /// None: the usage is only a state, and this call has no such access.
    Stage stages{};
    bool operator==(const Phase&) const = default;
};

struct Change {
    std::size_t before_step = 0;
    const Resource* resource = nullptr;
    Phase from;
    Phase to;
    /// If set, this is no transition: the resource leaves its memory to that one.
    const Resource* heir = nullptr;
    /// An alias has had the memory since `from`.
    bool reclaims = false;
    /// The resource had left its memory to it.
    bool was_shut = false;
    bool discards = false;
    /// The trace has no such barrier.
    bool added = false;
    ImageRange range{};
    bool operator==(const Change&) const = default;
};

/// Whether a queue's barriers can name a state.
bool can_name(QueueKind queue, Usage usage, bool legacy);

/// Joins changes that differ only in their subresource into ranges.
std::vector<Change> join_ranges(std::vector<Change> changes);

/// The state of every subresource between two calls, in the order that they are made.
class States {
public:
    explicit States(bool legacy) : legacy_(legacy) {}

    /// What must go to the common state before `queue` can run the steps.
    [[nodiscard]] std::vector<Touch> out_of_reach(std::span<const Step> steps,
                                                  QueueKind queue) const;

    /// One change for each subresource and phase. Some are of a state to itself.
    std::vector<Change> follow(std::span<const Step> steps, QueueKind queue);

    void forget(const Resource& resource) { usages_.erase(&resource); }

private:
    bool legacy_;
    /// Of textures, by mip and layer. Buffers decay to the common state.
    std::unordered_map<const Resource*, std::vector<Usage>> usages_;
};

} // namespace barrier::backends::d3d12
