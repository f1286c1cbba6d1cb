// What the work before a cut leaves behind.
#pragma once

#include <map>
#include <set>
#include <tuple>

#include "format/image_twins.h"
#include "format/objects.h"
#include "format/ranges.h"

namespace barrier::sync {

/// An image, one aspect, a mip and a layer.
using ImagePart = std::tuple<ImageId, Aspect, std::uint32_t, std::uint32_t>;

std::vector<ImagePart> image_parts(const Image& image, const ImageRange& range);

/// The same part of the first twin, which stands for that of all.
ImagePart shared_part(const ImageTwins& twins, ImagePart part);

/// If a dependency on a queue of this family is the second half of an ownership transfer or a split
/// barrier in `open`, removes that first half and returns true.
bool close_first_half(std::vector<Dependency>& open, const Dependency& second,
                      std::uint32_t family);

/// Keeps the queries whose results come from before a cut. A write adds its query if
/// `writes_count`, as before the cut, and else takes it away.
void follow_queries(const Operation& op, bool writes_count,
                    std::map<QueryPoolId, RangeSet>& queries);

/// Follows the records before a cut.
struct StateAtCut {
    void add(const Record& record, const Objects& objects);
    /// Takes a command of a submission that is added without its lists.
    void add(const Command& command, std::uint32_t family, const Objects& objects);
    [[nodiscard]] Layout layout(const Image& image, const ImagePart& part) const;

    /// These go on to take the records after the cut.
    ImageTwins twins;
    /// By shared part.
    std::map<ImagePart, Layout> layouts;
    std::map<QueueId, std::uint64_t> serials;
    /// Of timeline semaphores; for a binary one, 1 while it is signalled.
    std::map<SemaphoreId, std::uint64_t> values;
    std::set<EventId> set_events;
    std::set<ImageId> acquired;
    /// Ownership transfers and split barriers that have begun and not ended.
    std::vector<Dependency> first_halves;

private:
    void add_submission(const Submission& submission, const Objects& objects);
    void add_barrier(const Barrier& barrier, std::uint32_t family, const Objects& objects);
    void forget(ObjectId id, const Objects& objects);
    void signal(SemaphoreId semaphore, std::uint64_t value, const Objects& objects);
};

} // namespace barrier::sync
