#pragma once

#include "report/findings/check_report.h"

namespace barrier::report {

/// A SARIF 2.1.0 log of all the findings; those that the baseline accepts are marked as suppressed.
/// Paths below `root` are given relative to it.
Json sarif_log(const sync::Findings& findings, const std::optional<Baseline>& baseline,
               const std::vector<ExceededBudget>& exceeded, const std::filesystem::path& trace,
               const std::filesystem::path& root);

} // namespace barrier::report
