// What the frames before a cut leave behind, and what the frames after it need of that.
#pragma once

#include <map>
#include <set>
#include <tuple>

#include "format/objects.h"
#include "sync/uses.h"

namespace barrier {

/// An image, one aspect, a mip and a layer.
using ImagePart = std::tuple<ImageId, Aspect, std::uint32_t, std::uint32_t>;

std::vector<ImagePart> image_parts(const Image& image, const ImageRange& range);

/// Follows the records before a cut.
struct StateAtCut {
    void add(const Record& record, const Objects& objects);
    [[nodiscard]] Layout layout(const Image& image, const ImagePart& part) const;

    std::map<ImagePart, Layout> layouts;
    std::map<QueueId, std::uint64_t> serials;
    /// Of timeline semaphores; for a binary one, 1 while it is signalled.
    std::map<SemaphoreId, std::uint64_t> values;
    std::set<EventId> set_events;
    std::set<ImageId> acquired;
    /// Resources between the halves of an ownership transfer or a split barrier.
    std::set<ObjectId> in_transfer;

private:
    void add_submission(const Submission& submission, const Objects& objects);
    void add_barrier(const Barrier& barrier, std::uint32_t family, const Objects& objects);
    void signal(SemaphoreId semaphore, std::uint64_t value, const Objects& objects);
};

/// Follows the records after a cut.
class NeedsAfterCut {
public:
    explicit NeedsAfterCut(const Objects& objects) : objects_(objects), finder_(objects) {}

    void add(const Record& record);

    /// Every object that the records name, directly or not.
    std::set<ObjectId> named;
    /// What is used before it is overwritten or discarded.
    std::map<BufferId, std::vector<ByteRange>> bytes;
    std::set<ImagePart> parts;

private:
    void name_all(const Record& record);
    void add_command(const Command& command);
    void touch(const Use& use);
    void touch_bytes(BufferId buffer, ByteRange range, bool needs_contents);

    const Objects& objects_;
    UseFinder finder_;
    /// What is known to be needed or not. Byte ranges map from their start to their end.
    std::map<BufferId, std::map<std::uint64_t, std::uint64_t>> settled_bytes_;
    std::set<ImagePart> settled_parts_;
};

} // namespace barrier
