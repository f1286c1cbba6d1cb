#pragma once

#include "replay/diff/diff.h"
#include "report/common/json.h"

namespace barrier::report {

/// A line for each output that is not equal, and one that sums up. `a` and `b` name the sides.
std::string diff_text(const replay::DiffResult& result, std::string_view a, std::string_view b);

/// One printable line, without its end.
std::string first_step_text(const replay::FirstDifference& first);

Json diff_json(const replay::DiffResult& result);

} // namespace barrier::report
