#include "sync/cut/structures.h"

#include <algorithm>

#include "format/commands.h"

namespace barrier::sync {
namespace {

constexpr std::uint64_t input_alignment = 256;

bool is_top_level(const BuildStructure& build) {
    return !build.inputs.empty() && build.inputs[0].primitive == Primitive::Instances;
}

Command barrier_between(Stage from, Access written, Stage to, Access used) {
    return {Barrier{{{from, written, to, used}}, Dialect::Derived, BarrierOrigin::Engine}};
}

/// Points the build's inputs into `into`, which grows, and returns the copies that take them there.
std::vector<Command> move_inputs(BuildStructure& build, Buffer& into) {
    const Command barrier{full_barrier(BarrierOrigin::Engine)};
    std::vector<Command> copies = {barrier};
    for (BuildInput& input : build.inputs) {
        for (BufferRange* range : {&input.data, &input.indices, &input.transform}) {
            if (range->buffer == BufferId::None) {
                continue;
            }
            if (range->size != 0) {
                copies.push_back({CopyBuffer{
                    range->buffer, into.id, {{range->offset, into.size, range->size}}}});
            }
            *range = {into.id, into.size, range->size};
            into.size += (range->size / input_alignment + 1) * input_alignment;
        }
    }
    copies.push_back(barrier);
    return copies;
}

} // namespace

std::vector<StructureId> instanced_by(const BuildStructure& build, const Objects& objects) {
    std::vector<StructureId> instanced = build.instanced;
    if (instanced.empty() && is_top_level(build)) {
        std::copy_if(objects.structures().begin(), objects.structures().end(),
                     std::back_inserter(instanced),
                     [&](StructureId id) { return id != build.dst && !objects.get(id).top_level; });
    }
    return instanced;
}

void LastBuilds::add(const Record& record, const Objects& objects) {
    if (const auto* retire = std::get_if<Retire>(&record)) {
        for (const ObjectId id : retire->objects) {
            builds_.erase(static_cast<StructureId>(id));
        }
    } else if (const auto* submission = std::get_if<Submission>(&record)) {
        CommandPosition position{submissions_++, 0};
        for_each_command(objects, *submission, [&](const Command& command) {
            if (const auto* build = std::get_if<BuildStructure>(&command.op)) {
                builds_[build->dst] = {position, *build};
            } else if (const auto* copy = std::get_if<CopyStructure>(&command.op);
                       copy != nullptr && builds_.contains(copy->src)) {
                builds_[copy->dst] = builds_.at(copy->src);
                builds_[copy->dst].command.dst = copy->dst;
            }
            ++position.second;
        });
    }
}

Rebuilds LastBuilds::rebuilds(std::set<StructureId> needed, const Objects& objects,
                              const std::function<std::uint32_t()>& new_id) const {
    for (const auto& [id, build] : builds_) {
        if (needed.contains(id)) {
            const std::vector<StructureId> instanced = instanced_by(build.command, objects);
            needed.insert(instanced.begin(), instanced.end());
        }
    }
    Rebuilds result;
    for (const bool top_level : {false, true}) {
        for (const auto& [id, last] : builds_) {
            if (!needed.contains(id) || is_top_level(last.command) != top_level) {
                continue;
            }
            BuildStructure build = last.command;
            build.src = StructureId::None;
            build.scratch = {};
            std::erase_if(build.instanced, [&](StructureId it) { return !builds_.contains(it); });
            Buffer inputs{.id = static_cast<BufferId>(new_id()),
                          .name = "inputs of " + objects.name(id),
                          .usage = BufferUsage::TransferSrc | BufferUsage::TransferDst |
                                   BufferUsage::ShaderDeviceAddress |
                                   BufferUsage::AccelerationStructureBuildInputReadOnly,
                          .concurrent = true};
            const std::vector<Command> copies = move_inputs(build, inputs);
            std::vector<Command>& ahead = result.copies[last.position];
            ahead.insert(ahead.end(), copies.begin(), copies.end());
            result.structures.insert(id);
            result.inputs.push_back(std::move(inputs));
            result.commands.push_back({std::move(build)});
        }
        if (!result.commands.empty() &&
            !std::holds_alternative<Barrier>(result.commands.back().op)) {
            result.commands.push_back(barrier_between(
                Stage::AccelerationStructureBuild, Access::AccelerationStructureWrite,
                Stage::AllCommands, Access::MemoryRead | Access::MemoryWrite));
        }
    }
    return result;
}

} // namespace barrier::sync
