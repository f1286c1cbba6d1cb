// The result of optimize, as text and as JSON.
#pragma once

#include "report/common/json.h"
#include "sync/advice/advice.h"
#include "sync/optimize.h"

namespace barrier::report {

std::string optimize_text(const sync::OptimizeResult& result, const sync::Advice& advice);
Json optimize_json(const sync::OptimizeResult& result, const sync::Advice& advice);

} // namespace barrier::report
