#pragma once

#include "replay/diff/diff.h"
#include "report/common/json.h"

namespace barrier {

/// A line for each output that is not equal, and one that sums up. `a` and `b` name the sides.
std::string diff_text(const DiffResult& result, std::string_view a, std::string_view b);

/// One printable line, without its end.
std::string first_step_text(const FirstDifference& first);

Json diff_json(const DiffResult& result);

} // namespace barrier
