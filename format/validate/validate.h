#pragma once

#include "format/objects.h"

namespace barrier {

/// Throws BadInput if a record can't be what it says: a range outside its resource, a size past a
/// limit, a draw outside a pass, broken SPIR-V. A wrong barrier is valid; judging it is the
/// checker's job. The ids and enum values in the record have been checked before.
void validate(const Record& record, const Objects& objects);

/// The same for one command, as far as it can be judged without the commands around it.
void validate(const Command& command, const Objects& objects);

} // namespace barrier
