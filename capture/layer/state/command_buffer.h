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

/// All that vkBeginCommandBuffer resets.
struct Recorded {
    bool one_time = false;
    bool waits_for_host = false; ///< through an event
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
};

class CommandBuffer : public Recorded {
public:
    explicit CommandBuffer(Capture& owner) : capture(&owner) {}

    void reset();

    /// The piece that the next command will go into.
    Piece& piece();
    void add(Operation&& operation);
    /// With a whole call stack, since engines issue all barriers from one wrapper.
    void add_synchronization(Operation&& operation);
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

private:
    void release_lists();
};

/// What a command at this bind point names. Without a pipeline that a trace can express, it adds
/// an unsupported command and returns nothing.
std::optional<Bindings> current_bindings(CommandBuffer& recording, BindPoint& point);

} // namespace barrier::layer
