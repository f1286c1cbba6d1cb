// A check's findings, judged against a baseline and budgets.
#pragma once

#include "report/common/json.h"
#include "report/findings/baseline.h"
#include "sync/check.h"

namespace barrier::report {

struct Budgets {
    std::optional<std::uint64_t> barrier_calls; ///< in any one frame
    std::optional<std::uint64_t> waste;         ///< causes that are not accepted
};

struct ExceededBudget {
    std::string_view name;
    std::uint64_t limit = 0;
    std::uint64_t found = 0;
    std::string text;
    /// The sites that spend most of it, and how much each.
    std::vector<std::pair<sync::Party, std::uint64_t>> spenders;
};

struct CheckReport {
    /// One for each cause.
    sync::Findings reported;
    sync::Findings accepted;
    bool has_baseline = false;
    std::vector<std::string> stale; ///< the baseline's entries that match nothing
    sync::FrameLoad busiest;
    std::vector<ExceededBudget> exceeded;
    /// Why part of the program's work was never looked at. Empty if all was.
    std::string gap;

    /// With `strict`, a warning fails too, and so does whatever could not be analyzed.
    [[nodiscard]] bool passes(bool strict = false) const {
        return reported.hazards.empty() && exceeded.empty() && gap.empty() &&
               (!strict || (reported.warnings.empty() && reported.unanalyzed.empty()));
    }
};

/// The keys of all that a baseline can accept: hazards, warnings and waste.
std::vector<FindingKey> baseline_keys(const sync::Findings& findings);

CheckReport judge(const sync::CheckResult& result, const std::optional<Baseline>& baseline,
                  const Budgets& budgets);

/// "over budget: ...", and a line for each of its spenders.
std::string budget_text(const ExceededBudget& budget);

/// See findings_text() for `all`.
std::string check_text(const CheckReport& report, bool all = false);
Json check_json(const CheckReport& report);

} // namespace barrier::report
