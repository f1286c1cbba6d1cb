// Gives the calls of command lists to the Recorder, when they are executed.
#pragma once

#include "capture/d3d12/objects/registry.h"
#include "capture/d3d12/play/mapped.h"

namespace barrier::interposer {

/// What a list has set for its graphics or its compute root signature.
struct RootArguments {
    ID3D12RootSignature* signature = nullptr;
    /// A table's handle or a buffer's address, by parameter.
    std::array<UINT64, D3D12_MAX_ROOT_COST> values{};
    std::array<std::uint32_t, D3D12_MAX_ROOT_COST> constants{};
};

struct ListSettings {
    ID3D12PipelineState* pipeline = nullptr;
    RootArguments graphics;
    RootArguments compute;
    std::vector<ID3D12DescriptorHeap*> heaps;
    D3D_PRIMITIVE_TOPOLOGY topology{};
    std::array<D3D12_VERTEX_BUFFER_VIEW, D3D12_IA_VERTEX_INPUT_RESOURCE_SLOT_COUNT> vertices{};
    D3D12_INDEX_BUFFER_VIEW indices{};
    std::vector<SharedView> colors;
    SharedView depth;
    DynamicState dynamic{.blend_constants = {1, 1, 1, 1}};
    /// What makes draws and dispatches such that a trace can't express them, by the call that set
    /// it.
    std::set<std::string> unknown_modes;
};

struct PassTarget {
    SharedView view;
    D3D12_RENDER_PASS_BEGINNING_ACCESS begin;
    D3D12_RENDER_PASS_ENDING_ACCESS_TYPE end;
    ID3D12Resource* resolved = nullptr;
    std::vector<D3D12_RENDER_PASS_ENDING_ACCESS_RESOLVE_SUBRESOURCE_PARAMETERS> resolved_parts;
    bool averages = true;
};

/// One call of ExecuteCommandLists. The functions for single commands throw BadInput.
class Player {
public:
    Player(Capture& capture, QueueState& queue, std::string_view name);

    void play(const ListState& list);
    void submit();

    ListSettings settings;

    // player.cpp
    void bundle(ID3D12GraphicsCommandList* list);
    void legacy_barriers(const std::vector<D3D12_RESOURCE_BARRIER>& entries);
    void enhanced_barriers(const std::vector<D3D12_BARRIER_GROUP>& groups);
    void begin_label(const std::string& name);
    void end_label();
    void insert_label(const std::string& name) { commands_.insert_label(name, site_); }
    void begin_query(ID3D12QueryHeap* heap, D3D12_QUERY_TYPE type, UINT index);
    void end_query(ID3D12QueryHeap* heap, D3D12_QUERY_TYPE type, UINT index);
    void resolve_queries(ID3D12QueryHeap* heap, D3D12_QUERY_TYPE type, UINT first, UINT count,
                         ID3D12Resource* to, UINT64 offset);

    // work.cpp
    void draw(UINT vertices, UINT instances, UINT first, UINT first_instance);
    void draw_indexed(UINT indices, UINT instances, UINT first, INT vertex_offset,
                      UINT first_instance);
    void dispatch(UINT x, UINT y, UINT z);
    void indirect(ID3D12CommandSignature* signature, UINT most, ID3D12Resource* arguments,
                  UINT64 offset, ID3D12Resource* counter, UINT64 counter_offset);

    // bindings.cpp
    void set_root_constants(RootArguments& root, UINT parameter, UINT first,
                            std::span<const std::uint32_t> values);

    // targets.cpp
    void begin_pass(const std::vector<PassTarget>& colors, const PassTarget& depth,
                    const PassTarget& stencil, D3D12_RENDER_PASS_FLAGS flags);
    void end_pass();
    void clear_color(const SharedView& view, Color color, const std::vector<D3D12_RECT>& rects);
    void clear_depth(const SharedView& view, D3D12_CLEAR_FLAGS flags, float depth, UINT8 stencil,
                     const std::vector<D3D12_RECT>& rects);
    void clear_unordered(const SharedView& view, ClearValue value, bool as_bits,
                         const std::vector<D3D12_RECT>& rects);
    void discard(ID3D12Resource* resource, UINT first, UINT count);

    // copies.cpp
    void copy_buffer(ID3D12Resource* to, UINT64 to_offset, ID3D12Resource* from, UINT64 from_offset,
                     UINT64 size);
    void copy_texture(const D3D12_TEXTURE_COPY_LOCATION& to, Offset3 corner,
                      const D3D12_TEXTURE_COPY_LOCATION& from, const std::optional<D3D12_BOX>& box);
    void copy_resource(ID3D12Resource* to, ID3D12Resource* from);
    void resolve(ID3D12Resource* to, UINT to_index, Offset3 corner, ID3D12Resource* from,
                 UINT from_index, const std::optional<D3D12_RECT>& rect);
    void write_word(D3D12_GPU_VIRTUAL_ADDRESS address, std::uint32_t value);

private:
    enum class Touch : std::uint8_t { Reads, Writes, Measures };

    void play(const ListState::Call& call);
    [[nodiscard]] ResourceState& resource(ID3D12Resource* native) const {
        return registry_.need<ResourceState>(native);
    }
    /// Each notes what the submission does to mappable memory. The size is cut to the buffer's.
    BufferSlice bytes(ResourceState& buffer, std::uint64_t offset, std::uint64_t size, Touch touch);
    BufferSlice bytes_at(D3D12_GPU_VIRTUAL_ADDRESS address, std::uint64_t size, Touch touch);
    ImageSlice slice(const SharedView& view);
    /// Barriers name resources by pointer, which the Recorder must know by then. Null is allowed.
    void define(ID3D12Resource* native);
    QueryPoolId pool(ID3D12QueryHeap* heap);

    const PipelineState::Variant& use_pipeline(RootArguments& root, bool draws);
    void prepare_draw(bool indexed);
    void bind(const PipelineState::Variant& pipeline, const RootArguments& root);
    void add_bindings(const recording::RegisterSlot& wanted, const RootArguments& root,
                      std::vector<Binding>& bindings);
    Binding binding_of(const View* view, const recording::RegisterSlot& wanted);
    /// From there to the last one that has been written.
    [[nodiscard]] std::span<const SharedView> descriptors(UINT64 table, std::uint64_t offset) const;
    [[nodiscard]] std::uint32_t table_size(const PipelineState::Variant& pipeline,
                                           const RootArguments& root) const;
    [[nodiscard]] const RootLayout& layout_of(const RootArguments& root) const {
        return *registry_.need<RootSignatureState>(root.signature).layout;
    }
    void copy_rows(ResourceState& buffer, const D3D12_PLACED_SUBRESOURCE_FOOTPRINT& place,
                   Offset3 in_buffer, ResourceState& texture, BufferImageCopy region,
                   bool to_texture);

    Registry& registry_ = Registry::get();
    Capture& capture_;
    d3d12::CommandList commands_;
    Site site_;
    BufferRanges reads_;
    BufferRanges writes_;
    std::size_t open_labels_ = 0;
    std::size_t labels_in_pass_ = 0;
    bool is_in_pass_ = false;
    /// What the Recorder was last given.
    std::optional<std::pair<std::vector<SharedView>, SharedView>> targets_;
    std::pair<PipelineId, decltype(RootArguments::values)> bound_;
    /// The endless tables of a pipeline, by where they start.
    std::map<std::pair<PipelineId, std::vector<UINT64>>, ResourceSet> tables_;
};

} // namespace barrier::interposer
