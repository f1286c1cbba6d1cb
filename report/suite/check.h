#pragma once

#include "replay/suite/suite.h"

namespace barrier {

/// Checks a case's trace as `check` does, against its baseline and budgets. `with_timeline` adds
/// the data of trace_page() if the check fails.
CaseFindings check_case(const std::filesystem::path& trace, const CaseSettings& settings,
                        bool with_timeline);

} // namespace barrier
