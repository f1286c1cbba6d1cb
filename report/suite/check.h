#pragma once

#include "replay/suite/case.h"

namespace barrier::report {

/// Checks a case's trace as `check` does, against its baseline and budgets, and observes it where
/// that may settle something. `with_timeline` adds the data of trace_page() if the check fails.
replay::CaseFindings check_case(const std::filesystem::path& trace,
                                const replay::CaseSettings& settings,
                                const std::string& vulkan_device, bool with_timeline);

} // namespace barrier::report
