#include "sync/advice/fixes.h"

#include <numeric>

#include <fmt/core.h>

#include "format/error.h"
#include "sync/advice/changes.h"
#include "sync/dialects/barrier_code.h"
#include "sync/dialects/engines.h"

namespace barrier::sync {
namespace {

/// Legacy D3D12 has several, and the accesses don't show a reader which.
std::string kind_of_barrier(const Remedy& remedy) {
    if (remedy.added.dialect != Dialect::D3d12Legacy) {
        return "";
    }
    return dialect::is_between_storage_accesses(remedy.added.entries.front().dependency)
               ? ", with a D3D12_RESOURCE_BARRIER_TYPE_UAV"
               : "";
}

/// In the order in which they are tried.
enum class Attempt { Widen, Insert, None };

/// Hazards that one edit is to mend.
struct Candidate {
    std::vector<Hazard*> hazards;
    Edit edit;
    NamedCall written; ///< with no entries, for a new call
    NamedCall call;
};

/// Without what a mask already names by MEMORY_READ or MEMORY_WRITE.
Access beyond(Access wanted, Access written) {
    wanted &= any(written & Access::MemoryWrite) ? ~write_accesses : ~Access::None;
    return any(written & Access::MemoryRead) ? wanted & write_accesses : wanted;
}

bool can_widen(const Remedy& remedy, const Sites& sites) {
    if (!remedy.widening || remedy.widening->entry >= remedy.widening->written.entries.size()) {
        return false;
    }
    const Party& party = remedy.widening->party;
    const Site* site = sites.find(site_key(party));
    return party.kind == PartyKind::RenderPassBarrier ||
           (site != nullptr && !site->call.varies && !site->is_tracker &&
            site->call.pin != Pin::Paired && traits(site->call.dialect).names_stages &&
            party.kind == PartyKind::BarrierCall);
}

void add_widening(Candidate& candidate, const Remedy::Widening& widening, const Sites& sites) {
    Edit& edit = candidate.edit;
    const bool is_of_pass = widening.party.kind == PartyKind::RenderPassBarrier;
    if (candidate.hazards.empty()) {
        edit = {.action = EditAction::Replace,
                .site = site_key(widening.party),
                .where = widening.party,
                .widens = true};
        candidate.call = is_of_pass ? NamedCall{{widening.written.entries[widening.entry]},
                                                widening.written.dialect}
                                    : sites.find(edit.site)->call.written();
        candidate.written = is_of_pass ? NamedCall{} : candidate.call;
        edit.text =
            (is_of_pass ? "add this dependency to the render pass at " : "change the barrier at ") +
            place_text(edit.where);
    }
    edit.entries.resize(std::max(edit.entries.size(), widening.entry + 1));
    Dependency& entry = candidate.call.entries[is_of_pass ? 0 : widening.entry].dependency;
    Dependency added = widening.masks;
    if (!is_of_pass && traits(candidate.call.dialect).is_vulkan) {
        added.src_access = beyond(added.src_access, entry.src_access);
        added.dst_access = beyond(added.dst_access, entry.dst_access);
    }
    widen(edit.entries[widening.entry].masks, added);
    widen(entry, added);
    entry.src_stages &=
        any(entry.src_stages & ~Stage::TopOfPipe) ? ~Stage::TopOfPipe : ~Stage::None;
    entry.dst_stages &=
        any(entry.dst_stages & ~Stage::BottomOfPipe) ? ~Stage::BottomOfPipe : ~Stage::None;
}

void add_insertion(Candidate& candidate, const Remedy& remedy) {
    const Dependency& added = remedy.added.entries.front().dependency;
    if (!candidate.hazards.empty()) {
        widen(candidate.call.entries.front().dependency, added);
        return;
    }
    const bool is_between_subpasses = added.src_subpass >= 0;
    const std::string place = place_text(remedy.anchor);
    const std::string work = remedy.anchor.what == "load operation" ? "pass" : remedy.anchor.what;
    candidate.call = remedy.added;
    candidate.edit = {.action = EditAction::InsertBefore,
                      .site = site_key(remedy.anchor),
                      .where = remedy.anchor,
                      .stays_in_pass = is_between_subpasses || remedy.added.in_pass};
    candidate.edit.text =
        is_between_subpasses
            ? "add this dependency to the render pass whose subpass begins at " + place
        : remedy.added.in_pass && added.dst_subpass >= 0
            ? fmt::format(
                  "add this call before the {} at {}, and the dependency to its render pass", work,
                  place)
            : fmt::format("add this call before the {} at {}", work, place);
}

void write_code(Candidate& candidate) {
    Edit& edit = candidate.edit;
    const NamedCall call = rounded(candidate.call);
    edit.code = call_code(call);
    if (!candidate.written.entries.empty()) {
        std::vector<int> origins(call.entries.size());
        std::iota(origins.begin(), origins.end(), 0);
        edit.difference = code_difference(candidate.written, call, origins);
    }
    if (edit.action == EditAction::InsertBefore) {
        Dependency entry = call.entries.front().dependency;
        const bool is_between_subpasses = entry.src_subpass >= 0;
        entry.dst_subpass = is_between_subpasses ? entry.dst_subpass : -1;
        edit.inserted = {{entry},
                         call.dialect,
                         is_between_subpasses ? BarrierOrigin::RenderPass : BarrierOrigin::Call,
                         call.flags};
    }
}

/// Hazards whose edits differ only in their masks share one.
std::string candidate_key(const Remedy& remedy, Attempt attempt) {
    if (attempt == Attempt::Widen) {
        const Remedy::Widening& widening = *remedy.widening;
        return site_key(widening.party) + (widening.party.kind == PartyKind::RenderPassBarrier
                                               ? std::to_string(widening.entry)
                                               : "");
    }
    const NamedDependency& added = remedy.added.entries.front();
    const Dependency& d = added.dependency;
    return fmt::format("+{} {} {} {} {} {} {} {} {}", site_key(remedy.anchor), added.resource,
                       remedy.added.in_pass, d.src_subpass, d.dst_subpass, raw(d.old_layout),
                       raw(d.new_layout), d.range.first_mip, d.range.first_layer);
}

class Fixes {
public:
    Fixes(std::span<Recorded> traces, const Sites& sites, const Wrappers& wrappers)
        : traces_(traces), sites_(sites), wrappers_(wrappers) {
        for (Recorded& trace : traces) {
            for (auto* list : {&trace.findings.hazards, &trace.findings.warnings}) {
                for (Hazard& hazard : *list) {
                    if (hazard.remedy) {
                        attempts_.emplace_back(&hazard, can_widen(*hazard.remedy, sites)
                                                            ? Attempt::Widen
                                                            : Attempt::Insert);
                    }
                }
            }
        }
    }

    std::vector<Change> run() {
        constexpr int most_rounds = 6;
        std::vector<Candidate> candidates = gather(false);
        for (int round = 0; !candidates.empty() && !holds(candidates); ++round) {
            for (auto& [hazard, attempt] : attempts_) {
                attempt = round == most_rounds ? Attempt::None : attempt;
            }
            candidates = gather(false);
        }
        for (const Candidate& candidate : gather(true)) {
            describe(candidate, false);
        }
        for (const auto& [hazard, attempt] : attempts_) {
            if (attempt == Attempt::None) {
                hazard->fix = "no one barrier mends this in every run of its call sites; order "
                              "each occurrence by itself" +
                              kind_of_barrier(*hazard->remedy);
            }
        }
        std::vector<Change> changes;
        for (const Candidate& candidate : candidates) {
            describe(candidate, true);
            Edit& edit = changes.emplace_back(change_of(candidate)).edits.front();
            edit.runs = runs_[{edit.site, edit.action}];
        }
        return changes;
    }

private:
    /// Those that can be proved, or else the others.
    [[nodiscard]] std::vector<Candidate> gather(bool unprovable) const {
        std::vector<Candidate> candidates;
        std::map<std::string, std::size_t> by_key;
        for (const auto& [hazard, attempt] : attempts_) {
            const Remedy& remedy = *hazard->remedy;
            // An id means nothing in another trace.
            const bool can_be_proved =
                attempt == Attempt::Widen ||
                (remedy.can_be_proved &&
                 (traces_.size() == 1 || is_global(remedy.added.entries.front().dependency)));
            if (attempt == Attempt::None || can_be_proved == unprovable) {
                continue;
            }
            const std::size_t index =
                by_key.try_emplace(candidate_key(remedy, attempt), candidates.size()).first->second;
            candidates.resize(std::max(candidates.size(), index + 1));
            if (attempt == Attempt::Widen) {
                add_widening(candidates[index], *remedy.widening, sites_);
            } else {
                add_insertion(candidates[index], remedy);
            }
            candidates[index].hazards.push_back(hazard);
        }
        std::ranges::for_each(candidates, write_code);
        return candidates;
    }

    static Change change_of(const Candidate& candidate) {
        const Hazard& first = *candidate.hazards.front();
        Change change{.title = fmt::format("mend the {} at {}", kind_name(first.kind),
                                           place_text(first.later)),
                      .edits = {candidate.edit},
                      .mends = true};
        change.id = id_for(change.edits);
        return change;
    }

    static void describe(const Candidate& candidate, bool is_proved) {
        for (Hazard* hazard : candidate.hazards) {
            hazard->fix = candidate.edit.text;
            hazard->code = candidate.edit.code;
            hazard->difference = candidate.edit.difference;
            hazard->is_proved = is_proved;
        }
    }

    void give_up(const Hazard* failed) {
        for (auto& [hazard, attempt] : attempts_) {
            attempt = hazard != failed            ? attempt
                      : attempt == Attempt::Widen ? Attempt::Insert
                                                  : Attempt::None;
        }
    }

    /// Moves each hazard whose edit fails on to its next attempt.
    bool holds(const std::vector<Candidate>& candidates) {
        std::vector<Change> changes;
        std::ranges::transform(candidates, std::back_inserter(changes), change_of);
        std::set<const Hazard*> failed;
        runs_.clear();
        for (const Recorded& trace : traces_) {
            try {
                const Trial trial = try_changes(trace, wrappers_, changes, false);
                judge(trace, trial.findings, candidates, failed);
                for (const auto& [edit, count] : trial.runs) {
                    runs_[edit] += count;
                }
            } catch (const BadInput&) {
                // An inserted call names a resource that some run of its site doesn't have.
                fail_if(candidates, failed, [](const Candidate& each, const Hazard&) {
                    return !is_global(each.call.entries[0].dependency);
                });
            }
        }
        std::ranges::for_each(failed, [&](const Hazard* hazard) { give_up(hazard); });
        return failed.empty();
    }

    /// Fails the hazards that `is_suspect` picks, and all if it picks none.
    template <class F>
    static void fail_if(const std::vector<Candidate>& candidates, std::set<const Hazard*>& failed,
                        F is_suspect) {
        for (const bool all : {false, true}) {
            bool found = false;
            for (const Candidate& candidate : candidates) {
                for (const Hazard* hazard : candidate.hazards) {
                    if (all || is_suspect(candidate, *hazard)) {
                        failed.insert(hazard);
                        found = true;
                    }
                }
            }
            if (found) {
                return;
            }
        }
    }

    static void judge(const Recorded& trace, const Findings& after,
                      const std::vector<Candidate>& candidates, std::set<const Hazard*>& failed) {
        std::set<std::pair<std::string, std::string>> left;
        for (const auto* list : {&after.hazards, &after.warnings}) {
            for (const Hazard& hazard : *list) {
                left.emplace(cause_key(hazard), hazard.resource);
                for (const std::string& other : hazard.also_on) {
                    left.emplace(cause_key(hazard), other);
                }
            }
        }
        for (const Candidate& candidate : candidates) {
            std::ranges::copy_if(candidate.hazards, std::inserter(failed, failed.end()),
                                 [&](const Hazard* hazard) {
                                     return left.contains({cause_key(*hazard), hazard->resource});
                                 });
        }
        for (const Hazard* added : new_findings(trace.findings, after, false)) {
            fail_if(candidates, failed, [&](const Candidate& candidate, const Hazard& hazard) {
                const StackFrame* site = candidate.edit.where.site();
                return (!added->resource.empty() && hazard.resource == added->resource) ||
                       (site != nullptr && std::ranges::count(added->later.stack, *site) != 0);
            });
        }
    }

    decltype(Trial::runs) runs_; ///< of the last trial
    std::span<Recorded> traces_;
    const Sites& sites_;
    const Wrappers& wrappers_;
    std::vector<std::pair<Hazard*, Attempt>> attempts_;
};

} // namespace

bool needs_sites(const Hazard& hazard) {
    return hazard.remedy && hazard.remedy->widening &&
           hazard.remedy->widening->party.kind == PartyKind::BarrierCall;
}

std::vector<Change> prove_fixes(std::span<Recorded> traces, const Sites& sites,
                                const Wrappers& wrappers) {
    return Fixes(traces, sites, wrappers).run();
}

void copy_fixes(const Findings& from, Findings& to) {
    std::map<std::pair<std::string, std::string>, const Hazard*> known;
    for (const auto* list : {&from.hazards, &from.warnings}) {
        for (const Hazard& hazard : *list) {
            const std::string key = cause_key(hazard);
            known.try_emplace(
                {key + hazard.later.label + hazard.later.pipeline + hazard.earlier.label,
                 hazard.resource},
                &hazard);
            known.try_emplace({key, ""}, &hazard);
        }
    }
    for (auto* list : {&to.hazards, &to.warnings}) {
        for (Hazard& hazard : *list) {
            const std::string key = cause_key(hazard);
            auto found =
                known.find({key + hazard.later.label + hazard.later.pipeline + hazard.earlier.label,
                            hazard.resource});
            found = found != known.end() ? found : known.find({key, ""});
            if (hazard.remedy && found != known.end()) {
                const Hazard& mended = *found->second;
                std::tie(hazard.fix, hazard.code, hazard.difference, hazard.is_proved) =
                    std::tie(mended.fix, mended.code, mended.difference, mended.is_proved);
            }
        }
    }
}

} // namespace barrier::sync
