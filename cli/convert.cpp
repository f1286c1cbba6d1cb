#include "format/io/convert.h"
#include "cli/subcommands.h"
#include "report/common/json.h"
#include "report/common/text.h"

namespace barrier {

Action convert_command(Options& options) {
    options.describe("Turn a trace into JSON text, or back", "convert cube.fbs -o cube.json");
    const auto& trace = options.argument("TRACE", "The trace, binary or text");
    const auto& output =
        options.required("-o,--output", "FILE", "Text if it ends in .json, else binary");
    const auto& json = options.json();
    return [&] {
        const Conversion result = convert_trace(trace, output);
        if (!result.complete) {
            report::warn(trace + ": the trace was cut off");
        }
        if (json) {
            report::print(report::Json::object({{"output", output},
                                                {"form", result.text ? "text" : "binary"},
                                                {"records", result.records},
                                                {"complete", result.complete}})
                              .text());
        }
        return exit_ok;
    };
}

} // namespace barrier
