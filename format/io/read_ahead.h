// Decodes records, and validates their shaders, on another thread while the last ones are used.
#pragma once

#include <memory>

#include "format/record_stream.h"

namespace barrier {

/// The same records and errors as `source`, in the same order.
std::unique_ptr<RecordSource> read_ahead(std::unique_ptr<RecordSource> source);

} // namespace barrier
