// Aliases whose contents Vulkan defines, and that no backend can share: a linear image with a
// buffer or with another linear image, and disjoint planes. A trace has neither row pitches nor the
// places of planes.
#pragma once

#include <map>
#include <set>
#include <unordered_map>

#include "format/ranges.h"
#include "sync/uses/uses.h"

namespace barrier::replay {

class LostAliases {
public:
    explicit LostAliases(const Objects& objects) : objects_(objects), finder_(objects) {}

    /// Throws Unavailable if the record reads what may have been written through such an alias.
    void take(const Record& record);

private:
    struct Residents {
        std::set<ObjectId> buffers;
        std::set<ObjectId> images;
    };
    struct Sharer {
        std::set<ObjectId> aliases;
        /// The bytes of a buffer, or the numbered rows of an image, that an alias wrote last.
        RangeSet foreign;
        std::string writer;
    };

    void see(const Buffer& buffer);
    void see(const Image& image);
    void see(const Retire& retire);
    void see(const Submission& submission);
    void see(const HostWrite& write);
    void see(const HostImageWrite& write);
    void see(const Output& output);
    template <class Other> void see(const Other& /*record*/) {}

    void pair_with(ObjectId added, const std::set<ObjectId>& others);
    void touch(const sync::Use& use);
    void spoil(ObjectId victim, ObjectId writer, Span memory);
    [[nodiscard]] Span memory_of(ObjectId id) const;

    const Objects& objects_;
    sync::UseFinder finder_;
    std::unordered_map<HeapId, Residents> heaps_;
    std::map<ObjectId, Sharer> sharers_;
    ImageId with_aliased_planes_{};
};

} // namespace barrier::replay
