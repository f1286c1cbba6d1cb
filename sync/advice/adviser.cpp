#include "sync/advice/adviser.h"

#include <algorithm>

#include <fmt/core.h>

#include "format/commands.h"
#include "sync/plan/reused_memory.h"

namespace barrier::sync {
namespace {

/// A site with more than this is a wrapper whose callers the trace can't tell apart.
constexpr std::size_t max_cases = 64;

std::size_t transitions_in(const Barrier& barrier) {
    return std::count_if(barrier.dependencies.begin(), barrier.dependencies.end(),
                         [](const Dependency& dependency) { return is_transition(dependency); });
}

bool differs(const Plan& plan, const BarrierFate& fate, const Barrier& written) {
    const Position& position = *fate.kept;
    return (traits(traits(written.dialect).advised_in).names_stages &&
            is_wider(written, position.barrier)) ||
           transitions_in(written) != transitions_in(position.barrier) ||
           std::any_of(position.needs.begin(), position.needs.end(), [&](std::uint32_t need) {
               return plan.needs[need].source != fate.command || plan.needs[need].newly_discards;
           });
}

std::string work_name(const Party& party) {
    return !party.label.empty()      ? party.label
           : !party.pipeline.empty() ? party.pipeline
                                     : party.what;
}

std::string occasion_text(const Occasion& when) {
    const auto side = [](std::string_view word, const std::string& work, std::string_view edge) {
        return work.empty() ? fmt::format("at the {} of a submission", edge)
                            : fmt::format("{} \"{}\"", word, work);
    };
    std::string text =
        side("after", when.after, "start") + " and " + side("before", when.before, "end");
    if (!when.resource.empty()) {
        text += fmt::format(", on \"{}\"", when.resource);
    }
    if (when.old_layout != when.new_layout) {
        text += fmt::format(", taking mip {} layer {} from {} to {}", when.range.first_mip,
                            when.range.first_layer, to_string(when.old_layout),
                            to_string(when.new_layout));
    }
    return text;
}

} // namespace

std::string_view kind_name(AdviceKind kind) {
    constexpr std::string_view names[] = {"delete", "replace", "insert-before", "insert-after",
                                          "keep",   "varies",  "layout",        "scratch"};
    return names[raw(kind)];
}

void Adviser::find_neighbours(const Plan& plan) {
    const auto is_work = [&](std::size_t index) {
        const Operation& op = plan.commands[index]->op;
        return plan.steps[index].use_count != 0 && !std::holds_alternative<BeginPass>(op) &&
               !std::holds_alternative<EndPass>(op);
    };
    const std::size_t count = plan.steps.size();
    neighbours_.assign(count + 1, {});
    for (std::size_t index = 0; index < count; ++index) {
        const PartyId party = plan.steps[index].origin.party;
        neighbours_[index + 1].first = is_work(index) ? party : neighbours_[index].first;
        runs_.resize(std::max<std::size_t>(runs_.size(), raw(party) + 1));
        ++runs_[raw(party)];
    }
    for (std::size_t index = count; index-- > 0;) {
        neighbours_[index].second =
            is_work(index) ? plan.steps[index].origin.party : neighbours_[index + 1].second;
    }
}

std::uint32_t Adviser::name_number(const std::string& name) {
    const auto found = names_.find(name);
    return (found != names_.end() ? found : names_.emplace(name, names_.size()).first)->second;
}

/// Work is told apart only as far as the advice can say so.
std::uint32_t Adviser::work_number(PartyId party) {
    while (work_numbers_.size() <= raw(party)) {
        const Origin next{.party = static_cast<PartyId>(work_numbers_.size())};
        work_numbers_.push_back(name_number(work_name(parties_.party(next))));
    }
    return work_numbers_[raw(party)];
}

SiteOutcome& Adviser::outcome(const Plan& plan, std::uint32_t command, AdviceKind kind,
                              Dialect dialect) {
    const Origin& origin = plan.steps[command].origin;
    Site& site = sites_.try_emplace({origin.party, kind}, Site{origin, dialect}).first->second;
    const Barrier* call = barrier_call(*plan.commands[command]);
    const auto named = [](const Dependency& entry) { return resource_of(entry) != ObjectId::None; };
    Dependency subject;
    if (call != nullptr) {
        const auto first =
            std::find_if(call->dependencies.begin(), call->dependencies.end(), named);
        subject = first != call->dependencies.end() ? *first : subject;
    }
    const ImageRange& range = subject.range;
    const auto [after, before] = neighbours_[command];
    const CaseKey key{work_number(after),
                      work_number(before),
                      name_number(given_name(objects_, resource_of(subject))),
                      {raw(range.aspects), range.first_mip, range.mips, range.first_layer,
                       range.layers, raw(subject.old_layout), raw(subject.new_layout)}};
    if (const auto known = site.cases.find(key); known != site.cases.end()) {
        return known->second.outcome;
    }
    if (site.cases.size() == max_cases) {
        return site.other_cases;
    }
    Occasion when{work_name(parties_.party({.party = after})),
                  work_name(parties_.party({.party = before})),
                  given_name(objects_, resource_of(subject)),
                  range,
                  subject.old_layout,
                  subject.new_layout};
    return site.cases.emplace(key, Case{origin, std::move(when)}).first->second.outcome;
}

void Adviser::add_planned(SiteOutcome& outcome, const Plan& plan, const Position& position,
                          const Barrier* written, Dialect dialect) const {
    if (traits(dialect).has_global_barriers) {
        outcome.add_planned(written, position.barrier.dependencies, objects_);
        return;
    }
    // States have no form for all memory, so each resource is named.
    std::vector<Dependency> named = position.barrier.dependencies;
    std::erase_if(named, [](const Dependency& entry) { return entry.image == ImageId::None; });
    for (const std::uint32_t index : position.needs) {
        const Need& need = plan.needs[index];
        Dependency entry{need.src_stages, need.src_access, need.dst_stages, need.dst_access};
        if (need.is_transition || need.dst_stages == Stage::Host) {
            continue;
        }
        if (need.resource == ObjectId::None) {
            // A later submission needs it, on a resource that is no longer known here.
            outcome.add_pinned();
            return;
        }
        if (objects_.find(static_cast<ImageId>(need.resource)) != nullptr) {
            entry.image = static_cast<ImageId>(need.resource);
            entry.old_layout = entry.new_layout = need.new_layout;
        } else {
            entry.buffer = static_cast<BufferId>(need.resource);
        }
        // A write after a read only has to wait, but it takes a state to say so.
        entry.dst_access = any(entry.dst_access) ? entry.dst_access
                           : any(entry.dst_stages & (Stage::Copy | Stage::Clear))
                               ? Access::TransferWrite
                               : Access::ShaderStorageWrite;
        named.push_back(entry);
    }
    outcome.add_planned(written, named, objects_);
}

void Adviser::add(const Plan& plan, std::span<const SharedLayout> shared, Dialect dialect) {
    dialect = traits(dialect).advised_in;
    find_neighbours(plan);
    for (std::uint32_t index = 0; index < plan.steps.size(); ++index) {
        if (!plan.steps[index].replaced && barrier_call(*plan.commands[index]) != nullptr) {
            outcome(plan, index, AdviceKind::Replace, dialect).add_pinned();
        }
    }
    for (const BarrierFate& fate : barrier_fates(plan)) {
        SiteOutcome& at = outcome(plan, fate.command, AdviceKind::Replace, dialect);
        const auto& written = std::get<Barrier>(plan.commands[fate.command]->op);
        if (fate.kept != nullptr) {
            at.changed = at.changed || differs(plan, fate, written);
            add_planned(at, plan, *fate.kept, &written, dialect);
        } else {
            at.add_deleted();
        }
        if (fate.merged_into != nullptr && fate.merged_into != fate.kept) {
            at.merged_into.insert(step_at(plan, *fate.merged_into).origin.party);
        }
    }
    for (const Position& position : plan.positions) {
        const bool at_end = position.gap == plan.steps.size();
        if (at_end || !plan.steps[position.gap].replaced) {
            SiteOutcome& at =
                outcome(plan, step_at(plan, position).origin.command,
                        at_end ? AdviceKind::InsertAfter : AdviceKind::InsertBefore, dialect);
            at.changed = true;
            add_planned(at, plan, position, nullptr, dialect);
        }
    }
    add_further_gains(plan, shared, dialect);
}

void Adviser::add_further_gains(const Plan& plan, std::span<const SharedLayout> shared,
                                Dialect dialect) {
    const auto gain = [&](AdviceKind kind, const Position& position, ObjectId resource) -> Advice& {
        const Origin& origin = step_at(plan, position).origin;
        const auto [entry, is_new] = further_gains_.try_emplace(
            {{origin.party, kind}, given_name(objects_, resource)}, Advice{kind});
        if (is_new) {
            entry->second.where = parties_.party(origin);
            entry->second.text = objects_.name(resource);
        }
        return entry->second;
    };
    for (const SharedLayout& stretch : shared) {
        const Position& needless = plan.positions[stretch.transitions[1].position];
        gain(AdviceKind::Layout, needless, object_id(stretch.image)).code = {
            traits(dialect).layout_code(Layout::ReadOnly)};
    }
    std::map<Advice*, std::uint64_t> in_this_submission;
    for (const ReusedMemory& reused : reused_memory(plan)) {
        Advice& advice = gain(AdviceKind::Scratch, *reused.position, reused.resource);
        ++advice.calls_saved;
        advice.scratch_bytes =
            std::max(advice.scratch_bytes, in_this_submission[&advice] += reused.bytes);
    }
}

Advice Adviser::advice_for(const SiteKey& key, const Site& site, const SiteOutcome& outcome) const {
    Advice advice{key.second, parties_.party(site.first)};
    const std::uint64_t runs = outcome.runs();
    if (outcome.deleted() == runs) {
        advice.kind = AdviceKind::Delete;
        advice.text = "delete it";
        advice.calls_saved = runs;
    } else if (!outcome.is_uniform()) {
        advice.kind = AdviceKind::Varies;
        advice.text = fmt::format("no one change holds for its {} runs, of which {} can go; the "
                                  "optimized trace has what each needs",
                                  runs, outcome.deleted());
    } else if (key.second != AdviceKind::Replace) {
        advice.text = fmt::format("add this call {} it",
                                  key.second == AdviceKind::InsertAfter ? "after" : "before");
    } else if (outcome.pinned() == runs || (!outcome.changed && outcome.deleted() == 0)) {
        advice.kind = AdviceKind::Keep;
        advice.text = "keep it as it is";
    } else if (outcome.deleted() == 0) {
        advice.text = "write this in its place";
    } else {
        advice.text = fmt::format("{} of its {} runs need no barrier, but the others do, so keep "
                                  "one here; this is enough",
                                  outcome.deleted(), runs);
    }
    if (advice.kind == key.second) {
        advice.code = outcome.code(site.dialect);
    }
    std::set<std::string> targets;
    for (const PartyId party : outcome.merged_into) {
        if (party != key.first && !parties_.party({.party = party}).stack.empty()) {
            targets.insert(place_text(parties_.party({.party = party})));
        }
    }
    for (const std::string& target : targets) {
        advice.text += (&target == &*targets.begin() ? "; its job moves to " : ", ") + target;
    }
    advice.text += !targets.empty() ? ", so change both or neither"
                   : outcome.merged_into.size() > outcome.merged_into.count(key.first)
                       ? "; another call takes over its job"
                       : "";
    return advice;
}

void Adviser::advise(const SiteKey& key, const Site& site, std::vector<Advice>& advice) const {
    SiteOutcome whole = site.other_cases;
    SiteOutcome needless;
    for (const auto& entry : site.cases) {
        const SiteOutcome& outcome = entry.second.outcome;
        whole.add(outcome);
        if (outcome.deleted() == outcome.runs()) {
            needless.add(outcome);
        }
    }
    const bool sometimes =
        key.second != AdviceKind::Replace && whole.runs() != runs_[raw(key.first)];
    const bool by_case =
        site.other_cases.runs() == 0 && needless.runs() != whole.runs() &&
        (sometimes || (site.cases.size() > 1 && (needless.runs() != 0 || !whole.is_uniform())));
    if (!by_case) {
        if (Advice piece = advice_for(key, site, whole); piece.kind != AdviceKind::Keep) {
            advice.push_back(std::move(piece));
        }
        return;
    }
    if (needless.runs() != 0) {
        advice.push_back(advice_for(key, site, needless));
        advice.back().text.replace(0, advice.back().text.find(';'),
                                   "leave it out, except where other advice names this site");
    }
    for (const auto& entry : site.cases) {
        const auto& [first, when, outcome] = entry.second;
        Advice piece = advice_for(key, site, outcome);
        if (piece.kind != AdviceKind::Delete &&
            (piece.kind != AdviceKind::Keep || needless.runs() != 0)) {
            piece.where = parties_.party(first);
            piece.when = when;
            piece.text = occasion_text(when) + ": " + piece.text;
            advice.push_back(std::move(piece));
        }
    }
}

std::vector<Advice> Adviser::finish() const {
    std::vector<Advice> advice;
    for (const auto& [key, site] : sites_) {
        advise(key, site, advice);
    }
    for (const auto& entry : further_gains_) {
        Advice& gain = advice.emplace_back(entry.second);
        gain.text =
            gain.kind == AdviceKind::Scratch
                ? fmt::format("the barrier here exists only because the memory of \"{}\" is used "
                              "again; {} more bytes of scratch memory would remove it",
                              gain.text, gain.scratch_bytes)
                : fmt::format("\"{}\" is only read on both sides; its transition can go if the "
                              "barriers around it, its descriptors and its copies name this layout",
                              gain.text);
    }
    // Further gains take more than editing a barrier, and come last.
    const auto rank = [](const Advice& piece) {
        return std::pair(piece.kind < AdviceKind::Layout, piece.calls_saved);
    };
    std::stable_sort(advice.begin(), advice.end(),
                     [&](const Advice& a, const Advice& b) { return rank(a) > rank(b); });
    return advice;
}

} // namespace barrier::sync
