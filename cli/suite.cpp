#include "backends/backend.h"
#include "cli/subcommands.h"
#include "cli/tolerance_options.h"
#include "format/error.h"
#include "format/file/atomic_file.h"
#include "platform/system.h"
#include "report/common/terminal.h"
#include "report/common/text.h"
#include "report/suite/check.h"
#include "report/suite/suite_report.h"

namespace barrier {
namespace {

int suite_status(const report::SuiteTotals& totals, bool is_whole_suite) {
    if (totals.failed > totals.cannot_run) {
        return exit_finding;
    }
    const bool none_ran = totals.cannot_run + totals.skipped == totals.all;
    if (none_ran && (totals.cannot_run != 0 || is_whole_suite)) {
        report::warn("no case of the suite could run");
        return exit_unavailable;
    }
    return totals.failed == 0 ? exit_ok : exit_finding;
}

void print_case_names(const std::vector<std::string>& names, bool json) {
    std::string text;
    for (const std::string& name : names) {
        text += report::printable(name) + '\n';
    }
    report::print(json ? report::Json::object({{"cases", report::Json::array(names)}}).text()
                       : text);
}

} // namespace

Action suite_command(Options& options) {
    options.describe("Check and replay every trace under a folder, against its goldens",
                     "suite traces --junit results.xml --html results.html");
    const auto& folder = options.argument("DIR", "The folder of traces, and of suite.json if any");
    const auto& backend =
        options.optional_choice("--backend", backends::backend_names(), "The API to replay on");
    const auto& device = options.text("--device", "NAME", "Replay on the device with this name");
    const auto& update = options.flag("--update", "Write the goldens from this run's outputs");
    const auto& update_baseline =
        options.flag("--update-baseline", "Accept this run's findings in each case's baseline");
    const auto& strict =
        options.flag("--strict", "Also fail on warnings, and on whatever is not analyzed");
    const auto& only = options.text("--case", "PATTERN", "Run only the cases with such a name");
    const auto& shard = options.text("--shard", "I/N", "Run the Ith of N parts, from 1");
    const auto& list = options.flag("--list", "Name the cases instead of running them");
    const auto& jobs = options.number("-j,--jobs", "N", "Cases at once; default one a core", 1);
    const auto& timeout = options.number("--timeout", "SECONDS", "For each case; default 300", 1);
    const auto& junit = options.text("--junit", "FILE", "Write the results as JUnit XML");
    const auto& sarif = options.text("--sarif", "FILE", "Write the findings as SARIF 2.1.0");
    const auto& html = options.text("--html", "FILE", "Write the results as one HTML page");
    const auto& maps = options.text("-o,--output", "DIR",
                                    "Where heat maps, and the traces of failed programs, go");
    const ToleranceOptions tolerance(options);
    const auto& json = options.json();
    return [&, tolerance] {
        const auto part = rising_pair(shard.value_or("1/1"), '/');
        if (!part) {
            throw BadInput("--shard takes I/N with I from 1 to N, such as 2/4");
        }
        const replay::SuiteOptions suite{.backend = backend.value_or(""),
                                         .override_settings =
                                             [&](replay::CaseSettings& settings) {
                                                 settings.tolerance =
                                                     tolerance.value(settings.tolerance);
                                                 settings.timeout =
                                                     timeout.value_or(settings.timeout);
                                                 settings.strict |= strict;
                                             },
                                         .only = only.value_or(""),
                                         .shard = part->first,
                                         .shards = part->second,
                                         .jobs = jobs.value_or(0),
                                         .cases = {.device = device.value_or(""),
                                                   .tool = platform::own_path(),
                                                   .update = update,
                                                   .update_baseline = update_baseline,
                                                   .wants_sarif = sarif.has_value(),
                                                   .heat_maps = maps.value_or(""),
                                                   .keep_evidence = html.has_value()}};
        if (list) {
            print_case_names(replay::list_suite(folder, suite), json);
            return exit_ok;
        }
        for (const auto& file : {junit, html, sarif}) {
            if (file) {
                // A report that can't be written should say so before the run, not after it.
                const AtomicFile trial(*file);
            }
        }
        std::size_t done = 0;
        const std::vector<replay::SuiteCase> cases =
            replay::run_suite(folder, suite, [&](const replay::SuiteCase& each, std::size_t total) {
                report::print(json ? "" : report::case_text(each));
                report::show_progress("of " + report::counted(total, "case"), ++done, total);
            });
        const report::SuiteTotals totals(cases);
        report::print(json ? report::suite_json(cases).text() : report::suite_totals(totals));
        const bool is_whole_suite = !only && suite.shards == 1;
        if (update_baseline) {
            report::update_baselines(cases, is_whole_suite);
        }
        if (sarif) {
            write_file_atomically(*sarif, report::suite_sarif(cases).text());
        }
        if (junit) {
            write_file_atomically(*junit, report::suite_junit(cases));
        }
        if (html) {
            write_file_atomically(*html, report::suite_html(cases, folder));
        }
        return suite_status(totals, is_whole_suite);
    };
}

} // namespace barrier
