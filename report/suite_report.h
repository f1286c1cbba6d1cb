#pragma once

#include "replay/suite.h"
#include "report/json.h"

namespace barrier {

std::size_t count_outcome(const std::vector<SuiteCase>& cases, Outcome outcome);

/// The verdict and the name, with the reasons on the lines below.
std::string case_text(const SuiteCase& each);
std::string suite_totals(const std::vector<SuiteCase>& cases);

Json suite_json(const std::vector<SuiteCase>& cases);
std::string suite_junit(const std::vector<SuiteCase>& cases);

} // namespace barrier
