// The steps of one case, in the case's own process.
#pragma once

#include "replay/suite/suite.h"

namespace barrier::replay {

struct CasePlan {
    std::string name;
    std::filesystem::path suite;
    /// Null for a stored trace.
    const CaseProgram* program = nullptr;
    CaseSettings settings;
    backends::DeviceInfo device;
    /// A folder of its own, which doesn't exist yet.
    std::filesystem::path scratch;
};

/// In the message, each line that doesn't start with a space is one reason.
JobResult run_case(const CasePlan& plan, const SuiteOptions& options);

/// Moves the pictures and the timeline, which run_case() sent as parts, to their places.
void unpack_parts(SuiteCase& each);

} // namespace barrier::replay
