#pragma once

#include <map>

#include "format/text/scanner.h"

namespace barrier {

/// The names of the schema's enum fields, and whether each takes flags.
using EnumFields = std::map<std::string, bool, std::less<>>;

/// FlatBuffers' parser wants single spaces between flags, and would combine two names of a plain
/// enum into a third. This joins flags its way, and refuses the other.
void tidy_enum_names(TextPiece& record, const EnumFields& fields);

} // namespace barrier
