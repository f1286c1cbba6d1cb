#pragma once

#include "format/objects.h"

namespace barrier {

/// Throws BadInput unless every id in the record names a live object of its kind, every enum has
/// one of its values, and the id that the record defines is free.
void require_known_values(const Record& record, const Objects& objects);

} // namespace barrier
