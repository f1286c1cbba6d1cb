#include "sync/uses/known_bytes.h"

#include <cstring>
#include <limits>

#include "sync/uses/host_writes.h"

namespace barrier::sync {
namespace {

bool is_drawn_from(const Buffer& buffer) {
    return any(buffer.usage & (BufferUsage::IndexBuffer | BufferUsage::IndirectBuffer));
}

template <class Index> Span span_of_indices(std::span<const std::uint8_t> bytes, bool restarts) {
    Span span{UINT64_MAX, 0};
    for (std::size_t at = 0; at + sizeof(Index) <= bytes.size(); at += sizeof(Index)) {
        Index index = 0;
        std::memcpy(&index, &bytes[at], sizeof(Index));
        if (!restarts || index != std::numeric_limits<Index>::max()) {
            span = {std::min<std::uint64_t>(span.begin, index),
                    std::max(span.end, std::uint64_t{index} + 1)};
        }
    }
    return span;
}

} // namespace

std::pair<ObjectId, Span> KnownBytes::locate(BufferId buffer, ByteRange bytes) const {
    const Buffer& placed = objects_.get(buffer);
    const bool in_heap = placed.heap != HeapId::None;
    const std::uint64_t begin = bytes.offset + (in_heap ? placed.heap_offset : 0);
    return {in_heap ? object_id(placed.heap) : object_id(buffer), {begin, begin + bytes.size}};
}

const KnownBytes::Uploads* KnownBytes::uploads_of(BufferId buffer) const {
    const auto& memories = (is_drawn_from(objects_.get(buffer)) ? drawn_ : staged_).memories;
    const auto found = memories.find(locate(buffer, {}).first);
    return found == memories.end() ? nullptr : &found->second;
}

KnownBytes::Store* KnownBytes::store_for(BufferId buffer, std::uint64_t size) {
    const Buffer& described = objects_.get(buffer);
    if (is_drawn_from(described)) {
        return size <= drawn_.most_bytes - drawn_.live_bytes ? &drawn_ : nullptr;
    }
    if (!any(described.usage & BufferUsage::TransferSrc) || size > staged_.most_bytes / 2) {
        return nullptr;
    }
    // Most of it is textures, and what was staged long ago has been copied.
    if (size > staged_.most_bytes - staged_.live_bytes) {
        staged_.memories.clear();
    }
    return &staged_;
}

void KnownBytes::keep(BufferId buffer, std::uint64_t offset, std::span<const std::uint8_t> bytes) {
    Store* store = store_for(buffer, bytes.size());
    if (store == nullptr) {
        return;
    }
    const auto [memory, span] = locate(buffer, {offset, bytes.size()});
    store->live_bytes += bytes.size();
    const auto release = [store](const Upload* dead) {
        store->live_bytes -= dead->bytes.size();
        delete dead;
    };
    store->memories[memory].assign(span,
                                   {new Upload{{bytes.begin(), bytes.end()}, span.begin}, release});
}

void KnownBytes::erase(BufferId buffer, ByteRange bytes) {
    const auto [memory, span] = locate(buffer, bytes);
    for (Store* store : {&drawn_, &staged_}) {
        if (const auto found = store->memories.find(memory); found != store->memories.end()) {
            found->second.erase(span);
        }
    }
}

void KnownBytes::follow(const HostWrite& write) {
    for_each_written(objects_, write, [&](ByteRange range, const auto& bytes) {
        erase(write.buffer, range);
        if (bytes) {
            keep(write.buffer, range.offset, *bytes);
        }
    });
}

void KnownBytes::follow(const Command& command, std::span<const Use> uses, bool opaque) {
    if (opaque) {
        drawn_.memories.clear();
        staged_.memories.clear();
    }
    for (const Use& use : uses) {
        if (use.writes && use.buffer != BufferId::None) {
            erase(use.buffer, use.bytes);
        }
    }
    const auto wants = [&](BufferId buffer, std::uint64_t size) {
        return is_drawn_from(objects_.get(buffer)) && store_for(buffer, size) != nullptr;
    };
    // A fill is a few bytes of the trace, however much it writes.
    constexpr std::uint64_t most_filled = 4096;
    if (const auto* copy = std::get_if<CopyBuffer>(&command.op)) {
        for (const BufferCopy& region : copy->regions) {
            if (const auto bytes = wants(copy->dst, region.size)
                                       ? at(copy->src, {region.src_offset, region.size})
                                       : std::nullopt) {
                keep(copy->dst, region.dst_offset, *bytes);
            }
        }
    } else if (const auto* update = std::get_if<UpdateBuffer>(&command.op)) {
        keep(update->buffer, update->offset, update->bytes);
    } else if (const auto* fill = std::get_if<FillBuffer>(&command.op);
               fill != nullptr && fill->bytes.size <= most_filled &&
               wants(fill->buffer, fill->bytes.size)) {
        const std::vector<std::uint32_t> words(fill->bytes.size / 4, fill->value);
        keep(fill->buffer, fill->bytes.offset,
             {reinterpret_cast<const std::uint8_t*>(words.data()), words.size() * 4});
    }
}

void KnownBytes::forget(ObjectId dead) {
    drawn_.memories.erase(dead);
    staged_.memories.erase(dead);
}

std::optional<std::vector<std::uint8_t>> KnownBytes::at(BufferId buffer, ByteRange bytes) const {
    std::vector<std::uint8_t> found;
    if (const Uploads* uploads = uploads_of(buffer)) {
        uploads->for_each_part(locate(buffer, bytes).second, [&](Span part, const auto* upload) {
            if (upload != nullptr) {
                const auto first = (*upload)->bytes.begin() + (part.begin - (*upload)->start);
                found.insert(found.end(), first, first + part.size());
            }
        });
    }
    return found.size() == bytes.size ? std::optional(std::move(found)) : std::nullopt;
}

std::optional<Span> KnownBytes::index_span(BufferId buffer, ByteRange bytes,
                                           std::uint32_t index_bytes, bool restarts) const {
    const auto scan = [&](std::span<const std::uint8_t> indices) {
        return index_bytes == 4   ? span_of_indices<std::uint32_t>(indices, restarts)
               : index_bytes == 2 ? span_of_indices<std::uint16_t>(indices, restarts)
                                  : span_of_indices<std::uint8_t>(indices, restarts);
    };
    const Uploads* uploads = uploads_of(buffer);
    if (uploads == nullptr) {
        return std::nullopt;
    }
    const Span wanted = locate(buffer, bytes).second;
    const Upload* holder = nullptr;
    bool is_known = true;
    uploads->for_each_part(wanted, [&](Span part, const auto* upload) {
        is_known = is_known && upload != nullptr;
        holder = upload != nullptr && part == wanted ? upload->get() : nullptr;
    });
    if (holder == nullptr) {
        const auto pieced = is_known ? at(buffer, bytes) : std::nullopt;
        return pieced ? std::optional(scan(*pieced)) : std::nullopt;
    }
    const auto [entry, is_new] = holder->index_spans.try_emplace(
        {wanted.begin, wanted.end, index_bytes * 2 + (restarts ? 1 : 0)});
    if (is_new) {
        entry->second =
            scan(std::span(holder->bytes).subspan(wanted.begin - holder->start, bytes.size));
    }
    return entry->second;
}

} // namespace barrier::sync
