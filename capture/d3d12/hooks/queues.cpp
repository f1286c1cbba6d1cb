// Queues and fences, and the moments at which the host may have seen work finish.
#include "capture/d3d12/hooks/hook.h"

#include "capture/d3d12/play/player.h"

namespace barrier::interposer {
namespace {

void execute(QueueState& queue, std::span<ID3D12CommandList* const> lists) {
    Capture& capture = *queue.capture;
    record_reached_waits(capture);
    std::vector<const ListState*> known;
    for (ID3D12CommandList* list : lists) {
        if (const auto* state = Registry::get().find<ListState>(list)) {
            known.push_back(state);
        } else {
            capture.list_unsupported(
                "ExecuteCommandLists (a list that was made in an unknown way)");
        }
    }
    Player player(capture, queue, known.empty() ? "" : known.front()->name);
    for (const ListState* list : known) {
        player.play(*list);
    }
    player.submit();
}

/// Work that waited for a signal reads what the host has written until then.
template <class F> void signal_with(Capture& capture, F signal) {
    record_uploads(capture, capture.held_back_reads);
    signal();
    if (!capture.internals().schedule.holds_work_back()) {
        capture.held_back_reads.clear();
    }
}

const FenceState* known_fence(Capture& capture, ID3D12Fence* native) {
    const auto* fence = Registry::get().find<FenceState>(native);
    if (fence == nullptr || fence->capture.get() != &capture) {
        capture.list_unsupported("a fence of another device");
        return nullptr;
    }
    return fence;
}

/// A program that reads through an old mapping makes no further call than this. And no other thread
/// may be looking at the object while it dies.
constexpr auto on_release = [](const platform::Caller& caller, auto call, void* self) {
    std::optional<ULONG> left;
    observe<Object>(self, caller, [&](Object& object) {
        Capture& capture = *object.capture;
        record_reached_waits(capture);
        if (capture.awaited_fences.contains(dynamic_cast<FenceState*>(&object)) ||
            capture.written_buffers.contains(dynamic_cast<ResourceState*>(&object))) {
            left = call();
        }
    });
    return left ? *left : call();
};

} // namespace

void hook_queue(ID3D12CommandQueue* queue) {
    using Queue = ID3D12CommandQueueVtbl;
    hook_before<&Queue::ExecuteCommandLists, QueueState>(
        queue, [](QueueState& state, UINT count, ID3D12CommandList* const* lists) {
            execute(state, {lists, count});
        });
    hook_before<&Queue::Signal, QueueState>(
        queue, [](QueueState& state, ID3D12Fence* native, UINT64 value) {
            Capture& capture = *state.capture;
            record_reached_waits(capture);
            if (const FenceState* fence = known_fence(capture, native)) {
                signal_with(capture, [&] {
                    capture.recorder.signal(capture.queue_id(state), fence->timeline, value,
                                            capture.site());
                });
            }
        });
    hook_before<&Queue::Wait, QueueState>(queue, [](QueueState& state, ID3D12Fence* native,
                                                    UINT64 value) {
        Capture& capture = *state.capture;
        if (const FenceState* fence = known_fence(capture, native)) {
            capture.recorder.wait(capture.queue_id(state), fence->timeline, value, capture.site());
        }
    });
    hook_before<&Queue::UpdateTileMappings, QueueState>(
        queue, [](QueueState& state, const auto&... /*tiles*/) {
            state.capture->list_unsupported("UpdateTileMappings");
        });
    hook_before<&Queue::CopyTileMappings, QueueState>(
        queue, [](QueueState& state, const auto&... /*tiles*/) {
            state.capture->list_unsupported("CopyTileMappings");
        });
}

void hook_fence(ID3D12Fence* fence) {
    using Table = ID3D12FenceVtbl;
    hook_around<&Table::Release>(fence, on_release);
    hook_around<&Table::GetCompletedValue>(fence, [](const platform::Caller& caller, auto call,
                                                     void* self) {
        const UINT64 value = call();
        observe<FenceState>(self, caller,
                            [&](FenceState& state) { record_wait(*state.capture, state, value); });
        return value;
    });
    hook_success<&Table::SetEventOnCompletion, FenceState>(
        fence, [](FenceState& state, UINT64 value, HANDLE /*event*/) {
            await(state, value);
            record_reached_waits(*state.capture);
        });
    hook_before<&Table::Signal, FenceState>(fence, [](FenceState& state, UINT64 value) {
        Capture& capture = *state.capture;
        record_reached_waits(capture);
        signal_with(capture,
                    [&] { capture.recorder.signal(state.timeline, value, capture.site()); });
    });
}

void hook_resource(ID3D12Resource* resource) {
    using Table = ID3D12ResourceVtbl;
    hook_around<&Table::Release>(resource, on_release);
    hook_before<&Table::Map, ResourceState>(resource,
                                            [](ResourceState& state, const auto&... /*range*/) {
                                                record_reached_waits(*state.capture);
                                            });
    hook_success<&Table::WriteToSubresource, ResourceState>(
        resource, [](ResourceState& state, const auto&... /*texels*/) {
            state.capture->list_unsupported("WriteToSubresource");
        });
    hook_success<&Table::ReadFromSubresource, ResourceState>(
        resource, [](ResourceState& state, const auto&... /*texels*/) {
            state.capture->list_unsupported("ReadFromSubresource");
        });
}

} // namespace barrier::interposer
