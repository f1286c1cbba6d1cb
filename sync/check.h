#pragma once

#include "format/trace_reader.h"
#include "sync/findings.h"

namespace barrier {

/// Reads the trace to its end.
Findings check(TraceReader& trace);

} // namespace barrier
