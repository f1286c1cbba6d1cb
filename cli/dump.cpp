#include "backends/backend.h"
#include "cli/barriers_option.h"
#include "cli/subcommands.h"
#include "report/common/json.h"
#include "report/common/text.h"
#include "report/trace/listing.h"

namespace barrier {

Action dump_command(Options& options) {
    options.describe("List a trace's commands and barriers, for people", "dump cube.fbs | less");
    const auto& trace = options.argument("TRACE", "The trace, binary or text");
    const auto& all = options.flag("--all", "List every object, not only the resources");
    const auto& backend = options.choice("--backend", backends::backend_names(),
                                         "With d3d12: list the calls that a replay would make");
    const auto& barriers = barriers_option(options);
    const auto& json = options.json();
    return [&] {
        TraceReader reader(trace);
        const FrameRule rule = frame_rule_of(trace);
        report::Json lines = report::Json::array();
        const auto add = [&](const std::string& line) {
            if (json) {
                lines.push(line);
            } else {
                report::print(line + '\n');
            }
        };
        if (const auto list_issued = backends::backend_named(backend).list_issued) {
            list_issued(reader, rule, barrier_model(barriers),
                        [&](const std::string& line) { add(report::printable(line)); });
        } else {
            report::list_trace(reader, rule, all, add);
        }
        if (json) {
            report::print(report::Json::object().set("lines", std::move(lines)).text());
        }
        return exit_ok;
    };
}

} // namespace barrier
