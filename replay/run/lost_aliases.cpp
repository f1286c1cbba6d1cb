#include "replay/run/lost_aliases.h"

#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "format/commands.h"
#include "format/error.h"
#include "format/formats.h"

namespace barrier::replay {
namespace {

/// The rows that a use touches, numbered through all subresources. With `whole`, only if it
/// touches all of each.
std::vector<Span> numbered_rows(const Image& image, const sync::Use& use, bool whole) {
    std::vector<Span> rows;
    const Offset3 from = use.box.from;
    const Offset3 to = use.box.to;
    const auto at_most = [](std::int32_t value, std::uint32_t most) {
        return std::min<std::uint64_t>(std::max(value, 0), most);
    };
    const Aspect all = aspects_of(image.format);
    for_each_flag(use.range.aspects == Aspect::Color ? all : use.range.aspects, [&](Aspect aspect) {
        const auto plane = static_cast<std::uint64_t>(std::countr_zero(raw(aspect)));
        for (std::uint32_t index = 0; index < use.range.mips * use.range.layers; ++index) {
            const std::uint32_t mip = use.range.first_mip + index / use.range.layers;
            const std::uint32_t layer = use.range.first_layer + index % use.range.layers;
            const auto [width, height, depth] = mip_extent(image, mip, aspect);
            if (whole && (from.x > 0 || at_most(to.x, width) < width)) {
                continue;
            }
            const std::uint64_t first = ((plane * image.mips + mip) * image.layers + layer) << 32U;
            for (auto slice = at_most(from.z, depth); slice < at_most(to.z, depth); ++slice) {
                const std::uint64_t top = first + slice * height;
                append_span(rows, {top + at_most(from.y, height), top + at_most(to.y, height)});
            }
        }
    });
    return rows;
}

} // namespace

void LostAliases::take(const Record& record) {
    std::visit([this](const auto& each) { this->see(each); }, record);
}

Span LostAliases::memory_of(ObjectId id) const {
    if (const Buffer* buffer = objects_.find(static_cast<BufferId>(id))) {
        return {buffer->heap_offset, buffer->heap_offset + buffer->size};
    }
    const Image& image = objects_.get(static_cast<ImageId>(id));
    return {image.heap_offset, image.heap_offset + image.heap_size};
}

void LostAliases::spoil(ObjectId victim, ObjectId writer, Span memory) {
    const Span own = memory_of(victim);
    const Span part = memory.within(own);
    if (part.empty()) {
        return;
    }
    Sharer& sharer = sharers_[victim];
    const bool is_buffer = objects_.find(static_cast<BufferId>(victim)) != nullptr;
    sharer.foreign.assign(is_buffer ? Span{part.begin - own.begin, part.end - own.begin}
                                    : all_bytes);
    sharer.writer = objects_.name(writer);
}

void LostAliases::pair_with(ObjectId added, const std::set<ObjectId>& others) {
    const Image* image = objects_.find(static_cast<ImageId>(added));
    for (const ObjectId other : others) {
        const Image* twin = objects_.find(static_cast<ImageId>(other));
        if (memory_of(added).overlaps(memory_of(other)) &&
            (image == nullptr || twin == nullptr || !are_identical_aliases(*image, *twin))) {
            sharers_[added].aliases.insert(other);
            sharers_[other].aliases.insert(added);
            spoil(added, other, memory_of(other));
        }
    }
}

void LostAliases::see(const Buffer& buffer) {
    if (buffer.heap != HeapId::None) {
        Residents& residents = heaps_[buffer.heap];
        pair_with(object_id(buffer.id), residents.images);
        residents.buffers.insert(object_id(buffer.id));
    }
}

void LostAliases::see(const Image& image) {
    if (image.heap == HeapId::None) {
        if (has_all(image.flags, ImageCreate::Alias | ImageCreate::Disjoint)) {
            if (objects_.find(with_aliased_planes_) != nullptr) {
                throw Unavailable(
                    fmt::format("replay can't let \"{}\" and \"{}\" share a disjoint plane",
                                objects_.name(with_aliased_planes_), objects_.name(image.id)));
            }
            with_aliased_planes_ = image.id;
        }
    } else if (image.linear) {
        Residents& residents = heaps_[image.heap];
        pair_with(object_id(image.id), residents.buffers);
        pair_with(object_id(image.id), residents.images);
        residents.images.insert(object_id(image.id));
    }
}

void LostAliases::see(const Retire& retire) {
    finder_.take(retire);
    for (const ObjectId id : retire.objects) {
        const Buffer* buffer = objects_.find(static_cast<BufferId>(id));
        const Image* image = objects_.find(static_cast<ImageId>(id));
        if (buffer != nullptr && heaps_.contains(buffer->heap)) {
            heaps_[buffer->heap].buffers.erase(id);
        } else if (image != nullptr && heaps_.contains(image->heap)) {
            heaps_[image->heap].images.erase(id);
        }
        heaps_.erase(static_cast<HeapId>(id));
        if (const auto dead = sharers_.extract(id)) {
            for (const ObjectId alias : dead.mapped().aliases) {
                sharers_.at(alias).aliases.erase(id);
            }
        }
    }
}

void LostAliases::touch(const sync::Use& use) {
    const bool is_buffer = use.buffer != BufferId::None;
    const ObjectId id = is_buffer ? object_id(use.buffer) : object_id(use.image);
    const auto found = sharers_.find(id);
    if (found == sharers_.end() || use.grade == sync::Grade::Possible) {
        return;
    }
    Sharer& sharer = found->second;
    const Span bytes = span_of(use.bytes);
    const auto parts = [&](bool whole) {
        return is_buffer ? std::vector{bytes} : numbered_rows(objects_.get(use.image), use, whole);
    };
    for (const Span part : use.reads ? parts(false) : std::vector<Span>()) {
        sharer.foreign.for_each(part, [&](Span /*lost*/) {
            throw Unavailable(fmt::format("replay can't let a linear image share memory: \"{}\" "
                                          "reads what may have been written through \"{}\"",
                                          objects_.name(id), sharer.writer));
        });
    }
    if (use.writes || use.discards) {
        for (const Span part : parts(true)) {
            sharer.foreign.erase(part);
        }
    }
    if (use.writes && !use.discards) {
        const Span own = memory_of(id);
        for (const ObjectId alias : sharer.aliases) {
            spoil(alias, id,
                  is_buffer ? Span{own.begin + bytes.begin, own.begin + bytes.end} : own);
        }
    }
}

void LostAliases::see(const Submission& submission) {
    if (sharers_.empty()) {
        return;
    }
    for_each_command(objects_, submission, [&](const Command& command) {
        for (const sync::Use& use : finder_.uses(command)) {
            touch(use);
        }
        if (const Barrier* barrier = barrier_in(command)) {
            for (const Dependency& each : barrier->dependencies) {
                if (is_transition(each) && each.old_layout == Layout::Undefined) {
                    touch({.image = each.image, .range = each.range, .discards = true});
                }
            }
        }
    });
}

void LostAliases::see(const HostWrite& write) {
    for (const ByteRange& range : write.ranges) {
        touch({.buffer = write.buffer, .bytes = range, .writes = true});
    }
}

void LostAliases::see(const HostImageWrite& write) {
    sync::Use use =
        sync::image_region(objects_.get(write.image), write.layers, write.offset, write.extent);
    use.writes = true;
    touch(use);
}

void LostAliases::see(const Output& output) {
    if (output.buffer == BufferId::None) {
        touch({.image = output.image, .range = to_range(output.layers), .reads = true});
        return;
    }
    for (const ByteRange& range : output.ranges) {
        touch({.buffer = output.buffer, .bytes = range, .reads = true});
    }
}

} // namespace barrier::replay
