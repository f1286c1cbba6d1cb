#include <algorithm>
#include <cstdio>
#include <sstream>

#include <fmt/core.h>

#include "backends/backend.h"
#include "cli/subcommands.h"
#include "format/error.h"
#include "format/io/trace_output.h"
#include "platform/paths.h"
#include "platform/scratch_folder.h"
#include "replay/run/optimized_file.h"
#include "report/advice/advice_report.h"
#include "report/common/text.h"
#include "report/runs/measure_report.h"
#include "report/symbols/trace_set.h"
#include "sync/advice/editor.h"
#include "sync/advice/moves.h"

namespace barrier {
namespace {

std::vector<sync::Change> chosen_changes(const std::vector<sync::Change>& changes,
                                         const std::string& ids) {
    if (ids == "all") {
        return changes;
    }
    std::vector<sync::Change> chosen;
    std::istringstream list(ids);
    for (std::string id; std::getline(list, id, ',');) {
        const auto found = std::ranges::find(changes, id, &sync::Change::id);
        if (found == changes.end()) {
            throw BadInput("--apply: no change has the id " + report::in_quotes(id) +
                           "; give the traces and options that listed it");
        }
        if (std::ranges::count(chosen, id, &sync::Change::id) == 0) {
            chosen.push_back(*found);
        }
    }
    return chosen;
}

void write_applied(report::Symbols& symbols, const sync::Examination& examined,
                   const std::string& output) {
    TraceOutput file(output);
    const std::unique_ptr<RecordSink> sink = symbols.as_recorded(file);
    for (const auto source =
             sync::edited(symbols.open(), examined.wrappers, examined.advice.changes);
         const std::optional<Record> record = source->next();) {
        sink->write(*record);
    }
    file.commit();
}

void add_moves(report::Symbols& symbols, const std::filesystem::path& reordered,
               sync::Examination& examined) {
    sync::Pattern moves =
        sync::moves_between(symbols.open(), TraceReader(reordered), examined.wrappers);
    if (!moves.details.empty()) {
        examined.advice.patterns.insert(examined.advice.patterns.begin(), std::move(moves));
    }
}

void warn_of_results(const std::vector<std::string>& files, const sync::Examination& examined) {
    for (std::size_t index = 0; index < files.size(); ++index) {
        const sync::CheckResult& result = examined.results[index];
        if (result.is_cut_off || result.is_stuck) {
            report::warn(files[index] + ": the trace is " +
                         (result.is_cut_off ? "cut off" : "deadlocked") +
                         "; the advice rests on the work before that");
        }
        if (std::ranges::any_of(result.findings.hazards,
                                [](const sync::Hazard& hazard) { return !hazard.is_proved; })) {
            report::warn(files[index] + ": it has hazards that no change here mends; see `check`");
        }
    }
}

} // namespace

Action advise_command(Options& options) {
    options.describe("List changes to the program's barriers, each proved safe",
                     "advise level1.fbs level2.fbs --measure");
    const auto& files = options.list("TRACE", "Traces of one build; each change must hold in all");
    const auto& all = options.flag("--all", "Show every change, with its whole code");
    const auto& measures = options.flag("--measure", "Rank the changes by the GPU time they save");
    const auto& reorder = options.flag("--reorder", "Also say which commands to move");
    const auto& apply =
        options.text("--apply", "ID,...|all", "Write the first trace with these changes");
    const auto& output = options.text("-o,--output", "TRACE", "The trace that --apply writes");
    const auto& wrappers = options.wrappers();
    const auto& backend =
        options.choice("--backend", backends::backend_names(), "The API to measure on");
    const auto& device = options.text("--device", "NAME", "The device to measure on");
    const auto& repeat = options.number("--repeat", "N", "Measure N runs of each variant", 1);
    const auto& json = options.json();
    return [&] {
        if (apply.has_value() != output.has_value() || (apply && (measures || reorder))) {
            throw BadInput("--apply needs -o TRACE, and goes with neither --measure nor --reorder");
        }
        report::TraceSet traces({files.begin(), files.end()});
        sync::Examination examined = traces.examine({.wrappers = wrappers, .runs_alone = true});
        traces.warn_of_newer_modules();
        warn_of_results(files, examined);
        if (apply && output) {
            examined.advice.changes = chosen_changes(examined.advice.changes, *apply);
            write_applied(traces.first(), examined, *output);
            report::print(
                json ? report::advice_json(examined.advice).set("file", *output).text()
                     : fmt::format("wrote {} with {}\n", report::printable(*output),
                                   report::counted(examined.advice.changes.size(), "change")));
            return exit_ok;
        }
        const OpenInput open = [&] { return traces.first().open(); };
        std::optional<replay::Measurement> ceiling;
        std::optional<replay::ChangeTimes> times;
        if (measures || reorder) {
            const platform::ScratchFolder scratch;
            const std::filesystem::path optimized = scratch / "optimized.fbs";
            replay::write_optimized(open, optimized, {.reorder = reorder});
            if (reorder) {
                add_moves(traces.first(), optimized, examined);
            }
            if (measures) {
                const replay::ReplayOptions how{
                    .backend = backend, .device = device.value_or(""), .file = files.front()};
                ceiling = replay::measure(files.front(), optimized, how, repeat);
                report::print(json ? "" : report::ceiling_text(*ceiling) + '\n');
                std::fflush(stdout);
                constexpr std::size_t most_promising = 30;
                times = replay::time_changes(open, examined, how,
                                             all || json ? SIZE_MAX : most_promising, repeat);
            }
        }
        if (json) {
            report::Json object = report::advice_json(examined.advice);
            if (ceiling && times) {
                object.set("measured", report::measurement_json(*ceiling)
                                           .set("all_changes_ms", times->all_saved)
                                           .set("noise_ms", times->noise));
            }
            report::print(object.text());
        } else {
            report::print(report::advice_text(examined.advice, all, times));
        }
        return exit_ok;
    };
}

} // namespace barrier
