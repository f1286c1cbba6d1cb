#include "sync/tracker/clock.h"

#include <algorithm>
#include <bit>

namespace barrier::sync {

namespace {

template <class Slots> void raise_to(Slots& ours, const Slots& other) {
    // A copy can't overlap what is written, which lets the compiler vectorize the loop.
    const Slots theirs = other;
    for (std::size_t slot = 0; slot < ours.size(); ++slot) {
        ours[slot] = ours[slot] > theirs[slot] ? ours[slot] : theirs[slot];
    }
}

template <class Slots> bool is_never_behind(const Slots& ours, const Slots& theirs) {
    std::int32_t behind = 0;
    for (std::size_t slot = 0; slot < ours.size(); ++slot) {
        behind |= ours[slot] - theirs[slot];
    }
    return behind >= 0;
}

} // namespace

void Clock::stamp(QueueIndex queue, Part part, StageSet stages, Time time) {
    if (queue > other_queues_.size()) {
        other_queues_.resize(queue);
    }
    std::int32_t* slots =
        &(queue == 0 ? first_queue_ : other_queues_[queue - 1])[part * stage_count];
    const auto value = static_cast<std::int32_t>(time);
    if (constexpr StageSet before_host = host_stage - 1; (stages & before_host) == before_host) {
        for (int stage = 0; stage < std::countr_zero(host_stage); ++stage) {
            slots[stage] = slots[stage] > value ? slots[stage] : value;
        }
        stages &= ~before_host;
    }
    for (; stages != 0; stages &= stages - 1) {
        std::int32_t& slot = slots[std::countr_zero(stages)];
        slot = std::max(slot, value);
    }
}

void Clock::join(const Clock& other) {
    raise_to(first_queue_, other.first_queue_);
    if (other_queues_.size() < other.other_queues_.size()) {
        other_queues_.resize(other.other_queues_.size());
    }
    for (std::size_t queue = 0; queue < other.other_queues_.size(); ++queue) {
        raise_to(other_queues_[queue], other.other_queues_[queue]);
    }
}

bool Clock::dominates(const Clock& other) const {
    if (other.other_queues_.size() > other_queues_.size()) {
        return false;
    }
    for (std::size_t queue = 0; queue < other.other_queues_.size(); ++queue) {
        if (!is_never_behind(other_queues_[queue], other.other_queues_[queue])) {
            return false;
        }
    }
    return is_never_behind(first_queue_, other.first_queue_);
}

bool Clock::is_after(QueueIndex queue, Part part, StageSet stages, Time time) const {
    if (queue > other_queues_.size()) {
        return false;
    }
    const Slots& slots = queue == 0 ? first_queue_ : other_queues_[queue - 1];
    for (; stages != 0; stages &= stages - 1) {
        if (static_cast<Time>(slots[part * stage_count + std::countr_zero(stages)]) > time) {
            return true;
        }
    }
    return false;
}

bool Clock::follows(const AccessGuarantee& mark) const {
    return is_after(mark.queue, Chained, mark.chain, mark.time);
}

bool Clock::follows(const PastAccess& access) const {
    return is_after(access.queue, Done, access.stage, access.time) ||
           std::any_of(access.marks.begin(), access.marks.end(),
                       [&](const AccessGuarantee& mark) { return follows(mark); });
}

bool Clock::has_available(const PastAccess& write) const {
    return is_after(write.queue, Available, write.stage, write.time) ||
           std::any_of(write.marks.begin(), write.marks.end(), [&](const AccessGuarantee& mark) {
               return mark.available && follows(mark);
           });
}

void QueueGuarantees::add(QueueGuarantee&& guarantee) {
    if (guarantee.chain == 0) {
        return;
    }
    for (QueueGuarantee& older : guarantees_) {
        const bool shares = ((older.chain | older.after) & guarantee.chain) != 0 ||
                            older.visible.overlaps(guarantee.visible);
        if (shares && guarantee.clock.dominates(older.clock)) {
            older.chain &= ~guarantee.chain;
            if (!guarantee.one_subpass) {
                older.after &= ~guarantee.after;
                older.visible.remove(guarantee.visible);
            }
        }
    }
    std::erase_if(guarantees_, [](const QueueGuarantee& older) {
        return (older.chain | older.after) == 0 && older.visible.empty();
    });
    guarantees_.push_back(std::move(guarantee));
}

void QueueGuarantees::end_subpass() {
    for (QueueGuarantee& guarantee : guarantees_) {
        if (guarantee.one_subpass) {
            guarantee.after = 0;
            guarantee.visible = {};
        }
    }
}

void QueueGuarantees::chain_into(Clock& clock, StageSet sources) const {
    for (const QueueGuarantee& guarantee : guarantees_) {
        if ((guarantee.chain & sources) != 0) {
            clock.join(guarantee.clock);
        }
    }
}

Ordering QueueGuarantees::judge(const PastAccess& earlier, QueueIndex queue, StageSet stage,
                                const AccessPairs& pair) const {
    Ordering ordering;
    for (const AccessGuarantee& mark : earlier.marks) {
        if (mark.queue == queue && (mark.after & stage) != 0) {
            if (!earlier.writes || mark.visible.overlaps(pair)) {
                return {true, true, mark.time};
            }
            ordering = {true, false, mark.time};
        }
    }
    for (const QueueGuarantee& guarantee : guarantees_) {
        if (earlier.writes && guarantee.visible.overlaps(pair) &&
            guarantee.clock.has_available(earlier)) {
            return {true, true, guarantee.time};
        }
        if (!ordering.ordered && (guarantee.after & stage) != 0 &&
            guarantee.clock.follows(earlier)) {
            ordering = {true, !earlier.writes, guarantee.time};
            if (ordering.safe) {
                break;
            }
        }
    }
    return ordering;
}

Stage QueueGuarantees::source_for(const PastAccess& earlier, QueueIndex queue) const {
    for (const AccessGuarantee& mark : earlier.marks) {
        if (mark.queue == queue && (mark.available || !earlier.writes) && mark.chain != 0) {
            return source_chaining_to(mark.chain);
        }
    }
    for (const QueueGuarantee& guarantee : guarantees_) {
        if (guarantee.chain != 0 && (earlier.writes ? guarantee.clock.has_available(earlier)
                                                    : guarantee.clock.follows(earlier))) {
            const StageSet named = named_stages(guarantee.written) & guarantee.chain;
            return source_chaining_to(named != 0 ? named : guarantee.chain);
        }
    }
    return Stage::None;
}

} // namespace barrier::sync
