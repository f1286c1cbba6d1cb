#pragma once

#include "backends/common/backend.h"

namespace barrier {

class TraceReader;

/// Reads a whole trace. Leaves out the resources whose contents the replay itself must copy in or
/// out, since the queue that it uses for that may not own them.
Handovers find_handovers(TraceReader& trace);

} // namespace barrier
