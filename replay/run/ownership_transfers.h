#pragma once

#include "backends/common/backend.h"

namespace barrier {
class TraceReader;
}

namespace barrier::replay {

/// Reads a whole trace. Leaves out the resources whose contents the replay itself must copy in or
/// out, since the queue that it uses for that may not own them.
backends::OwnershipTransfers find_ownership_transfers(TraceReader& trace);

} // namespace barrier::replay
