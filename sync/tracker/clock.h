// Vector clocks over queues and stages. A barrier changes clocks and visits no resource but its
// own, so its cost does not grow with the number of live resources.
#pragma once

#include <memory>

#include "sync/tracker/past_access.h"

namespace barrier::sync {

/// Whether to count the order that only a lucky acquire gave.
enum class Trust : bool { Strict, WithLuck };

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

    /// The same knowledge, as something that another run might not have had.
    [[nodiscard]] Clock by_luck() const;

    [[nodiscard]] bool follows(const AccessGuarantee& mark, Trust trust = Trust::Strict) const;
    [[nodiscard]] bool follows(const PastAccess& access, Trust trust = Trust::Strict) const;
    [[nodiscard]] bool has_available(const PastAccess& write, Trust trust = Trust::Strict) const;

    /// Whether all work of the queue up to `time` has finished.
    [[nodiscard]] bool has_finished(QueueIndex queue, Time time,
                                    Trust trust = Trust::Strict) const {
        return is_after(queue, Done, no_stage, time, trust);
    }

private:
    static constexpr std::size_t queue_slots = 80;
    static_assert(queue_slots >= 3 * stage_count);

    [[nodiscard]] bool is_after(QueueIndex queue, Part part, StageSet stages, Time time,
                                Trust trust) const;
    void join_times(const Clock& other);
    [[nodiscard]] bool dominates_times(const Clock& other) const;

    /// Signed, which every SIMD unit can compare; the tracker refuses times past 2^31.
    using Slots = std::array<std::int32_t, queue_slots>;

    static Slots& own(std::shared_ptr<Slots>& slots);

    /// Most traces have one queue, and then a clock allocates nothing.
    Slots first_queue_{};
    /// Clocks share these until one of them changes its own. Null stands for zeros.
    std::vector<std::shared_ptr<Slots>> other_queues_;
    /// What is known besides by luck. It has no luck of its own.
    std::shared_ptr<const Clock> luck_;
};

/// What a dependency promises to the later work of its queue.
struct QueueGuarantee {
    Time time = 0;
    StageSet after = 0; ///< work in these stages follows the clock
    StageSet chain = 0; ///< dependencies from these stages do
    AccessPairs visible;
    Stage written{};        ///< the destination mask as it was written
    std::uint32_t pass = 0; ///< above 0: its second scope is that subpass alone
    Clock clock;
    Doubt doubt{};
};

/// How an earlier access stands to a later one.
struct Ordering {
    bool ordered = false;
    bool safe = false; ///< ordered, and for a write also visible
    Time by = 0;       ///< the dependency that made it so
    Doubt doubt{};     ///< about its being safe

    [[nodiscard]] bool is_sure() const { return safe && doubt == Doubt::None; }
};

/// Asks `is_safe(trust)` without luck, and then with it.
template <class Ordered, class Safe>
Ordering ordering_by(Time by, Ordered is_ordered, Safe is_safe) {
    if (is_safe(Trust::Strict)) {
        return {true, true, by};
    }
    const bool lucky = is_safe(Trust::WithLuck);
    return {lucky || is_ordered(Trust::WithLuck), lucky, by, lucky ? Doubt::Luck : Doubt::None};
}

/// An access that is being judged.
struct LaterAccess {
    QueueIndex queue = 0;
    StageSet stage = 0;
    Access access{};        ///< one flag
    std::uint32_t pass = 0; ///< 0 outside any
};

/// The subpasses that a first scope takes in: all before `render_pass`, and `pass`.
struct PassLimit {
    std::uint32_t render_pass = UINT32_MAX;
    std::uint32_t pass = 0;
};

/// The promises that hold on one queue. A newer one retires those that it includes, so the list
/// stays about as long as the number of different barriers in the program.
class QueueGuarantees {
public:
    void add(QueueGuarantee&& guarantee);

    /// Call when a render pass begins. Only chains go on from the promises to earlier subpasses.
    void end_passes_before(std::uint32_t pass);

    /// Joins into `clock` all that a dependency from these stages chains to.
    void chain_into(Clock& clock, StageSet sources, PassLimit limit = {}) const;

    [[nodiscard]] Ordering judge(const PastAccess& earlier, const LaterAccess& later) const;

    /// A mask that a barrier on `queue` can take as its source to follow an access of another
    /// queue or of the presentation engine. None if there is no such mask.
    [[nodiscard]] Stage source_for(const PastAccess& earlier, QueueIndex queue) const;

private:
    std::vector<QueueGuarantee> guarantees_;
};

} // namespace barrier::sync
