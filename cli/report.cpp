#include "backends/backend.h"
#include "cli/subcommands.h"
#include "cli/tolerance_options.h"
#include "format/file/atomic_file.h"
#include "report/common/text.h"
#include "report/html/page.h"
#include "report/html/trace_page.h"
#include "report/runs/trace_study.h"

namespace barrier {

Action report_command(Options& options) {
    options.describe("Draw a trace's barriers, hazards and advice as one HTML page",
                     "report cube.fbs -o cube.html --time");
    const auto& trace = options.argument("TRACE", "The trace, binary or text");
    const auto& output = options.required("-o,--output", "FILE", "The page to write");
    const auto& frames = options.text("--frames", "A-B", "Draw and check these frames only");
    const auto& fix = options.flag("--fix", "Optimize with the barriers that are missing");
    const auto& reorder = options.flag("--reorder", "Optimize with independent work moved");
    const auto& time = options.flag("--time", "Measure GPU time, before and after optimizing");
    const auto& expected = options.text("--expected", "PATH",
                                        "Compare the outputs with a trace, a folder or an image");
    const ToleranceOptions tolerance(options);
    const auto& backend =
        options.choice("--backend", backends::backend_names(), "The API to replay on");
    const auto& device = options.text("--device", "NAME", "Replay on the device with this name");
    const auto& json = options.json();
    return [&, tolerance] {
        report::StudyOptions study{.optimize = {.fix = fix, .reorder = reorder},
                                   .time = time,
                                   .expected = expected.value_or(""),
                                   .tolerance = tolerance.value(),
                                   .replay = {backend, device.value_or("")}};
        study.frames = frame_range(frames);
        if (std::error_code ignored; std::filesystem::equivalent(trace, output, ignored)) {
            throw BadInput(output + ": the page would overwrite the trace");
        }
        const report::Json page = report::trace_page(report::study_trace(trace, study));
        write_file_atomically(output, report::html_page(page));
        report::print(json ? report::Json::object({{"file", output}}).text()
                           : "wrote " + report::printable(output) + '\n');
        return exit_ok;
    };
}

} // namespace barrier
