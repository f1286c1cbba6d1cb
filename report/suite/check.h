// The part of a suite that is `check`'s: each case's findings, its baseline, and SARIF.
#pragma once

#include "replay/suite/suite.h"
#include "report/common/json.h"

namespace barrier::report {

/// Checks a case's traces as `check` does, against its baseline and budgets.
replay::CaseFindings check_case(const std::vector<std::filesystem::path>& traces,
                                const replay::CasePlan& plan);

/// Cases may share a baseline, so an entry is dropped only if all that could need it were checked.
void update_baselines(const std::vector<replay::SuiteCase>& cases, bool is_whole_suite);

Json suite_sarif(const std::vector<replay::SuiteCase>& cases);

} // namespace barrier::report
