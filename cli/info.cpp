#include "cli/subcommands.h"
#include "report/trace/summary.h"
#include "report/common/text.h"

namespace barrier {

Action info_command(Options& options) {
    options.describe("Say what a trace holds", "info cube.fbs");
    const auto& trace = options.argument("TRACE", "The trace, binary or text");
    const auto& json = options.json();
    return [&] {
        TraceReader reader(trace);
        const Summary summary = summarize(reader);
        print(json ? summary_json(summary).text() : summary_text(summary));
        return exit_ok;
    };
}

} // namespace barrier
