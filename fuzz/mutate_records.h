#pragma once

#include "format/trace.h"

namespace barrier::fuzz {

/// Changes one value, or drops, repeats or moves one element of a list, anywhere in the records.
void mutate_records(std::vector<Record>& records, std::uint32_t seed);

} // namespace barrier::fuzz
