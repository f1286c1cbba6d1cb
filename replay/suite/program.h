#pragma once

#include "replay/suite/job.h"
#include "replay/suite/manifest.h"

namespace barrier::replay {

/// Runs a case's program in the suite's folder. A failure comes with the last lines that it
/// printed.
JobResult record_program(const CasePlan& plan, const CaseProgram& program);

/// What that has left: one trace for each device of each process, in the order of their first work.
std::vector<std::filesystem::path> recorded_traces(const CasePlan& plan);

/// Moves them to where people can look into a failure, and returns a line that says where.
std::string keep_traces(const CasePlan& plan);
/// Removes what keep_traces() has kept of an earlier run.
void forget_traces(const CasePlan& plan);

/// In the suite's folder, unless there is one for heat maps.
inline constexpr const char* kept_traces_folder = ".failed";
/// Marks a folder of kept traces, which are no cases.
inline constexpr const char* kept_traces_list = ".barrier-traces";

} // namespace barrier::replay
