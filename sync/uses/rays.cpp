#include "sync/uses/rays.h"

#include <algorithm>

namespace barrier::sync {
namespace {

void add_range(const BufferRange& range, Use use, std::vector<Use>& uses) {
    if (range.buffer != BufferId::None && range.size != 0) {
        use.buffer = range.buffer;
        use.bytes = {range.offset, range.size};
        uses.push_back(use);
    }
}

} // namespace

void RayUses::read(StructureId id, Stage stage, Grade grade, std::vector<Use>& uses) const {
    // An instanced structure may have died since the build.
    if (const Structure* structure = objects_.find(id)) {
        add_range(structure->storage,
                  {.stage = stage,
                   .access = Access::AccelerationStructureRead,
                   .grade = grade,
                   .reads = true},
                  uses);
    }
}

void RayUses::write(StructureId id, Stage stage, std::vector<Use>& uses) const {
    add_range(objects_.get(id).storage,
              {.stage = stage, .access = Access::AccelerationStructureWrite, .writes = true}, uses);
}

void RayUses::read_instanced(StructureId top, Stage stage, Grade grade,
                             std::vector<Use>& uses) const {
    const auto found = instanced_.find(top);
    if (found == instanced_.end()) {
        return;
    }
    if (const Instanced& known = found->second) {
        for (const StructureId id : *known) {
            read(id, stage, grade, uses);
        }
        return;
    }
    for (const StructureId id : objects_.structures()) {
        if (!objects_.get(id).top_level && !instanced_.contains(id)) {
            read(id, stage, Grade::Possible, uses);
        }
    }
}

void RayUses::traverse(StructureId id, Stage stage, Grade grade, std::vector<Use>& uses) const {
    read(id, stage, grade, uses);
    read_instanced(id, stage, grade, uses);
}

RayUses::Instanced RayUses::instanced_by(const BuildStructure& build) const {
    if (!build.instanced.empty()) {
        return build.instanced;
    }
    std::unordered_map<std::uint64_t, StructureId> by_address;
    for (const StructureId id : objects_.structures()) {
        by_address[objects_.get(id).address] = id;
    }
    const BuildInput& input = build.inputs.front();
    std::set<StructureId> named;
    for (std::uint64_t index = 1; index <= input.count; ++index) {
        const auto address = stored_.at(
            input.data.buffer, input.data.offset + index * instance_bytes - sizeof(std::uint64_t));
        const auto found = address ? by_address.find(*address) : by_address.end();
        if (found == by_address.end()) {
            return std::nullopt;
        }
        named.insert(found->second);
    }
    return std::vector(named.begin(), named.end());
}

void RayUses::build(const BuildStructure& build, std::vector<Use>& uses) {
    constexpr Stage stage = Stage::AccelerationStructureBuild;
    for (const BuildInput& input : build.inputs) {
        const bool indexed = input.indices.buffer != BufferId::None;
        Use use{.stage = stage, .access = Access::ShaderRead, .reads = true};
        add_range(input.indices, use, uses);
        add_range(input.transform, use, uses);
        use.grade = indexed ? Grade::Bounded : Grade::Exact;
        add_range(input.data, use, uses);
    }
    if (!build.inputs.empty() && build.inputs.front().primitive == Primitive::Instances) {
        instanced_[build.dst] = instanced_by(build);
    } else {
        instanced_.erase(build.dst);
    }
    read_instanced(build.dst, stage, Grade::Exact, uses);
    read(build.src, stage, Grade::Exact, uses);
    write(build.dst, stage, uses);
    add_range(build.scratch,
              {.stage = stage,
               .access = Access::AccelerationStructureRead | Access::AccelerationStructureWrite,
               .reads = true,
               .writes = true},
              uses);
}

void RayUses::copy(const CopyStructure& copy, std::vector<Use>& uses) {
    read(copy.src, Stage::AccelerationStructureCopy, Grade::Exact, uses);
    write(copy.dst, Stage::AccelerationStructureCopy, uses);
    instanced_.erase(copy.dst);
    if (const auto found = instanced_.find(copy.src); found != instanced_.end()) {
        instanced_.emplace(copy.dst, found->second);
    }
}

void RayUses::query(const QueryStructures& query, std::vector<Use>& uses) const {
    for (const StructureId id : query.structures) {
        read(id, Stage::AccelerationStructureCopy, Grade::Exact, uses);
    }
}

void RayUses::read_tables(const TraceRays& rays, std::vector<Use>& uses) {
    for (const ShaderTable& table : rays.tables) {
        add_range(table.records,
                  {.stage = Stage::RayTracingShader,
                   .access = Access::ShaderBindingTableRead,
                   .grade = Grade::Bounded,
                   .reads = true},
                  uses);
    }
}

} // namespace barrier::sync
