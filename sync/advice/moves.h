// Says which commands the optimizer's other order has moved.
#pragma once

#include "format/io/trace_reader.h"
#include "sync/advice/advice.h"
#include "sync/hazards/wrappers.h"

namespace barrier::sync {

/// `reordered` is the same trace after optimize --reorder. The details name the commonest moves
/// first. It has none if nothing moved.
Pattern moves_between(TraceReader original, TraceReader reordered, const Wrappers& wrappers);

} // namespace barrier::sync
