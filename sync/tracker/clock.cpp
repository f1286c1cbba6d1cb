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

Clock::Slots& Clock::own(std::shared_ptr<Slots>& slots) {
    if (slots.use_count() != 1) {
        slots = std::make_shared<Slots>(slots ? *slots : Slots{});
    }
    return *slots;
}

void Clock::stamp(QueueIndex queue, Part part, StageSet stages, Time time) {
    if (queue > other_queues_.size()) {
        other_queues_.resize(queue);
    }
    std::int32_t* slots =
        &(queue == 0 ? first_queue_ : own(other_queues_[queue - 1]))[part * stage_count];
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

Clock Clock::by_luck() const {
    auto known = std::make_shared<Clock>();
    known->join_times(*this);
    if (luck_) {
        known->join_times(*luck_);
    }
    Clock clock;
    clock.luck_ = std::move(known);
    return clock;
}

void Clock::join(const Clock& other) {
    join_times(other);
    if (!other.luck_ || other.luck_ == luck_) {
        return;
    }
    if (!luck_ || other.luck_->dominates_times(*luck_)) {
        luck_ = other.luck_;
    } else if (!luck_->dominates_times(*other.luck_)) {
        auto both = std::make_shared<Clock>(*luck_);
        both->join_times(*other.luck_);
        luck_ = std::move(both);
    }
}

bool Clock::dominates(const Clock& other) const {
    return dominates_times(other) &&
           (!other.luck_ || other.luck_ == luck_ || dominates_times(*other.luck_) ||
            (luck_ && luck_->dominates_times(*other.luck_)));
}

void Clock::join_times(const Clock& other) {
    raise_to(first_queue_, other.first_queue_);
    if (other_queues_.size() < other.other_queues_.size()) {
        other_queues_.resize(other.other_queues_.size());
    }
    for (std::size_t queue = 0; queue < other.other_queues_.size(); ++queue) {
        std::shared_ptr<Slots>& ours = other_queues_[queue];
        const std::shared_ptr<Slots>& theirs = other.other_queues_[queue];
        if (!theirs || theirs == ours) {
            continue;
        }
        if (!ours || is_never_behind(*theirs, *ours)) {
            ours = theirs;
        } else if (!is_never_behind(*ours, *theirs)) {
            raise_to(own(ours), *theirs);
        }
    }
}

bool Clock::dominates_times(const Clock& other) const {
    if (other.other_queues_.size() > other_queues_.size()) {
        return false;
    }
    for (std::size_t queue = 0; queue < other.other_queues_.size(); ++queue) {
        const std::shared_ptr<Slots>& ours = other_queues_[queue];
        const std::shared_ptr<Slots>& theirs = other.other_queues_[queue];
        if (theirs && theirs != ours && !(ours && is_never_behind(*ours, *theirs))) {
            return false;
        }
    }
    return is_never_behind(first_queue_, other.first_queue_);
}

bool Clock::is_after(QueueIndex queue, Part part, StageSet stages, Time time, Trust trust) const {
    if (trust == Trust::WithLuck && luck_ &&
        luck_->is_after(queue, part, stages, time, Trust::Strict)) {
        return true;
    }
    if (queue > other_queues_.size() || (queue != 0 && !other_queues_[queue - 1])) {
        return false;
    }
    const Slots& slots = queue == 0 ? first_queue_ : *other_queues_[queue - 1];
    for (; stages != 0; stages &= stages - 1) {
        if (static_cast<Time>(slots[part * stage_count + std::countr_zero(stages)]) > time) {
            return true;
        }
    }
    return false;
}

bool Clock::follows(const AccessGuarantee& mark, Trust trust) const {
    return (mark.doubt != Doubt::Luck || trust == Trust::WithLuck) &&
           is_after(mark.queue, Chained, mark.chain, mark.time, trust);
}

bool Clock::follows(const PastAccess& access, Trust trust) const {
    return is_after(access.queue, Done, access.stage, access.time, trust) ||
           std::any_of(access.marks.begin(), access.marks.end(),
                       [&](const AccessGuarantee& mark) { return follows(mark, trust); });
}

bool Clock::has_available(const PastAccess& write, Trust trust) const {
    return is_after(write.queue, Available, write.stage, write.time, trust) ||
           std::any_of(write.marks.begin(), write.marks.end(), [&](const AccessGuarantee& mark) {
               return mark.available && follows(mark, trust);
           });
}

void QueueGuarantees::add(QueueGuarantee&& guarantee) {
    if (guarantee.chain == 0) {
        return;
    }
    for (QueueGuarantee& older : guarantees_) {
        const bool shares = ((older.chain | older.after) & guarantee.chain) != 0 ||
                            older.visible.overlaps(guarantee.visible);
        if (shares && (guarantee.pass == 0 || guarantee.pass == older.pass) &&
            guarantee.clock.dominates(older.clock)) {
            older.chain &= ~guarantee.chain;
            if (guarantee.doubt <= older.doubt) {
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

void QueueGuarantees::end_passes_before(std::uint32_t pass) {
    const auto has_ended = [&](const QueueGuarantee& each) {
        return each.pass != 0 && each.pass < pass;
    };
    for (auto ended = guarantees_.begin();
         (ended = std::find_if(guarantees_.begin(), guarantees_.end(), has_ended)) !=
         guarantees_.end();) {
        QueueGuarantee chain{.time = ended->time,
                             .chain = ended->chain,
                             .written = ended->written,
                             .clock = std::move(ended->clock)};
        guarantees_.erase(ended);
        add(std::move(chain));
    }
}

void QueueGuarantees::chain_into(Clock& clock, StageSet sources, PassLimit limit) const {
    for (const QueueGuarantee& guarantee : guarantees_) {
        if ((guarantee.chain & sources) != 0 &&
            (guarantee.pass < limit.render_pass || guarantee.pass == limit.pass)) {
            clock.join(guarantee.clock);
        }
    }
}

Ordering QueueGuarantees::judge(const PastAccess& earlier, const LaterAccess& later) const {
    const AccessPairs pair =
        earlier.writes ? access_pairs(later.stage, later.access) : AccessPairs{};
    Ordering best;
    // Returns whether nothing can be better.
    const auto offer_safe = [&](Time by, Doubt doubt) {
        const bool may_cross_pixels =
            doubt == Doubt::Region && (earlier.stage & framebuffer_stages()) != 0 &&
            (later.stage & framebuffer_stages()) != 0 &&
            !(any(earlier.access & own_pixel_accesses) && any(later.access & own_pixel_accesses));
        doubt = doubt != Doubt::Region || may_cross_pixels ? doubt : Doubt::None;
        const bool needs_flush = earlier.writes && !earlier.is_transition();
        doubt = doubt != Doubt::Signal || needs_flush ? doubt : Doubt::None;
        best = !best.safe || doubt < best.doubt ? Ordering{true, true, by, doubt} : best;
        return doubt == Doubt::None;
    };
    for (const AccessGuarantee& mark : earlier.marks) {
        if (mark.queue != later.queue || (mark.after & later.stage) == 0 ||
            (mark.pass != 0 && mark.pass != later.pass)) {
            continue;
        }
        if (earlier.writes && !mark.visible.overlaps(pair)) {
            best = best.safe ? best : Ordering{true, false, mark.time};
        } else if (offer_safe(mark.time, mark.doubt)) {
            return best;
        }
    }
    for (const Trust trust : {Trust::Strict, Trust::WithLuck}) {
        for (const QueueGuarantee& each : guarantees_) {
            if (each.pass != 0 && each.pass != later.pass) {
                continue;
            }
            const auto follows = [&] {
                return (each.after & later.stage) != 0 && each.clock.follows(earlier, trust);
            };
            if (earlier.writes
                    ? each.visible.overlaps(pair) && each.clock.has_available(earlier, trust)
                    : follows()) {
                if (offer_safe(each.time, trust == Trust::Strict ? each.doubt : Doubt::Luck)) {
                    return best;
                }
            } else if (earlier.writes && !best.ordered && follows()) {
                best = {true, false, each.time};
            }
        }
    }
    return best;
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
