// What each layout is good for.
#pragma once

#include "format/trace.h"

namespace barrier::sync {

/// The flags in `access` that an image in this layout does not permit.
Access forbidden_accesses(Layout layout, Access access);

/// Whether a queue has the layout, in the dialects that tell queues apart.
bool queue_has(QueueKind queue, Layout layout);

} // namespace barrier::sync
