// The memory on which a verdict rests on what shaders and draws may touch. Everywhere else all
// that is bound is safe, and so is any part of it, so only accesses to this need to be observed.
#pragma once

#include <set>
#include <unordered_map>

#include "format/io/trace_reader.h"
#include "format/ranges.h"
#include "sync/uses/uses.h"

namespace barrier::sync {

struct Suspects {
    std::set<ImageId> images;
    /// By heap, or by buffer where that has memory of its own.
    std::unordered_map<ObjectId, RangeSet> memories;
    /// Some shader goes through addresses of which nothing is known.
    bool has_all_addressed = false;

    [[nodiscard]] bool has(const Objects& objects, BufferId buffer, ByteRange bytes) const;
    [[nodiscard]] bool has(const Objects& objects, ImageId image) const;
    [[nodiscard]] bool has(const Objects& objects, const Use& use) const;
    [[nodiscard]] bool has(const Objects& objects, const Descriptor& descriptor) const;
};

/// What must be known of a whole trace before it is observed.
struct Preview {
    Suspects suspects;
    ObjectId last_id{};
};

Preview preview(TraceReader& trace);

} // namespace barrier::sync
