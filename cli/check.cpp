#include "cli/captured.h"
#include "cli/subcommands.h"
#include "format/error.h"
#include "format/file/atomic_file.h"
#include "platform/paths.h"
#include "platform/scratch_folder.h"
#include "platform/system.h"
#include "replay/observe/observe.h"
#include "report/common/text.h"
#include "report/findings/sarif.h"
#include "report/symbols/trace_set.h"

namespace barrier {
namespace {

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

/// The traces of a program, which last as long as this does.
struct RecordedProgram {
    RecordedProgram(const std::vector<std::string>& command, std::uint64_t frames,
                    CapturedApi api) {
        const LaunchOptions launch{
            .command = command, .trace = scratch / "program.fbs", .frames = frames, .api = api};
        // What it prints must not mix with the result.
        const platform::OutputToErrors redirected;
        const LaunchResult result = launch_under_capture(launch);
        files = result.traces.files;
        is_whole = !warn_of_missing_work(launch, result);
        if (result.exit_status != 0 || result.signal != 0) {
            report::warn(command.front() +
                         (result.signal != 0
                              ? " was ended by a signal"
                              : " ended with status " + std::to_string(result.exit_status)));
            is_whole = false;
        }
    }

    platform::ScratchFolder scratch;
    std::vector<std::filesystem::path> files;
    bool is_whole = false;
};

/// Names a trace in SARIF, the same way wherever the checkout is.
std::string category_of(const std::filesystem::path& trace) {
    const std::filesystem::path near = std::filesystem::proximate(trace);
    return platform::to_utf8(*near.begin() == ".." ? trace.filename() : near);
}

report::TraceSet::Observer observer(const std::string& device) {
    return [device](const OpenInput& trace, const sync::CheckOptions& checked,
                    sync::Findings& findings) {
        replay::observe(trace, checked, findings, {.device = device});
    };
}

} // namespace

Action check_command(Options& options) {
    options.describe("Find missing and wasted barriers",
                     "check cube.fbs --baseline accepted.txt --sarif cube.sarif");
    const auto& trace =
        options.text("TRACE", "", "The trace; or, after --, a program to record and check");
    const auto& command = options.after_dashes();
    const auto& api = api_option(options);
    const auto& hazards_only =
        options.flag("--hazards-only", "Don't look for waste, which is quicker");
    const auto& observes =
        options.flag("--observe", "Replay it, and judge by what shaders really touch");
    const auto& device = options.text("--device", "NAME", "Observe on the device with this name");
    const auto& all = options.flag("--all", "Explain every finding, however many there are");
    const auto& wrappers = options.wrappers();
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
        if (trace.has_value() == !command.empty()) {
            throw BadInput(
                "check takes a TRACE, or a program after --; see barrier-tool check --help");
        }
        if (hazards_only && max_waste) {
            throw BadInput("--max-waste counts the waste that --hazards-only doesn't look for");
        }
        if (device && !observes) {
            throw BadInput("--device chooses the device of --observe");
        }
        const auto range = frame_range(frames);
        std::optional<report::Baseline> baseline = open_baseline(accepted, update);
        if (sarif) {
            refuse_to_overwrite(*sarif, trace);
            refuse_to_overwrite(*sarif, accepted);
        }
        std::optional<RecordedProgram> program;
        if (!trace &&
            program.emplace(command, range ? range->second : 0, api_named(api)).files.empty()) {
            return exit_unavailable;
        }
        const std::filesystem::path name = trace ? *trace : command.front();
        report::TraceSet traces(program ? program->files : std::vector{name});
        sync::CheckResult result = traces.check({.reported = range,
                                                 .hazards_only = hazards_only,
                                                 .wrappers = wrappers,
                                                 .runs_alone = true},
                                                observes ? observer(device.value_or("")) : nullptr);
        if (result.is_cut_off) {
            report::warn(platform::to_utf8(name) +
                         ": the trace is cut off; it was checked up to its last whole submission");
        }
        traces.warn_of_newer_modules();
        const bool has_ended_well = !program || program->is_whole;
        if (update && baseline && accepted) {
            baseline->update(report::baseline_keys(result.findings),
                             has_ended_well && !hazards_only && !result.is_cut_off &&
                                 !result.is_stuck);
            write_file_atomically(*accepted, baseline->text());
        }
        report::CheckReport report = report::judge(result, baseline, {max_calls, max_waste});
        if (hazards_only) {
            report.stale.clear();
        }
        if (!has_ended_well && report.gap.empty()) {
            report.gap =
                "the program didn't run to a good end, so some of its work may be unchecked";
        }
        if (sarif) {
            const std::filesystem::path root = std::filesystem::current_path();
            write_file_atomically(
                *sarif,
                report::sarif_log({{category_of(name), report::sarif_results(report, name, root),
                                    report.gap.empty()}},
                                  root)
                    .text());
        }
        report::print(json ? report::check_json(report).text() : report::check_text(report, all));
        return report.passes(strict) ? exit_ok : exit_finding;
    };
}

} // namespace barrier
