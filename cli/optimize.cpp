#include "sync/optimize.h"
#include "cli/subcommands.h"
#include "format/atomic_file.h"
#include "format/chunk_file.h"
#include "report/findings_report.h"
#include "report/symbols.h"
#include "report/text.h"

namespace barrier {

Action optimize_command(Options& options) {
    options.describe("Rewrite a trace's barriers in minimal form",
                     "optimize cube.fbs -o tuned.fbs");
    const auto& trace = options.argument("TRACE", "The trace, binary or text");
    const auto& output = options.required("-o,--output", "TRACE", "The trace to write");
    const auto& fix = options.flag("--fix", "Add the barriers that are missing");
    const auto& reorder =
        options.flag("--reorder", "Move independent work so that it shares barriers");
    const auto& json = options.json();
    return [&] {
        AtomicFile file(output);
        Symbols symbols(trace);
        std::unique_ptr<RecordSink> chunks;
        std::unique_ptr<RecordSink> sink;
        const auto start = [&]() -> RecordSink& {
            chunks = create_chunk_file(file.temporary(), Compression::Small);
            sink = symbols.as_recorded(*chunks);
            return *sink;
        };
        const OptimizeResult result =
            optimize([&] { return symbols.open(); }, start, {.fix = fix, .reorder = reorder});
        file.commit();
        warn_of_newer_modules(symbols);
        print(json ? optimize_json(result).text() : optimize_text(result));
        return exit_ok;
    };
}

} // namespace barrier
