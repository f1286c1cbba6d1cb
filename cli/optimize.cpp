#include "sync/optimize.h"

#include <future>

#include "backends/backend.h"
#include "cli/subcommands.h"
#include "format/io/trace_output.h"
#include "report/advice/optimize_report.h"
#include "report/common/text.h"
#include "report/runs/measure_report.h"
#include "report/symbols/trace_set.h"

namespace barrier {

Action optimize_command(Options& options) {
    options.describe("Rewrite a trace's barriers in minimal form",
                     "optimize cube.fbs -o tuned.fbs");
    const auto& trace = options.argument("TRACE", "The trace, binary or text");
    const auto& output = options.required("-o,--output", "TRACE", "The trace to write");
    const auto& fix = options.flag("--fix", "Add the barriers that are missing");
    const auto& reorder =
        options.flag("--reorder", "Move independent work so that it shares barriers");
    const auto& measures =
        options.flag("--measure", "Replay both traces, compare their outputs, and time them");
    const auto& backend =
        options.choice("--backend", backends::backend_names(), "The API to measure on");
    const auto& device = options.text("--device", "NAME", "The device to measure on");
    const auto& repeat = options.number("--repeat", "N", "Measure N runs of each trace", 1);
    const auto& json = options.json();
    return [&] {
        report::TraceSet traces({trace});
        std::future<sync::Advice> advising =
            std::async(std::launch::async, [&] { return traces.examine({}).advice; });
        std::unique_ptr<TraceOutput> file;
        const sync::OptimizeResult result = sync::optimize(
            [&] { return TraceReader(trace); },
            [&]() -> RecordSink& {
                return *(file = std::make_unique<TraceOutput>(output, Compression::Fast));
            },
            {.fix = fix, .reorder = reorder});
        sync::Advice advice = advising.get();
        std::erase_if(advice.changes, [&](const sync::Change& each) { return each.mends && !fix; });
        std::optional<replay::Measurement> measured;
        if (measures) {
            // The output may replace the input, so this comes first.
            measured = replay::measure(trace, file->close(),
                                       {.backend = backend, .device = device.value_or("")}, repeat);
        }
        file->commit();
        traces.warn_of_newer_modules();
        if (json) {
            report::Json object = report::optimize_json(result, advice);
            report::print(
                (measured ? object.set("measured", report::measurement_json(*measured)) : object)
                    .text());
        } else {
            report::print(report::optimize_text(result, advice) +
                          (measured ? '\n' + report::measurement_text(*measured) : ""));
        }
        return measured && !measured->differing.empty() ? exit_finding : exit_ok;
    };
}

} // namespace barrier
