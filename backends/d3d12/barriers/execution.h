// One ExecuteCommandLists call as plain data: what the device runs, `dump` lists and the rules
// judge.
#pragma once

#include "backends/d3d12/translate/steps.h"

#include "backends/d3d12/runtime/api.h"

namespace barrier::backends::d3d12 {

/// A barrier whose resource pointers are still to be filled in.
template <class T> struct Planned {
    T barrier;
    const Resource* resource = nullptr;
    /// The other side of an aliasing barrier.
    const Resource* heir = nullptr;
    /// The trace has no such barrier.
    bool added = false;
};

/// One call of ResourceBarrier, or one of Barrier with a group of buffers and one of textures.
struct BarrierCall {
    std::size_t before_step = 0;
    std::vector<Planned<D3D12_RESOURCE_BARRIER>> legacy;
    std::vector<Planned<D3D12_BUFFER_BARRIER>> buffers;
    std::vector<Planned<D3D12_TEXTURE_BARRIER>> textures;
};

/// There is one queue of each kind, with one fence. This holds a value for each.
struct FenceValues {
    std::array<std::uint64_t, 3> values{};

    std::uint64_t& operator[](QueueKind queue) { return values.at(raw(queue)); }
    std::uint64_t operator[](QueueKind queue) const { return values.at(raw(queue)); }
    void join(const FenceValues& other) {
        for (std::size_t index = 0; index < values.size(); ++index) {
            values[index] = std::max(values[index], other.values[index]);
        }
    }
};

inline constexpr QueueKind all_queues[] = {QueueKind::Graphics, QueueKind::Compute,
                                           QueueKind::Transfer};

inline const char* queue_name(QueueKind queue) {
    return std::array{"direct", "compute", "copy"}.at(raw(queue));
}

struct Execution {
    QueueKind queue{};
    /// What the queue waits for first, and the part of that which the trace asks for.
    FenceValues waits;
    FenceValues trace_waits;
    /// The value of the queue's fence afterwards.
    std::uint64_t signal = 0;
    /// Null for the replay's own work.
    const Submission* submission = nullptr;
    std::vector<Step> steps;
    /// Sorted by step.
    std::vector<BarrierCall> barriers;

    /// Calls `visit` with each BarrierCall and each Step, in order.
    template <class F> void for_each(F visit) const {
        auto call = barriers.begin();
        for (std::size_t index = 0; index < steps.size(); ++index) {
            for (; call != barriers.end() && call->before_step == index; ++call) {
                visit(*call);
            }
            visit(steps[index]);
        }
    }
};

class ExecutionSink {
public:
    virtual ~ExecutionSink() = default;
    virtual void execute(const Execution& execution) = 0;
    /// No later execution names it.
    virtual void forget(const Resource& resource) = 0;
};

} // namespace barrier::backends::d3d12
