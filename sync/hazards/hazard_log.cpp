#include "sync/hazards/hazard_log.h"

#include <fmt/core.h>

#include "format/commands.h"
#include "sync/dialects/barrier_code.h"
#include "sync/dialects/barrier_faults.h"
#include "sync/dialects/d3d12.h"
#include "sync/hazards/severity.h"
#include "sync/rules/layouts.h"
#include "sync/tracker/missing_dependency.h"

namespace barrier::sync {
namespace {

constexpr std::size_t most_named = 8;
constexpr std::size_t most_objects = 256;

Dependency missing_transition(const Fault& fault) {
    Dependency missing{.src_stages = Stage::AllCommands,
                       .src_access =
                           fault.found != Layout::Undefined ? Access::MemoryWrite : Access::None,
                       .old_layout = fault.found,
                       .new_layout = fault.needed};
    if (fault.resource != nullptr && fault.resource->is_image) {
        missing.image = static_cast<ImageId>(fault.resource->id);
        missing.range = fault.resource->subresources.ranges({fault.span}).front();
    }
    if (fault.use != nullptr) {
        add_destination(missing, *fault.use);
    }
    return missing;
}

} // namespace

HazardLog::HazardLog(const Objects& objects, const TraceInfo& info, const PartyTable& parties)
    : objects_(objects), parties_(parties),
      dialect_(info.dialect != Dialect::Derived    ? info.dialect
               : info.contract == Contract::Vulkan ? Dialect::Vulkan2
                                                   : Dialect::Explicit) {}

Hazard* HazardLog::count(HazardKind kind, ObjectId object, const Origin& earlier,
                         const Origin& later, bool is_warning) {
    counted_ = nullptr;
    if (!counting_) {
        return nullptr;
    }
    const auto [entry, is_new] = causes_.try_emplace(
        {kind, given_name(objects_, object), earlier.party, later.party, is_warning},
        Tally{hazards_.size()});
    if (is_new) {
        hazards_.push_back({.kind = kind,
                            .resource = object != ObjectId::None ? objects_.name(object) : "",
                            .earlier = parties_.party(earlier),
                            .later = parties_.party(later),
                            .is_warning = is_warning});
    }
    Hazard& hazard = hazards_[entry->second.index];
    counted_ = &hazard;
    if (object != ObjectId::None && hazard.also_on.size() < most_named) {
        std::string name = objects_.name(object);
        if (name != hazard.resource &&
            std::find(hazard.also_on.begin(), hazard.also_on.end(), name) == hazard.also_on.end()) {
            hazard.also_on.push_back(std::move(name));
        }
    }
    if (object != ObjectId::None && hazard.objects.size() < most_objects &&
        std::ranges::find(hazard.objects, object) == hazard.objects.end()) {
        hazard.objects.push_back(object);
    }
    hazard.count += std::exchange(entry->second.last, later.id) != later.id ? 1 : 0;
    return is_new ? &hazard : nullptr;
}

std::optional<std::size_t> HazardLog::unanalyzed(const std::string& reason, ObjectId object,
                                                 const Origin& origin, bool rests_on_data) {
    if (!counting_) {
        return std::nullopt;
    }
    const auto [entry, is_new] = reasons_.try_emplace(
        {reason, given_name(objects_, object), origin.party}, Tally{unanalyzed_.size()});
    if (is_new) {
        unanalyzed_.push_back({.reason = reason,
                               .resource = object != ObjectId::None ? objects_.name(object) : "",
                               .where = parties_.party(origin),
                               .rests_on_data = rests_on_data});
    }
    unanalyzed_[entry->second.index].count +=
        std::exchange(entry->second.last, origin.id) != origin.id ? 1 : 0;
    return entry->second.index;
}

void HazardLog::set_range(Hazard& hazard, const Resource& resource, Span span) const {
    Dependency& missing = hazard.missing;
    if (resource.is_image) {
        missing.image = static_cast<ImageId>(resource.id);
        missing.range = resource.subresources.ranges({span}).front();
        hazard.part = part_text(objects_.get(missing.image), missing.range);
    } else {
        missing.buffer = static_cast<BufferId>(resource.id);
        missing.bytes = {span.begin - resource.placement.begin, span.end - span.begin};
        hazard.part = part_text(objects_.get(missing.buffer), missing.bytes);
    }
}

void HazardLog::on_uncertain(const Conflict& conflict) {
    const ObjectId resource = conflict.resource.id;
    if (conflict.later.stage != Stage::Host || !conflict.later.reads) {
        unanalyzed(fmt::format("a {} if the two touch the same data, which the trace does not show",
                               kind_name(conflict.kind)),
                   resource, conflict.origin, true);
    } else if (const auto entry = unanalyzed(
                   "no barrier makes the write visible to the host, which is a hazard if "
                   "the program reads this mapping",
                   resource, conflict.origin);
               entry && conflict.ordering.ordered) {
        unseen_.add(resource, *entry);
    }
}

void HazardLog::on_conflict(const Conflict& conflict, const Tracker& tracker) {
    const PastAccess& earlier = conflict.earlier;
    const Use& later = conflict.later;
    if (earlier.shadowed || (earlier.atomic && later.atomic) || is_harmless(conflict)) {
        return;
    }
    const std::string_view warning = warning_for(conflict);
    if (warning.empty() && !is_certain(conflict)) {
        if (!conflict.ordering.safe) {
            on_uncertain(conflict);
        }
        return;
    }
    Hazard* hazard = count(conflict.kind, conflict.resource.id, earlier.origin, conflict.origin,
                           !warning.empty());
    Dependency missing;
    if (counted_ != nullptr && conflict.on_queue) {
        missing = masks_for(conflict, tracker.entry_guarantees(), tracker.queue());
        missing.old_layout = missing.new_layout = later.layout;
    }
    if (hazard == nullptr) {
        if (counted_ != nullptr && counted_->remedy && any(missing.src_stages)) {
            add_remedy(*counted_, remedy_for(conflict, missing));
        }
        return;
    }
    if (earlier.is_transition()) {
        hazard->earlier.what += "'s layout transition";
    } else if (earlier.queue != presentation_engine) {
        hazard->earlier.stage = to_mask(earlier.stage);
        hazard->earlier.access = earlier.access;
    }
    hazard->later.what += conflict.transition == nullptr        ? ""
                          : is_transition(*conflict.transition) ? "'s layout transition"
                                                                : "'s release";
    hazard->later.stage = later.stage;
    hazard->later.access = later.access;
    hazard->rests_on_binding = earlier.grade == Grade::Bounded || later.grade == Grade::Bounded;
    hazard->missing = missing;
    set_range(*hazard, conflict.resource, conflict.span);
    hazard->cause = warning.empty() ? explain(conflict, hazard->missing) : warning;
    if (earlier.aliased || conflict.transition != nullptr) {
        hazard->missing.image = {};
        hazard->missing.buffer = {};
    }
    hazard->fix = fix_in_words(conflict, hazard->missing);
    if (hazard->fix.empty() && conflict.transition != nullptr && !earlier.aliased &&
        !traits(dialect_).names_stages) {
        // A change of state waits for the state before it, and has no source to widen.
        hazard->fix = "name the state that the earlier command uses, before that command, and the "
                      "next state before this one";
    }
    if (hazard->fix.empty()) {
        add_remedy(*hazard, remedy_for(conflict, missing));
    }
}

void HazardLog::on_fault(const Fault& fault) {
    Hazard* hazard = count(fault.kind, fault.object, fault.earlier, fault.later, fault.is_warning);
    if (hazard == nullptr) {
        if (counted_ != nullptr && counted_->remedy) {
            add_remedy(*counted_, remedy_for(fault, missing_transition(fault)));
        }
        return;
    }
    hazard->cause = fault.cause;
    hazard->fix = fault.fix;
    if (fault.resource != nullptr) {
        set_range(*hazard, *fault.resource, fault.span);
    }
    if (fault.use != nullptr) {
        hazard->later.stage = fault.use->stage;
        hazard->later.access = fault.use->access;
        hazard->rests_on_binding = fault.use->grade == Grade::Bounded;
    }
    if (fault.kind == HazardKind::UndefinedContents) {
        const bool discarded = fault.earlier.id != StepId::None;
        hazard->cause = fmt::format("nothing has written it since it was {}",
                                    discarded ? "discarded, or its memory was reused" : "created");
        hazard->fix = discarded ? "keep the contents there, or write them before this"
                                : "write or clear it first";
    } else if (fault.kind == HazardKind::LayoutMismatch && fault.cause.empty()) {
        const std::string found = layout_name(fault.found, dialect_);
        const std::string needed = layout_name(fault.needed, dialect_);
        hazard->cause = fmt::format("it is in {}, not in {}", found, needed);
        hazard->missing = missing_transition(fault);
        if (fault.in_barrier && parties_.party(fault.later).kind == PartyKind::EngineBarrier) {
            hazard->fix = fmt::format("put it in {} before this command", needed);
        } else if (fault.in_barrier) {
            hazard->fix = fmt::format("give {} as the {} before", found,
                                      dialect_ == Dialect::D3d12Legacy ? "state" : "layout");
        } else {
            add_remedy(*hazard, remedy_for(fault, hazard->missing));
        }
    }
}

void HazardLog::on_barrier(const Barrier& barrier, const Origin& origin, QueueId queue) {
    if (barrier.dialect != Dialect::Derived && barrier.origin != BarrierOrigin::RenderPass) {
        dialect_ = barrier.dialect;
    }
    // The entries of one D3D12 call that follow each other are barriers of their own here.
    const bool is_call = barrier.origin == BarrierOrigin::Call;
    if (!is_call && (!traits(barrier.dialect).is_d3d12 ||
                     std::none_of(barrier.dependencies.begin(), barrier.dependencies.end(),
                                  has_native_values))) {
        return;
    }
    last_in_pass_ = in_pass_ && traits(barrier.dialect).is_vulkan ? origin.id : StepId::None;
    const QueueKind kind = objects_.get(queue).kind;
    const auto call = std::make_shared<const Barrier>(barrier);
    for (std::size_t entry = 0; entry < barrier.dependencies.size(); ++entry) {
        const Dependency& dependency = barrier.dependencies[entry];
        if (resource_of(dependency) != ObjectId::None) {
            last_barriers_[resource_of(dependency)] = {dependency, origin, call, entry};
        }
        const BarrierFault fault =
            barrier_fault(dependency, barrier.dialect, {barrier.flags, kind, in_pass_});
        if (!fault.cause.empty()) {
            on_fault({.kind = HazardKind::InvalidBarrier,
                      .object = resource_of(dependency),
                      .later = origin,
                      .cause = fault.cause,
                      .fix = fault.fix});
        }
    }
    if (!barrier.dependencies.empty()) {
        last_barriers_[ObjectId::None] = {barrier.dependencies.front(), origin, call};
    }
}

void HazardLog::check_layout(const Use& use, const Origin& origin) {
    // A pass's loads and stores go by rules of their own.
    if (use.image == ImageId::None || use.role != Role::Command || use.grade == Grade::Possible) {
        return;
    }
    if (const Access forbidden = forbidden_accesses(use.layout, use.access); any(forbidden)) {
        on_fault({.kind = HazardKind::LayoutMismatch,
                  .object = object_id(use.image),
                  .later = origin,
                  .use = &use,
                  .cause = fmt::format("the layout {} doesn't permit the access {}",
                                       to_string(use.layout), to_string(forbidden)),
                  .fix = "move it into a layout that does, and name that layout here"});
    }
}

void HazardLog::before_command(const Command& command, const Origin& origin) {
    current_ = &command;
    if (const auto* begin = std::get_if<BeginPass>(&command.op)) {
        has_subpasses_ = begin->subpass >= 0;
        if (begin->subpass == 0 || (!has_subpasses_ && !continues_attachments(*begin))) {
            subpasses_.clear();
        }
        if (has_subpasses_ || subpasses_.empty()) {
            subpasses_.push_back(origin);
        }
    }
}

void HazardLog::on_command(const Command& command, std::span<const Use> uses, bool opaque,
                           const Origin& origin, QueueId queue, const Tracker& tracker) {
    unseen_.command(command, uses, tracker.queue(), tracker.now());
    for (const Use& use : uses) {
        check_layout(use, origin);
    }
    if (const auto* barrier = std::get_if<Barrier>(&command.op)) {
        on_barrier(*barrier, origin, queue);
    } else if (const auto* call = std::get_if<Unsupported>(&command.op)) {
        unanalyzed(call->name + " is not supported, and may touch anything", {}, origin);
    } else if (opaque) {
        unanalyzed("a shader goes through device addresses, and may touch any buffer", {}, origin,
                   true);
    }
    follow_passes(command, origin);
}

void HazardLog::follow_passes(const Command& command, const Origin& origin) {
    const auto* begin = std::get_if<BeginPass>(&command.op);
    if (suspended_.id != StepId::None && !is_label(command) &&
        (begin == nullptr || !continues_attachments(*begin))) {
        on_fault({.kind = HazardKind::InterruptedPass,
                  .earlier = suspended_,
                  .later = origin,
                  .cause = "it stands between a suspended pass and its resumption",
                  .fix = "move it before the pass or after it, or end the pass and load its "
                         "attachments again"});
    }
    if (begin != nullptr) {
        in_pass_ = true;
        pass_start_ = origin.id;
        suspends_ = begin->subpass < 0 && leaves_attachments(*begin);
        suspended_ = {};
    } else if (std::holds_alternative<EndPass>(command.op)) {
        in_pass_ = false;
        suspended_ = suspends_ ? origin : Origin{};
    }
}

void HazardLog::end_submission() {
    current_ = nullptr;
    subpasses_.clear();
    if (suspended_.id != StepId::None) {
        on_fault({.kind = HazardKind::InterruptedPass,
                  .later = std::exchange(suspended_, {}),
                  .cause = "its submission ends while the pass is suspended",
                  .fix = "resume the pass in the same submission"});
    }
}

void HazardLog::on_record(const Record& record, const Origin& origin, const Tracker& tracker) {
    if (std::holds_alternative<HostWait>(record)) {
        unseen_.host_wait(tracker.host_clock(),
                          [&](std::size_t entry) { --unanalyzed_[entry].count; });
    } else if (const auto* call = std::get_if<Unsupported>(&record)) {
        unanalyzed(call->name + " is not supported, and may touch anything", {}, origin);
    } else if (const auto* retire = std::get_if<Retire>(&record)) {
        for (const ObjectId id : retire->objects) {
            last_barriers_.erase(id);
            unseen_.forget(id);
        }
        const auto last = last_barriers_.find(ObjectId::None);
        if (last != last_barriers_.end() &&
            std::count(retire->objects.begin(), retire->objects.end(),
                       resource_of(last->second.dependency)) != 0) {
            last_barriers_.erase(last);
        }
    }
}

void HazardLog::on_stuck(const Record& record, const Origin& origin) {
    const SemaphoreId semaphore = std::visit(
        Overloaded{[](const Submission& work) {
                       return work.waits.empty() ? SemaphoreId::None : work.waits[0].semaphore;
                   },
                   [](const Present& present) {
                       return present.waits.empty() ? SemaphoreId::None : present.waits[0];
                   },
                   [](const HostWait& wait) {
                       return wait.semaphores.empty() ? SemaphoreId::None
                                                      : wait.semaphores[0].semaphore;
                   },
                   [](const auto&) { return SemaphoreId::None; }},
        record);
    on_fault({.kind = HazardKind::Deadlock,
              .object = object_id(semaphore),
              .later = origin,
              .cause = "nothing that can run signals what it waits for, so it and all behind it "
                       "were not checked",
              .fix = "submit the signal, on another queue or earlier on this one"});
}

void HazardLog::move_into(Findings& findings, std::span<const std::uint64_t> first_frames) {
    std::vector<bool> is_also_hazard(hazards_.size());
    for (auto [key, tally] : causes_) {
        auto certain = key;
        is_also_hazard[tally.index] =
            std::exchange(std::get<bool>(certain), false) && causes_.contains(certain);
    }
    for (std::size_t index = 0; index < hazards_.size(); ++index) {
        Hazard& hazard = hazards_[index];
        hazard.first_frame = index < first_frames.size() ? first_frames[index] : 0;
        if (!is_also_hazard[index]) {
            (hazard.is_warning ? findings.warnings : findings.hazards).push_back(std::move(hazard));
        }
    }
    std::erase_if(unanalyzed_, [](const Unanalyzed& entry) { return entry.count == 0; });
    findings.unanalyzed = std::move(unanalyzed_);
}

} // namespace barrier::sync
