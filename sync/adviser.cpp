#include "sync/adviser.h"

#include <algorithm>

#include <fmt/core.h>

#include "sync/barrier_code.h"

namespace barrier {
namespace {

/// A site that needs more than this is a wrapper whose callers the trace can't tell apart.
constexpr std::size_t max_lines = 24;
constexpr std::size_t max_recent = 16;

std::size_t transitions_in(const Barrier& barrier) {
    return std::count_if(barrier.dependencies.begin(), barrier.dependencies.end(),
                         [](const Dependency& dependency) {
                             return dependency.old_layout != dependency.new_layout;
                         });
}

} // namespace

Adviser::Site& Adviser::site(const Origin& origin) {
    return sites_.try_emplace(origin.tag, Site{origin}).first->second;
}

void Adviser::add(const Plan& plan, Dialect dialect) {
    for (std::size_t index = 0; index < plan.steps.size(); ++index) {
        if (barrier_call(*plan.commands[index]) != nullptr) {
            Site& at = site(plan.steps[index].origin);
            ++at.runs;
            at.pinned += plan.steps[index].replaced ? 0 : 1;
        }
    }
    for (const BarrierFate& fate : barrier_fates(plan)) {
        Site& at = site(plan.steps[fate.command].origin);
        const auto& written = std::get<Barrier>(plan.commands[fate.command]->op);
        if (fate.kept == nullptr) {
            if (fate.merged_into != nullptr) {
                at.merged_into.insert(step_at(plan, *fate.merged_into).origin.tag);
            }
            continue;
        }
        ++at.kept;
        const Position& position = *fate.kept;
        at.changed =
            at.changed || is_wider(written, position.barrier) ||
            transitions_in(written) != transitions_in(position.barrier) ||
            std::any_of(position.needs.begin(), position.needs.end(), [&](std::uint32_t need) {
                return plan.needs[need].source != fate.command || plan.needs[need].newly_discards;
            });
        add_code(at, position.barrier, dialect);
    }
    for (const Position& position : plan.positions) {
        if (position.gap == plan.steps.size() || !plan.steps[position.gap].replaced) {
            Site& at = site(step_at(plan, position).origin);
            ++at.added;
            add_code(at, position.barrier, dialect);
        }
    }
}

void Adviser::add_code(Site& site, const Barrier& barrier, Dialect dialect) {
    if (site.code.size() > max_lines ||
        std::find(site.recent.begin(), site.recent.end(), barrier) != site.recent.end()) {
        return;
    }
    if (site.recent.size() == max_recent) {
        site.recent.erase(site.recent.begin());
    }
    site.recent.push_back(barrier);
    // States have no form for all memory, and legacy code is better off with enhanced barriers.
    dialect = dialect == Dialect::D3d12Legacy ? Dialect::D3d12Enhanced : dialect;
    for (const Dependency& dependency : barrier.dependencies) {
        std::string line = barrier_code(dependency, dialect, objects_);
        if (std::find(site.code.begin(), site.code.end(), line) == site.code.end()) {
            site.code.push_back(std::move(line));
        }
    }
}

std::string Adviser::text_for(const Site& site) const {
    const std::uint64_t dropped = site.runs - site.kept - site.pinned;
    std::string text;
    if (site.runs == 0) {
        text = "add one barrier call before it";
    } else if (dropped == site.runs) {
        text = "delete it";
    } else if (site.kept == site.runs) {
        text = "write this in its place";
    } else {
        text = fmt::format("{} of its {} calls can go, but not all, so keep it{}", dropped,
                           site.runs, site.kept != 0 ? "; where it stays it needs only this" : "");
    }
    std::string targets;
    for (const std::uint32_t tag : site.merged_into) {
        if (tag != site.first.tag) {
            targets +=
                (targets.empty() ? "" : ", ") + place_text(actors_.party(sites_.at(tag).first));
        }
    }
    if (!targets.empty()) {
        text += "; its job moves to " + targets + ", so change both or neither";
    }
    if (site.code.size() > max_lines) {
        text += "; it serves too many purposes to list, so see the optimized trace";
    } else if (site.recent.size() > 1) {
        text += "; the calls differ, and each needs only its own lines";
    }
    return text;
}

std::vector<Advice> Adviser::finish() const {
    std::vector<Advice> advice;
    for (const auto& [tag, site] : sites_) {
        const std::uint64_t dropped = site.runs - site.kept - site.pinned;
        if (dropped != 0 || site.changed || site.added != 0) {
            advice.push_back({actors_.party(site.first), text_for(site),
                              site.code.size() > max_lines ? std::vector<std::string>{} : site.code,
                              dropped});
        }
    }
    std::stable_sort(advice.begin(), advice.end(), [](const Advice& a, const Advice& b) {
        return a.calls_saved > b.calls_saved;
    });
    return advice;
}

} // namespace barrier
