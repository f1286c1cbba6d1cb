#include "report/findings/check_report.h"

#include <algorithm>

#include <fmt/core.h>

#include "report/common/text.h"
#include "report/findings/findings_report.h"

namespace barrier::report {
namespace {

template <class Finding>
void sort_out(const std::vector<Finding>& all, const std::optional<Baseline>& baseline,
              std::vector<Finding>& reported, std::vector<Finding>& accepted) {
    const std::vector<FindingKey> keys = keys_of(all);
    for (std::size_t index = 0; index < all.size(); ++index) {
        (baseline && baseline->accepts(keys[index]) ? accepted : reported).push_back(all[index]);
    }
}

using Spenders = std::vector<std::pair<sync::Party, std::uint64_t>>;

Spenders greatest_by_site(const Spenders& all) {
    constexpr std::size_t most = 8;
    Spenders sites;
    std::map<std::string, std::size_t> known;
    for (const auto& [party, count] : all) {
        const auto [entry, is_new] = known.try_emplace(sync::site_key(party), sites.size());
        (is_new ? sites.emplace_back(party, 0) : sites[entry->second]).second += count;
    }
    std::ranges::stable_sort(sites, std::greater(), &Spenders::value_type::second);
    sites.resize(std::min(sites.size(), most));
    return sites;
}

} // namespace

std::vector<FindingKey> baseline_keys(const sync::Findings& findings) {
    std::vector<FindingKey> keys = keys_of(findings.hazards);
    for (const std::vector<FindingKey>& more :
         {keys_of(findings.warnings), keys_of(findings.waste)}) {
        keys.insert(keys.end(), more.begin(), more.end());
    }
    return keys;
}

CheckReport judge(const sync::CheckResult& result, const std::optional<Baseline>& baseline,
                  const Budgets& budgets) {
    const sync::Findings& all = result.findings;
    CheckReport report{.reported = {.unanalyzed = all.unanalyzed, .is_observed = all.is_observed},
                       .has_baseline = baseline.has_value(),
                       .busiest = result.busiest};
    sort_out(all.hazards, baseline, report.reported.hazards, report.accepted.hazards);
    sort_out(all.warnings, baseline, report.reported.warnings, report.accepted.warnings);
    sort_out(all.waste, baseline, report.reported.waste, report.accepted.waste);
    for (sync::Findings* part : {&report.reported, &report.accepted}) {
        part->hazards = sync::one_for_each_cause(part->hazards);
        part->warnings = sync::one_for_each_cause(part->warnings);
    }
    report.gap = result.is_cut_off
                     ? "the trace is cut off, so the rest of the program's work is unchecked"
                 : result.is_stuck ? "some work waits for ever, so it is unchecked"
                                   : "";
    if (baseline && report.gap.empty()) {
        report.stale = baseline->stale(baseline_keys(all));
    }
    const auto hold = [&](std::string_view name, std::optional<std::uint64_t> limit,
                          std::uint64_t found, const std::string& words, const Spenders& spenders) {
        if (limit && found > *limit) {
            report.exceeded.push_back({name, *limit, found,
                                       fmt::format("{}, and the budget is {}", words, *limit),
                                       greatest_by_site(spenders)});
        }
    };
    const sync::FrameLoad& busiest = result.busiest;
    hold("barrier-calls", budgets.barrier_calls, busiest.barrier_calls,
         fmt::format("frame {} has {}", busiest.frame,
                     counted(busiest.barrier_calls, "barrier call")),
         busiest.callers);
    const std::size_t waste = report.reported.waste.size();
    Spenders wasters;
    for (const sync::Waste& each : report.reported.waste) {
        wasters.emplace_back(each.where, each.count);
    }
    hold("waste", budgets.waste, waste, counted(waste, "cause") + " of waste", wasters);
    return report;
}

std::string budget_text(const ExceededBudget& budget) {
    std::string text = "over budget: " + budget.text + '\n';
    for (const auto& [party, count] : budget.spenders) {
        text += wrapped(fmt::format("  {}: {}{} ({})", location(party), party_name(party),
                                    in_function(party), counted(count, "time")),
                        4);
    }
    return text;
}

std::string check_text(const CheckReport& report, bool all) {
    std::string text = findings_text(report.reported, all);
    if (report.has_baseline) {
        text += fmt::format("accepted by the baseline: {}, {}{} of waste\n",
                            counted(report.accepted.hazards.size(), "hazard"),
                            report.accepted.warnings.empty()
                                ? ""
                                : counted(report.accepted.warnings.size(), "warning") + ", ",
                            counted(report.accepted.waste.size(), "cause"));
    }
    for (const std::string& entry : report.stale) {
        text += "in the baseline, but not found: " + entry + '\n';
    }
    for (const ExceededBudget& budget : report.exceeded) {
        text += budget_text(budget);
    }
    return text + (report.gap.empty() ? "" : "incomplete: " + report.gap + '\n');
}

Json check_json(const CheckReport& report) {
    const auto budget_json = [](const ExceededBudget& budget) {
        const auto spender_json = [](const auto& spender) {
            return Json::object({{"where", party_json(spender.first)}, {"count", spender.second}});
        };
        return Json::object({{"budget", budget.name},
                             {"limit", budget.limit},
                             {"found", budget.found},
                             {"sites", Json::array(budget.spenders, spender_json)}});
    };
    Json json = findings_json(report.reported);
    json.set("complete", report.gap.empty())
        .set("observed", report.reported.is_observed)
        .set("accepted", Json::object({{"hazards", report.accepted.hazards.size()},
                                       {"warnings", report.accepted.warnings.size()},
                                       {"waste", report.accepted.waste.size()}}))
        .set("stale", Json::array(report.stale))
        .set("busiest_frame", Json::object({{"frame", report.busiest.frame},
                                            {"barrier_calls", report.busiest.barrier_calls}}))
        .set("over_budget", Json::array(report.exceeded, budget_json));
    return json;
}

} // namespace barrier::report
