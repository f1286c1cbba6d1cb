#pragma once

#include <functional>

#include "format/io/frame_reader.h"

namespace barrier::report {

using LineHandler = std::function<void(const std::string& line)>;

/// Lists the rest of a trace in the order it executes. Lines are safe for a terminal. Without
/// `all_objects`, views, states and the like show only where a command uses them.
void list_trace(TraceReader& reader, FrameRule rule, bool all_objects, const LineHandler& on_line);

} // namespace barrier::report
