// Which conflicts are less than a hazard.
#pragma once

#include "sync/tracker/conflict.h"

namespace barrier::sync {

/// The optimizer keeps the order of such a pair, and its lack does no harm in this trace.
bool is_harmless(const Conflict& conflict);

/// Empty unless the conflict is a warning.
std::string_view warning_for(const Conflict& conflict);

} // namespace barrier::sync
