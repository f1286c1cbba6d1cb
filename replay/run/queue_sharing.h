#pragma once

#include "backends/common/backend.h"

namespace barrier {
class TraceReader;
}

namespace barrier::replay {

/// Reads a whole trace. Ownership transfers are left out for the resources whose contents the
/// replay itself must copy in or out, since the queue that it uses for that may not own them.
backends::QueueSharing find_queue_sharing(TraceReader& trace);

} // namespace barrier::replay
