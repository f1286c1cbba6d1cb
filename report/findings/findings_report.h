// The results of check and optimize, as text and as JSON.
#pragma once

#include "report/common/json.h"
#include "sync/hazards/findings.h"
#include "sync/optimize.h"

namespace barrier {

/// 'dispatch "blur"'.
std::string party_name(const Party& party);

/// A finding's lines, without the place that leads them in findings_text().
std::string finding_text(const Hazard& hazard);
std::string finding_text(const Waste& waste);
std::string finding_text(const Unanalyzed& entry);

std::string findings_text(const Findings& findings);
Json findings_json(const Findings& findings);

std::string optimize_text(const OptimizeResult& result);
Json optimize_json(const OptimizeResult& result);

} // namespace barrier
