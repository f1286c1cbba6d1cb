#include "cli/subcommands.h"
#include "report/common/text.h"
#include "report/trace/summary.h"

namespace barrier {

Action info_command(Options& options) {
    options.describe("Say what a trace holds", "info cube.fbs");
    const auto& trace = options.argument("TRACE", "The trace, binary or text");
    const auto& json = options.json();
    return [&] {
        TraceReader reader(trace);
        const report::Summary summary = report::summarize(reader);
        report::print(json ? report::summary_json(summary).text() : report::summary_text(summary));
        return exit_ok;
    };
}

} // namespace barrier
