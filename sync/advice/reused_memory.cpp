#include "sync/advice/reused_memory.h"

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

} // namespace barrier::sync
