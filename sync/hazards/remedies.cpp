// The hazard log's part that gathers, over all occurrences, what would mend a hazard.
#include "format/commands.h"
#include "sync/dialects/barrier_code.h"
#include "sync/dialects/d3d12.h"
#include "sync/hazards/hazard_log.h"
#include "sync/tracker/missing_dependency.h"

namespace barrier::sync {

const HazardLog::Seen* HazardLog::barrier_between(const Conflict& conflict) const {
    for (const ObjectId subject : {conflict.resource.id, ObjectId::None}) {
        const auto last = last_barriers_.find(subject);
        if (last != last_barriers_.end() && last->second.origin.id >= conflict.earlier.origin.id) {
            return &last->second;
        }
    }
    return nullptr;
}

/// -1 for what came before the current render pass.
std::int32_t HazardLog::subpass_of(StepId id) const {
    return static_cast<std::int32_t>(std::ranges::count_if(
               subpasses_, [&](const Origin& start) { return start.id <= id; })) -
           1;
}

/// No barrier for earlier work can stand inside a pass.
Party HazardLog::anchor_for(const Origin& origin) const {
    const bool is_in_pass =
        current_ != nullptr && (in_pass_ || std::holds_alternative<BeginPass>(current_->op));
    return parties_.party(is_in_pass && !subpasses_.empty() ? subpasses_.front() : origin);
}

std::optional<Remedy::Widening> HazardLog::widening_for(const Conflict& conflict,
                                                        const Dependency& missing) const {
    Dependency masks{missing.src_stages, missing.src_access};
    const auto* own = current_ != nullptr ? std::get_if<Barrier>(&current_->op) : nullptr;
    if (conflict.transition != nullptr) {
        if (own == nullptr || (conflict.earlier.aliased && any(missing.src_access))) {
            return std::nullopt;
        }
        const auto entry = std::ranges::find(own->dependencies, *conflict.transition);
        return Remedy::Widening{parties_.party(conflict.origin), with_names(*own, objects_),
                                static_cast<std::size_t>(entry - own->dependencies.begin()), masks};
    }
    const Seen* last = barrier_between(conflict);
    if (last == nullptr || conflict.earlier.aliased || last->origin.id == last_in_pass_ ||
        (!is_global(last->dependency) && resource_of(last->dependency) != conflict.resource.id)) {
        return std::nullopt;
    }
    const auto is_alive = [&](const Dependency& entry) {
        return is_global(entry) || objects_.find_record(resource_of(entry)) != nullptr;
    };
    if (!std::ranges::all_of(last->call->dependencies, is_alive)) {
        return std::nullopt;
    }
    masks = last->origin.id == conflict.earlier.origin.id ? Dependency{} : masks;
    masks.dst_stages = missing.dst_stages;
    masks.dst_access = missing.dst_access;
    return Remedy::Widening{parties_.party(last->origin), with_names(*last->call, objects_),
                            last->entry, masks};
}

Remedy HazardLog::remedy_for(const Conflict& conflict, Dependency missing) const {
    Remedy remedy{.added = {.dialect = dialect_}, .anchor = anchor_for(conflict.origin)};
    const bool is_in_pass =
        current_ != nullptr && (in_pass_ || std::holds_alternative<BeginPass>(current_->op));
    const std::int32_t from = is_in_pass ? subpass_of(conflict.earlier.origin.id) : -1;
    const std::int32_t to = subpass_of(conflict.origin.id);
    if (from < 0) {
        remedy.widening = widening_for(conflict, missing);
    } else if (from == to) {
        remedy.anchor = parties_.party(conflict.origin);
        remedy.added.in_pass = true;
        remedy.added.flags = DependencyFlags::ByRegion;
        missing.dst_subpass = has_subpasses_ ? to : -1;
    } else {
        remedy.anchor = parties_.party(subpasses_[to]);
        missing.src_subpass = from;
        missing.dst_subpass = to;
    }
    const bool takes_over = conflict.earlier.aliased && dialect_ == Dialect::D3d12Legacy;
    if (takes_over) {
        missing = full_barrier().dependencies.front();
    } else if (!traits(dialect_).names_stages) {
        // States have no form for all memory.
        Hazard ranged{.missing = missing};
        set_range(ranged, conflict.resource, conflict.span);
        missing = ranged.missing;
        add_destination(missing, conflict.later);
    } else {
        missing.old_layout = missing.new_layout = Layout::Undefined;
    }
    remedy.added.entries = {with_name(missing, objects_)};
    return remedy;
}

Remedy HazardLog::remedy_for(const Fault& fault, Dependency missing) const {
    const auto last = last_barriers_.find(fault.object);
    if (traits(dialect_).is_d3d12 && last != last_barriers_.end() &&
        last->second.dependency.new_layout == missing.old_layout) {
        missing.native_old_layout = last->second.dependency.native_new_layout;
        missing.native_src_sync = dialect_ == Dialect::D3d12Legacy ? legacy_entry::open_state : 0;
    }
    // The Recorder chose the layouts of later commands by the barriers that it was given.
    return {.added = {{with_name(missing, objects_)}, dialect_},
            .anchor = anchor_for(fault.later),
            .can_be_proved = traits(dialect_).is_vulkan && current_ != nullptr};
}

void HazardLog::add_remedy(Hazard& hazard, Remedy remedy) const {
    if (!hazard.remedy) {
        hazard.remedy = std::move(remedy);
        return;
    }
    Remedy& known = *hazard.remedy;
    NamedDependency& added = known.added.entries.front();
    const Dependency& other = remedy.added.entries.front().dependency;
    if (resource_of(added.dependency) != resource_of(other)) {
        known.can_be_proved = false;
    }
    note_variation(added, other, objects_);
    widen(added.dependency, other);
    if (known.widening && remedy.widening && known.widening->entry == remedy.widening->entry &&
        known.widening->party.stack == remedy.widening->party.stack) {
        widen(known.widening->masks, remedy.widening->masks);
    } else {
        known.widening.reset();
    }
}

} // namespace barrier::sync
