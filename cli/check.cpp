#include "sync/check.h"
#include "cli/subcommands.h"
#include "report/findings_report.h"
#include "report/text.h"

namespace barrier {

Action check_command(Options& options) {
    options.describe("Find missing and wasted barriers", "check cube.fbs");
    const auto& trace = options.argument("TRACE", "The trace, binary or text");
    const auto& json = options.json();
    return [&] {
        TraceReader reader(trace);
        const Findings findings = check(reader);
        if (!reader.complete()) {
            warn(trace + ": the trace is cut off; it was checked up to its last whole submission");
        }
        print(json ? findings_json(findings).text() : findings_text(findings));
        return findings.hazards.empty() ? exit_ok : exit_finding;
    };
}

} // namespace barrier
