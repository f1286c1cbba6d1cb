// Other orders in which a device may run a submission's commands.
//
// An independent judge: it orders commands by their barriers alone, and so repeats part of the
// tracker on purpose. It must not see accesses.
#pragma once

#include <deque>
#include <memory>

#include "format/objects.h"
#include "format/record_stream.h"

namespace barrier::sync {

/// Reorders commands as far as the stages of the barriers allow, without looking at what the
/// commands touch. Every dependency of the input is one of the result too, so a correct trace
/// computes the same, while a missing barrier can show even on a device that works in order.
///
/// Seeds take turns among eight ways to choose, which together swap the pairs that chance alone
/// rarely would. A seed gives the same order on every machine.
class Shuffler {
public:
    explicit Shuffler(std::uint64_t seed) : seed_(seed), random_(seed) {}

    /// The commands to run in place of the submission's lists, valid until the next call. A render
    /// pass and the span of a query move whole, a barrier is split where its dependencies differ
    /// in their stages, and the labels come first, with nothing inside them.
    std::vector<const Command*> order(const Objects& objects, const Submission& submission);

private:
    std::uint64_t seed_;
    std::uint64_t random_;
    std::deque<Command> barrier_parts_;
};

/// Lets a Shuffler reach across submissions. Where neither the host nor a semaphore stands between
/// two submissions, the commands of the later one join the earlier one of its queue; with an odd
/// seed it also overtakes those of other queues. Host writes overtake all that was not waited for.
std::unique_ptr<RecordSource> shuffle_submissions(std::unique_ptr<RecordSource> source,
                                                  std::uint64_t seed);

} // namespace barrier::sync
