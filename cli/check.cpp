#include "cli/subcommands.h"
#include "format/error.h"
#include "format/file/atomic_file.h"
#include "format/io/frame_reader.h"
#include "report/common/text.h"
#include "report/findings/sarif.h"
#include "report/symbols/symbols.h"

namespace barrier {
namespace {

std::optional<sync::CheckedFrames> frames_to_check(const std::string& trace,
                                                   const std::optional<std::string>& frames) {
    if (!frames) {
        return std::nullopt;
    }
    const bool is_range = frames->find('-') != std::string::npos;
    const auto range = rising_pair(is_range ? *frames : *frames + '-' + *frames, '-');
    if (!range) {
        throw BadInput("--frames takes A-B with A from 1 to B, such as 8-10, or one frame");
    }
    return sync::CheckedFrames{frame_rule_of(trace), range->first, range->second};
}

std::optional<report::Baseline> open_baseline(const std::optional<std::string>& file,
                                              bool updating) {
    if (!file) {
        if (updating) {
            throw BadInput("--update-baseline needs --baseline FILE");
        }
        return std::nullopt;
    }
    return updating && !std::filesystem::exists(*file) ? report::Baseline()
                                                       : report::Baseline(*file);
}

void refuse_to_overwrite(const std::string& sarif, const std::optional<std::string>& input) {
    const auto place = [](const std::string& path) {
        return std::filesystem::weakly_canonical(std::filesystem::absolute(path));
    };
    if (input && place(sarif) == place(*input)) {
        throw BadInput(sarif + ": --sarif would overwrite a file that the check reads");
    }
}

} // namespace

Action check_command(Options& options) {
    options.describe("Find missing and wasted barriers",
                     "check cube.fbs --baseline accepted.txt --sarif cube.sarif");
    const auto& trace = options.argument("TRACE", "The trace, binary or text");
    const auto& frames = options.text("--frames", "A-B", "Report on these frames only, from 1");
    const auto& sarif = options.text("--sarif", "FILE", "Also write the findings as SARIF 2.1.0");
    const auto& accepted = options.text("--baseline", "FILE", "Accept the findings in this file");
    const auto& update =
        options.flag("--update-baseline", "Write this trace's findings into the baseline");
    const auto& max_calls =
        options.number("--max-barrier-calls", "N", "Fail if a frame has more barrier calls");
    const auto& max_waste =
        options.number("--max-waste", "N", "Fail if there are more causes of waste");
    const auto& strict =
        options.flag("--strict", "Also fail on warnings, and on whatever is not analyzed");
    const auto& json = options.json();
    return [&] {
        std::optional<report::Baseline> baseline = open_baseline(accepted, update);
        if (sarif) {
            refuse_to_overwrite(*sarif, trace);
            refuse_to_overwrite(*sarif, accepted);
        }
        report::Symbols symbols(trace);
        TraceReader reader = symbols.open();
        const sync::CheckResult result = sync::check_frames(reader, frames_to_check(trace, frames));
        if (!reader.complete()) {
            report::warn(trace +
                         ": the trace is cut off; it was checked up to its last whole submission");
        }
        report::warn_of_newer_modules(symbols);
        if (update && baseline && accepted) {
            baseline->update(report::baseline_keys(result.findings));
            write_file_atomically(*accepted, baseline->text());
        }
        const report::CheckReport report = report::judge(result, baseline, {max_calls, max_waste});
        if (sarif) {
            write_file_atomically(*sarif,
                                  report::sarif_log(result.findings, baseline, report.exceeded,
                                                    trace, std::filesystem::current_path())
                                      .text());
        }
        report::print(json ? report::check_json(report).text() : report::check_text(report));
        return report.passes(strict) ? exit_ok : exit_finding;
    };
}

} // namespace barrier
