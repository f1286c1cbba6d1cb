// Moves the entries of one site into the call of another, where that suits every run of both.
#pragma once

#include "sync/advice/sites.h"

namespace barrier::sync {

/// Call it after narrow().
void join(Sites& sites, const CallLog& log);

} // namespace barrier::sync
