// Other orders in which a device may run a submission's commands.
#pragma once

#include <deque>

#include "format/objects.h"

namespace barrier {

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

} // namespace barrier
