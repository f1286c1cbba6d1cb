// The steps of one case, in the case's own process.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "replay/suite/job.h"

namespace barrier::replay {

/// What checking a case's trace found.
struct CaseFindings {
    /// One for each reason to fail. Its further lines start with a space.
    std::vector<std::string> failures;
    /// What doesn't fail the case, and should be known.
    std::vector<std::string> notes;
    /// Passed on to Evidence.
    std::string timeline;
    CheckSummary summary;
};

/// Symbols, baselines and the words for findings belong to reports, so the caller brings them.
using CaseCheck = std::function<CaseFindings(const std::vector<std::filesystem::path>& traces,
                                             const CasePlan& plan)>;

/// In the message, each line that doesn't start with a space is one reason.
JobResult run_case(const CasePlan& plan, const CaseCheck& check);

} // namespace barrier::replay
