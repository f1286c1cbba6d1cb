// Each subcommand has a file of its own: options in, one library call, a report out.
#pragma once

#include "cli/options.h"

namespace barrier {

Action info_command(Options& options);

/// In the order that --help lists them.
inline constexpr Subcommand subcommands[] = {
    {"info", info_command},
};

} // namespace barrier
