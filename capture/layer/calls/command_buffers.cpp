// The life of a command buffer, and how it becomes command lists.
#include "capture/layer/state/capture.h"
#include "format/error.h"

namespace barrier::layer {
namespace {

constexpr std::size_t commands_in_a_piece = 2048;

/// The trace's ids for the entries of a piece's tables.
struct PieceIds {
    const ObjectId* sets;
    const ObjectId* render_states;
    const ObjectId* dynamic_states;
    const ObjectId* geometries;
    const ObjectId* end;

    PieceIds(const Piece& piece, const ObjectId* first)
        : sets(first), render_states(sets + piece.sets.size()),
          dynamic_states(render_states + piece.render_states.size()),
          geometries(dynamic_states + piece.dynamic_states.size()),
          end(geometries + piece.geometries.size()) {}

    template <Id I> static void replace(I& id, const ObjectId* table) {
        if (id != I::None) {
            id = static_cast<I>(table[raw(id) - 1]);
        }
    }

    void apply(Bindings& bindings) const {
        for (BindGroupId& group : bindings.groups) {
            replace(group, sets);
        }
    }

    void apply(Operation& operation) const {
        if (auto* draw = std::get_if<Draw>(&operation)) {
            apply(draw->bindings);
            replace(draw->state, render_states);
            replace(draw->dynamic, dynamic_states);
            replace(draw->geometry, geometries);
        } else if (auto* dispatch = std::get_if<Dispatch>(&operation)) {
            apply(dispatch->bindings);
        } else if (auto* rays = std::get_if<TraceRays>(&operation)) {
            apply(rays->bindings);
        }
    }
};

void share_values(Capture& capture, Piece& piece, std::vector<ObjectId>& ids) {
    for (const auto& set : piece.sets) {
        ids.push_back(object_id(snapshot(capture, *set)));
    }
    const auto share_all = [&](auto& table) {
        for (auto& entry : table) {
            ids.push_back(object_id(entry.id(capture.builder)));
        }
    };
    share_all(piece.render_states);
    share_all(piece.dynamic_states);
    share_all(piece.geometries);
    follow_descriptor_upload(capture, piece);
}

/// What commands may touch beyond their uses.
struct Unnoted {
    bool addresses = false;
    bool anything = false;
};

void note_uses(Capture& capture, const Command& command, Touches& touches, Unnoted& unnoted) {
    if (const auto* barrier = std::get_if<Barrier>(&command.op)) {
        capture.host_memory.note(touches, *barrier);
    } else if (const auto* wait = std::get_if<WaitEvent>(&command.op)) {
        capture.host_memory.note(touches, wait->barrier);
    } else if (std::holds_alternative<Unsupported>(command.op)) {
        unnoted.anything = true;
    } else {
        try {
            for (const sync::Use& use : capture.file.use_finder().uses(command)) {
                capture.host_memory.note(touches, use);
                if (!capture.descriptor_buffers.sizes.empty()) {
                    follow_descriptor_use(capture, use);
                }
            }
            capture.host_memory.note_uploads(touches, command.op, capture.file.objects());
            unnoted.addresses |= capture.file.use_finder().last_was_opaque();
        } catch (const BadInput&) {
            // A shader that we can't analyze is no reason to stop recording.
            unnoted.anything = true;
        }
    }
}

void set_condition(Operation& operation, const Condition& condition) {
    std::visit(
        [&](auto& op) {
            if constexpr (requires { op.condition; }) {
                op.condition = condition;
            }
        },
        operation);
}

void forget_command_buffer(Capture& capture, VkCommandBuffer handle) {
    if (CommandBuffer* recording = capture.commands.buffers.find(handle)) {
        recording->reset();
        capture.commands.buffers.erase(handle);
    }
}

} // namespace

void CommandBuffer::release_lists() {
    for (std::size_t i = 0; i < submitted.lists.size(); ++i) {
        capture->recent_lists.release(submitted.lists[i], submitted.list_sizes[i]);
    }
}

void CommandBuffer::reset() {
    release_lists();
    if (!pieces.empty()) {
        usual_commands_ = std::max(pieces.front()->commands.size(),
                                   submitted.list_sizes.empty() ? 0 : submitted.list_sizes.front());
    }
    for (const auto& part : pieces) {
        if (part.use_count() == 1) {
            capture->spare_bindings.salvage(part->commands);
        }
    }
    static_cast<Recorded&>(*this) = {};
}

Piece& CommandBuffer::piece() {
    if (open_piece == nullptr || open_piece->commands.size() >= commands_in_a_piece) {
        const bool is_long = open_piece != nullptr;
        open_piece = pieces.emplace_back(std::make_shared<Piece>()).get();
        open_piece->commands.reserve(is_long              ? commands_in_a_piece
                                     : pieces.size() == 1 ? usual_commands_
                                                          : 4);
        render_state = {};
        geometry = {};
        for (BindPoint* point : {&graphics, &compute, &rays}) {
            for (BoundSet& bound : point->sets) {
                bound.in_piece = {};
            }
        }
    }
    return *open_piece;
}

void CommandBuffer::complete(Command& command) {
    command.site = capture->site();
    if (condition.buffer != BufferId::None) {
        set_condition(command.op, condition);
    }
    if (uploads_descriptors(*capture, command.op)) {
        open_piece = nullptr;
    }
}

void CommandBuffer::unsupported(const char* call) { add(Unsupported{call}); }

BindPoint* CommandBuffer::bind_point(VkPipelineBindPoint which) {
    switch (which) {
    case VK_PIPELINE_BIND_POINT_GRAPHICS: return &graphics;
    case VK_PIPELINE_BIND_POINT_COMPUTE: return &compute;
    case VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR: return &rays;
    default: return nullptr;
    }
}

const Submitted& CommandBuffer::submit() {
    TraceBuilder& builder = capture->builder;
    std::vector<ObjectId> values;
    for (const auto& part : pieces) {
        share_values(*capture, *part, values);
    }
    if (submitted.touches && values == submitted.values &&
        submitted.addressed_objects == capture->addressed_objects &&
        std::all_of(submitted.lists.begin(), submitted.lists.end(),
                    [&](CommandListId list) { return builder.is_shared(list); })) {
        return submitted;
    }
    release_lists();
    submitted = {.values = std::move(values),
                 .touches = std::make_shared<Touches>(),
                 .addressed_objects = capture->addressed_objects};
    const ObjectId* next_value = submitted.values.data();
    Unnoted unnoted;
    for (const auto& part : pieces) {
        const PieceIds ids(*part, next_value);
        next_value = ids.end;
        CommandList list{.name = name};
        if (one_time && part.use_count() == 1) {
            list.commands = std::move(part->commands);
        } else {
            list.commands = part->commands;
        }
        for (Command& command : list.commands) {
            ids.apply(command.op);
            note_uses(*capture, command, *submitted.touches, unnoted);
        }
        submitted.list_sizes.push_back(list.commands.size());
        submitted.lists.push_back(builder.share_and_keep(list));
        capture->spare_bindings.salvage(list.commands);
        capture->recent_lists.reuse(submitted.lists.back());
    }
    if (unnoted.addresses) {
        capture->host_memory.note_all_addresses(*submitted.touches, capture->file.objects());
    }
    if (unnoted.anything) {
        capture->host_memory.note_reads_of_everything(*submitted.touches);
    }
    return submitted;
}

void allocate_command_buffers(Capture& capture, const VkCommandBufferAllocateInfo* info,
                              VkCommandBuffer* handles) {
    for (VkCommandBuffer handle : items(handles, info->commandBufferCount)) {
        capture.commands.buffers.add(handle, CommandBuffer(capture)).is_secondary =
            info->level == VK_COMMAND_BUFFER_LEVEL_SECONDARY;
        capture.commands.pools[info->commandPool].insert(handle);
    }
}

void free_command_buffers(Capture& capture, VkCommandPool pool, std::uint32_t count,
                          const VkCommandBuffer* handles) {
    for (VkCommandBuffer handle : items(handles, count)) {
        forget_command_buffer(capture, handle);
        capture.commands.pools[pool].erase(handle);
    }
}

void destroy_command_pool(Capture& capture, VkCommandPool pool) {
    for (VkCommandBuffer handle : capture.commands.pools[pool]) {
        forget_command_buffer(capture, handle);
    }
    capture.commands.pools.erase(pool);
}

void reset_command_pool(Capture& capture, VkCommandPool pool, VkCommandPoolResetFlags /*flags*/) {
    for (VkCommandBuffer handle : capture.commands.pools[pool]) {
        capture.commands.buffers.get(handle).reset();
    }
}

void reset_command_buffer(Capture& capture, VkCommandBuffer handle,
                          VkCommandBufferResetFlags /*flags*/) {
    capture.commands.buffers.get(handle).reset();
}

void begin_command_buffer(Capture& capture, VkCommandBuffer handle,
                          const VkCommandBufferBeginInfo* info) {
    CommandBuffer& recording = capture.commands.buffers.get(handle);
    recording.reset();
    recording.one_time = (info->flags & VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT) != 0 &&
                         (info->flags & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT) == 0;
    if (recording.is_secondary && info->pInheritanceInfo != nullptr &&
        (info->flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT) != 0) {
        inherit_local_reads(recording, info->pInheritanceInfo->pNext);
    }
}

void cmd_execute_commands(CommandBuffer& recording, std::uint32_t count,
                          const VkCommandBuffer* handles) {
    for (VkCommandBuffer handle : items(handles, count)) {
        const CommandBuffer& secondary = recording.capture->commands.buffers.get(handle);
        for (std::shared_ptr<Piece> piece : secondary.pieces) {
            if (recording.condition.buffer != BufferId::None) {
                piece = std::make_shared<Piece>(*piece);
                for (Command& command : piece->commands) {
                    set_condition(command.op, recording.condition);
                }
            }
            recording.pieces.push_back(std::move(piece));
        }
        const LocalReads& reads = secondary.local_reads;
        recording.local_reads.used_inputs.insert(reads.used_inputs.begin(),
                                                 reads.used_inputs.end());
        recording.local_reads.uses_own_indices |= reads.uses_own_indices;
        recording.ends_frame |= secondary.ends_frame;
        recording.waits_for_host |= secondary.waits_for_host;
        recording.queries.insert(recording.queries.end(), secondary.queries.begin(),
                                 secondary.queries.end());
    }
    recording.open_piece = nullptr;
}

void cmd_begin_conditional_rendering(CommandBuffer& recording,
                                     const VkConditionalRenderingBeginInfoEXT* info) {
    recording.condition = {recording.capture->resources.buffers.get(info->buffer).id,
                           (info->flags & VK_CONDITIONAL_RENDERING_INVERTED_BIT_EXT) != 0,
                           info->offset};
}

void cmd_end_conditional_rendering(CommandBuffer& recording) { recording.condition = {}; }

} // namespace barrier::layer
