// Each subcommand has a file of its own: options in, one library call, a report out.
#pragma once

#include "cli/options.h"
#include "replay/suite/suite.h"

namespace barrier {

Action advise_command(Options& options);
Action capture_command(Options& options);
Action check_command(Options& options);
Action convert_command(Options& options);
Action devices_command(Options& options);
Action diff_command(Options& options);
Action dump_command(Options& options);
Action info_command(Options& options);
Action optimize_command(Options& options);
Action replay_command(Options& options);
Action report_command(Options& options);
Action suite_command(Options& options);
Action suite_job_command(Options& options);
Action trim_command(Options& options);

/// In the order that --help lists them.
// clang-format off
inline constexpr Subcommand subcommands[] = {
    {"capture", capture_command},
    {"info", info_command},
    {"dump", dump_command},
    {"convert", convert_command},
    {"trim", trim_command},
    {"check", check_command},
    {"advise", advise_command},
    {"optimize", optimize_command},
    {"replay", replay_command},
    {"diff", diff_command},
    {"suite", suite_command},
    {"report", report_command},
    {"devices", devices_command},
    {replay::job_subcommand, suite_job_command},
};
// clang-format on

} // namespace barrier
