// SARIF 2.1.0, in the form that GitHub's code scanning reads.
#pragma once

#include "report/findings/check_report.h"

namespace barrier::report {

/// An array of what the check reports. Paths below `root` are given relative to it. A finding
/// without a call site stands at `trace`.
Json sarif_results(const CheckReport& report, const std::filesystem::path& trace,
                   const std::filesystem::path& root);

/// What was found in one trace.
struct SarifPart {
    /// It must be the same in each run of CI, and tell this trace from the others.
    std::string name;
    Json results;
    bool is_complete = true;
};

/// One run for each part, as far as a log may have so many.
Json sarif_log(const std::vector<SarifPart>& parts, const std::filesystem::path& root);

} // namespace barrier::report
