// Gains that take more than editing the text of a barrier call.
#pragma once

#include "sync/advice/sites.h"

namespace barrier::sync {

/// Adds the patterns and what was left alone, and the waste that the patterns show.
void add_patterns(const Sites& sites, Advice& advice, std::vector<Waste>& waste);

} // namespace barrier::sync
