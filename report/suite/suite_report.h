#pragma once

#include "replay/suite/suite.h"
#include "report/common/json.h"

namespace barrier::report {

struct SuiteTotals {
    explicit SuiteTotals(const std::vector<replay::SuiteCase>& cases);

    std::size_t all = 0;
    std::size_t passed = 0;
    std::size_t failed = 0; ///< with those that crashed, timed out or can't run
    std::size_t cannot_run = 0;
    std::size_t skipped = 0;
    std::size_t failed_as_expected = 0;
};

/// The verdict and the name, with the reasons on the lines below.
std::string case_text(const replay::SuiteCase& each);
std::string suite_totals(const SuiteTotals& totals);

Json suite_json(const std::vector<replay::SuiteCase>& cases);
std::string suite_junit(const std::vector<replay::SuiteCase>& cases);
std::string suite_html(const std::vector<replay::SuiteCase>& cases,
                       const std::filesystem::path& folder);

} // namespace barrier::report
