#pragma once

#include <array>

#include "capture/layer/memory/host_memory.h"
#include "capture/layer/state/state.h"

namespace barrier::layer {

class Capture;

/// Some thousand commands that become one CommandList. Until they are submitted, their ids of bind
/// groups, states and geometry count from 1 into the tables here.
struct Piece {
    std::vector<Command> commands;
    std::vector<std::shared_ptr<SetState>> sets;
    std::vector<Shareable<RenderState>> render_states;
    std::vector<Shareable<DynamicState>> dynamic_states;
    std::vector<Shareable<Geometry>> geometries;
};

/// What a command buffer was in its last submission.
struct Submitted {
    std::vector<ObjectId> values; ///< the ids behind the tables of all pieces
    std::vector<CommandListId> lists;
    std::vector<std::size_t> list_sizes;
    std::shared_ptr<Touches> touches;
    std::uint64_t addressed_objects = 0; ///< how many there had been, when `touches` was made
};

struct QueryUse {
    VkQueryPool pool;
    std::uint32_t query;
};

struct BoundSet {
    std::shared_ptr<SetState> set;
    std::vector<std::uint32_t> dynamic_offsets;
    bool pushed = false;
    BindGroupId in_piece{};
};

struct BindPoint {
    std::shared_ptr<PipelineState> pipeline;
    std::vector<BoundSet> sets;
    std::vector<std::uint8_t> constants;
};

struct PassInstance {
    std::shared_ptr<const RenderPassState> pass;
    std::vector<ViewState> views;
    std::vector<VkClearValue> clears;
    Rect area;
    std::uint32_t layers;
    std::uint32_t subpass;
};

/// How shaders reach the attachments of a pass that has no render pass object.
struct LocalReads {
    /// What an input attachment may be, besides the index of a colour attachment.
    static constexpr std::uint32_t depth = ~1U;
    static constexpr std::uint32_t stencil = ~2U;

    /// For each colour attachment, the location that writes it. Empty: its own index.
    std::vector<std::uint32_t> locations;
    /// By input attachment index. Nothing: each colour attachment under its own.
    std::optional<std::map<std::uint32_t, std::uint32_t>> inputs;
    /// Those that draws with input attachments have had, in this pass.
    std::map<std::uint32_t, std::uint32_t> used_inputs;
    bool uses_own_indices = false;
    /// Where its BeginPass is, in a primary command buffer.
    Piece* piece = nullptr;
    std::size_t position = 0;
};

/// All that vkBeginCommandBuffer resets.
struct Recorded {
    bool one_time = false;
    bool waits_for_host = false; ///< through an event
    bool ends_frame = false;     ///< by a label
    /// Pieces of secondary command buffers are shared with them.
    std::vector<std::shared_ptr<Piece>> pieces;
    Piece* open_piece = nullptr;
    std::vector<QueryUse> queries;
    Submitted submitted;

    BindPoint graphics;
    BindPoint compute;
    BindPoint rays;
    GraphicsState set_state;
    Geometry bound_geometry;
    /// What the last draw named, or None if it has changed since.
    RenderStateId render_state{};
    GeometryId geometry{};
    DynamicStateId dynamic_state{};
    bool geometry_is_indexed = false;
    PassInstance pass;
    LocalReads local_reads;
    ShaderObjects shader_objects;
    std::vector<BufferRange> feedback_targets;
    Condition condition;
    std::vector<VkDeviceAddress> descriptor_buffers;
};

class CommandBuffer : public Recorded {
public:
    explicit CommandBuffer(Capture& owner) : capture(&owner) {}

    void reset();

    /// The piece that the next command will go into.
    Piece& piece();
    template <class Op> void add(Op&& operation) {
        // Converted in its place, since a command is large.
        struct InPlace {
            Op&& operation;
            operator Command() const { return {std::forward<Op>(operation)}; }
        };
        complete(piece().commands.emplace_back(InPlace{std::forward<Op>(operation)}));
    }
    void unsupported(const char* call);

    /// Null for a bind point that isn't modelled.
    BindPoint* bind_point(VkPipelineBindPoint which);
    GraphicsState& change_state() {
        render_state = {};
        return set_state;
    }

    /// Writes the lists, with the descriptor sets as they are now, unless the trace has them.
    const Submitted& submit();

    Capture* capture;
    std::string name;
    bool is_secondary = false;

private:
    void complete(Command& command);
    void release_lists();

    /// Of the first piece of its last recording, which the next mostly resembles.
    std::size_t usual_commands_ = 4;
};

/// What a command at this bind point names. Without a pipeline that a trace can express, it adds
/// an unsupported command and returns nothing.
std::optional<Bindings> current_bindings(CommandBuffer& recording, BindPoint& point);

/// No buffer for a null handle.
BufferRange bound_range(Capture& capture, VkBuffer handle, VkDeviceSize offset, VkDeviceSize size);

void add_draw(CommandBuffer& recording, Draw&& draw);

/// The graphics pipeline as the pass's attachments are now mapped, whose inputs it also notes.
const std::shared_ptr<PipelineState>& mapped_pipeline(CommandBuffer& recording);
/// Takes the mapping that a secondary command buffer inherits.
void inherit_local_reads(CommandBuffer& recording, const void* chain);
/// Gives the pass that ends here the input attachments that its draws have had.
void add_local_reads(CommandBuffer& recording);

/// Calls `visit(bind_point)` for each that has one of the stages.
template <class F> void for_each_bind_point(VkShaderStageFlags stages, F&& visit) {
    if ((stages & (VK_SHADER_STAGE_ALL_GRAPHICS | VK_SHADER_STAGE_TASK_BIT_EXT |
                   VK_SHADER_STAGE_MESH_BIT_EXT)) != 0) {
        visit(VK_PIPELINE_BIND_POINT_GRAPHICS);
    }
    if ((stages & VK_SHADER_STAGE_COMPUTE_BIT) != 0) {
        visit(VK_PIPELINE_BIND_POINT_COMPUTE);
    }
    if ((stages & (VK_SHADER_STAGE_RAYGEN_BIT_KHR | VK_SHADER_STAGE_MISS_BIT_KHR |
                   VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR | VK_SHADER_STAGE_ANY_HIT_BIT_KHR |
                   VK_SHADER_STAGE_INTERSECTION_BIT_KHR | VK_SHADER_STAGE_CALLABLE_BIT_KHR)) != 0) {
        visit(VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR);
    }
}

} // namespace barrier::layer
