// What is known of each of the program's objects. An object enters the trace at its first use, by
// when it has its name.
#pragma once

#include "capture/d3d12/objects/pipeline_state.h"
#include "capture/d3d12/objects/root_signature.h"
#include "capture/recorder/internal/pipeline_slots.h"
#include "format/ranges.h"

namespace barrier::interposer {

class Capture;
class Player;

struct Object : std::enable_shared_from_this<Object> {
    virtual ~Object() = default;

    std::shared_ptr<Capture> capture;
    std::string name;
    /// Why the trace can't have it, or empty. Each command that uses it is then listed.
    std::string fault;
};

struct DeviceState : Object {};

struct HeapState : Object {
    D3D12_HEAP_DESC description{};
    HeapId id{};
};

struct ResourceState : Object {
    [[nodiscard]] bool is_buffer() const {
        return description.Dimension == D3D12_RESOURCE_DIMENSION_BUFFER;
    }

    ID3D12Resource* native = nullptr;
    D3D12_RESOURCE_DESC description{};
    /// With no id until its first use.
    Image image;
    BufferId buffer{};
    D3D12_RESOURCE_STATES initial_state{};
    /// In place of that, if it was made for enhanced barriers.
    std::optional<D3D12_BARRIER_LAYOUT> initial_layout;
    std::shared_ptr<HeapState> heap;
    ByteRange placement{};
    D3D12_GPU_VIRTUAL_ADDRESS address = 0;
    bool is_mappable = false;

    /// Of a mappable buffer: what a replay would hold in the ranges that it knows.
    std::vector<std::uint8_t> shadow;
    RangeSet known;
    /// The last submission to write each range, until the host has seen it finish.
    RangeMap<std::pair<QueueId, std::uint64_t>> written;
    /// Where those were timestamps and the like, which no replay repeats.
    RangeSet unrepeatable;

    /// A back buffer that work has named since it was last presented.
    bool awaits_present = false;
};

/// What a descriptor holds. The resource's id is filled in when a command uses it.
struct View {
    std::weak_ptr<ResourceState> resource;
    /// Of a constant buffer, in place of the resource.
    D3D12_GPU_VIRTUAL_ADDRESS address = 0;
    Binding binding;
    std::weak_ptr<ResourceState> counter;
    Aspect read_only_aspects{};
    Sampler sampler;
    std::string fault;
};
/// Null for a null descriptor, and for one that was never written.
using SharedView = std::shared_ptr<const View>;

struct DescriptorHeapState : Object {
    SIZE_T cpu_start = 0;
    UINT64 gpu_start = 0;
    UINT step = 1;
    UINT size = 0;
    /// Up to the last that has been written.
    std::vector<SharedView> views;
};

struct RootSignatureState : Object {
    std::optional<RootLayout> layout;
};

struct PipelineState : Object {
    /// What a command list sets, and the trace's pipelines hold.
    using Key = std::tuple<D3D_PRIMITIVE_TOPOLOGY, std::vector<UINT>, std::uint32_t>;
    struct Variant {
        PipelineId id{};
        std::vector<recording::RegisterSlot> registers;
        std::vector<VertexBinding> vertex_bindings;
    };

    std::optional<PipelineRecipe> recipe;
    /// By topology, strides and the size of tables.
    std::map<Key, Variant> variants;
};

struct QueryHeapState : Object {
    QueryPool pool;
};

struct CommandSignatureState : Object {
    D3D12_INDIRECT_ARGUMENT_TYPE type{};
    UINT stride = 0;
};

struct FenceState : Object {
    SemaphoreId timeline{};
    /// The values that the program has asked to be told of, and that have not been seen yet.
    std::vector<UINT64> awaited;
    ID3D12Fence* native = nullptr;
};

struct QueueState : Object {
    ID3D12CommandQueue* native = nullptr;
    QueueKind kind{};
    QueueId id{};
};

/// Descriptors are read when a list runs, so its calls are kept as they were made until then.
struct ListState : Object {
    struct Call {
        const char* name;
        Site site;
        std::function<void(Player&)> play;
    };
    std::vector<Call> calls;
};

struct LibraryState : Object {};

} // namespace barrier::interposer
