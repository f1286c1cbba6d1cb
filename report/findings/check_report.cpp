#include "report/findings/check_report.h"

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
    CheckReport report{.reported = {.unanalyzed = all.unanalyzed},
                       .has_baseline = baseline.has_value(),
                       .busiest = result.busiest};
    sort_out(all.hazards, baseline, report.reported.hazards, report.accepted.hazards);
    sort_out(all.warnings, baseline, report.reported.warnings, report.accepted.warnings);
    sort_out(all.waste, baseline, report.reported.waste, report.accepted.waste);
    if (baseline) {
        report.stale = baseline->stale(baseline_keys(all));
    }
    const auto hold = [&](std::string_view name, std::optional<std::uint64_t> limit,
                          std::uint64_t found, const std::string& words) {
        if (limit && found > *limit) {
            report.exceeded.push_back(
                {name, *limit, found, fmt::format("{}, and the budget is {}", words, *limit)});
        }
    };
    const sync::FrameLoad& busiest = result.busiest;
    hold("barrier-calls", budgets.barrier_calls, busiest.barrier_calls,
         fmt::format("frame {} has {}", busiest.frame,
                     counted(busiest.barrier_calls, "barrier call")));
    const std::size_t waste = report.reported.waste.size();
    hold("waste", budgets.waste, waste, counted(waste, "cause") + " of waste");
    return report;
}

std::string check_text(const CheckReport& report) {
    std::string text = findings_text(report.reported);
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
        text += "over budget: " + budget.text + '\n';
    }
    return text;
}

Json check_json(const CheckReport& report) {
    const auto budget_json = [](const ExceededBudget& budget) {
        return Json::object(
            {{"budget", budget.name}, {"limit", budget.limit}, {"found", budget.found}});
    };
    Json json = findings_json(report.reported);
    json.set("accepted", Json::object({{"hazards", report.accepted.hazards.size()},
                                       {"warnings", report.accepted.warnings.size()},
                                       {"waste", report.accepted.waste.size()}}))
        .set("stale", Json::array(report.stale))
        .set("busiest_frame", Json::object({{"frame", report.busiest.frame},
                                            {"barrier_calls", report.busiest.barrier_calls}}))
        .set("over_budget", Json::array(report.exceeded, budget_json));
    return json;
}

} // namespace barrier::report
