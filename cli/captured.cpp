#include "cli/captured.h"

#include "report/common/text.h"

namespace barrier {

bool warn_of_missing_work(const LaunchOptions& options, const LaunchResult& result) {
    const CapturedTraces& traces = result.traces;
    const std::string& program = options.command.front();
    if (traces.has_failed) {
        report::warn("the work of " + program + " could not be recorded to its end");
    } else if (traces.is_still_growing) {
        report::warn(program + " has ended, but a process that it started is still being recorded");
    } else if (traces.files.empty()) {
        report::warn(program + " submitted no Vulkan work");
    } else {
        return false;
    }
    return true;
}

} // namespace barrier
