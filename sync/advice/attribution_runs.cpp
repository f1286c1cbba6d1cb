// The part of the attribution that follows the runs of barrier calls.
#include "sync/advice/attribution.h"

#include "format/commands.h"
#include "sync/dialects/barrier_code.h"
#include "sync/dialects/d3d12.h"
#include "sync/uses/pipelines.h"

namespace barrier::sync {
namespace {

constexpr std::size_t most_remembered_runs = 1 << 13;
constexpr std::uint32_t no_call = UINT32_MAX;

Pin pin_for_advice(const Plan& plan, std::uint32_t index) {
    const auto& barrier = std::get<Barrier>(plan.commands[index]->op);
    const Pin pin = plan.steps[index].pin;
    if (pin != Pin::None && pin != Pin::TwoLayouts) {
        return pin;
    }
    const auto is_for_host = [](const Dependency& entry) {
        return any((entry.src_stages | entry.dst_stages) & Stage::Host);
    };
    if (std::ranges::any_of(barrier.dependencies, is_for_host)) {
        return Pin::Host;
    }
    // The Recorder continues a Direct3D call whose entries follow each other.
    const Command* next = index + 1 < plan.commands.size() ? plan.commands[index + 1] : nullptr;
    const auto* rest = next != nullptr ? std::get_if<Barrier>(&next->op) : nullptr;
    const bool goes_on = rest != nullptr && rest->origin == BarrierOrigin::Engine &&
                         traits(barrier.dialect).is_d3d12 &&
                         next->site == plan.commands[index]->site;
    return goes_on || any(barrier.flags) ? Pin::Required : Pin::None;
}

bool changes_state(const Dependency& entry) {
    return is_transition(entry) || entry.native_old_layout != entry.native_new_layout;
}

void count_example(Examples& examples, const PartyTable& parties, const Origin& origin) {
    if (examples.count++ == 0) {
        examples.first = parties.party(origin);
    }
}

} // namespace

Attribution::Attribution(const Objects& objects, Contract contract, const Survey& survey,
                         const Pins& pins, CallLog& log)
    : objects_(objects), contract_(contract), survey_(survey), pins_(pins), log_(log),
      tracker_(objects, contract, *this) {
    tracker_.keep_entry_guarantees();
}

Slot& Attribution::slot_of(SlotId id) {
    std::vector<Slot>& slots = log_.calls[id.call].slots;
    return id.entry < slots.size() ? slots[id.entry] : unused_;
}

Attribution::Run* Attribution::run_at(StepId id) {
    const auto run =
        std::ranges::partition_point(runs_, [&](const Run& each) { return each.origin.id < id; });
    return run != runs_.end() && run->origin.id == id ? &*run : nullptr;
}

Attribution::Trail& Attribution::trail_of(ObjectId resource) {
    Trail& trail = trails_[resource];
    if (std::exchange(trail.submission, submission_id_) != submission_id_) {
        trail.named_at = 0;
        trail.transitions.clear();
        trail.sequence.clear();
    }
    return trail;
}

std::uint32_t Attribution::call_at(const Plan& plan, std::uint32_t index) {
    const Origin& origin = plan.steps[index].origin;
    calls_by_party_.resize(std::max<std::size_t>(calls_by_party_.size(), raw(origin.party) + 1),
                           no_call);
    if (calls_by_party_[raw(origin.party)] != no_call) {
        return calls_by_party_[raw(origin.party)];
    }
    const Party party = survey_.parties().party(origin);
    std::string stack = party.stack.empty() ? std::to_string(index) : "";
    for (const StackFrame& frame : party.stack) {
        stack += frame_text(frame) + '\n';
    }
    const auto [entry, is_new] = log_.by_stack.try_emplace(stack, log_.calls.size());
    if (is_new) {
        const auto& barrier = std::get<Barrier>(plan.commands[index]->op);
        Call& call = log_.calls.emplace_back(Call{party, barrier.dialect});
        call.varies = barrier.dependencies.size() > most_entries;
        for (std::size_t at = 0; !call.varies && at < barrier.dependencies.size(); ++at) {
            call.slots.push_back({with_name(barrier.dependencies[at], objects_)});
        }
    }
    calls_by_party_[raw(origin.party)] = party.stack.empty() ? no_call : entry->second;
    return entry->second;
}

std::vector<Placement>& Attribution::place_calls(const Submission& submission, const Plan& plan) {
    std::vector<Placement> placements;
    std::vector<std::uint32_t> key;
    std::uint32_t index = 0;
    std::uint32_t stretch = 0;
    for (std::uint32_t list = 0; list < submission.lists.size(); ++list) {
        for (const Command& command : objects_.get(submission.lists[list]).commands) {
            if (barrier_call(command) != nullptr) {
                placements.push_back({call_at(plan, index), index, list, stretch});
                key.insert(key.end(), {placements.back().call, index, list, stretch});
            } else if (!is_label(command)) {
                ++stretch;
            }
            ++index;
        }
    }
    return log_.submissions.try_emplace(std::move(key), std::move(placements)).first->second;
}

void Attribution::count_run(const Barrier& barrier, const Origin& origin, const Placement* before,
                            const Placement& placement) {
    Call& call = log_.calls[placement.call];
    ++call.runs;
    call.varies = call.varies || barrier.dialect != call.dialect ||
                  barrier.dependencies.size() != call.slots.size();
    for (std::size_t entry = 0; !call.varies && entry < call.slots.size(); ++entry) {
        const Dependency& dependency = barrier.dependencies[entry];
        Slot& slot = call.slots[entry];
        call.varies = !have_one_text(slot.written.dependency, dependency, call.dialect);
        note_variation(slot.written, dependency, objects_);
    }
    if (before == nullptr || before->stretch != placement.stretch ||
        before->list != placement.list || !plan_->steps[before->command].replaced ||
        !plan_->steps[placement.command].replaced) {
        return;
    }
    count_example(call.adjacent, survey_.parties(), origin);
    if (before->call == placement.call) {
        count_example(call.repeated, survey_.parties(), origin);
        const auto& last = std::get<Barrier>(plan_->commands[before->command]->op).dependencies;
        call.loops_over_parts |= !last.empty() && !barrier.dependencies.empty() &&
                                 is_transition(last[0]) &&
                                 last[0].image == barrier.dependencies[0].image;
    }
}

/// Direct3D wants each barrier on a subresource to take up where the last one left off.
void Attribution::follow_sequence(const Dependency& entry, std::optional<SlotId> id) {
    constexpr std::size_t most_remembered = 64;
    auto& sequence = trail_of(resource_of(entry)).sequence;
    for (const auto& [earlier, range] : sequence) {
        if (entry.image != ImageId::None && !overlap(range, entry.range)) {
            continue;
        }
        if (earlier && id) {
            log_.sequences.emplace(*earlier, *id);
        } else if (earlier || id) {
            slot_of(id ? *id : *earlier).*(id ? &Slot::keeps_source : &Slot::keeps_destination) =
                true;
        }
    }
    // Whatever lies before an entry that must stay can't become the last before another.
    if (!id || changes_state(entry)) {
        std::erase_if(sequence, [&](const auto& each) { return each.second == entry.range; });
    }
    if (std::ranges::count(sequence, std::pair(id, entry.range)) == 0) {
        sequence.erase(sequence.begin(),
                       sequence.begin() + (sequence.size() == most_remembered ? 1 : 0));
        sequence.emplace_back(id, entry.range);
    }
}

void Attribution::open_run(const Barrier& barrier, const Origin& origin, Placement& placement) {
    if (runs_.size() == most_remembered_runs) {
        close_oldest_run();
    }
    Run& run = runs_.emplace_back(Run{origin, tracker_.queue(), barrier, &placement});
    for (std::uint32_t entry = 0; entry < barrier.dependencies.size(); ++entry) {
        const Dependency& dependency = barrier.dependencies[entry];
        const SlotId id{placement.call, std::min<std::uint32_t>(entry, most_entries)};
        Trail& trail = trail_of(resource_of(dependency));
        slot_of(id).saw_before |= trail.was_accessed;
        if (!slot_of(id).saw_after) {
            trail.waiting.insert(id);
        }
        if (traits(barrier.dialect).is_d3d12 && !is_global(dependency)) {
            follow_sequence(dependency, id);
        }
        if (changes_state(dependency)) {
            log_.calls[id.call].is_needed = run.is_needed = true;
            run.only_for_reuse = false;
            ++slot_of(id).transitions;
        }
        if (is_transition(dependency)) {
            placement.earliest = std::max(placement.earliest, trail.named_at);
            trail.transitions.emplace_back(id, &placement);
            Origin planned = origin;
            planned.author = Author::Planned;
            planned.transition = id.number();
            planning_ = id;
            tracker_.planned_transition({.image = dependency.image,
                                         .range = dependency.range,
                                         .old_layout = dependency.old_layout,
                                         .new_layout = dependency.new_layout},
                                        planned);
            planning_.reset();
        }
    }
}

void Attribution::close_oldest_run() {
    const Run& run = runs_.front();
    Call& call = log_.calls[run.placement->call];
    Dependency written;
    for (const Dependency& entry : run.barrier.dependencies) {
        widen(written, entry);
    }
    if (!run.is_needed) {
        count_example(call.idle, survey_.parties(), run.origin);
    } else if (traits(call.dialect).names_stages && any(run.needed.src_stages) &&
               any(run.needed.dst_stages) && is_wider(written, run.needed)) {
        count_example(call.wide, survey_.parties(), run.origin);
    }
    call.reuses += run.has_reuse && run.only_for_reuse ? 1 : 0;
    forgotten_[run.placement->call] = run.origin.id;
    runs_.pop_front();
}

void Attribution::note_access(ObjectId resource) {
    Trail& trail = trails_[resource];
    trail.was_accessed = true;
    for (const SlotId id : trail.waiting) {
        slot_of(id).saw_after = true;
    }
    trail.waiting.clear();
}

/// A pass or a pinned barrier needs an image in its layout even if it makes no access.
void Attribution::note_naming(const Command& command, std::uint32_t index) {
    const auto note = [&](ImageId image) {
        Trail& trail = trail_of(object_id(image));
        trail.named_at = index + 1;
        for (const auto& [id, placement] : std::exchange(trail.transitions, {})) {
            placement->latest = std::min(placement->latest, index);
            slot_of(id).is_used = true;
        }
    };
    if (const auto* pass = std::get_if<BeginPass>(&command.op)) {
        for (const ImageViewId view : attached_views(*pass)) {
            note(objects_.get(view).image);
        }
    } else if (const Barrier* barrier = barrier_in(command)) {
        for (const Dependency& entry : barrier->dependencies) {
            if (entry.image != ImageId::None) {
                note(entry.image);
            }
            if (traits(barrier->dialect).is_d3d12 && !is_global(entry) &&
                has_native_values(entry)) {
                follow_sequence(entry, std::nullopt);
            }
        }
    }
}

/// In LiteFX an idle image rests in Common, where passes and other queues expect it.
void Attribution::note_idle_layouts(const Plan& plan, std::span<const Placement> placements) {
    std::map<ImageId, IntervalMap<bool>> changed_later;
    auto placement = placements.rbegin();
    for (std::size_t index = plan.steps.size(); index-- > 0;) {
        const auto* barrier = std::get_if<Barrier>(&plan.commands[index]->op);
        Call* call = barrier_call(*plan.commands[index]) != nullptr
                         ? &log_.calls[(placement++)->call]
                         : nullptr;
        for (const Dependency& change :
             barrier != nullptr ? barrier->dependencies : std::span<const Dependency>()) {
            if (!is_transition(change)) {
                continue;
            }
            bool is_last = false;
            Subresources(objects_.get(change.image)).for_each_span(change.range, [&](Span span) {
                changed_later[change.image].update(span, [&](Span /*span*/, bool& later) {
                    is_last |= !std::exchange(later, true);
                });
            });
            if (is_last && call != nullptr && !call->left_idle &&
                traits(barrier->dialect).rests_in_common && change.new_layout != Layout::Common &&
                change.new_layout != Layout::Present) {
                call->left_idle = with_name(change, objects_);
            }
        }
    }
}

void Attribution::take_late_pins() {
    const Steps late = survey_.late_pins();
    if (late.end == StepId::None) {
        return;
    }
    const auto pin = [&](std::uint32_t call, Pin why) {
        log_.calls[call].pin = log_.calls[call].pin != Pin::None ? log_.calls[call].pin : why;
    };
    for (auto run = runs_.rbegin(); run != runs_.rend() && run->origin.id >= late.begin; ++run) {
        pin(run->placement->call, pins_.holds(run->barrier, run->origin.id));
    }
    for (const auto& [call, last] : forgotten_) {
        pin(call, last >= late.begin ? pins_.holds(full_barrier(), late.begin) : Pin::None);
    }
}

void Attribution::host(const Record& record, const Origin& origin) {
    tracker_.host(record, origin);
    take_late_pins();
    if (const auto* present = std::get_if<Present>(&record)) {
        note_access(object_id(present->image));
    } else if (const auto* retire = std::get_if<Retire>(&record)) {
        for (const ObjectId id : retire->objects) {
            trails_.erase(id);
        }
    }
}

void Attribution::submission(const Submission& submission, const Origin& origin, const Plan& plan,
                             bool is_budgeted) {
    plan_ = &plan;
    submission_id_ = origin.id;
    take_late_pins();
    std::vector<Placement>& placements = place_calls(submission, plan);
    auto placement = placements.begin();
    tracker_.begin_submission(submission, origin);
    for (std::uint32_t index = 0; index < plan.steps.size(); ++index) {
        const Command& command = *plan.commands[index];
        const Origin& step = plan.steps[index].origin;
        if (const Barrier* barrier = barrier_call(command)) {
            Placement& here = *placement++;
            Call& call = log_.calls[here.call];
            count_run(*barrier, step, &here != placements.data() ? &here - 1 : nullptr, here);
            call.budgeted_runs += is_budgeted ? 1 : 0;
            const Pin pin = pin_for_advice(plan, index);
            if (pin == Pin::None) {
                open_run(*barrier, step, here);
                continue;
            }
            call.pin = call.pin != Pin::None ? call.pin : pin;
        }
        note_naming(command, index);
        tracker_.command(command, plan.uses_to_track(index), step);
        for (const Use& use : plan.uses_to_track(index)) {
            note_access(resource_of(use));
        }
        if (plan.steps[index].use_count != 0) {
            note_access(ObjectId::None);
        }
    }
    tracker_.end_submission(submission, origin);
    if (traits(survey_.dialect()).rests_in_common) {
        note_idle_layouts(plan, placements);
    }
}

void Attribution::finish() {
    take_late_pins();
    while (!runs_.empty()) {
        close_oldest_run();
    }
}

} // namespace barrier::sync
