#include "sync/plan/reused_memory.h"

#include <set>

#include "format/formats.h"

namespace barrier::sync {

bool reuses_memory(const Conflict& conflict) {
    const Use& later = conflict.later;
    if (conflict.transition != nullptr || !later.writes || later.reads ||
        later.grade == Grade::Possible || conflict.earlier.queue == presentation_engine ||
        later.role == Role::Attachment || later.role == Role::Store) {
        return false;
    }
    // Two writes by shaders may well be two parts of one result.
    return !conflict.earlier.writes || later.overwrites || conflict.earlier.aliased;
}

std::uint64_t bytes_of(const Objects& objects, const Use& use) {
    if (use.image == ImageId::None) {
        return use.bytes.size;
    }
    const Image& image = objects.get(use.image);
    const FormatInfo& format = format_info(image.format);
    std::uint64_t blocks = 0;
    for (std::uint32_t mip = 0; mip < use.range.mips; ++mip) {
        const Extent3 size = mip_extent(image, use.range.first_mip + mip, use.range.aspects);
        blocks += std::uint64_t{(size.width + format.block.width - 1) / format.block.width} *
                  ((size.height + format.block.height - 1) / format.block.height) * size.depth;
    }
    return blocks * format.block_bytes * use.range.layers * image.samples;
}

std::vector<ReusedMemory> reused_memory(const Plan& plan) {
    std::vector<ReusedMemory> found;
    const Position* kept = nullptr;
    for (const Position& position : plan.positions) {
        const auto can_go = [&](std::uint32_t index) {
            const Need& need = plan.needs[index];
            // New memory still needs its first transition, but any earlier call can make that.
            return need.reused_bytes != 0 ? !need.is_transition || kept != nullptr
                                          : kept != nullptr && need.first <= kept->gap;
        };
        if (!std::all_of(position.needs.begin(), position.needs.end(), can_go)) {
            kept = &position;
            continue;
        }
        ReusedMemory entry{&position};
        std::set<std::tuple<ObjectId, std::uint32_t, std::uint64_t>> writes;
        for (const std::uint32_t index : position.needs) {
            const Need& need = plan.needs[index];
            if (need.reused_bytes != 0 &&
                writes.emplace(need.resource, need.last, need.reused_bytes).second) {
                entry.resource = entry.bytes == 0 ? need.resource : entry.resource;
                entry.bytes += need.reused_bytes;
            }
        }
        if (entry.bytes != 0) {
            found.push_back(entry);
        }
    }
    return found;
}

} // namespace barrier::sync
