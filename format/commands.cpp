#include "format/commands.h"

#include <array>

namespace barrier {
namespace command_rows {

using Kind = CommandKind;
using enum PassPlace;
using QueueKind::Compute;
using QueueKind::Graphics;
constexpr QueueKind any_queue = QueueKind::Transfer;

template <class Op> struct Row {
    const char* name;
    Kind kind;
    PassPlace place;
    QueueKind least_queue;
    Stage stages{};
};

/// Takes exactly one row for each member of Operation, in the schema's order.
template <class Variant> struct Table;
template <class... Op> struct Table<std::variant<Op...>> {
    constexpr Table(Row<Op>... row)
        : rows{CommandTraits{row.name, row.kind, row.place, row.least_queue, row.stages}...} {}
    std::array<CommandTraits, sizeof...(Op)> rows;
};

constexpr Table<Operation> table{
    Row<Barrier>{"barrier", Kind::Synchronization, Anywhere, any_queue},
    Row<SetEvent>{"event set", Kind::Synchronization, Anywhere, any_queue},
    Row<ResetEvent>{"event reset", Kind::Synchronization, Anywhere, any_queue},
    Row<WaitEvent>{"event wait", Kind::Synchronization, Anywhere, any_queue},
    Row<BeginPass>{"start of a pass", Kind::Pass, Outside, Graphics, Stage::AllGraphics},
    Row<EndPass>{"end of a pass", Kind::Pass, Inside, Graphics, Stage::AllGraphics},
    Row<Draw>{"draw", Kind::Draw, Inside, Graphics, Stage::AllGraphics},
    Row<ClearAttachments>{"attachment clear", Kind::Draw, Inside, Graphics, Stage::AllGraphics},
    Row<Dispatch>{"dispatch", Kind::Dispatch, Outside, Compute, Stage::ComputeShader},
    Row<CopyBuffer>{"buffer copy", Kind::Transfer, Outside, any_queue, Stage::Copy},
    Row<FillBuffer>{"buffer fill", Kind::Transfer, Outside, any_queue, Stage::Clear},
    Row<UpdateBuffer>{"buffer update", Kind::Transfer, Outside, any_queue, Stage::Clear},
    Row<CopyBufferToImage>{"copy to image", Kind::Transfer, Outside, any_queue, Stage::Copy},
    Row<CopyImageToBuffer>{"copy from image", Kind::Transfer, Outside, any_queue, Stage::Copy},
    Row<CopyImage>{"image copy", Kind::Transfer, Outside, any_queue, Stage::Copy},
    Row<ResolveImage>{"resolve", Kind::Transfer, Outside, any_queue, Stage::Resolve},
    Row<BlitImage>{"blit", Kind::Transfer, Outside, any_queue, Stage::Blit},
    Row<ClearImage>{"image clear", Kind::Transfer, Outside, any_queue, Stage::Clear},
    Row<BeginLabel>{"start of a label", Kind::Label, Anywhere, any_queue},
    Row<EndLabel>{"end of a label", Kind::Label, Anywhere, any_queue},
    Row<InsertLabel>{"label", Kind::Label, Anywhere, any_queue},
    Row<ResetQueries>{"query reset", Kind::Query, Anywhere, any_queue},
    Row<BeginQuery>{"start of a query", Kind::Query, Anywhere, any_queue},
    Row<EndQuery>{"end of a query", Kind::Query, Anywhere, any_queue},
    Row<WriteTimestamp>{"timestamp", Kind::Query, Anywhere, any_queue},
    Row<CopyQueryResults>{"query copy", Kind::Query, Anywhere, any_queue, Stage::Copy},
    Row<Unsupported>{"command", Kind::Unknown, Anywhere, any_queue, Stage::AllCommands},
    Row<TraceRays>{"ray dispatch", Kind::Dispatch, Outside, Compute, Stage::RayTracingShader},
    Row<BuildStructure>{"structure build", Kind::Structure, Outside, Compute,
                        Stage::AccelerationStructureBuild},
    Row<CopyStructure>{"structure copy", Kind::Structure, Outside, Compute,
                       Stage::AccelerationStructureCopy},
    Row<QueryStructures>{"structure query", Kind::Structure, Outside, Compute,
                         Stage::AccelerationStructureCopy},
    Row<BeginFeedback>{"start of transform feedback", Kind::Transfer, Inside, Graphics,
                       Stage::TransformFeedback},
    Row<EndFeedback>{"end of transform feedback", Kind::Transfer, Inside, Graphics,
                     Stage::TransformFeedback},
};

} // namespace command_rows

const CommandTraits& traits(const Operation& op) { return command_rows::table.rows[op.index()]; }

const Bindings* bindings_of(const Operation& op) {
    if (const auto* draw = std::get_if<Draw>(&op)) {
        return &draw->bindings;
    }
    if (const auto* dispatch = std::get_if<Dispatch>(&op)) {
        return &dispatch->bindings;
    }
    const auto* rays = std::get_if<TraceRays>(&op);
    return rays != nullptr ? &rays->bindings : nullptr;
}

const Condition* condition_of(const Operation& op) {
    const Condition* condition = nullptr;
    if (const auto* draw = std::get_if<Draw>(&op)) {
        condition = &draw->condition;
    } else if (const auto* dispatch = std::get_if<Dispatch>(&op)) {
        condition = &dispatch->condition;
    } else if (const auto* clear = std::get_if<ClearAttachments>(&op)) {
        condition = &clear->condition;
    }
    return condition != nullptr && condition->buffer != BufferId::None ? condition : nullptr;
}

} // namespace barrier
