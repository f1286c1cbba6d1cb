#include "sync/advice/waste_log.h"

#include <set>

#include <fmt/format.h>

#include "format/commands.h"
#include "sync/dialects/barrier_code.h"
#include "sync/tracker/memory_state.h"

namespace barrier::sync {
namespace {

constexpr std::size_t max_recent = 1U << 17U;
constexpr std::uint32_t withdrawn = 0xffffffff;

/// The one resource that a barrier names, or None.
ObjectId subject_of(const Barrier& barrier) {
    const auto other = [](const Dependency& a, const Dependency& b) {
        return resource_of(a) != resource_of(b);
    };
    const std::vector<Dependency>& all = barrier.dependencies;
    return all.empty() || std::adjacent_find(all.begin(), all.end(), other) != all.end()
               ? ObjectId::None
               : resource_of(all.front());
}

bool is_loop_over(const Dependency& written, const Dependency& planned) {
    return written.image == planned.image && written.new_layout == planned.new_layout &&
           is_transition(written) && written.range.aspects == planned.range.aspects &&
           written.range.first_mip - planned.range.first_mip < planned.range.mips &&
           written.range.first_layer - planned.range.first_layer < planned.range.layers &&
           written.range != planned.range;
}

} // namespace

Waste* WasteLog::count(WasteKind kind, const Origin& origin, ObjectId resource) {
    const bool of_call = kind <= WasteKind::WideMasks;
    const auto [entry, is_new] = causes_.try_emplace(
        {kind, origin.party, of_call ? "" : given_name(objects_, resource)}, waste_.size());
    const std::uint32_t cause = entry->second;
    if (is_new) {
        waste_.push_back({.kind = kind,
                          .resource = resource != ObjectId::None ? objects_.name(resource) : "",
                          .where = parties_.party(origin)});
        last_counted_.push_back(StepId::None);
    }
    waste_[cause].count += std::exchange(last_counted_[cause], origin.id) != origin.id ? 1 : 0;
    if (of_call) {
        recent_.push_back({origin.id, cause});
    }
    if (recent_.size() > max_recent) {
        const Occurrence oldest = recent_.front();
        recent_.pop_front();
        if (oldest.cause != withdrawn) {
            forgotten_.try_emplace(oldest.cause, Steps{oldest.id}).first->second.end =
                oldest.id + 1;
        }
    }
    return is_new ? &waste_[cause] : nullptr;
}

void WasteLog::add(const Plan& plan, Dialect dialect) {
    for (const BarrierFate& fate : barrier_fates(plan)) {
        add_fate(plan, fate, dialect);
    }
    add_transitions(plan);
    for (const Position& position : plan.positions) {
        add_loops(plan, position, dialect);
    }
    if (traits(dialect).rests_in_common) {
        add_idle_layouts(plan);
    }
}

/// In this dialect an idle image rests in Common, where passes and other queues expect it.
void WasteLog::add_idle_layouts(const Plan& plan) {
    std::map<ImageId, IntervalMap<bool>> changed_later;
    for (std::size_t index = plan.steps.size(); index-- > 0;) {
        const auto* barrier = std::get_if<Barrier>(&plan.commands[index]->op);
        if (barrier == nullptr) {
            continue;
        }
        for (const Dependency& change : barrier->dependencies) {
            if (!is_transition(change)) {
                continue;
            }
            bool is_last = false;
            Subresources(objects_.get(change.image)).for_each_span(change.range, [&](Span span) {
                changed_later[change.image].update(span, [&](Span /*span*/, bool& later) {
                    is_last |= !std::exchange(later, true);
                });
            });
            if (!is_last || !traits(barrier->dialect).rests_in_common ||
                barrier->origin != BarrierOrigin::Call || change.new_layout == Layout::Common ||
                change.new_layout == Layout::Present) {
                continue;
            }
            if (Waste* waste = count(WasteKind::IdleLayout, plan.steps[index].origin,
                                     object_id(change.image))) {
                waste->fix = fmt::format("the submission leaves it in {}; return it to Common",
                                         to_string(change.new_layout));
            }
        }
    }
}

void WasteLog::add_fate(const Plan& plan, const BarrierFate& fate, Dialect dialect) {
    const Origin& origin = plan.steps[fate.command].origin;
    const auto& written = std::get<Barrier>(plan.commands[fate.command]->op);
    const ObjectId subject = subject_of(written);
    if (fate.kept != nullptr) {
        if (traits(written.dialect).names_stages && is_wider(written, fate.kept->barrier)) {
            if (Waste* waste = count(WasteKind::WideMasks, origin, subject)) {
                std::vector<NamedDependency> call;
                for (const Dependency& dependency : fate.kept->barrier.dependencies) {
                    call.push_back(with_name(dependency, objects_));
                }
                waste->fix = fmt::format("{}", fmt::join(call_code(call, dialect), " "));
            }
        }
    } else if (fate.merged_into == nullptr) {
        if (Waste* waste = count(WasteKind::Needless, origin, subject)) {
            waste->fix = "delete it: the barriers that stay give all the order that is needed";
        }
    } else if (Waste* waste = count(WasteKind::Mergeable, origin, subject)) {
        const Party target = parties_.party(step_at(plan, *fate.merged_into).origin);
        waste->fix = fmt::format("make it part of one call {} the {} at {}",
                                 target.kind == PartyKind::BarrierCall ? "with" : "before",
                                 target.what, place_text(target));
    }
}

void WasteLog::add_transitions(const Plan& plan) {
    for (const auto& [command, image] : plan.round_trips) {
        if (Waste* waste =
                count(WasteKind::RoundTrip, plan.steps[command].origin, object_id(image))) {
            waste->fix =
                "nothing used the layout in between; delete this transition and the one it undoes";
        }
    }
    for (const Need& need : plan.needs) {
        if (!need.is_transition || need.source == no_command) {
            continue;
        }
        const Origin& origin = plan.steps[need.source].origin;
        if (need.newly_discards) {
            if (Waste* waste = count(WasteKind::MissedDiscard, origin, need.resource)) {
                waste->fix = "all of it is overwritten next; give Undefined as the layout before";
            }
        } else if (need.only_reads && any(need.src_stages)) {
            if (Waste* waste = count(WasteKind::ReadToRead, origin, need.resource)) {
                waste->fix = fmt::format(
                    "it is only read in {} and in {}; keep it in a layout that allows both",
                    to_string(need.old_layout), to_string(need.new_layout));
            }
        }
    }
}

void WasteLog::add_loops(const Plan& plan, const Position& position, Dialect dialect) {
    for (const Dependency& planned : position.barrier.dependencies) {
        if (planned.range.mips * planned.range.layers < 2) {
            continue;
        }
        std::set<std::uint32_t> sources;
        for (const std::uint32_t index : position.needs) {
            const Need& need = plan.needs[index];
            if (need.is_transition && need.resource == object_id(planned.image) &&
                need.source != no_command) {
                sources.insert(need.source);
            }
        }
        std::ptrdiff_t parts = 0;
        for (const std::uint32_t source : sources) {
            const std::vector<Dependency>& written =
                std::get<Barrier>(plan.commands[source]->op).dependencies;
            parts += std::count_if(written.begin(), written.end(), [&](const Dependency& part) {
                return is_loop_over(part, planned);
            });
        }
        if (parts > 1) {
            const Origin& origin = plan.steps[*sources.begin()].origin;
            if (Waste* waste =
                    count(WasteKind::SubresourceLoop, origin, object_id(planned.image))) {
                waste->fix = barrier_code(planned, dialect, objects_);
            }
        }
    }
}

void WasteLog::withdraw(Steps ids) {
    auto occurrence =
        std::partition_point(recent_.begin(), recent_.end(),
                             [&](const Occurrence& other) { return other.id < ids.begin; });
    for (; occurrence != recent_.end() && occurrence->id < ids.end; ++occurrence) {
        if (occurrence->cause != withdrawn) {
            --waste_[std::exchange(occurrence->cause, withdrawn)].count;
        }
    }
    for (const auto& [cause, span] : forgotten_) {
        // Which of the occurrences it was is no longer known, so none of them is reported.
        waste_[cause].fix = span.begin < ids.end && ids.begin < span.end ? "" : waste_[cause].fix;
    }
}

std::vector<Waste> WasteLog::finish() {
    std::erase_if(waste_, [](const Waste& waste) { return waste.count == 0 || waste.fix.empty(); });
    return std::move(waste_);
}

} // namespace barrier::sync
