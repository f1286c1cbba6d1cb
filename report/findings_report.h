// The results of check and optimize, as text and as JSON.
#pragma once

#include "report/json.h"
#include "sync/findings.h"
#include "sync/optimize.h"

namespace barrier {

std::string findings_text(const Findings& findings);
Json findings_json(const Findings& findings);

std::string optimize_text(const OptimizeResult& result);
Json optimize_json(const OptimizeResult& result);

} // namespace barrier
