// The results of check and optimize, as text and as JSON.
#pragma once

#include "report/common/json.h"
#include "sync/hazards/findings.h"
#include "sync/optimize.h"

namespace barrier::report {

/// 'dispatch "blur"'.
std::string party_name(const sync::Party& party);

/// A finding's lines, without the place that leads them in findings_text().
std::string finding_text(const sync::Hazard& hazard);
std::string finding_text(const sync::Waste& waste);
std::string finding_text(const sync::Unanalyzed& entry);

std::string findings_text(const sync::Findings& findings);
Json findings_json(const sync::Findings& findings);

std::string optimize_text(const sync::OptimizeResult& result);
Json optimize_json(const sync::OptimizeResult& result);

} // namespace barrier::report
