#include "sync/shuffle/units.h"

#include <algorithm>
#include <map>

#include "format/commands.h"

namespace barrier::sync {
namespace {

StageSet first_scope(Stage mask) { return source_stages(mask) & device_stages; }
StageSet second_scope(Stage mask) { return destination_stages(mask) & device_stages; }

StageSet argument_stage(const Indirect& indirect) {
    return indirect.buffer == BufferId::None ? 0 : named_stages(Stage::DrawIndirect);
}

/// For each command, whether it belongs to the same unit as the one before it.
std::vector<bool> find_joints(const std::vector<const Command*>& commands) {
    std::vector<bool> joined(commands.size());
    std::size_t after_pass = commands.size();
    bool in_pass = false;
    int open_queries = 0;
    for (std::size_t i = 0; i < commands.size(); ++i) {
        const Operation& op = commands[i]->op;
        joined[i] = in_pass || open_queries > 0;
        bool joins_last_pass = false;
        if (const auto* pass = std::get_if<BeginPass>(&op)) {
            joins_last_pass = pass->subpass > 0 || continues_attachments(*pass);
            in_pass = true;
        } else if (std::holds_alternative<EndPass>(op)) {
            in_pass = false;
            after_pass = i + 1;
        } else if (const auto* barrier = std::get_if<Barrier>(&op)) {
            for (const Dependency& dependency : barrier->dependencies) {
                joins_last_pass |= dependency.src_subpass >= 0;
                in_pass |= dependency.dst_subpass >= 0;
            }
        } else if (std::holds_alternative<BeginQuery>(op)) {
            ++open_queries;
        } else if (std::holds_alternative<EndQuery>(op)) {
            open_queries = std::max(open_queries - 1, 0);
        }
        for (; joins_last_pass && after_pass <= i; ++after_pass) {
            joined[after_pass] = true;
        }
    }
    return joined;
}

void add_dependency(ShuffleUnit& unit, const Dependency& dependency) {
    const StageSet source = first_scope(dependency.src_stages);
    const StageSet destination = second_scope(dependency.dst_stages);
    if (dependency.src_subpass < 0) {
        unit.waits_for |= source;
    }
    if (dependency.dst_subpass < 0) {
        unit.blocks |= destination;
    } else if (source != 0) {
        // A chain may go on from there, even if the pass has no indirect draw.
        unit.works_in |= destination & named_stages(Stage::DrawIndirect);
    }
    const bool is_image = dependency.image != ImageId::None;
    const bool changes_state = is_transition(dependency) || transfers_ownership(dependency) ||
                               dependency.split != Split::Whole || dependency.discard;
    if (changes_state) {
        unit.works_in |= no_stage;
    }
    if (changes_state || is_image) {
        unit.turns.push_back({resource_of(dependency), !changes_state});
    }
}

void add_wait(ShuffleUnit& unit, const WaitEvent& wait) {
    for (const EventId event : wait.events) {
        unit.turns.push_back({object_id(event)});
    }
    for (Dependency dependency : wait.barrier.dependencies) {
        dependency.src_stages = Stage::None; // the first scope ends where the event is set
        add_dependency(unit, dependency);
    }
}

void add_command(ShuffleUnit& unit, const Command& command) {
    unit.commands.push_back(&command);
    unit.works_in |= named_stages(traits(command.op).stages) & ~named_stages(Stage::DrawIndirect);
    if (condition_of(command.op) != nullptr) {
        unit.works_in |= named_stages(Stage::ConditionalRendering);
    }
    const auto event_change = [&](EventId event, Stage stages) {
        unit.waits_for |= first_scope(stages);
        unit.works_in |= named_stages(stages) & device_stages;
        unit.turns.push_back({object_id(event)});
    };
    const auto query = [&](QueryPoolId pool, bool shared) {
        unit.works_in |= no_stage;
        unit.turns.push_back({object_id(pool), shared});
    };
    std::visit(
        Overloaded{[&](const Barrier& barrier) {
                       for (const Dependency& dependency : barrier.dependencies) {
                           add_dependency(unit, dependency);
                       }
                   },
                   [&](const SetEvent& set) { event_change(set.event, set.stages); },
                   [&](const ResetEvent& reset) { event_change(reset.event, reset.stages); },
                   [&](const WaitEvent& wait) { add_wait(unit, wait); },
                   [&]<OneOf<Draw, Dispatch, TraceRays> Op>(const Op& work) {
                       unit.works_in |= argument_stage(work.indirect);
                   },
                   // The specification calls these clears, and programs often take them for copies.
                   [&]<OneOf<FillBuffer, UpdateBuffer> Op>(const Op&) {
                       unit.works_in |= named_stages(Stage::Copy);
                   },
                   [&](const QueryStructures& sizes) { query(sizes.pool, true); },
                   [&](const ResetQueries& reset) { query(reset.pool, false); },
                   [&](const BeginQuery& begin) { query(begin.pool, true); },
                   [&](const WriteTimestamp& timestamp) { query(timestamp.pool, true); },
                   [&](const CopyQueryResults& copy) { query(copy.pool, false); },
                   [&](const Unsupported&) {
                       unit.works_in = unit.waits_for = unit.blocks = device_stages;
                       unit.turns.push_back({ObjectId::None});
                   },
                   // Their stages say all.
                   []<OneOf<BeginPass, EndPass, ClearAttachments, CopyBuffer, CopyBufferToImage,
                            CopyImageToBuffer, CopyImage, ResolveImage, BlitImage, ClearImage,
                            BuildStructure, CopyStructure, EndQuery, BeginLabel, EndLabel,
                            InsertLabel, BeginFeedback, EndFeedback>
                          Op>(const Op&) {}},
        command.op);
}

/// One command for each pair of stage masks. As one command, a barrier would hold all its
/// destinations back behind all its sources.
std::vector<const Command*> split(const Command& command, std::deque<Command>& parts) {
    const auto* barrier = std::get_if<Barrier>(&command.op);
    if (barrier == nullptr || barrier->dependencies.size() < 2) {
        return {&command};
    }
    std::map<std::pair<Stage, Stage>, std::vector<Dependency>> groups;
    for (const Dependency& dependency : barrier->dependencies) {
        groups[{dependency.src_stages, dependency.dst_stages}].push_back(dependency);
    }
    std::vector<const Command*> result;
    for (auto& group : groups) {
        Barrier part{std::move(group.second), barrier->dialect, barrier->origin, barrier->flags};
        result.push_back(&parts.emplace_back(Command{std::move(part), command.site}));
    }
    return result;
}

} // namespace

std::vector<ShuffleUnit> shuffle_units(const Objects& objects, const Submission& submission,
                                       std::deque<Command>& barrier_parts) {
    std::vector<const Command*> commands;
    for_each_command(objects, submission, [&](const Command& command) {
        if (!is_label(command)) {
            commands.push_back(&command);
        }
    });
    const std::vector<bool> joined = find_joints(commands);
    std::vector<ShuffleUnit> units;
    for (std::size_t i = 0; i < commands.size(); ++i) {
        if (joined[i]) {
            add_command(units.back(), *commands[i]);
        } else if (i + 1 < commands.size() && joined[i + 1]) {
            add_command(units.emplace_back(), *commands[i]);
        } else {
            const auto parts = split(*commands[i], barrier_parts);
            for (std::size_t part = 0; part < parts.size(); ++part) {
                add_command(units.emplace_back(), *parts[part]);
                units.back().simultaneous = part > 0;
            }
        }
    }
    return units;
}

} // namespace barrier::sync
