#include "replay/trim_needs.h"

#include <algorithm>

#include "format/formats.h"
#include "format/reflect.h"

namespace barrier {

ObjectId host_write_target(const Record& record) {
    if (const auto* write = std::get_if<HostWrite>(&record)) {
        return object_id(write->buffer);
    }
    const auto* texels = std::get_if<HostImageWrite>(&record);
    return texels != nullptr ? object_id(texels->image) : ObjectId::None;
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

void NeedsAfterCut::name_all(const Record& record, std::set<ObjectId>& into) {
    for (const ObjectId id : references(record)) {
        if (into.insert(id).second) {
            const Record& object = *objects_.find_record(id);
            if (const Memory memory = memory_of(object);
                memory.heap != HeapId::None && &into == &named) {
                used_memory_.emplace(memory.heap, memory);
            }
            name_all(object, into);
        }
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
}

void NeedsAfterCut::add_query_command(const Operation& op) {
    if (const auto* end = std::get_if<EndQuery>(&op)) {
        queries_.emplace(end->pool, end->query);
    } else if (const auto* stamp = std::get_if<WriteTimestamp>(&op)) {
        queries_.emplace(stamp->pool, stamp->query);
    } else if (const auto* copy = std::get_if<CopyQueryResults>(&op)) {
        // A copy that waits for a result which never comes would hang the device.
        const auto first = queries_.lower_bound({copy->pool, copy->first});
        if (any(copy->flags & QueryResult::Wait) && copy->count != 0 &&
            (first == queries_.end() || *first != std::pair(copy->pool, copy->first))) {
            lost.emplace(object_id(copy->pool), "has a result from before that, which is copied");
        }
    }
}

void NeedsAfterCut::touch_bytes(BufferId buffer, ByteRange range, bool needs_contents) {
    const std::uint64_t size = objects_.get(buffer).size;
    std::uint64_t from = std::min(range.offset, size);
    std::uint64_t to = from + std::min(range.size, size - from);
    const std::uint64_t end = to;
    std::uint64_t unsettled = from;
    const auto need_up_to = [&](std::uint64_t stop) {
        if (needs_contents && unsettled < stop) {
            bytes[buffer].push_back({unsettled, stop - unsettled});
        }
    };
    std::map<std::uint64_t, std::uint64_t>& settled = settled_bytes_[buffer];
    auto run = settled.upper_bound(from);
    if (run != settled.begin() && std::prev(run)->second >= from) {
        --run;
    }
    for (; run != settled.end() && run->first <= end; run = settled.erase(run)) {
        need_up_to(run->first);
        unsettled = run->second;
        from = std::min(from, run->first);
        to = std::max(to, run->second);
    }
    need_up_to(end);
    settled[from] = to;
}

void NeedsAfterCut::touch(const Use& use) {
    const bool needs_contents = use.reads || !(use.overwrites || use.discards) || use.box != Box{};
    if (use.buffer != BufferId::None) {
        touch_bytes(use.buffer, use.bytes, needs_contents);
        return;
    }
    for (const ImagePart& part : image_parts(objects_.get(use.image), use.range)) {
        if (settled_parts_.insert(part).second && needs_contents) {
            parts.insert(part);
        }
    }
}

void NeedsAfterCut::add_command(const Command& command) {
    for (const Use& use : finder_.uses(command)) {
        touch(use);
    }
    add_query_command(command.op);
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

void NeedsAfterCut::add(const Record& record) {
    if (const auto* retire = std::get_if<Retire>(&record)) {
        finder_.forget(*retire);
        return;
    }
    if (defined_id(record) != ObjectId::None || std::holds_alternative<Rename>(record)) {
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

} // namespace barrier
