// Cuts each site down to what all its runs need.
#pragma once

#include "sync/advice/sites.h"

namespace barrier::sync {

/// Drops the entries that nothing needs, narrows the rest, and folds two transitions into one.
void narrow(Sites& sites, const CallLog& log);

/// Gives the entries of sites that share one call the masks that their dialect can write.
void round_together(std::span<Site* const> sites);

} // namespace barrier::sync
