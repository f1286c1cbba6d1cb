// Schedules independent commands and whole passes level by level, within each submission.
#pragma once

#include "format/trace_reader.h"
#include "sync/lookahead.h"

namespace barrier {

/// The trace with a full barrier between levels, for the optimizer to narrow. A submission stays as
/// it is if levels would not save a barrier, if one of its barriers is pinned, or if it has
/// queries. `lookahead` is that of the settled plan for the trace, and ids above `last_id` must be
/// free.
std::unique_ptr<RecordSource> reordered(TraceReader trace, Lookahead lookahead,
                                        std::uint32_t last_id);

} // namespace barrier
