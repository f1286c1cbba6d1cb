#include "sync/cut/needs.h"

#include <algorithm>
#include <utility>

#include "format/commands.h"
#include "format/formats.h"
#include "format/reflect.h"
#include "sync/cut/structures.h"

namespace barrier::sync {

ObjectId host_write_target(const Record& record) {
    if (const auto* write = std::get_if<HostWrite>(&record)) {
        return object_id(write->buffer);
    }
    const auto* texels = std::get_if<HostImageWrite>(&record);
    return texels != nullptr ? object_id(texels->image) : ObjectId::None;
}

void NeededRanges::touch(ByteRange range, bool needs_contents) {
    for (const Span fresh : touched_.cover(span_of(range))) {
        if (needs_contents) {
            needed.push_back({fresh.begin, fresh.size()});
        }
    }
}

std::vector<ByteRange> NeedsAfterCut::bytes_of(BufferId buffer) const {
    const auto found = bytes_.find(buffer);
    std::vector<ByteRange> ranges;
    if (found != bytes_.end()) {
        ranges = found->second.needed;
    }
    std::sort(ranges.begin(), ranges.end(),
              [](const ByteRange& a, const ByteRange& b) { return a.offset < b.offset; });
    std::vector<ByteRange> joined;
    for (const ByteRange& range : ranges) {
        if (!joined.empty() && joined.back().offset + joined.back().size == range.offset) {
            joined.back().size += range.size;
        } else {
            joined.push_back(range);
        }
    }
    return joined;
}

NeedsAfterCut::Memory NeedsAfterCut::memory_of(const Record& record) {
    if (const auto* buffer = std::get_if<Buffer>(&record)) {
        return {buffer->heap, buffer->heap_offset, buffer->heap_offset + buffer->size};
    }
    const auto* image = std::get_if<Image>(&record);
    return image == nullptr
               ? Memory{}
               : Memory{image->heap, image->heap_offset, image->heap_offset + image->heap_size};
}

void NeedsAfterCut::name(ObjectId id, std::set<ObjectId>& into) {
    if (into.insert(id).second) {
        const Record& object = *objects_.find_record(id);
        if (const Memory memory = memory_of(object);
            memory.heap != HeapId::None && &into == &named) {
            used_memory_.emplace(memory.heap, memory);
        }
        name_all(object, into);
    }
}

void NeedsAfterCut::name_all(const Record& record, std::set<ObjectId>& into) {
    for (const ObjectId id : references(record)) {
        name(id, into);
    }
}

void NeedsAfterCut::finish() {
    for (auto& [target, written] : host_written_) {
        const Memory memory = written.memory;
        const auto [first, last] = used_memory_.equal_range(memory.heap);
        if (named.contains(target) || std::any_of(first, last, [&](const auto& used) {
                return used.second.begin < memory.end && memory.begin < used.second.end;
            })) {
            named.merge(written.named);
        }
    }
    // Contents last only while one twin or another is alive.
    for (const auto& [first, twins] : all_twins_) {
        if (std::any_of(twins.begin(), twins.end(),
                        [&](ObjectId id) { return named.contains(id); })) {
            named.insert(twins.begin(), twins.end());
        }
    }
}

void NeedsAfterCut::add_query_command(const Operation& op) {
    if (const auto* end = std::get_if<EndQuery>(&op)) {
        queries[end->pool].touch({end->query, 1}, false);
    } else if (const auto* stamp = std::get_if<WriteTimestamp>(&op)) {
        queries[stamp->pool].touch({stamp->query, 1}, false);
    } else if (const auto* sizes = std::get_if<QueryStructures>(&op)) {
        queries[sizes->pool].touch({sizes->first, sizes->structures.size()}, false);
    } else if (const auto* copy = std::get_if<CopyQueryResults>(&op);
               copy != nullptr && any(copy->flags & QueryResult::Wait)) {
        queries[copy->pool].touch({copy->first, copy->count}, true);
    }
}

void NeedsAfterCut::touch_structure(StructureId structure, bool needs_contents) {
    if (structure != StructureId::None && settled_structures_.insert(structure).second &&
        needs_contents) {
        structures.insert(structure);
        name(object_id(structure), named);
    }
}

void NeedsAfterCut::add_structure_command(const Operation& op) {
    if (const auto* build = std::get_if<BuildStructure>(&op)) {
        touch_structure(build->src, true);
        for (const StructureId instanced : instanced_by(*build, objects_)) {
            touch_structure(instanced, true);
        }
        touch_structure(build->dst, false);
    } else if (const auto* copy = std::get_if<CopyStructure>(&op)) {
        touch_structure(copy->src, true);
        touch_structure(copy->dst, false);
    } else if (const auto* sizes = std::get_if<QueryStructures>(&op)) {
        for (const StructureId structure : sizes->structures) {
            touch_structure(structure, true);
        }
    } else if (const Bindings* bindings = bindings_of(op)) {
        for (const BindGroupId group : bindings->groups) {
            if (group != BindGroupId::None && searched_groups_.insert(group).second) {
                for_each_descriptor(objects_, objects_.get(group), [&](const Descriptor& each) {
                    touch_structure(each.structure, true);
                });
            }
        }
    }
}

void NeedsAfterCut::touch_bytes(BufferId buffer, ByteRange range, bool needs_contents) {
    const std::uint64_t size = objects_.get(buffer).size;
    const std::uint64_t from = std::min(range.offset, size);
    bytes_[buffer].touch({from, std::min(range.size, size - from)}, needs_contents);
}

void NeedsAfterCut::touch(const Use& use) {
    // The bytes of a structure, and of its scratch space, mean nothing to another device.
    if (any(use.access &
            (Access::AccelerationStructureRead | Access::AccelerationStructureWrite))) {
        return;
    }
    const bool needs_contents = use.reads || !(use.overwrites || use.discards) || use.box != Box{};
    if (use.buffer != BufferId::None) {
        name(object_id(use.buffer), named);
        touch_bytes(use.buffer, use.bytes, needs_contents);
        return;
    }
    for (const ImagePart& part : image_parts(objects_.get(use.image), use.range)) {
        if (settled_parts_.insert(shared_part(twins_, part)).second && needs_contents) {
            parts.insert(shared_part(twins_, part));
        }
    }
}

void NeedsAfterCut::add_command(const Command& command) {
    for (const Use& use : finder_.uses(command)) {
        touch(use);
    }
    if (finder_.last_was_opaque() && !std::exchange(has_all_addressed_, true)) {
        for (const auto& [address, buffer] : objects_.addressed()) {
            touch({.buffer = buffer, .bytes = {0, UINT64_MAX}, .reads = true});
        }
    }
    add_query_command(command.op);
    if (!objects_.structures().empty()) {
        add_structure_command(command.op);
    }
    if (const Barrier* barrier = barrier_in(command)) {
        for (const Dependency& each : barrier->dependencies) {
            const bool from_nothing =
                each.old_layout == Layout::Undefined && each.new_layout != Layout::Undefined;
            if (each.image != ImageId::None && (from_nothing || each.discard)) {
                touch({.image = each.image, .range = each.range, .discards = true});
            }
        }
    }
}

void NeedsAfterCut::skip(const Record& record) {
    finder_.take(record);
    twins_.take(record);
    if (const auto* image = std::get_if<Image>(&record);
        image != nullptr && any(image->flags & ImageCreate::Alias)) {
        all_twins_[twins_.first_of(image->id)].push_back(object_id(image->id));
    }
    if (std::holds_alternative<Buffer>(record)) {
        has_all_addressed_ = false;
    }
}

void NeedsAfterCut::add(const Record& record) {
    skip(record);
    if (defined_id(record) != ObjectId::None || std::holds_alternative<Rename>(record) ||
        std::holds_alternative<Retire>(record)) {
        return;
    }
    if (const ObjectId target = host_write_target(record); target != ObjectId::None) {
        HostWritten& written = host_written_[target];
        written.memory = memory_of(*objects_.find_record(target));
        name_all(record, written.named);
    } else {
        name_all(record, named);
    }
    if (const auto* submission = std::get_if<Submission>(&record)) {
        for_each_command(objects_, *submission, [&](const Command& each) { add_command(each); });
    } else if (const auto* write = std::get_if<HostWrite>(&record)) {
        for (const ByteRange& range : write->ranges) {
            touch_bytes(write->buffer, range, false);
        }
    } else if (const auto* texels = std::get_if<HostImageWrite>(&record)) {
        Use use = image_region(objects_.get(texels->image), texels->layers, texels->offset,
                               texels->extent);
        use.overwrites = true;
        touch(use);
    } else if (const auto* present = std::get_if<Present>(&record)) {
        touch({.image = present->image, .range = {Aspect::Color, 0, 1, 0, 1}});
    } else if (const auto* output = std::get_if<Output>(&record)) {
        if (output->image != ImageId::None) {
            touch({.image = output->image, .range = to_range(output->layers)});
            return;
        }
        for (const ByteRange& range : output->ranges) {
            touch_bytes(output->buffer, range, true);
        }
    }
}

} // namespace barrier::sync
