#include "sync/hazards/hazard_log.h"

#include <fmt/core.h>

#include "format/commands.h"
#include "sync/dialects/barrier_code.h"
#include "sync/dialects/barrier_faults.h"
#include "sync/dialects/d3d12.h"
#include "sync/rules/layouts.h"
#include "sync/tracker/missing_dependency.h"

namespace barrier::sync {
namespace {

constexpr std::size_t most_named = 8;

} // namespace

HazardLog::HazardLog(const Objects& objects, Contract contract, const PartyTable& parties)
    : objects_(objects), parties_(parties),
      dialect_(contract == Contract::Vulkan ? Dialect::Vulkan2 : Dialect::Explicit) {}

Hazard* HazardLog::count(HazardKind kind, ObjectId object, const Origin& earlier,
                         const Origin& later) {
    if (!counting_) {
        return nullptr;
    }
    const auto [entry, is_new] = causes_.try_emplace(
        {kind, given_name(objects_, object), earlier.party, later.party}, Tally{hazards_.size()});
    if (is_new) {
        hazards_.push_back({.kind = kind,
                            .resource = object != ObjectId::None ? objects_.name(object) : "",
                            .earlier = parties_.party(earlier),
                            .later = parties_.party(later)});
    }
    Hazard& hazard = hazards_[entry->second.index];
    if (object != ObjectId::None && hazard.also_on.size() < most_named) {
        std::string name = objects_.name(object);
        if (name != hazard.resource &&
            std::find(hazard.also_on.begin(), hazard.also_on.end(), name) == hazard.also_on.end()) {
            hazard.also_on.push_back(std::move(name));
        }
    }
    hazard.count += std::exchange(entry->second.last, later.id) != later.id ? 1 : 0;
    return is_new ? &hazard : nullptr;
}

void HazardLog::unanalyzed(const std::string& reason, ObjectId object, const Origin& origin) {
    if (!counting_) {
        return;
    }
    const auto [entry, is_new] = reasons_.try_emplace(
        {reason, given_name(objects_, object), origin.party}, Tally{unanalyzed_.size()});
    if (is_new) {
        unanalyzed_.push_back({.reason = reason,
                               .resource = object != ObjectId::None ? objects_.name(object) : "",
                               .where = parties_.party(origin)});
    }
    unanalyzed_[entry->second.index].count +=
        std::exchange(entry->second.last, origin.id) != origin.id ? 1 : 0;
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

void HazardLog::on_conflict(const Conflict& conflict, const Tracker& tracker) {
    const PastAccess& earlier = conflict.earlier;
    const Use& later = conflict.later;
    if (conflict.ordering.safe || earlier.shadowed || (earlier.atomic && later.atomic)) {
        return;
    }
    if (!is_certain(conflict)) {
        const bool host_read = later.stage == Stage::Host && later.reads;
        unanalyzed(host_read
                       ? "no barrier makes the write visible to the host, which is a hazard if "
                         "the program reads this mapping"
                       : fmt::format("a {} if the two touch the same data, which the trace "
                                     "does not show",
                                     kind_name(conflict.kind)),
                   conflict.resource.id, conflict.origin);
        return;
    }
    Hazard* hazard = count(conflict.kind, conflict.resource.id, earlier.origin, conflict.origin);
    if (hazard == nullptr) {
        return;
    }
    if (earlier.is_transition()) {
        hazard->earlier.what += "'s layout transition";
    } else if (earlier.queue != presentation_engine) {
        hazard->earlier.stage = to_mask(earlier.stage);
        hazard->earlier.access = earlier.access;
    }
    hazard->later.what += conflict.transition != nullptr ? "'s layout transition" : "";
    hazard->later.stage = later.stage;
    hazard->later.access = later.access;
    hazard->rests_on_binding = earlier.grade == Grade::Bounded || later.grade == Grade::Bounded;
    if (conflict.on_queue) {
        hazard->missing = masks_for(conflict, tracker.entry_guarantees(), tracker.queue());
        hazard->missing.old_layout = hazard->missing.new_layout = later.layout;
    }
    set_range(*hazard, conflict.resource, conflict.span);
    hazard->cause = explain(conflict, hazard->missing);
    if (earlier.aliased || conflict.transition != nullptr) {
        hazard->missing.image = {};
        hazard->missing.buffer = {};
    }
    hazard->fix = fix_for(conflict, hazard->missing);
}

std::string HazardLog::explain(const Conflict& conflict, const Dependency& missing) const {
    const PastAccess& earlier = conflict.earlier;
    if (conflict.later.stage == Stage::Host) {
        return conflict.ordering.ordered ? "the host's wait does not make that write available"
                                         : "the host has not waited for that work";
    }
    if (!conflict.on_queue) {
        return "the present's semaphores don't cover it";
    }
    if (!any(missing.src_stages)) {
        return earlier.queue == presentation_engine
                   ? "nothing waits for the image's acquire"
                   : "they are on different queues, and no wait orders them";
    }
    const std::string prefix =
        earlier.aliased ? "they share memory through two resources, and " : "";
    if (conflict.transition != nullptr) {
        return fmt::format("{}the transition's source is {}, {}", prefix,
                           to_string(conflict.transition->src_stages),
                           to_string(conflict.transition->src_access));
    }
    if (earlier.is_transition() && earlier.marks.front().after == 0 && !conflict.ordering.ordered) {
        return prefix +
               "the transition has no destination, so only a barrier from all commands follows it";
    }
    auto last = last_barriers_.find(conflict.resource.id);
    if (last == last_barriers_.end() || last->second.origin.id < earlier.origin.id) {
        last = last_barriers_.find(ObjectId::None);
    }
    if (last == last_barriers_.end() || last->second.origin.id < earlier.origin.id) {
        return prefix + "no barrier call stands between them";
    }
    const Dependency& written = last->second.dependency;
    const std::string site = site_text(parties_.party(last->second.origin).stack);
    const std::string barrier =
        prefix + (site.empty() ? "the last barrier" : "the barrier at " + site);
    if (resource_of(written) != ObjectId::None && resource_of(written) != conflict.resource.id) {
        return fmt::format("{} is on \"{}\" only", barrier, objects_.name(resource_of(written)));
    }
    bool covers = resource_of(written) == ObjectId::None;
    conflict.resource.for_each_span(written,
                                    [&](Span span) { covers |= span.overlaps(conflict.span); });
    if (!covers) {
        return fmt::format("{} covers {} only", barrier,
                           conflict.resource.is_image
                               ? part_text(objects_.get(written.image), written.range)
                               : part_text(objects_.get(written.buffer), written.bytes));
    }
    return fmt::format(
        "{} goes from {}, {} to {}, {}{}", barrier, to_string(written.src_stages),
        to_string(written.src_access), to_string(written.dst_stages), to_string(written.dst_access),
        conflict.ordering.ordered ? ", which orders them but does not make the write visible" : "");
}

std::string HazardLog::fix_for(const Conflict& conflict, const Dependency& missing) const {
    if (conflict.later.stage == Stage::Host) {
        return "wait for that submission first, or keep one copy for each frame in flight";
    }
    if (!conflict.on_queue) {
        return "signal a semaphore at all commands after it, and let the present wait for that";
    }
    if (!any(missing.src_stages)) {
        return conflict.earlier.queue == presentation_engine
                   ? "wait for the acquire's semaphore or fence before using the image"
                   : "signal a semaphore after the first, and wait for it before the second";
    }
    if (conflict.transition == nullptr) {
        return barrier_code(missing, dialect_, objects_);
    }
    Dependency mended = *conflict.transition;
    mended.src_stages = (mended.src_stages & ~Stage::TopOfPipe) | missing.src_stages;
    mended.src_access |= missing.src_access;
    if (parties_.kind(conflict.origin) == PartyKind::RenderPassBarrier) {
        return fmt::format("give the render pass a dependency into that subpass from {}, {}",
                           to_string(mended.src_stages), to_string(mended.src_access));
    }
    if (conflict.earlier.aliased && any(missing.src_access)) {
        return barrier_code(missing, dialect_, objects_) + " before the transition";
    }
    return barrier_code(mended, dialect_, objects_);
}

void HazardLog::on_fault(const Fault& fault) {
    Hazard* hazard = count(fault.kind, fault.object, fault.earlier, fault.later);
    if (hazard == nullptr) {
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
        hazard->cause =
            fmt::format("it is in {}, not in {}", to_string(fault.found), to_string(fault.needed));
        Dependency& missing = hazard->missing;
        missing.src_stages = Stage::AllCommands;
        missing.src_access = fault.found != Layout::Undefined ? Access::MemoryWrite : Access::None;
        missing.old_layout = fault.found;
        missing.new_layout = fault.needed;
        if (fault.use != nullptr) {
            add_destination(missing, *fault.use);
        }
        hazard->fix = fault.in_barrier
                          ? fmt::format("give {} as the layout before", to_string(fault.found))
                          : barrier_code(missing, dialect_, objects_);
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
    const QueueKind kind = objects_.get(queue).kind;
    for (const Dependency& dependency : barrier.dependencies) {
        if (resource_of(dependency) != ObjectId::None) {
            last_barriers_[resource_of(dependency)] = {dependency, origin};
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
        last_barriers_[ObjectId::None] = {barrier.dependencies.front(), origin};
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

void HazardLog::on_command(const Command& command, std::span<const Use> uses, bool opaque,
                           const Origin& origin, QueueId queue) {
    for (const Use& use : uses) {
        check_layout(use, origin);
    }
    if (const auto* barrier = std::get_if<Barrier>(&command.op)) {
        on_barrier(*barrier, origin, queue);
    } else if (const auto* call = std::get_if<Unsupported>(&command.op)) {
        unanalyzed(call->name + " is not supported, and may touch anything", {}, origin);
    } else if (opaque) {
        unanalyzed("a shader goes through device addresses, and may touch any buffer", {}, origin);
    }
    in_pass_ = std::holds_alternative<BeginPass>(command.op) ||
               (in_pass_ && !std::holds_alternative<EndPass>(command.op));
}

void HazardLog::on_record(const Record& record, const Origin& origin) {
    if (const auto* call = std::get_if<Unsupported>(&record)) {
        unanalyzed(call->name + " is not supported, and may touch anything", {}, origin);
    } else if (const auto* retire = std::get_if<Retire>(&record)) {
        for (const ObjectId id : retire->objects) {
            last_barriers_.erase(id);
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

void HazardLog::move_into(Findings& findings) {
    findings.hazards = std::move(hazards_);
    findings.unanalyzed = std::move(unanalyzed_);
}

} // namespace barrier::sync
