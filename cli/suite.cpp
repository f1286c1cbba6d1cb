#include <algorithm>

#include "cli/subcommands.h"
#include "cli/tolerance_options.h"
#include "format/atomic_file.h"
#include "format/error.h"
#include "report/suite_report.h"
#include "report/text.h"

namespace barrier {
namespace {

int exit_status(const std::vector<SuiteCase>& cases) {
    if (count_outcome(cases, Outcome::Passed) == cases.size()) {
        return exit_ok;
    }
    return count_outcome(cases, Outcome::CantRun) == cases.size() ? exit_unavailable : exit_finding;
}

} // namespace

Action suite_command(Options& options) {
    options.describe("Check and replay every trace under a folder, against its goldens",
                     "suite traces --junit results.xml");
    const auto& folder = options.argument("DIR", "The folder of traces");
    const auto& backend = options.choice("--backend", {"vulkan", "d3d12"}, "The API to replay on");
    const auto& device = options.text("--device", "NAME", "Replay on the device with this name");
    const auto& update = options.flag("--update", "Write the goldens from this run's outputs");
    const auto& shard = options.text("--shard", "I/N", "Run the Ith of N parts, from 1");
    const auto& timeout = options.number("--timeout", "SECONDS", "For each case; default 300", 1);
    const auto& junit = options.text("--junit", "FILE", "Write the results as JUnit XML");
    const auto& maps = options.text("-o,--output", "DIR", "Write heat maps of the differences");
    const ToleranceOptions tolerance(options);
    const auto& json = options.json();
    return [&, tolerance] {
        SuiteOptions suite{.replay = {.backend = backend, .device = device.value_or("")},
                           .tolerance = tolerance.value(),
                           .update = update,
                           .heat_maps = maps.value_or("")};
        if (timeout) {
            suite.time_limit = std::chrono::seconds(std::min<std::uint64_t>(*timeout, INT32_MAX));
        }
        const auto part = rising_pair(shard.value_or("1/1"), '/');
        if (!part) {
            throw BadInput("--shard takes I/N with I from 1 to N, such as 2/4");
        }
        suite.shard = part->first;
        suite.shards = part->second;
        const std::vector<SuiteCase> cases = run_suite(
            folder, suite, [&](const SuiteCase& each) { print(json ? "" : case_text(each)); });
        print(json ? suite_json(cases).text() : suite_totals(cases));
        if (junit) {
            write_file_atomically(*junit, suite_junit(cases));
        }
        return exit_status(cases);
    };
}

} // namespace barrier
