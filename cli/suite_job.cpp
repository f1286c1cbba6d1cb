#include <cstdlib>

#include "cli/subcommands.h"
#include "format/file/read_progress.h"
#include "replay/suite/suite.h"
#include "report/suite/check.h"

namespace barrier {

Action suite_job_command(Options& options) {
    options.hide();
    const auto& file = options.argument("FILE", "A job that `suite` has written");
    return [&]() -> int {
        // The cases would draw their bars over each other.
        on_read_progress = nullptr;
        replay::serve_suite_job(file, report::check_case);
        // The result is in. A driver that crashes or hangs in its exit handlers must not undo it.
        std::_Exit(exit_ok);
    };
}

} // namespace barrier
