// The making of queues, lists, fences, heaps and resources.
#include "capture/d3d12/hooks/hook.h"

#include "capture/d3d12/objects/descriptions.h"
#include "capture/d3d12/play/mapped.h"

namespace barrier::interposer {
namespace {

using Device10 = ID3D12Device10Vtbl;

bool is_mappable(const D3D12_HEAP_PROPERTIES& heap) {
    return heap.Type == D3D12_HEAP_TYPE_CUSTOM
               ? heap.CPUPageProperty != D3D12_CPU_PAGE_PROPERTY_NOT_AVAILABLE
               : heap.Type != D3D12_HEAP_TYPE_DEFAULT;
}

void set_start(ResourceState& resource, D3D12_RESOURCE_STATES state) {
    resource.initial_state = state;
}
void set_start(ResourceState& resource, D3D12_BARRIER_LAYOUT layout) {
    resource.initial_layout = layout;
    resource.capture->note_enhanced_barriers();
}

constexpr auto on_committed = [](DeviceState& device, const D3D12_HEAP_PROPERTIES* heap,
                                 auto /*flags*/, const void* /*description*/, auto start,
                                 const auto&... rest) {
    ResourceState& resource = add_resource(device.capture, made_by(rest...));
    set_start(resource, start);
    resource.is_mappable = is_mappable(*heap);
};

constexpr auto on_placed = [](DeviceState& device, ID3D12Heap* heap, UINT64 offset,
                              const void* /*description*/, auto start, const auto&... rest) {
    ResourceState& resource = add_resource(device.capture, made_by(rest...));
    set_start(resource, start);
    resource.heap = shared(Registry::get().find<HeapState>(heap));
    if (resource.heap) {
        D3D12_RESOURCE_ALLOCATION_INFO room{};
        BARRIER_COM(device.capture->device, GetResourceAllocationInfo, &room, 0, 1,
                    &resource.description);
        resource.placement = {
            offset, std::min(room.SizeInBytes, resource.heap->description.SizeInBytes - offset)};
        resource.is_mappable = is_mappable(resource.heap->description.Properties);
    }
};

// It counts as whole. The mapping of its tiles is listed as unsupported.
constexpr auto on_reserved = [](DeviceState& device, const void* /*description*/, auto start,
                                const auto&... rest) {
    set_start(add_resource(device.capture, made_by(rest...)), start);
};

constexpr auto on_heap = [](DeviceState& device, const D3D12_HEAP_DESC* description,
                            const auto&... rest) {
    add_child<HeapState>(device, made_by(rest...)).description = *description;
};

constexpr auto on_list = [](DeviceState& device, UINT /*node*/, D3D12_COMMAND_LIST_TYPE type,
                            const auto& third, const auto& fourth, const auto&... rest) {
    void* const list = made_by(fourth, rest...);
    if (type > D3D12_COMMAND_LIST_TYPE_COPY) {
        return;
    }
    auto& state = add_child<ListState>(device, list);
    hook_list(list);
    if constexpr (std::is_pointer_v<std::decay_t<decltype(third)>>) {
        start_list(state, fourth);
    }
};

void on_queue(DeviceState& device, const D3D12_COMMAND_QUEUE_DESC& description, void* native) {
    if (description.Type > D3D12_COMMAND_LIST_TYPE_COPY) {
        device.capture->list_unsupported("CreateCommandQueue (for video)");
        return;
    }
    auto& queue = add_child<QueueState>(device, native);
    queue.native = static_cast<ID3D12CommandQueue*>(native);
    queue.kind = description.Type == D3D12_COMMAND_LIST_TYPE_COPY      ? QueueKind::Transfer
                 : description.Type == D3D12_COMMAND_LIST_TYPE_COMPUTE ? QueueKind::Compute
                                                                       : QueueKind::Graphics;
    hook_queue(queue.native);
}

constexpr auto on_any_queue = [](DeviceState& device, const D3D12_COMMAND_QUEUE_DESC* description,
                                 const auto&... rest) {
    on_queue(device, *description, made_by(rest...));
};

void on_query_heap(QueryHeapState& heap, const D3D12_QUERY_HEAP_DESC& description) {
    constexpr auto all_of_direct3d = static_cast<QueryPipelineStatistic>((1U << 11U) - 1);
    switch (description.Type) {
    case D3D12_QUERY_HEAP_TYPE_OCCLUSION: heap.pool.type = QueryType::Occlusion; break;
    case D3D12_QUERY_HEAP_TYPE_TIMESTAMP:
    case D3D12_QUERY_HEAP_TYPE_COPY_QUEUE_TIMESTAMP: heap.pool.type = QueryType::Timestamp; break;
    case D3D12_QUERY_HEAP_TYPE_PIPELINE_STATISTICS:
        heap.pool = {.type = QueryType::PipelineStatistics, .statistics = all_of_direct3d};
        break;
    default: heap.fault = "queries of type " + std::to_string(description.Type);
    }
    heap.pool.count = description.Count;
}

void on_command_signature(CommandSignatureState& signature,
                          const D3D12_COMMAND_SIGNATURE_DESC& description) {
    signature.stride = description.ByteStride;
    signature.type = description.pArgumentDescs[0].Type;
    if (description.NumArgumentDescs != 1 ||
        signature.type > D3D12_INDIRECT_ARGUMENT_TYPE_DISPATCH) {
        signature.fault = "arguments that change bindings, or start rays or meshes";
    }
}

void hook_memory(ID3D12Device* device) {
    void* const device4 = interface_of<ID3D12Device4>(device);
    void* const device8 = interface_of<ID3D12Device8>(device);
    void* const device10 = interface_of<ID3D12Device10>(device);
    hook_success<&Device10::CreateHeap, DeviceState>(device, on_heap);
    hook_success<&Device10::CreateHeap1, DeviceState>(device4, on_heap);
    hook_success<&Device10::CreateCommittedResource, DeviceState>(device, on_committed);
    hook_success<&Device10::CreateCommittedResource1, DeviceState>(device4, on_committed);
    hook_success<&Device10::CreateCommittedResource2, DeviceState>(device8, on_committed);
    hook_success<&Device10::CreateCommittedResource3, DeviceState>(device10, on_committed);
    hook_success<&Device10::CreatePlacedResource, DeviceState>(device, on_placed);
    hook_success<&Device10::CreatePlacedResource1, DeviceState>(device8, on_placed);
    hook_success<&Device10::CreatePlacedResource2, DeviceState>(device10, on_placed);
    hook_success<&Device10::CreateReservedResource, DeviceState>(device, on_reserved);
    hook_success<&Device10::CreateReservedResource1, DeviceState>(device4, on_reserved);
    hook_success<&Device10::CreateReservedResource2, DeviceState>(device10, on_reserved);
    constexpr auto on_shared = [](DeviceState& owner, const auto&... /*arguments*/) {
        owner.capture->list_unsupported("memory or a fence that is shared with others");
    };
    void* const device3 = interface_of<ID3D12Device3>(device);
    hook_success<&Device10::OpenSharedHandle, DeviceState>(device, on_shared);
    hook_success<&Device10::OpenExistingHeapFromAddress, DeviceState>(device3, on_shared);
    hook_success<&Device10::OpenExistingHeapFromFileMapping, DeviceState>(device3, on_shared);
}

} // namespace

ResourceState& add_resource(const std::shared_ptr<Capture>& capture, void* native,
                            bool is_presentable) {
    auto& resource = Registry::get().add<ResourceState>(native, capture);
    resource.native = static_cast<ID3D12Resource*>(native);
    BARRIER_COM(resource.native, GetDesc, &resource.description);
    if (!resource.is_buffer()) {
        noting_fault(resource.fault, [&] { resource.image = image_of(resource.description); });
        resource.image.presentable = resource.image.opaque = is_presentable;
    }
    capture->add(resource);
    hook_names(native);
    hook_resource(resource.native);
    return resource;
}

void hook_device(ID3D12Device* device) {
    hook_memory(device);
    hook_descriptors(device);
    hook_pipelines(device);
    hook_success<&Device10::CreateCommandQueue, DeviceState>(device, on_any_queue);
    hook_success<&Device10::CreateCommandQueue1, DeviceState>(interface_of<ID3D12Device9>(device),
                                                              on_any_queue);
    hook_success<&Device10::CreateCommandList, DeviceState>(device, on_list);
    hook_success<&Device10::CreateCommandList1, DeviceState>(interface_of<ID3D12Device4>(device),
                                                             on_list);
    hook_success<&Device10::CreateFence, DeviceState>(
        device, [](DeviceState& owner, UINT64 value, const auto&... rest) {
            auto& fence = Registry::get().add<FenceState>(made_by(rest...), owner.capture);
            fence.native = static_cast<ID3D12Fence*>(made_by(rest...));
            fence.timeline = owner.capture->recorder.create_timeline(value, owner.capture->site());
            hook_fence(fence.native);
        });
    hook_success<&Device10::SetEventOnMultipleFenceCompletion, DeviceState>(
        interface_of<ID3D12Device1>(device),
        [](DeviceState& owner, ID3D12Fence* const* fences, const UINT64* values, UINT count,
           const auto&... /*rest*/) {
            for (UINT index = 0; index < count; ++index) {
                if (auto* fence = Registry::get().find<FenceState>(fences[index])) {
                    await(*fence, values[index]);
                }
            }
            record_reached_waits(*owner.capture);
        });
    hook_success<&Device10::CreateQueryHeap, DeviceState>(
        device,
        [](DeviceState& owner, const D3D12_QUERY_HEAP_DESC* description, const auto&... rest) {
            on_query_heap(add_child<QueryHeapState>(owner, made_by(rest...)), *description);
        });
    hook_success<&Device10::CreateCommandSignature, DeviceState>(
        device, [](DeviceState& owner, const D3D12_COMMAND_SIGNATURE_DESC* description,
                   const auto&... rest) {
            on_command_signature(add_child<CommandSignatureState>(owner, made_by(rest...)),
                                 *description);
        });
}

} // namespace barrier::interposer
