// What every fuzzer does with a trace. A clear refusal is fine; any other exception is a finding.
#pragma once

#include "sync/optimize.h"

namespace barrier::fuzz {

/// Reads and checks the trace, optimizes it in the way that `variant` picks, and reads the result.
void exercise(const OpenInput& open, std::size_t variant);

} // namespace barrier::fuzz
