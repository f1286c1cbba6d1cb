#include "capture/layer/memory/host_memory.h"

#include <cstring>

namespace barrier::layer {
namespace {

/// Keeps a record, and the memory that reading it takes, small.
constexpr std::uint64_t largest_blob = 4 << 20;
constexpr std::size_t most_ranges = 1 << 16;

/// Much of what a program maps it never writes. Runs of zeros share one blob of this size, and take
/// no room in the shadow.
constexpr std::uint64_t zero_run = 64 << 10;

bool is_zero_run(const std::uint8_t* bytes, Span span) {
    const std::uint8_t* first = bytes + span.begin;
    return span.size() == zero_run && *first == 0 &&
           std::memcmp(first, first + 1, zero_run - 1) == 0;
}

/// A range costs the trace more than this many unchanged bytes do.
constexpr std::uint64_t smallest_gap = 32;

std::uint64_t next_difference(const std::uint8_t* a, const std::uint8_t* b, Span span) {
    std::uint64_t at = span.begin;
    for (const std::uint64_t step : {4096, 128, 8}) {
        while (span.end - at >= step && std::memcmp(a + at, b + at, step) == 0) {
            at += step;
        }
    }
    while (at < span.end && a[at] == b[at]) {
        ++at;
    }
    return at;
}

/// The end of the changed run that starts the span. Unless exact, it takes in short gaps.
std::uint64_t end_of_change(const std::uint8_t* a, const std::uint8_t* b, Span span, bool exact) {
    std::uint64_t at = span.begin + 1;
    if (exact) {
        while (at < span.end && a[at] != b[at]) {
            ++at;
        }
        return at;
    }
    while (at < span.end &&
           std::memcmp(a + at, b + at, std::min(smallest_gap, span.end - at)) != 0) {
        at = std::min(at + smallest_gap, span.end);
    }
    while (at > span.begin + 1 && a[at - 1] == b[at - 1]) {
        --at;
    }
    return at;
}

} // namespace

void HostMemory::restart(bool contents) {
    contents_ = contents;
    finished_writes_.clear();
    for (auto& [id, heap] : heaps_) {
        heap.states = {};
        heap.readers = {};
        heap.watched = {};
        heap.uploads = {};
    }
}

bool HostMemory::can_read(ObjectId id) const {
    const Resource* resource = find_resource(id);
    bool can = resource != nullptr && !resource->is_opaque();
    if (can) {
        resource->heap->ever_mapped.for_each_gap(resource->bytes,
                                                 [&](Span /*gap*/) { can = false; });
    }
    return can;
}

void HostMemory::add_heap(HeapId id, std::uint64_t size, std::function<void(Span)> invalidate) {
    heaps_[id] = {.size = size, .invalidate = std::move(invalidate)};
}

void HostMemory::import_heap(HeapId id, std::uint64_t size, const void* base) {
    add_heap(id, size, {});
    map(id, base, all_bytes, {});
    heaps_[id].imported = true;
}

void HostMemory::remove_heap(HeapId id) {
    if (const auto heap = heaps_.find(id); heap != heaps_.end()) {
        for (const auto& [offset, resource] : heap->second.resources) {
            resources_.erase(ObjectId(resource->id));
        }
        heaps_.erase(heap);
        last_found_ = nullptr;
    }
}

void HostMemory::add_resource(ObjectId id, bool is_buffer, HeapId heap, Span bytes,
                              std::vector<LinearSubresource> subresources) {
    if (const auto found = heaps_.find(heap); found != heaps_.end()) {
        HeapShadow& shadow = found->second;
        bytes = bytes.within({0, shadow.size});
        resources_[id] = {id, is_buffer, &shadow, bytes, std::move(subresources)};
        shadow.resources.emplace(bytes.begin, &resources_[id]);
        shadow.largest_resource = std::max(shadow.largest_resource, bytes.size());
    }
}

void HostMemory::remove_resource(ObjectId id) {
    const Resource* resource = find_resource(id);
    if (resource == nullptr) {
        return;
    }
    HeapShadow& heap = *resource->heap;
    auto entry = heap.resources.lower_bound(resource->bytes.begin);
    while (entry->second != resource) {
        ++entry;
    }
    heap.resources.erase(entry);
    // A replay keeps these bytes only where another resource of the same kind has them too.
    RangeSet kept;
    for (const Resource* other : overlapping(heap, resource->bytes)) {
        if (other->is_buffer || !resource->is_buffer) {
            kept.assign(other->bytes);
        }
    }
    kept.for_each_gap(resource->bytes, [&](Span part) {
        heap.states.erase(part);
        heap.readers.erase(part);
    });
    resources_.erase(id);
    last_found_ = nullptr;
}

void HostMemory::add_structure(StructureId id, HeapId heap, Span bytes) {
    if (const auto found = heaps_.find(heap); found != heaps_.end()) {
        found->second.structures.assign(bytes, id);
    }
}

void HostMemory::remove_structure(StructureId id, HeapId heap, Span bytes) {
    if (const auto found = heaps_.find(heap); found != heaps_.end()) {
        found->second.structures.for_each_part(bytes, [&](Span part, const StructureId* owner) {
            if (owner != nullptr && *owner == id) {
                found->second.structures.erase(part);
            }
        });
    }
}

const HostMemory::Resource* HostMemory::find_resource(ObjectId id) const {
    if (last_found_ == nullptr || last_found_->id != id) {
        const auto found = resources_.find(id);
        last_found_ = found != resources_.end() ? &found->second : nullptr;
    }
    return last_found_;
}

std::vector<const HostMemory::Resource*> HostMemory::overlapping(const HeapShadow& heap,
                                                                 Span span) {
    std::vector<const Resource*> found;
    for (auto at =
             heap.resources.lower_bound(span.begin - std::min(span.begin, heap.largest_resource));
         at != heap.resources.end() && at->first < span.end; ++at) {
        if (at->second->bytes.end > span.begin) {
            found.push_back(at->second);
        }
    }
    return found;
}

void HostMemory::map(HeapId id, const void* base, Span span, CallSiteId site) {
    const auto found = heaps_.find(id);
    if (found == heaps_.end() || found->second.imported) {
        return;
    }
    HeapShadow& heap = found->second;
    heap.live = static_cast<const std::uint8_t*>(base);
    if (!heap.shadow) {
        // Left untouched, so that it takes memory only where it is used.
        heap.shadow.reset(static_cast<std::uint8_t*>(std::calloc(heap.size, 1)));
        if (!heap.shadow) {
            throw std::bad_alloc();
        }
    }
    heap.mapped = span.within({0, heap.size});
    heap.ever_mapped.assign(heap.mapped);
    // Recording bytes that are in use would make them look written under the device's hands.
    heap.readers.for_each(heap.mapped, [&](Span read) {
        heap.states.for_each_gap(read, [&](Span part) {
            std::memcpy(&heap.shadow[part.begin], heap.live + part.begin, part.size());
            heap.states.assign(part, {State::Unrecorded});
        });
    });
    heap.states.for_each_part(heap.mapped, [&](Span part, const State* state) {
        if (state != nullptr && state->awaits_output()) {
            for (const Resource* resource : overlapping(heap, part)) {
                finished_writes_[resource->id] = resource->bytes;
            }
        }
    });
    record_outputs(site);
    const auto first = heap.resources.lower_bound(heap.mapped.begin);
    if (first != heap.resources.end() && first->second->fills_mapping()) {
        announce_read(id, heap.mapped, site);
    }
}

void HostMemory::announce_read(HeapId id, Span span, CallSiteId site) {
    const auto found = heaps_.find(id);
    if (found == heaps_.end()) {
        return;
    }
    HeapShadow& heap = found->second;
    heap.states.for_each_part(span.within(heap.mapped), [&](Span part, const State* state) {
        if (state != nullptr && state->kind == State::Uploaded) {
            heap.states.assign(part, {State::Unreported});
            for (const Resource* resource : overlapping(heap, part)) {
                finished_writes_[resource->id] = resource->bytes;
            }
        }
    });
    record_outputs(site);
}

void HostMemory::unmap(HeapId id, CallSiteId site) {
    if (const auto heap = heaps_.find(id); heap != heaps_.end() && !heap->second.imported) {
        flush(id, heap->second.mapped, site);
        heap->second.mapped = {};
    }
}

void HostMemory::flush(HeapId id, Span span, CallSiteId site) {
    const auto heap = heaps_.find(id);
    if (heap == heaps_.end()) {
        return;
    }
    RangeSet in_use;
    heap->second.readers.for_each(span, [&](Span part) { in_use.assign(part); });
    if (!in_use.empty()) {
        for (const Resource* resource : overlapping(heap->second, span)) {
            record_changes(*resource, in_use, resource->bytes, site);
        }
    }
}

/// Brings the shadow up to date, and appends what changed.
void HostMemory::find_changes(HeapShadow& heap, Span span, std::vector<Span>& changes) {
    std::uint8_t* shadow = heap.shadow.get();
    const auto take = [&](Span part) {
        for (std::uint64_t at = part.begin; at < part.end; at += zero_run) {
            const std::uint64_t size = std::min(zero_run, part.end - at);
            if (std::memcmp(shadow + at, heap.live + at, size) != 0) {
                std::memcpy(shadow + at, heap.live + at, size);
            }
        }
        append_span(changes, part);
    };
    heap.states.for_each_part(span, [&](Span same_state, const State* state) {
        if (state != nullptr && !state->is_in_shadow()) {
            return;
        }
        heap.readers.for_each_part(same_state, [&](Span part, const Ticket* reader) {
            if (state == nullptr || (state->kind == State::Unrecorded && reader == nullptr)) {
                take(part);
                heap.states.assign(part, {State::FromHost});
                return;
            }
            const bool exact = reader != nullptr || state->kind != State::FromHost;
            while ((part.begin = next_difference(heap.live, shadow, part)) < part.end) {
                const std::uint64_t end = end_of_change(heap.live, shadow, part, exact);
                take({part.begin, end});
                part.begin = end;
            }
        });
    });
}

void HostMemory::record_changes(const Resource& resource, const RangeSet& read, Span span,
                                CallSiteId site) {
    if (resource.is_opaque()) {
        return;
    }
    HeapShadow& heap = *resource.heap;
    std::vector<Span> changes;
    read.for_each(span, [&](Span part) {
        heap.ever_mapped.for_each(part, [&](Span mapped) {
            heap.watched.for_each_gap(mapped, [&](Span settled) {
                heap.structures.for_each_gap(
                    settled, [&](Span plain) { find_changes(heap, plain, changes); });
            });
        });
    });
    if (resource.is_buffer) {
        write_buffer(resource, changes, site);
    } else if (!changes.empty()) {
        write_image(resource, changes, site);
    }
}

void HostMemory::write_buffer(const Resource& resource, const std::vector<Span>& changes,
                              CallSiteId site) {
    const std::uint8_t* shadow = resource.heap->shadow.get();
    std::vector<Span> pending;
    std::uint64_t pending_bytes = 0;
    const auto write = [&](std::span<const Span> spans, BlobId data) {
        HostWrite record{.buffer = static_cast<BufferId>(resource.id), .data = data, .site = site};
        for (const Span span : spans) {
            record.ranges.push_back({span.begin - resource.bytes.begin, span.size()});
        }
        builder_.write(std::move(record));
    };
    const auto write_pending = [&] {
        Blob blob;
        if (contents_) {
            blob.bytes.reserve(pending_bytes);
            for (const Span span : pending) {
                blob.bytes.insert(blob.bytes.end(), shadow + span.begin, shadow + span.end);
            }
        }
        write(pending, contents_ ? builder_.share(std::move(blob)) : BlobId::None);
        pending.clear();
        pending_bytes = 0;
    };
    for (Span rest : changes) {
        for (; !rest.empty(); rest.begin += zero_run) {
            const Span part = rest.within({rest.begin, rest.begin + zero_run});
            if (contents_ && is_zero_run(shadow, part)) {
                if (!builder_.is_shared(zeros_)) {
                    zeros_ = builder_.share(Blob{.bytes = std::vector<std::uint8_t>(zero_run)});
                }
                write({&part, 1}, zeros_);
                continue;
            }
            append_span(pending, part);
            pending_bytes += part.size();
            if ((contents_ && pending_bytes >= largest_blob) || pending.size() == most_ranges) {
                write_pending();
            }
        }
    }
    if (!pending.empty()) {
        write_pending();
    }
}

/// Writes each run of changed rows.
void HostMemory::write_image(const Resource& resource, const std::vector<Span>& changes,
                             CallSiteId site) {
    const auto has_changed = [&](Span row) {
        const auto next = std::partition_point(
            changes.begin(), changes.end(), [&](Span change) { return change.end <= row.begin; });
        return next != changes.end() && next->begin < row.end;
    };
    for (const LinearSubresource& part : resource.subresources) {
        for (std::uint32_t slice = 0; slice < part.extent.depth; ++slice) {
            for (std::uint32_t row = 0; row < part.rows();) {
                const std::uint32_t first = row;
                Blob blob;
                for (; row < part.rows() && blob.bytes.size() < largest_blob &&
                       has_changed(part.row(slice, row));
                     ++row) {
                    const std::uint8_t* bytes = resource.heap->live + part.row(slice, row).begin;
                    blob.bytes.insert(blob.bytes.end(), bytes, bytes + part.row_bytes);
                }
                if (row == first) {
                    ++row;
                    continue;
                }
                const std::uint32_t top = first * part.block_height;
                const std::uint32_t bottom = std::min(row * part.block_height, part.extent.height);
                builder_.write(HostImageWrite{
                    .image = static_cast<ImageId>(resource.id),
                    .layers = part.layers,
                    .offset = {0, static_cast<std::int32_t>(top), static_cast<std::int32_t>(slice)},
                    .extent = {part.extent.width, bottom - top, 1},
                    .data = contents_ ? builder_.share(std::move(blob)) : BlobId::None,
                    .site = site});
            }
        }
    }
}

void HostMemory::record_writes(const Touches& touches, CallSiteId site) {
    for (const auto& [id, touch] : touches) {
        if (const Resource* resource = find_resource(id)) {
            record_changes(*resource, touch.reads, all_bytes, site);
        }
    }
}

} // namespace barrier::layer
