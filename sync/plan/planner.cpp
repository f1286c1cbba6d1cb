#include "sync/plan/planner.h"

#include "format/commands.h"
#include "sync/dialects/traits.h"
#include "sync/tracker/missing_dependency.h"

namespace barrier::sync {
namespace {

/// Of two with the same masks, the one that follows more stands for both.
void add_demand(std::vector<Demand>& demands, const Demand& demand) {
    const auto twin = std::find_if(demands.begin(), demands.end(), [&](Demand other) {
        other.after = demand.after;
        return other == demand;
    });
    if (twin == demands.end()) {
        demands.push_back(demand);
    } else {
        twin->after = std::max(twin->after, demand.after);
    }
}

bool covers(const Demand& promise, const Dependency& masks) {
    if (!any(masks.src_access | masks.dst_access)) {
        // Order, unlike visibility, also holds for logically earlier and later stages.
        return (named_stages(masks.src_stages) & ~source_stages(promise.src_stages)) == 0 &&
               (named_stages(masks.dst_stages) & ~destination_stages(promise.dst_stages)) == 0;
    }
    return has_all(promise.src_stages, masks.src_stages) &&
           has_all(promise.src_access, masks.src_access) &&
           has_all(promise.dst_stages, masks.dst_stages) &&
           has_all(promise.dst_access, masks.dst_access);
}

bool is_between_passes_on_one_target(const Conflict& conflict) {
    constexpr Access of_targets = Access::ColorAttachmentRead | Access::ColorAttachmentWrite |
                                  Access::DepthStencilAttachmentRead |
                                  Access::DepthStencilAttachmentWrite;
    const PastAccess& earlier = conflict.earlier;
    return any(earlier.access & of_targets) && any(conflict.later.access & of_targets) &&
           earlier.role != Role::Resolve && conflict.later.role != Role::Resolve &&
           !earlier.aliased;
}

} // namespace

Planner::Planner(const Objects& objects, Contract contract, const Survey& survey,
                 Lookahead& lookahead, Goal goal)
    : objects_(objects), contract_(contract), survey_(survey), lookahead_(lookahead), goal_(goal),
      tracker_(objects, contract, *this), layouts_(tracker_.memory()) {
    tracker_.keep_entry_guarantees();
}

void Planner::host(const Record& record, const Origin& origin) { tracker_.host(record, origin); }

void Planner::on_fault(const Fault& fault) {
    const auto image = static_cast<ImageId>(fault.object);
    const auto last_use = last_presentable_use_.find(image);
    if (goal_ == Goal::Mend && fault.kind == HazardKind::LayoutMismatch && !fault.in_barrier &&
        fault.needed == Layout::Present && last_use != last_presentable_use_.end()) {
        lookahead_.stale |= lookahead_.before_present.emplace(last_use->second, image).second;
    }
}

void Planner::submission(const Submission& submission, const Origin& origin, Plan& plan) {
    plan_ = &plan;
    submission_id_ = origin.id;
    last_work_ = no_command;
    next_work_ = 0;
    first_transition_ += transitions_.size();
    transitions_.clear();
    layouts_.clear();

    tracker_.begin_submission(submission, origin);
    for (std::uint32_t index = 0; index < plan.steps.size(); ++index) {
        step(index);
    }
    finish_layouts(submission);
    tracker_.end_submission(submission, origin);
    note_promises();
    take_demands();
}

void Planner::step(std::uint32_t index) {
    const Command& command = *plan_->commands[index];
    if (plan_->steps[index].replaced) {
        replace(std::get<Barrier>(command.op), index);
        return;
    }
    prepare_layouts(index);
    tracker_.command(command, plan_->uses_to_track(index), plan_->steps[index].origin);
    if (plan_->steps[index].use_count != 0 || std::holds_alternative<Barrier>(command.op)) {
        last_work_ = index;
    }
}

void Planner::replace(const Barrier& barrier, std::uint32_t index) {
    replaced_[tracker_.queue()].push_back(plan_->steps[index].origin.id);
    for (const Dependency& dependency : barrier.dependencies) {
        if (is_transition(dependency)) {
            flush_aliases(object_id(dependency.image), index);
            layouts_.defer(dependency, index);
            continue;
        }
        // The host may read and write what the trace does not show.
        if (serves_host_read(dependency)) {
            keep_in_place({dependency.src_stages, dependency.src_access & write_accesses,
                           Stage::Host, Access::HostRead},
                          resource_of(dependency), index);
        }
        if (takes_host_writes(dependency) &&
            any(dependency.dst_access & ~(Access::HostRead | Access::HostWrite))) {
            keep_in_place(
                {Stage::Host, Access::HostWrite, dependency.dst_stages, dependency.dst_access},
                resource_of(dependency), index);
        }
    }
}

/// Between the same two pieces of work as the barrier at `index`.
void Planner::keep_in_place(const Dependency& masks, ObjectId resource, std::uint32_t index) {
    const auto end = static_cast<std::uint32_t>(plan_->steps.size());
    for (next_work_ = std::max(next_work_, index);
         next_work_ < end && plan_->steps[next_work_].use_count == 0;) {
        ++next_work_;
    }
    Need need{.first = last_work_ == no_command ? 0 : plan_->gaps.after(last_work_),
              .last = next_work_ == end ? end : plan_->gaps.before(next_work_),
              .source = index,
              .resource = resource};
    need.widen(masks);
    plan_->needs.push_back(need);
}

void Planner::mend_for_host(const Conflict& conflict) {
    const PastAccess& write = conflict.earlier;
    const Ordering input = survey_.ordering_of(conflict);
    if (input.ordered && !input.safe && write.caveat == Caveat::None) {
        const Dependency masks = masks_for(conflict, tracker_.entry_guarantees(), write.queue);
        const Demand demand{write.origin.id, masks.src_stages, masks.src_access, Stage::Host,
                            Access::HostRead};
        lookahead_.stale |= lookahead_.before_host.try_emplace(write.origin.id, demand).second;
    }
}

std::uint32_t Planner::gap_after(const Origin& origin) const {
    return origin.id > submission_id_ ? plan_->gaps.after(origin.command) : 0;
}

void Planner::note_promises() {
    if (contract_ == Contract::Isolated) {
        return;
    }
    for (const Need& need : plan_->needs) {
        // A transition's order holds for all memory, but its accesses don't.
        const bool global = !need.is_transition;
        add_demand(promises_[tracker_.queue()],
                   {submission_id_ + need.first, need.src_stages,
                    global ? need.src_access : Access::None, need.dst_stages,
                    global ? need.dst_access : Access::None});
    }
}

bool Planner::is_promised(const PastAccess& earlier, const Dependency& masks) {
    if (earlier.origin.id > submission_id_ || earlier.queue != tracker_.queue() ||
        earlier.is_transition()) {
        return false;
    }
    const std::vector<Demand>& promises = promises_[tracker_.queue()];
    return std::any_of(promises.begin(), promises.end(), [&](const Demand& promise) {
        return promise.after >= earlier.origin.id && covers(promise, masks);
    });
}

void Planner::take_demands() {
    const auto end = static_cast<std::uint32_t>(plan_->steps.size());
    const auto& of_barriers = lookahead_.known.of_barriers;
    for (auto entry = of_barriers.upper_bound(submission_id_);
         entry != of_barriers.end() && entry->first <= submission_id_ + end; ++entry) {
        for (const Demand& demand : entry->second) {
            const Origin after{.id = demand.after, .command = demand.after - submission_id_ - 1};
            plan_->needs.push_back({gap_after(after), end, entry->first - submission_id_ - 1,
                                    demand.src_stages, demand.src_access, demand.dst_stages,
                                    demand.dst_access});
        }
    }
    for (auto entry = lookahead_.before_host.upper_bound(submission_id_);
         entry != lookahead_.before_host.end() && entry->first <= submission_id_ + end; ++entry) {
        const Demand& demand = entry->second;
        plan_->needs.push_back({plan_->gaps.after(demand.after - submission_id_ - 1), end,
                                no_command, demand.src_stages, demand.src_access, demand.dst_stages,
                                demand.dst_access});
    }
    const auto& of_transitions = lookahead_.known.of_transitions;
    for (auto entry = of_transitions.lower_bound(first_transition_);
         entry != of_transitions.end() && entry->first - first_transition_ < transitions_.size();
         ++entry) {
        plan_->needs[transitions_[entry->first - first_transition_]].widen(
            {.dst_stages = entry->second.dst_stages, .dst_access = entry->second.dst_access});
    }
}

bool Planner::on_conflict(const Conflict& conflict) {
    if (planning_ != nullptr) {
        return follow_transition(conflict);
    }
    if (conflict.ordering.is_sure()) {
        return false;
    }
    if (!conflict.on_queue) {
        if (goal_ == Goal::Mend && conflict.later.stage == Stage::Host && conflict.later.reads) {
            mend_for_host(conflict);
        }
        return false;
    }
    const Ordering input = survey_.ordering_of(conflict);
    // A doubt that the input had too may stay, unless barriers are being added.
    if (conflict.ordering.safe && (!input.safe || input.doubt >= conflict.ordering.doubt) &&
        (goal_ == Goal::Keep || conflict.ordering.doubt == Doubt::Layer)) {
        return false;
    }
    if (extend_transition(conflict)) {
        return true;
    }
    const bool both_atomic = conflict.earlier.atomic && conflict.later.atomic;
    const bool in_full =
        input.safe || goal_ == Goal::Derive || (goal_ == Goal::Mend && !both_atomic);
    Dependency masks = masks_to_write(conflict, tracker_);
    if (!any(masks.src_stages) || (!in_full && (!input.ordered || conflict.ordering.ordered))) {
        return false;
    }
    if (!in_full) {
        masks.src_access = masks.dst_access = Access::None;
    }
    return add_need(conflict, masks, in_full && !input.safe ? Ordering{} : input) && in_full;
}

/// The last gap for a need. What an event's wait moves follows only what came before the set, or a
/// wait by all commands.
std::uint32_t Planner::gap_before(const Conflict& conflict, Dependency& masks) const {
    const std::uint32_t index = conflict.origin.command;
    if (const auto* wait = std::get_if<WaitEvent>(&plan_->commands[index]->op)) {
        for (std::uint32_t at = index; at-- > gap_after(conflict.earlier.origin);) {
            const auto* set = std::get_if<SetEvent>(&plan_->commands[at]->op);
            if (set != nullptr &&
                std::count(wait->events.begin(), wait->events.end(), set->event) != 0 &&
                (source_stages(set->stages) & destination_stages(masks.dst_stages)) != 0) {
                return plan_->gaps.before(at);
            }
        }
        masks.dst_stages = Stage::AllCommands;
    }
    return plan_->gaps.before(index);
}

bool Planner::add_need(const Conflict& conflict, Dependency masks, const Ordering& input) {
    if (is_promised(conflict.earlier, masks)) {
        return true;
    }
    const Origin& earlier = conflict.earlier.origin;
    const std::vector<StepId>& barriers = replaced_[tracker_.queue()];
    const auto past = std::upper_bound(barriers.begin(), barriers.end(), StepId{input.by});
    const StepId source =
        past != barriers.begin() && past[-1] > earlier.id ? past[-1] : StepId::None;
    if (source == StepId::None && input.ordered && goal_ == Goal::Keep) {
        // The input did it on another queue. Verification will pin what it took.
        return false;
    }
    if (source != StepId::None && source < submission_id_ && goal_ != Goal::Derive) {
        add_demand(
            lookahead_.found.of_barriers[source],
            {earlier.id, masks.src_stages, masks.src_access, masks.dst_stages, masks.dst_access});
        return true;
    }
    Need need{.first = gap_after(earlier),
              .last = gap_before(conflict, masks),
              .source = source > submission_id_ ? source - submission_id_ - 1 : no_command,
              .resource = conflict.resource.id,
              .implied =
                  traits(survey_.dialect()).is_d3d12 && is_between_passes_on_one_target(conflict),
              .old_layout = conflict.later.layout,
              .new_layout = conflict.later.layout};
    if (need.first > need.last) {
        return false;
    }
    need.widen(masks);
    plan_->needs.push_back(need);
    return true;
}

} // namespace barrier::sync
