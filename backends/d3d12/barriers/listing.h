#pragma once

#include <functional>

#include "backends/common/backend.h"
#include "format/io/frame_reader.h"

namespace barrier::backends::d3d12 {

/// Lists what a replay of the rest of a trace would issue; it needs no device. The best model is
/// the enhanced one. Lines hold names from the trace as they are.
void list_issued(TraceReader& reader, FrameRule rule, BarrierModel model,
                 const std::function<void(const std::string& line)>& on_line);

} // namespace barrier::backends::d3d12
