// The advice, as text and as JSON.
#pragma once

#include "replay/run/timed_changes.h"
#include "report/common/json.h"

namespace barrier::report {

/// Unless `all`, the best ten changes, as far as they fit 150 lines.
std::string advice_text(const sync::Advice& advice, bool all,
                        const std::optional<replay::ChangeTimes>& times = {});
Json advice_json(const sync::Advice& advice);

} // namespace barrier::report
