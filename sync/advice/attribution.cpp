#include "sync/advice/attribution.h"

#include "format/commands.h"
#include "format/formats.h"
#include "sync/advice/reused_memory.h"
#include "sync/tracker/missing_dependency.h"

namespace barrier::sync {
namespace {

bool has_masks(const Dependency& entry, const Dependency& masks) {
    return has_all(entry.src_stages, masks.src_stages) &&
           has_all(entry.src_access, masks.src_access) &&
           has_all(entry.dst_stages, masks.dst_stages) &&
           has_all(entry.dst_access, masks.dst_access);
}

bool is_planned(const PastAccess& access) { return access.origin.author == Author::Planned; }

} // namespace

Demanded Attribution::demanded_by(const Conflict& conflict) const {
    Demanded need{conflict, masks_to_write(conflict, tracker_), tracker_.queue(),
                  conflict.earlier.writes};
    // Direct3D has no barrier of order alone.
    if (traits(survey_.dialect()).is_d3d12) {
        need.masks.src_access |= conflict.earlier.access;
        need.masks.dst_access |= conflict.later.access;
    }
    return need;
}

bool Attribution::on_conflict(const Conflict& conflict) {
    if (planning_) {
        return into_transition(conflict);
    }
    if (is_planned(conflict.earlier)) {
        return out_of_transition(conflict);
    }
    if (conflict.ordering.is_sure()) {
        return false;
    }
    Demanded need = demanded_by(conflict);
    if (conflict.on_queue && give_to_an_entry(need)) {
        return true;
    }
    const Ordering input = survey_.ordering_of(conflict);
    if (input.safe) {
        return (!conflict.ordering.safe || input.doubt < conflict.ordering.doubt) &&
               lean_on_neighbours(conflict);
    }
    need.needs_visibility = false;
    need.masks.src_access = need.masks.dst_access = Access::None;
    if (input.ordered && !conflict.ordering.ordered &&
        (!conflict.on_queue || !give_to_an_entry(need))) {
        lean_on_neighbours(conflict);
    }
    return false;
}

/// The run can't move past either access.
void Attribution::keep_between(Run& run, const Conflict& conflict) {
    const auto in_its_submission = [&](const Origin& other) {
        return other.serial == run.origin.serial &&
               other.id - run.origin.id == other.command - run.origin.command &&
               other.id != run.origin.id;
    };
    Placement& placement = *run.placement;
    if (in_its_submission(conflict.earlier.origin)) {
        placement.earliest = std::max(placement.earliest, conflict.earlier.origin.command + 1);
    }
    if (conflict.on_queue && in_its_submission(conflict.origin)) {
        placement.latest = std::min(placement.latest, conflict.origin.command);
    }
}

bool Attribution::into_transition(const Conflict& conflict) {
    const PastAccess& earlier = conflict.earlier;
    if ((contract_ == Contract::Isolated && earlier.origin.id < submission_id_ &&
         conflict.ordering.safe) ||
        (earlier.queue != presentation_engine &&
         tracker_.host_clock().has_finished(earlier.queue, earlier.time))) {
        return conflict.ordering.safe;
    }
    Run& run = runs_.back();
    Slot& slot = slot_of(*planning_);
    keep_between(run, conflict);
    slot.is_near_a_write |= earlier.writes && !earlier.is_transition();
    if (is_planned(earlier)) {
        between_transitions(conflict);
        return true;
    }
    const Demanded need = demanded_by(conflict);
    const Dependency entry =
        with_shared_accesses(run.barrier.dependencies[std::min<std::size_t>(
                                 planning_->entry, run.barrier.dependencies.size() - 1)],
                             run.barrier);
    // A barrier on one resource does nothing for a write through another.
    if (covers_source(entry, need, run.barrier.dialect) &&
        !(earlier.aliased && any(need.masks.src_access))) {
        const Dependency source{need.masks.src_stages, need.masks.src_access};
        widen(slot.needed, source);
        widen(run.needed, source);
        return true;
    }
    slot.keeps_source = true;
    return conflict.ordering.is_sure() || lean_on_neighbours(conflict);
}

/// The two stay chained as they were written, unless they fold into one.
void Attribution::between_transitions(const Conflict& conflict) {
    const Origin& earlier = conflict.earlier.origin;
    const SlotId first = SlotId::of(earlier.transition);
    Run* const before = run_at(earlier.id);
    const Run& run = runs_.back();
    std::uint64_t& exact = log_.followers[{first, *planning_}];
    if (before == nullptr || before == &run || first.entry == most_entries ||
        planning_->entry == most_entries) {
        return;
    }
    keep_between(*before, conflict);
    const Dependency& a = before->barrier.dependencies[first.entry];
    const Dependency& b = run.barrier.dependencies[planning_->entry];
    if (earlier.id > submission_id_ && before->placement->list == run.placement->list &&
        a.image == b.image && a.range == b.range && before->counts_anew(first.entry)) {
        ++exact;
    }
}

bool Attribution::out_of_transition(const Conflict& conflict) {
    const PastAccess& earlier = conflict.earlier;
    const Use& later = conflict.later;
    const SlotId id = SlotId::of(earlier.origin.transition);
    Slot& slot = slot_of(id);
    Run* const run = run_at(earlier.origin.id);
    slot.is_used = true;
    slot.is_near_a_write |= later.writes || !conflict.on_queue;
    if (run != nullptr) {
        keep_between(*run, conflict);
    }
    const bool is_elsewhere =
        !conflict.on_queue || earlier.queue != tracker_.queue() ||
        (contract_ == Contract::Isolated && earlier.origin.id < submission_id_);
    if (is_elsewhere && conflict.ordering.is_sure()) {
        return false;
    }
    const bool is_known = run != nullptr && id.entry != most_entries;
    const Dependency entry =
        is_known ? with_shared_accesses(run->barrier.dependencies[id.entry], run->barrier)
                 : slot.written.dependency;
    if (is_known && run->counts_anew(id.entry) && later.overwrites && later.image == entry.image &&
        later.range == entry.range &&
        later.range.aspects == aspects_of(objects_.get(later.image).format) &&
        std::ranges::none_of(plan_->uses_of(conflict.origin.command), [&](const Use& use) {
            return use.image == later.image && use.reads;
        })) {
        ++slot.overwritten;
    }
    const Demanded need = demanded_by(conflict);
    const Stage stages = is_elsewhere || earlier.aliased || conflict.transition != nullptr
                             ? Stage::None
                             : covering_destination(entry, need, log_.calls[id.call].dialect);
    if (any(stages)) {
        const Dependency destination{.dst_stages = stages, .dst_access = need.masks.dst_access};
        widen(slot.needed, destination);
        widen(run != nullptr ? run->needed : unused_.needed, destination);
        return true;
    }
    slot.keeps_destination = true;
    return conflict.ordering.is_sure() ||
           (survey_.ordering_of(conflict).ordered && lean_on_neighbours(conflict));
}

/// The less, the less it takes from what the call could otherwise be rid of.
int Attribution::cost_of(const Cover& cover, const Demanded& need) {
    const Run& run = *cover.run;
    const Call& call = log_.calls[run.placement->call];
    const bool is_free = !call.has_fixed_text() ||
                         has_masks(slot_of({run.placement->call, cover.entry}).needed, need.masks);
    // The Khronos layer takes an entry's order to hold for its own resource only.
    const bool is_foreign = !covers_memory(run.barrier.dependencies[cover.entry], need.conflict) &&
                            run.barrier.dialect != Dialect::Vulkan1;
    return is_foreign ? 4 : is_free ? (run.is_needed ? 0 : 1) : call.is_needed ? 2 : 3;
}

Attribution::Cover Attribution::find_cover(const Demanded& need) {
    constexpr int further_runs = 64;
    const Conflict& conflict = need.conflict;
    Cover best;
    int least = INT32_MAX;
    int left = further_runs;
    for (auto run = runs_.rbegin();
         run != runs_.rend() && run->origin.id > conflict.earlier.origin.id && least != 0 &&
         left != 0;
         ++run) {
        left -= least < 4 ? 1 : 0;
        const Barrier& barrier = run->barrier;
        const bool needs_memory = need.needs_visibility || traits(barrier.dialect).is_d3d12;
        for (std::uint32_t index = 0;
             run->queue == need.queue && index < barrier.dependencies.size(); ++index) {
            if (needs_memory && !covers_memory(barrier.dependencies[index], conflict)) {
                continue;
            }
            const Dependency entry = with_shared_accesses(barrier.dependencies[index], barrier);
            const Cover cover{&*run, index, covering_destination(entry, need, barrier.dialect)};
            if (any(cover.destination) && covers_source(entry, need, barrier.dialect) &&
                !covers_nothing(entry)) {
                const int cost = cost_of(cover, need);
                best = cost < least ? cover : best;
                least = std::min(least, cost);
            }
        }
    }
    return best;
}

bool Attribution::give_to_an_entry(const Demanded& need) {
    const auto [run, entry, destination] = find_cover(need);
    if (run == nullptr) {
        return false;
    }
    Call& call = log_.calls[run->placement->call];
    Slot& slot = slot_of({run->placement->call, entry});
    Dependency masks = need.masks;
    masks.dst_stages = destination;
    widen(slot.needed, masks);
    widen(run->needed, masks);
    slot.orders_others = call.is_needed = run->is_needed = true;
    keep_between(*run, need.conflict);
    if (!reuses_memory(need.conflict)) {
        run->only_for_reuse = false;
    } else if (const std::uint64_t bytes = bytes_of(objects_, need.conflict.later);
               !std::exchange(run->has_reuse, true) && bytes > call.reused_bytes) {
        call.reused_bytes = bytes;
        call.reused = objects_.name(need.conflict.resource.id);
    }
    return true;
}

/// Keeps the calls between the two that may be links of the chain. The proof finds any others.
bool Attribution::lean_on_neighbours(const Conflict& conflict) {
    const StepId first = conflict.earlier.origin.id;
    const auto keep = [&](std::uint32_t index) {
        Call& call = log_.calls[index];
        call.pin = call.pin != Pin::None ? call.pin : Pin::Chain;
    };
    const auto may_link = [&](const Dependency& entry) {
        return is_global(entry) || resource_of(entry) == conflict.resource.id;
    };
    auto run = runs_.rbegin();
    for (; run != runs_.rend() && run->origin.id > first; ++run) {
        const bool is_own = run->origin.id == conflict.origin.id;
        if (std::ranges::any_of(run->barrier.dependencies, [&](const Dependency& entry) {
                return is_own ? is_global(entry) : may_link(entry);
            })) {
            keep(run->placement->call);
            run->is_needed = true;
        }
    }
    for (auto old = forgotten_.begin(); run == runs_.rend() && old != forgotten_.end(); ++old) {
        if (old->second > first) {
            keep(old->first);
        }
    }
    return true;
}

} // namespace barrier::sync
