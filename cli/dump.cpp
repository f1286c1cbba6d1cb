#include "cli/subcommands.h"
#include "report/json.h"
#include "report/listing.h"
#include "report/text.h"

namespace barrier {

Action dump_command(Options& options) {
    options.describe("List a trace's commands and barriers, for people", "dump cube.fbs | less");
    const auto& trace = options.argument("TRACE", "The trace, binary or text");
    const auto& all = options.flag("--all", "List every object, not only the resources");
    const auto& json = options.json();
    return [&] {
        TraceReader reader(trace);
        Json lines = Json::array();
        list_trace(reader, all, [&](const std::string& line) {
            if (json) {
                lines.push(line);
            } else {
                print(line + '\n');
            }
        });
        if (json) {
            print(Json::object().set("lines", std::move(lines)).text());
        }
        return exit_ok;
    };
}

} // namespace barrier
