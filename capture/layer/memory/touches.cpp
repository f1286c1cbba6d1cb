// What the commands of a submission do to host-visible memory.
#include "capture/layer/memory/host_memory.h"
#include "format/commands.h"

namespace barrier::layer {
namespace {

bool covers_subresource(const ImageRange& range, const ImageLayers& layers) {
    return any(range.aspects & layers.aspects) && layers.mip - range.first_mip < range.mips &&
           layers.first_layer - range.first_layer < range.layers;
}

bool needs_contents(const sync::Use& use) { return use.reads || !(use.overwrites || use.discards); }

/// What the device takes as the input of draws and dispatches, and never writes to.
constexpr BufferUsage feeding_usages =
    BufferUsage::VertexBuffer | BufferUsage::IndexBuffer | BufferUsage::UniformBuffer |
    BufferUsage::UniformTexelBuffer | BufferUsage::IndirectBuffer;
constexpr BufferUsage shader_usages =
    feeding_usages | BufferUsage::StorageBuffer | BufferUsage::StorageTexelBuffer;

bool shows_to_host(const Dependency& dependency) {
    return any(dependency.dst_stages & Stage::Host) ||
           any(dependency.dst_access & Access::HostRead);
}

void note_span(Touch& touch, Span span, bool reads, bool writes) {
    if (reads) {
        touch.overwritten.for_each_gap(span, [&](Span part) { touch.reads.assign(part); });
    } else {
        touch.overwritten.assign(span);
    }
    if (writes) {
        touch.uploads.erase(span);
        touch.writes.assign(span);
    }
}

void note_buffer_use(Touch& touch, Span span, const sync::Use& use) {
    if (any(use.access &
            (Access::AccelerationStructureRead | Access::AccelerationStructureWrite))) {
        if (use.writes) {
            touch.scrambled.assign(span);
            touch.overwritten.assign(span);
        }
        return;
    }
    note_span(touch, span, needs_contents(use), use.writes && use.grade != sync::Grade::Possible);
    if (use.writes && use.grade != sync::Grade::Exact) {
        (use.grade == sync::Grade::Possible ? touch.possible_writes : touch.bounded_writes)
            .assign(span);
    }
}

} // namespace

void HostMemory::note(Touches& touches, const sync::Use& use) const {
    const Resource* resource =
        find_resource(use.buffer != BufferId::None ? object_id(use.buffer) : object_id(use.image));
    if (resource == nullptr) {
        return;
    }
    if (resource->is_buffer) {
        const std::uint64_t begin = resource->bytes.begin + use.bytes.offset;
        note_buffer_use(touches[resource->id],
                        Span{begin, begin + use.bytes.size}.within(resource->bytes), use);
    } else if (resource->is_opaque() && use.writes && resource->heap->live != nullptr) {
        note_span(touches[resource->id], resource->bytes, false, true);
    }
    for (const LinearSubresource& part : resource->subresources) {
        if (covers_subresource(use.range, part.layers)) {
            note_span(touches[resource->id], part.bytes, needs_contents(use), use.writes);
        }
    }
}

void HostMemory::note(Touches& touches, const Barrier& barrier) const {
    for (const Dependency& dependency : barrier.dependencies) {
        if (shows_to_host(dependency) && dependency.image == ImageId::None) {
            touches[object_id(dependency.buffer)].is_shown_to_host = true;
        }
        if (!is_transition(dependency)) {
            continue;
        }
        // The host's texels must be in the trace before the image leaves the layout they were
        // written in.
        if (const Resource* resource = find_resource(object_id(dependency.image))) {
            for (const LinearSubresource& part : resource->subresources) {
                if (covers_subresource(dependency.range, part.layers)) {
                    note_span(touches[resource->id], part.bytes,
                              dependency.old_layout != Layout::Undefined, false);
                }
            }
        }
    }
}

void HostMemory::note_uploads(Touches& touches, const Operation& op, const Objects& objects) const {
    const auto upload = [&](BufferId buffer, ByteRange bytes, BufferUsage telling) {
        const Resource* resource = find_resource(object_id(buffer));
        if (resource != nullptr && any(objects.get(buffer).usage & telling)) {
            const std::uint64_t begin = resource->bytes.begin + bytes.offset;
            touches[resource->id].uploads.assign({begin, begin + bytes.size});
        }
    };
    if (const auto* copy = std::get_if<CopyBuffer>(&op)) {
        const bool is_staged = !any(objects.get(copy->src).usage & shader_usages);
        for (const BufferCopy& region : copy->regions) {
            upload(copy->dst, {region.dst_offset, region.size},
                   is_staged ? shader_usages : feeding_usages);
        }
    } else if (const auto* update = std::get_if<UpdateBuffer>(&op)) {
        upload(update->buffer, {update->offset, update->bytes.size()}, feeding_usages);
    } else if (const auto* fill = std::get_if<FillBuffer>(&op)) {
        upload(fill->buffer, fill->bytes, feeding_usages);
    }
}

void HostMemory::note_reads_of_everything(Touches& touches) const {
    for (const auto& [id, resource] : resources_) {
        if (resource.is_buffer) {
            touches[id].reads.assign(resource.bytes);
        }
    }
}

void HostMemory::note_all_addresses(Touches& touches, const Objects& objects) const {
    for (const auto& [address, buffer] : objects.addressed()) {
        if (const Resource* resource = find_resource(object_id(buffer))) {
            touches[resource->id].reads.assign(resource->bytes);
            touches[resource->id].possible_writes.assign(resource->bytes);
        }
    }
}

} // namespace barrier::layer
