// Barriers for a trace that is being recorded without any.
#pragma once

#include <memory>

#include "format/record_stream.h"

namespace barrier::sync {

/// A sink for records that have no barriers; it passes them on with the minimal ones, layout
/// transitions included. A submission comes out when it goes in, so every signal must be written
/// before its waits. Ids in the input must stay below 2^31.
std::unique_ptr<RecordSink> derive_barriers(RecordSink& output);

} // namespace barrier::sync
