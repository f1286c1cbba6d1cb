// Vector clocks over queues and stages. A barrier changes clocks and visits no resource but its
// own, so its cost does not grow with the number of live resources.
#pragma once

#include "sync/tracker/past_access.h"

namespace barrier::sync {

/// All that has happened before some point, as a time for each queue and stage.
class Clock {
public:
    enum Part {
        Done,     ///< accesses in the stage before this time have finished
        Chained,  ///< dependencies into the stage before this time have been met
        Available ///< writes in the stage before this time have been made available
    };

    void stamp(QueueIndex queue, Part part, StageSet stages, Time time);
    void join(const Clock& other);
    [[nodiscard]] bool dominates(const Clock& other) const;

    [[nodiscard]] bool follows(const AccessGuarantee& mark) const;
    [[nodiscard]] bool follows(const PastAccess& access) const;
    [[nodiscard]] bool has_available(const PastAccess& write) const;

    /// Whether all work of the queue up to `time` has finished.
    [[nodiscard]] bool has_finished(QueueIndex queue, Time time) const {
        return is_after(queue, Done, no_stage, time);
    }

private:
    static constexpr std::size_t queue_slots = 80;
    static_assert(queue_slots >= 3 * stage_count);

    [[nodiscard]] bool is_after(QueueIndex queue, Part part, StageSet stages, Time time) const;

    /// Signed, which every SIMD unit can compare; the tracker refuses times past 2^31.
    using Slots = std::array<std::int32_t, queue_slots>;

    /// Most traces have one queue, and then a clock allocates nothing.
    Slots first_queue_{};
    std::vector<Slots> other_queues_;
};

/// What a dependency promises to the later work of its queue.
struct QueueGuarantee {
    Time time = 0;
    StageSet after = 0; ///< work in these stages follows the clock
    StageSet chain = 0; ///< dependencies from these stages do
    AccessPairs visible;
    Stage written{}; ///< the destination mask as it was written
    bool one_subpass = false;
    Clock clock;
};

/// How an earlier access stands to a later one.
struct Ordering {
    bool ordered = false;
    bool safe = false; ///< ordered, and for a write also visible
    Time by = 0;       ///< the dependency that made it so
};

/// The promises that hold on one queue. A newer one retires those that it includes, so the list
/// stays about as long as the number of different barriers in the program.
class QueueGuarantees {
public:
    void add(QueueGuarantee&& guarantee);

    /// The promises of a subpass's dependencies end with it; chains from them go on.
    void end_subpass();

    /// Joins into `clock` all that a dependency from these stages chains to.
    void chain_into(Clock& clock, StageSet sources) const;

    /// For an access on `queue` in `stage`. `pair` is that access if the earlier one is a write.
    [[nodiscard]] Ordering judge(const PastAccess& earlier, QueueIndex queue, StageSet stage,
                                 const AccessPairs& pair) const;

    /// A mask that a barrier on `queue` can take as its source to follow an access of another
    /// queue or of the presentation engine. None if there is no such mask.
    [[nodiscard]] Stage source_for(const PastAccess& earlier, QueueIndex queue) const;

private:
    std::vector<QueueGuarantee> guarantees_;
};

} // namespace barrier::sync
