// Records steps and barriers into one command list.
#pragma once

#include "backends/d3d12/device/batch.h"
#include "backends/d3d12/device/pipelines.h"
#include "backends/d3d12/device/views.h"

namespace barrier::backends::d3d12 {

struct Delivery {
    MappedBuffer buffer;
    FenceValues done_at;
};

/// What the command lists of one replay share.
struct DeviceObjects {
    DeviceObjects(const Device& of_device, Pipelines& made, const Objects& of_trace)
        : device(of_device), pipelines(made), objects(of_trace) {}

    const Device& device;
    Pipelines& pipelines;
    const Objects& objects;
    Memory memory{device};
    Views views{device, memory};
    /// A command list copies these descriptors, so one set serves all.
    DescriptorHeap colors{device, D3D12_DESCRIPTOR_HEAP_TYPE_RTV,
                          D3D12_SIMULTANEOUS_RENDER_TARGET_COUNT};
    DescriptorHeap depth{device, D3D12_DESCRIPTOR_HEAP_TYPE_DSV, 1};
    std::unordered_map<QueryPoolId, Com<ID3D12QueryHeap>> query_heaps;
};

class Encoder {
public:
    Encoder(DeviceObjects& shared, Batch& batch)
        : shared_(shared), memory_(shared.memory), batch_(batch), list_(*batch.list()) {}

    // encoder.cpp
    void encode(const BarrierCall& call);
    void encode(const Step& step);
    void close();

private:
    void add(const TraceBarrier& /*already lowered*/) {}
    void add(const HandOver& /*only barriers*/) {}
    void add(const Refused& refused);
    void add(const Upload& upload);
    void add(const Download& download);
    void add(const CopyBytes& copy);
    void add(const CopyTexels& copy);
    void add(const CopyWhole& copy);
    void add(const Resolve& resolve);
    void add(const Discard& discard);
    void add(const Query& query);
    void add(const Label& label);

    // encoder_shaders.cpp
    void add(const ClearTarget& clear);
    void add(const Blit& blit);
    void add(const DispatchCall& call);
    void add(const DrawCall& call);
    void set_targets(const Targets& targets);
    void set_geometry(const DrawCall& call, const RenderState& state);
    void bind(const ShaderRun& run, ReadyPipeline pipeline, std::array<std::uint32_t, 4> system);
    D3D12_GPU_DESCRIPTOR_HANDLE write_views(const ShaderRun& run, std::size_t stage,
                                            std::array<std::uint32_t, 4> system);
    void write_view(const Slot& slot, const Bound& bound, Views::Handle to);
    void bind_native(const ShaderRun& run);
    D3D12_GPU_DESCRIPTOR_HANDLE write_samplers(const std::vector<const Sampler*>& samplers);
    void write_constants(std::span<const std::byte> bytes, std::uint64_t size, Views::Handle to);
    void run_indirect(const IndirectArguments& arguments, D3D12_INDIRECT_ARGUMENT_TYPE type);

    DeviceObjects& shared_;
    Memory& memory_;
    Batch& batch_;
    ID3D12GraphicsCommandList& list_;
    std::optional<Targets> targets_;
    ID3D12PipelineState* state_ = nullptr;
    std::size_t open_labels_ = 0;
};

} // namespace barrier::backends::d3d12
