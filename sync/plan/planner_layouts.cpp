// The planner's part for layout transitions.
#include "sync/plan/planner.h"

#include "format/commands.h"
#include "format/formats.h"
#include "sync/tracker/missing_dependency.h"
#include "sync/uses/pipelines.h"

namespace barrier::sync {

namespace {

/// Makes transitions land in one barrier call.
void keep_together(std::span<Need> needs) {
    std::uint32_t first = 0;
    for (const Need& need : needs) {
        first = std::max(
            {first, need.first, need.source != no_command ? std::min(need.source, need.last) : 0});
    }
    for (Need& need : needs) {
        need.first = needs.size() > 1 ? first : need.first;
    }
}

/// The Khronos layer doesn't know that a queue runs its transitions in order.
bool has_finished_on_entry(const Tracker& tracker, const PastAccess& transition) {
    Clock known;
    tracker.entry_guarantees().chain_into(known, no_stage);
    return known.has_finished(transition.queue, transition.time);
}

} // namespace

/// The transition that is being planned must follow an earlier access.
bool Planner::follow_transition(const Conflict& conflict) {
    const PastAccess& earlier = conflict.earlier;
    if (contract_ == Contract::Isolated && earlier.origin.id < submission_id_) {
        return conflict.ordering.safe;
    }
    // Where the input left it to a semaphore, a source would only add a wait and a flush.
    if (!planning_->waits && conflict.ordering.is_sure() && earlier.origin.id < submission_id_ &&
        (!earlier.is_transition() || has_finished_on_entry(tracker_, earlier))) {
        return true;
    }
    const Dependency masks = masks_for(conflict, tracker_.entry_guarantees(), tracker_.queue());
    Need& need = plan_->needs.back();
    need.first = std::min(std::max(need.first, gap_after(earlier.origin)), need.last);
    need.widen({.src_stages = masks.src_stages, .src_access = masks.src_access});
    need.after_alias |= earlier.aliased && any(masks.src_access);
    return any(masks.src_stages);
}

/// An access follows a planned transition: that transition's own barrier can name it.
bool Planner::extend_transition(const Conflict& conflict) {
    const PastAccess& earlier = conflict.earlier;
    if (earlier.origin.author != Author::Planned || earlier.queue != tracker_.queue() ||
        earlier.aliased) {
        return false;
    }
    const Dependency masks = masks_for(conflict, tracker_.entry_guarantees(), tracker_.queue());
    const std::uint32_t number = earlier.origin.transition;
    if (number >= first_transition_) {
        Need& need = plan_->needs[transitions_[number - first_transition_]];
        need.widen({.dst_stages = masks.dst_stages, .dst_access = masks.dst_access});
        return true;
    }
    if (goal_ == Goal::Derive) {
        return false;
    }
    Demand& demand = lookahead_.found.of_transitions[number];
    demand.dst_stages |= masks.dst_stages;
    demand.dst_access |= masks.dst_access;
    return true;
}

void Planner::prepare_layouts(std::uint32_t index) {
    const Operation& op = plan_->commands[index]->op;
    if (const Barrier* barrier = barrier_in(*plan_->commands[index])) {
        for (const Dependency& dependency : barrier->dependencies) {
            if (dependency.image != ImageId::None) {
                const bool changes = is_transition(dependency);
                const bool acquires = transfers_ownership(dependency);
                prepare(dependency.image, dependency.range,
                        changes && !acquires ? dependency.old_layout : Layout::Undefined, index,
                        nullptr);
            }
        }
    }
    for (const Use& use : plan_->uses_to_track(index)) {
        if (use.image == ImageId::None) {
            flush_aliases(object_id(use.buffer), index);
        } else if (!only_orders(use.caveat)) {
            const bool is_sure = use.grade != Grade::Possible || goal_ == Goal::Derive;
            prepare(use.image, use.range, is_sure ? use.layout : Layout::Undefined, index, &use);
        }
    }
    // An attachment must be in its layout even if the pass never touches it.
    if (const auto* pass = std::get_if<BeginPass>(&op)) {
        if (goal_ == Goal::Mend) {
            prepare_attachments(index);
        }
        for (const ImageViewId view : attached_views(*pass)) {
            const Use shown = view_use(objects_, view, Layout::Undefined);
            flush(shown.image, shown.range, index, false, false);
        }
    }
}

/// No barrier can stand inside the pass that begins here, so what it touches only later, such as
/// the target of a resolve, gets its layout now.
void Planner::prepare_attachments(std::uint32_t index) {
    do {
        for (const Use& use : plan_->uses_to_track(++index)) {
            if (use.role != Role::Command && !only_orders(use.caveat)) {
                layouts_.require(use.image, use.range, use.layout, false);
            }
        }
    } while (!std::holds_alternative<EndPass>(plan_->commands[index]->op));
}

/// Brings a range into the layout that a use needs, or with no use, that a pinned barrier does.
void Planner::prepare(ImageId image, const ImageRange& range, Layout layout, std::uint32_t index,
                      const Use* use) {
    // A table's candidates are too many to hold each against all.
    const bool is_candidate = use != nullptr && use->grade == Grade::Possible;
    const std::span<const Use> uses = is_candidate ? std::span(use, 1) : plan_->uses_of(index);
    const auto any_other = [&](auto predicate) {
        return std::any_of(uses.begin(), uses.end(), [&](const Use& other) {
            return other.image == image && !only_orders(other.caveat) &&
                   overlap(other.range, range) && predicate(other);
        });
    };
    flush_aliases(object_id(image), index);
    if (goal_ != Goal::Keep) {
        // Depth and stencil in two layouts must both be planned before either is flushed.
        const bool parted = any_other([&](const Use& other) { return other.layout != layout; });
        layouts_.require(image, range, layout, !parted);
        any_other([&](const Use& other) {
            if (parted && !any(other.range.aspects & range.aspects)) {
                layouts_.require(image, other.range, other.layout, false);
            }
            return false;
        });
    }
    const bool overwritten = use != nullptr && use->overwrites &&
                             range.aspects == aspects_of(objects_.get(image).format) &&
                             !any_other([](const Use& other) { return other.reads; });
    flush(image, range, index, use == nullptr, overwritten);
}

/// A transition writes its image's memory, so it must not be put off past the use of an alias.
void Planner::flush_aliases(ObjectId resource, std::uint32_t index) {
    const Resource& used = tracker_.memory().resource(resource);
    if (used.heap == nullptr) {
        return;
    }
    for (const ImageId alias : layouts_.take_aliases_of(used)) {
        flush(alias, whole_range(objects_.get(alias)), index, true, false);
    }
}

/// Plans the pending transitions of a range before command `index`. Their destinations come from
/// the accesses that follow, unless they are to stay `as_written`.
void Planner::flush(ImageId image, const ImageRange& range, std::uint32_t index, bool as_written,
                    bool overwritten) {
    const std::uint32_t last = plan_->gaps.before(index);
    const std::size_t planned = plan_->needs.size();
    for (const PendingLayouts::Due& due : layouts_.take(image, range, plan_->gaps.after(index))) {
        const PendingLayout& wanted = due.plan;
        if (due.current == wanted.target && !wanted.discards) {
            continue;
        }
        const std::uint32_t first = std::min(wanted.first_gap, wanted.source);
        if (first > last) {
            continue; // one pass wants two layouts, which no barrier can give it
        }
        const bool discards = wanted.discards || due.current == Layout::Undefined;
        const Need need{.first = first,
                        .last = last,
                        .source = wanted.source,
                        .dst_stages = as_written ? wanted.dst_stages : Stage::None,
                        .dst_access = as_written ? wanted.dst_access : Access::None,
                        .resource = object_id(image),
                        .is_transition = true,
                        .subresources = due.span,
                        .old_layout = discards || overwritten ? Layout::Undefined : due.current,
                        .new_layout = wanted.target};
        const std::uint32_t number = first_transition_ + transitions_.size();
        transitions_.push_back(plan_->needs.size());
        plan_->needs.push_back(need);

        const std::uint32_t at =
            std::min<std::size_t>({wanted.source, index, plan_->steps.size() - 1});
        const Origin origin{.id = submission_id_ + 1 + at,
                            .command = at,
                            .author = Author::Planned,
                            .transition = number};
        planning_ = &wanted;
        for (const ImageRange& part :
             tracker_.memory().resource(need.resource).subresources.ranges({due.span})) {
            tracker_.planned_transition({.dst_stages = need.dst_stages,
                                         .dst_access = need.dst_access,
                                         .image = image,
                                         .range = part,
                                         .old_layout = need.old_layout,
                                         .new_layout = need.new_layout},
                                        origin);
        }
        planning_ = nullptr;
    }
    if (contract_ == Contract::Vulkan && tracker_.memory().resource(object_id(image)).moves_whole) {
        keep_together(std::span(plan_->needs).subspan(planned));
    }
}

/// A submission leaves every image in the layout that the input left it in.
void Planner::finish_layouts(const Submission& submission) {
    Stage signalled = Stage::None;
    for (const SemaphoreOp& signal : submission.signals) {
        signalled |= objects_.get(signal.semaphore).timeline ? Stage::None : signal.stages;
    }
    for (const ImageId id : layouts_.touched()) {
        const Image& image = objects_.get(id);
        if (image.presentable) {
            last_presentable_use_[id] = submission_id_;
        }
        const std::size_t planned = plan_->needs.size();
        const bool presents =
            image.presentable &&
            (goal_ == Goal::Derive ? any(signalled)
                                   : lookahead_.before_present.contains({submission_id_, id}));
        if (presents) {
            layouts_.require(id, whole_range(image), Layout::Present, false);
        }
        // Where a submission's end is a full barrier, a destination would only stall its own work.
        flush(id, whole_range(image), plan_->steps.size(), contract_ == Contract::Vulkan, false);
        for (Need& need : std::span(plan_->needs).subspan(planned)) {
            need.dst_stages |=
                presents && !any(signalled & Stage::AllCommands) ? signalled : Stage::None;
        }
    }
}

} // namespace barrier::sync
