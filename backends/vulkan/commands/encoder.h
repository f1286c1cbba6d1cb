// Turns the commands of one submission into one command buffer. encoder.cpp has passes, draws and
// dispatches; encoder_sync.cpp barriers, events and queries; encoder_transfers.cpp copies and
// clears; encoder_rays.cpp ray tracing; encoder_feedback.cpp transform feedback and conditions.
#pragma once

#include "backends/vulkan/commands/device_state.h"

namespace barrier::backends::vulkan {

struct LayoutChange {
    DeviceImage* image;
    ImageRange range;
    VkImageLayout layout;
};

struct Recording {
    std::shared_ptr<CommandBuffer> commands;
    /// Encoding has applied these; each further submission must apply them again.
    std::vector<LayoutChange> layout_changes;
    /// False if the command buffer rests on the state in which it was encoded.
    bool reusable = true;
    /// It reads the address table; it may note a miss there.
    bool translates = false;
    bool may_miss = false;
    std::vector<DeviceQueries*> queries;
    std::vector<DeviceEvent*> events;
    /// Events that it waits for, and that only the host can still set.
    std::vector<DeviceEvent*> awaited;
    /// Events that it sets, each with how many of those it waits for first.
    std::vector<std::pair<DeviceEvent*, std::size_t>> sets;
};

class Encoder {
public:
    Encoder(DeviceState& state, const Queue& queue, bool for_reuse);

    /// Call it once.
    Recording encode(std::span<const Command* const> commands);

private:
    enum class Purpose { Barrier, SetEvent, WaitEvent };

    struct BindPoint {
        const DevicePipeline* pipeline = nullptr;
        const DevicePipelineLayout* layout = nullptr;
        const Bindings* bindings = nullptr;
    };

    void add(const BeginPass& pass);
    void clear_new_views(const BeginPass& pass);
    void begin_pass(const BeginPass& pass);
    void add(const EndPass& end);
    void add(const Draw& draw);
    void add(const ClearAttachments& clear);
    void add(const Dispatch& dispatch);
    void add(const BeginLabel& label);
    void add(const EndLabel& label);
    void add(const InsertLabel& /*label*/) {}
    void add(const Unsupported& /*call*/) {}
    void bind(VkPipelineBindPoint point, const DevicePipeline& pipeline, const Bindings& bindings);
    void bind_groups(VkPipelineBindPoint point, VkPipelineLayout layout, const Bindings& bindings,
                     const Bindings* before);
    void bind(const Geometry& geometry);
    void draw_indirect(const Draw& draw);
    void draw_with_index(const Draw& first);
    void draw_meshes(const Draw& draw, const Pipeline& pipeline);

    void add(const BeginFeedback& begin);
    void add(const EndFeedback& end);
    /// Call it once the draw's pipeline is bound, which Vulkan allows only before.
    void start_feedback();
    void with_counters(PFN_vkCmdBeginTransformFeedbackEXT command,
                       const std::vector<BufferRange>& counters);
    void draw_from_feedback(const Draw& draw);
    [[nodiscard]] std::uint32_t stream(std::uint32_t index) const;
    void begin_condition(const Condition& condition);

    void add(const Barrier& barrier);
    void add(const SetEvent& set);
    void add(const ResetEvent& reset);
    void add(const WaitEvent& wait);
    void add(const ResetQueries& reset);
    void add(const BeginQuery& begin);
    void add(const EndQuery& end);
    void add(const WriteTimestamp& write);
    void add(const CopyQueryResults& copy);
    BarrierCall translate(const Barrier& barrier, Purpose purpose);
    [[nodiscard]] Dependency in_one_piece(Dependency dependency, Owners owners) const;
    [[nodiscard]] std::vector<PassShape::SelfDependency> in_pass(const Barrier& barrier,
                                                                 std::uint32_t view_mask) const;
    DeviceQueries& use_queries(QueryPoolId id);
    void mark_issued(QueryPoolId pool, std::uint32_t query);

    struct Relocation;
    void add(const TraceRays& rays);
    void add(const BuildStructure& build);
    void add(const CopyStructure& copy);
    void add(const QueryStructures& query);
    VkAccelerationStructureGeometryKHR geometry_of(const BuildInput& input);
    const DeviceStructure& built(StructureId id);
    DeviceStructure& to_build(StructureId id, bool top_level, std::uint64_t size);
    template <class F> void as_part_of(VkPipelineStageFlags2 stage, F&& relocations);
    // These return device addresses.
    std::uint64_t address(const BufferRange& range);
    std::uint64_t work_space(std::uint64_t size, VkBufferUsageFlags usage);
    std::uint64_t relocate(const Relocation& what, VkBufferUsageFlags usage);
    std::uint64_t relocate_instances(const BuildInput& input);

    void add(const CopyBuffer& copy);
    void add(const FillBuffer& fill);
    void add(const UpdateBuffer& update);
    void add(const CopyBufferToImage& copy);
    void add(const CopyImageToBuffer& copy);
    void add(const CopyImage& copy);
    void add(const ResolveImage& resolve);
    void add(const BlitImage& blit);
    void add(const ClearImage& clear);
    void require_own_format(ImageId id, std::span<const BufferImageCopy> regions);

    /// Throws Unavailable unless the queue can do work of this kind.
    void require_queue(QueueKind kind, std::string_view work) const;
    [[nodiscard]] std::uint32_t views() const;
    VkBuffer buffer(BufferId id) { return state_.resources.buffer(id).handle; }
    VkImage image(ImageId id) { return state_.resources.image(id).handle; }

    DeviceState& state_;
    const Queue& queue_;
    const DeviceQueue& device_queue_;
    const ScopeFilter scopes_;
    Recording recording_;
    VkCommandBuffer commands_;
    /// Those after the one that is being added.
    std::span<const Command* const> rest_;

    const DevicePass* pass_ = nullptr;
    BarrierCall after_pass_;
    const BeginFeedback* due_feedback_ = nullptr;
    bool in_feedback_ = false;
    BindPoint graphics_;
    BindPoint compute_;
    BindPoint rays_;
    /// Push constants are shared by all bind points.
    BindPoint pushed_;
    /// With whether the pipeline rasterizes.
    std::optional<std::pair<DynamicStateId, bool>> dynamic_;
    GeometryId geometry_{};
};

} // namespace barrier::backends::vulkan
