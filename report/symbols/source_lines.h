#pragma once

#include <map>

#include "format/trace.h"
#include "report/common/json.h"

namespace barrier::report {

/// Quotes the code at call sites. A trace can name any file and a report is passed around, so it
/// reads only source files below the working directory.
class SourceLines {
public:
    /// `first`, the number of the first of `lines`, and `line`. Null if the file can't be quoted.
    Json around(const StackFrame& frame);

private:
    std::map<std::string, std::vector<std::string>> files_;
};

} // namespace barrier::report
