// Acceleration structures and shader tables.
#include "capture/recorder/internal/encoder.h"
#include "format/validate/support.h"

namespace barrier::recording {

ResourceUse Encoder::hold_structure(StructureId id, Usage usage, const Site& site) {
    Resource& storage = hold(device_->get(id).storage.buffer, site);
    recording_.structures.try_emplace(id, site);
    return {&storage, usage};
}

void Encoder::build(BuildStructure build, const Site& site) {
    require_compute("the build");
    std::vector<ResourceUse> needs{hold_structure(build.dst, Usage::Storage, site)};
    if (build.src != StructureId::None) {
        needs.push_back(hold_structure(build.src, Usage::NonPixelRead, site));
    }
    for (const StructureId instanced : build.instanced) {
        needs.push_back(hold_structure(instanced, Usage::NonPixelRead, site));
    }
    const auto take = [&](BufferRange& range, BufferUsage made_for, Usage usage) {
        Resource& buffer = hold(range.buffer, site);
        buffer.require(made_for);
        range.size = range.size != 0 ? range.size : buffer.bytes({range.buffer, range.offset}).size;
        needs.push_back({&buffer, usage});
    };
    take(build.scratch, BufferUsage::StorageBuffer | BufferUsage::ShaderDeviceAddress,
         Usage::Storage);
    for (BuildInput& input : build.inputs) {
        for (BufferRange* range : {&input.data, &input.indices, &input.transform}) {
            if (range->buffer != BufferId::None) {
                take(*range, BufferUsage::AccelerationStructureBuildInputReadOnly,
                     Usage::NonPixelRead);
            }
        }
    }
    validate(Command{build}, device_->objects());
    append({std::move(build), std::move(needs)}, site);
}

void Encoder::copy(const CopyStructure& copy, const Site& site) {
    require_compute("the copy");
    std::vector<ResourceUse> needs{hold_structure(copy.src, Usage::NonPixelRead, site),
                                   hold_structure(copy.dst, Usage::Storage, site)};
    validate(Command{copy}, device_->objects());
    append({copy, std::move(needs)}, site);
}

const std::vector<ShaderTable>* Encoder::add_tables(const ShaderTables& tables, const Site& site) {
    std::vector<ShaderTable> checked;
    for (const auto& [slice, stride] :
         {ShaderTables::Records{tables.generation}, tables.miss, tables.hit, tables.callable}) {
        ShaderTable& table = checked.emplace_back();
        if (slice.buffer == BufferId::None && checked.size() > 1) {
            continue;
        }
        const Resource& buffer = hold(slice.buffer, site);
        buffer.require(BufferUsage::ShaderBindingTable);
        table = {{slice.buffer, slice.offset, buffer.bytes(slice).size}, stride};
    }
    validation::validate_shader_tables({.tables = checked}, device_->objects());
    return &recording_.tables.emplace_back(std::move(checked));
}

} // namespace barrier::recording
