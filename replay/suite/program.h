#pragma once

#include "replay/suite/job.h"
#include "replay/suite/manifest.h"

namespace barrier::replay {

/// Runs a case's program in `folder`, so that it leaves `trace`, an absolute path. `tool` is the
/// barrier-tool that captures. A failure comes with the last lines that the program printed.
JobResult record_program(const CaseProgram& program, const std::filesystem::path& folder,
                         const std::filesystem::path& trace, const std::filesystem::path& tool);

} // namespace barrier::replay
