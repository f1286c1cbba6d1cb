#include "sync/plan/survey.h"

#include <fmt/core.h>

#include "format/commands.h"
#include "format/error.h"
#include "format/limits.h"
#include "sync/dialects/traits.h"
#include "sync/tracker/missing_dependency.h"

namespace barrier::sync {
namespace {

Pin own_pin(const Dependency& dependency) {
    if (dependency.split != Split::Whole || transfers_ownership(dependency)) {
        return Pin::Paired;
    }
    // The accesses around it can't reproduce such a promise to the host.
    if ((takes_host_writes(dependency) && is_transition(dependency) &&
         dependency.old_layout != Layout::Undefined) ||
        (serves_host_read(dependency) &&
         (is_transition(dependency) || !any(dependency.src_access & write_accesses)))) {
        return Pin::Host;
    }
    return has_impossible_layout(dependency) ? Pin::Hazard : Pin::None;
}

/// Without separate layouts, depth and stencil change in one structure, whose two layouts the trace
/// holds as two dependencies. No planned transition has that form.
bool parts_depth_from_stencil(const Barrier& barrier) {
    const auto differ = [](const Dependency& depth, const Dependency& stencil) {
        return depth.image == stencil.image && depth.range.aspects == Aspect::Depth &&
               stencil.range.aspects == Aspect::Stencil &&
               (is_transition(depth) || is_transition(stencil)) &&
               (depth.old_layout != stencil.old_layout || depth.new_layout != stencil.new_layout);
    };
    const std::vector<Dependency>& all = barrier.dependencies;
    return traits(barrier.dialect).is_vulkan &&
           std::adjacent_find(all.begin(), all.end(), differ) != all.end();
}

} // namespace

Pair Pair::of(const Conflict& conflict) {
    return {conflict.earlier.origin.id,
            conflict.origin.id,
            conflict.resource.id,
            conflict.span,
            conflict.kind,
            conflict.later.stage,
            conflict.earlier.is_transition(),
            conflict.transition != nullptr,
            conflict.ordering};
}

Survey::Survey(const Objects& objects, const TraceInfo& info, Lookahead& lookahead, bool mending)
    : lookahead_(lookahead), mending_(mending), checker_(objects, info, this) {}

void Survey::pin(ObjectId resource, StepId first, StepId last, Pin why) {
    const std::optional<StepId> news = lookahead_.pins.add(resource, first, last, why);
    if (news && *news < record_id_) {
        lookahead_.stale = true;
        late_pins_ = {late_pins_.end == StepId::None ? *news : std::min(*news, late_pins_.begin),
                      record_id_};
    }
}

void Survey::on_conflict(const Conflict& conflict) {
    pairs_.push_back(Pair::of(conflict));
    if (!conflict.ordering.safe && !mending_ && is_certain(conflict) &&
        !conflict.earlier.shadowed && conflict.later.stage != Stage::Host) {
        pin(conflict.resource.id, conflict.earlier.origin.id, conflict.origin.id, Pin::Hazard);
        has_pinned_a_race_ = true;
    }
}

void Survey::on_fault(const Fault& fault) {
    faults_.add(fault);
    if (fault.kind == HazardKind::QueueOwnership ||
        (fault.kind == HazardKind::LayoutMismatch && !mending_)) {
        pin(fault.object, fault.earlier.id != StepId::None ? fault.earlier.id : fault.later.id,
            fault.later.id, Pin::Hazard);
    }
}

void Survey::on_required_barriers(StepId first, StepId last) {
    pin(ObjectId::None, first, last, first == last ? Pin::Required : Pin::Events);
}

void Survey::on_command(const Command& command, std::span<const Use> uses, bool opaque,
                        const Origin& origin) {
    const Tracker& tracker = checker_.tracker();
    Step step{.origin = origin,
              .first_use = static_cast<std::uint32_t>(plan_->uses.size()),
              .use_count = static_cast<std::uint32_t>(uses.size()),
              .opaque = opaque};
    if (opaque) {
        opaque_[tracker.queue()] = tracker.now();
    }
    if (plan_->uses.size() + uses.size() > limits::submission_accesses) {
        throw BadInput(fmt::format("submission {} is past the limit of {} accesses", origin.serial,
                                   limits::submission_accesses));
    }
    for (const bool redundant : {false, true}) {
        for (std::size_t index = 0; index < uses.size(); ++index) {
            if (tracker.was_redundant(index) == redundant) {
                plan_->uses.push_back(uses[index]);
                step.redundant_uses += redundant ? 1 : 0;
            }
        }
    }
    plan_->commands.push_back(&command);
    plan_->steps.push_back(step);
}

void Survey::begin_record() {
    pairs_.clear();
    sorted_.clear();
    late_pins_ = {};
    record_id_ = checker_.next_id();
}

Origin Survey::host(const Record& record) {
    begin_record();
    const Origin origin = checker_.take(record);
    if (std::holds_alternative<Unsupported>(record)) {
        // It may have changed what any later command does.
        pin(ObjectId::None, last_idle_, last_origin_id, Pin::Unknown);
    } else if (std::holds_alternative<HostWait>(record)) {
        const auto has_finished = [&](const auto& entry) {
            return checker_.tracker().host_clock().has_finished(entry.first, entry.second);
        };
        std::erase_if(ends_, has_finished);
        std::erase_if(opaque_, has_finished);
        last_idle_ = ends_.empty() ? last_id() : last_idle_;
    }
    return origin;
}

Origin Survey::submission(const Record& record, std::span<const HostWrite> late_writes,
                          Plan& plan) {
    begin_record();
    plan_ = &plan;
    const Origin origin = checker_.take(record, late_writes);
    ends_[checker_.tracker().queue()] = checker_.tracker().now();
    pin_around_opaque();
    plan.gaps = Gaps(plan.commands);
    choose_replaced(plan);
    return origin;
}

/// Any barrier may protect an unknown access, from when the device was last idle until the host has
/// seen that access finish.
void Survey::pin_around_opaque() {
    if (!opaque_.empty()) {
        pin(ObjectId::None, last_idle_, last_id(), Pin::Unknown);
    }
}

/// The Khronos layer follows an event within one submission only. It overlooks what any other wait
/// transitions, and holds the next transition against the accesses before that one.
bool Survey::follows_unseen_transition(const Command& command, std::set<EventId>& set_here) {
    bool follows = false;
    if (const auto* set = std::get_if<SetEvent>(&command.op)) {
        set_here.insert(set->event);
    } else if (const auto* wait = std::get_if<WaitEvent>(&command.op)) {
        const bool is_seen = std::ranges::all_of(
            wait->events, [&](EventId each) { return set_here.contains(each); });
        for (const Dependency& entry : wait->barrier.dependencies) {
            if (is_transition(entry) && unseen_transitions_.contains(entry.image)) {
                std::erase(unseen_transitions_[entry.image], entry.range);
            }
            if (is_transition(entry) && !is_seen) {
                unseen_transitions_[entry.image].push_back(entry.range);
            }
        }
    } else if (const auto* call = std::get_if<Barrier>(&command.op);
               call != nullptr && !unseen_transitions_.empty()) {
        for (const Dependency& entry : call->dependencies) {
            const auto found = unseen_transitions_.find(entry.image);
            if (found != unseen_transitions_.end() && is_transition(entry)) {
                follows |= std::erase_if(found->second, [&](const ImageRange& range) {
                               return overlap(range, entry.range);
                           }) != 0;
            }
        }
    }
    return follows;
}

void Survey::choose_replaced(Plan& plan) {
    std::set<EventId> set_here;
    for (std::uint32_t index = 0; index < plan.steps.size(); ++index) {
        const bool follows_unseen = follows_unseen_transition(*plan.commands[index], set_here);
        if (const Barrier* call = barrier_call(*plan.commands[index])) {
            Step& step = plan.steps[index];
            step.pin = plan.gaps.stands_alone(index) ? lookahead_.pins.holds(*call, step.origin.id)
                                                     : Pin::InPass;
            for (const Dependency& entry : call->dependencies) {
                step.pin = step.pin == Pin::None ? own_pin(entry) : step.pin;
            }
            if (step.pin == Pin::None && parts_depth_from_stencil(*call)) {
                step.pin = Pin::TwoLayouts;
            }
            step.pin = step.pin == Pin::None && follows_unseen ? Pin::Events : step.pin;
            step.replaced = step.pin == Pin::None;
        }
    }
}

void Survey::finish(const std::vector<Record>& stuck) {
    checker_.finish(stuck);
    if (!stuck.empty()) {
        begin_record();
        // What never ran may rely on any barrier since the device was last idle.
        pin(ObjectId::None, last_idle_, record_id_, Pin::Hazard);
    }
}

Ordering Survey::ordering_of(const Conflict& conflict) const {
    const Pair wanted = Pair::of(conflict);
    const auto rank = [](const Ordering& each) {
        return std::tuple(each.safe, -raw(each.doubt), each.ordered, each.by);
    };
    std::optional<Ordering> best;
    for (const Pair& pair : pairs_near(wanted)) {
        if (pair.earlier == wanted.earlier && pair.resource == wanted.resource &&
            pair.kind == wanted.kind && pair.later_stage == wanted.later_stage &&
            pair.span.overlaps(wanted.span) && (!best || rank(pair.ordering) > rank(*best))) {
            best = pair.ordering;
        }
    }
    // Where the input has no such pair, something stood between the two: a transition that has
    // since folded away.
    return best.value_or(Ordering{true, true, raw(wanted.later)});
}

/// A copy can have thousands of regions, each with a pair of its own.
std::span<const Pair> Survey::pairs_near(const Pair& wanted) const {
    constexpr std::size_t few = 32;
    const std::span<const Pair> all = pairs_into(wanted.later);
    if (all.size() <= few) {
        return all;
    }
    const auto place = [](const Pair& pair) { return std::pair(pair.resource, pair.span.begin); };
    if (sorted_.empty() || sorted_.front().later != wanted.later) {
        sorted_.assign(all.begin(), all.end());
        std::ranges::stable_sort(sorted_, {}, place);
        longest_span_ = 0;
        for (const Pair& pair : all) {
            longest_span_ = std::max(longest_span_, pair.span.end - pair.span.begin);
        }
    }
    const auto from = [&](std::uint64_t offset) {
        return std::ranges::lower_bound(sorted_, std::pair(wanted.resource, offset), {}, place);
    };
    return {from(wanted.span.begin - std::min(wanted.span.begin, longest_span_)),
            from(wanted.span.end)};
}

std::span<const Pair> Survey::pairs_into(StepId later) const {
    const auto first = std::partition_point(pairs_.begin(), pairs_.end(),
                                            [&](const Pair& pair) { return pair.later < later; });
    return {first, std::partition_point(first, pairs_.end(),
                                        [&](const Pair& pair) { return pair.later == later; })};
}

} // namespace barrier::sync
