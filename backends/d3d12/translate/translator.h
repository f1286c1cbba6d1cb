// Turns commands into steps, with no device. Whatever Direct3D 12 can't do in one call goes through
// a scratch resource or a shader; what it can't do at all becomes a Refused step.
#pragma once

#include <set>

#include "backends/d3d12/translate/steps.h"
#include "backends/d3d12/translate/tables.h"
#include "sync/uses/uses.h"

namespace barrier::backends::d3d12 {

class Translator {
public:
    Translator(const Objects& objects, Resources& resources, bool legacy)
        : objects_(objects), resources_(resources), legacy_(legacy) {}

    std::vector<Step> translate(std::span<const Command* const> commands);

    std::vector<Step> zero(Bytes fresh);
    std::vector<Step> write(const HostWrite& write);
    std::vector<Step> write(const HostImageWrite& write);
    std::vector<Step> read(BufferId buffer, std::span<const ByteRange> ranges,
                           std::shared_ptr<Delivery> to);
    std::vector<Step> read(ImageId image, const ImageLayers& layers, std::shared_ptr<Delivery> to);

    void apply(const HostSetEvent& event);
    void apply(const HostResetQueries& reset) {
        add(ResetQueries{reset.pool, reset.first, reset.count});
    }
    void apply(const Retire& retire);

private:
    // translator.cpp
    void add_command(const Command& command);
    void emit(StepAction action, std::vector<Touch> touches = {});
    std::vector<Step> take();
    void add(const Barrier& barrier);
    void add(const SetEvent& set) { set_events_.insert(set.event); }
    void add(const ResetEvent& reset) { set_events_.erase(reset.event); }
    void add(const WaitEvent& wait);
    void add(const BeginLabel& label) { emit(Label{Label::Begin, label.name}); }
    void add(const EndLabel& /*end*/) { emit(Label{Label::End}); }
    void add(const InsertLabel& label) { emit(Label{Label::Insert, label.name}); }
    void add(const Unsupported& /*left out*/) {}
    void add(const ResetQueries& reset);
    void add(const BeginQuery& begin);
    void add(const EndQuery& end) { end_query(end.pool, end.query); }
    void add(const WriteTimestamp& stamp) { end_query(stamp.pool, stamp.query); }
    void add(const CopyQueryResults& copy);
    void end_query(QueryPoolId pool, std::uint32_t query);
    const QueryPool& query_pool(QueryPoolId id) const;

    // transfers.cpp
    void add(const CopyBuffer& copy);
    void add(const FillBuffer& fill);
    void add(const UpdateBuffer& update);
    void add(const CopyBufferToImage& copy);
    void add(const CopyImageToBuffer& copy);
    void add(const CopyImage& copy);
    void upload(Bytes to, std::span<const std::uint8_t> bytes);
    void copy_bytes(const Resource& from, const Resource& to, std::vector<BufferCopy> regions);
    void copy_texels(const Texels& from, const Texels& to, Extent3 extent);
    void copy_rows(const Resource& buffer, const Resource& texture, const BufferImageCopy& region,
                   bool to_texture);
    void copy_depth_rows(const Resource& buffer, const Resource& texture,
                         const BufferImageCopy& region, bool to_texture);
    void copy_region(const Resource& from, const Resource& to, const ImageCopy& region);
    Bytes snapshot(Bytes bytes);
    const Resource& snapshot(const Resource& texture);

    // targets.cpp
    void add(const BeginPass& pass);
    void add(const EndPass& end);
    void add(const ClearAttachments& clear);
    void add(const ClearImage& clear);
    void add(const BlitImage& blit);
    void add(const ResolveImage& resolve);
    TextureView view(ImageViewId id);
    TextureView target(ImageViewId id, Aspect aspect);
    void clear(TextureView view, ClearValue value, Rect rect);
    void clear(const Resource& texture, const ImageRange& range, ClearValue value);
    void resolve(const TextureView& from, const TextureView& to, Offset3 from_corner, Rect rect,
                 ResolveMode mode);
    void blit(Blit blit);

    // shaders.cpp
    /// A touch, and where to put a copy of the resource if the command can't read it in place.
    struct Input {
        Touch touch;
        Bytes* bytes = nullptr;
        TextureView* view = nullptr;
    };
    void add(const Dispatch& dispatch);
    void add(const Draw& draw);
    void add_draw(const Draw& draw, std::uint32_t index, std::uint32_t count);
    void add_geometry(DrawCall& call, std::vector<Input>& inputs);
    void add_targets(DrawCall& call, std::vector<Input>& inputs);
    const PipelineSlots& slots_of(const Bindings& bindings);
    const BindGroup& group_of(const Bindings& bindings, std::uint32_t set) const;
    const DescriptorTable& table_of(const Bindings& bindings, std::uint32_t set,
                                    std::uint32_t binding);
    void bind(const Bindings& bindings, ShaderRun& run, std::vector<Input>& inputs);
    Bound find_bound(const Bindings& bindings, Slot slot, const TableSizes& tables);
    void add_arguments(const Indirect& indirect, std::uint32_t size, ShaderRun& run,
                       std::vector<Input>& inputs);
    std::vector<Touch> separate(std::vector<Input>& inputs);

    // refused.cpp
    void add_refused(const Command& command, const std::string& reason);

    const Objects& objects_;
    sync::UseFinder use_finder_{objects_};
    Resources& resources_;
    bool legacy_;
    std::vector<Step> steps_;
    std::uint32_t position_ = 0;
    std::unordered_map<PipelineId, std::map<TableSizes, PipelineSlots>> pipelines_;
    /// By group and binding.
    std::unordered_map<BindGroupId, std::map<std::uint32_t, DescriptorTable>> tables_;
    std::set<EventId> set_events_;
    std::map<QueryPoolId, std::set<std::uint32_t>> ended_queries_;
    const BeginPass* pass_ = nullptr;
    Targets targets_;
};

/// One aspect of one slice of a mip, as a blit reads or writes it.
TextureView slice_view(const Resource& texture, Aspect aspect, std::uint32_t mip,
                       std::uint32_t slice);

} // namespace barrier::backends::d3d12
