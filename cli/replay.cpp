#include "backends/backend.h"
#include "cli/barriers_option.h"
#include "cli/subcommands.h"
#include "platform/paths.h"
#include "replay/outputs/folder.h"
#include "replay/run/shortfalls.h"
#include "report/common/text.h"
#include "report/runs/replay_report.h"

namespace barrier {

Action replay_command(Options& options) {
    options.describe("Run a trace on a device, with no window", "replay cube.fbs -o frames");
    const auto& trace = options.argument("TRACE", "The trace, binary or text");
    const auto& backend =
        options.choice("--backend", backends::backend_names(), "The graphics API");
    const auto& barriers = barriers_option(options);
    const auto& device = options.text("--device", "NAME", "Part of a name that `devices` lists");
    const auto& folder = options.text("-o,--output", "DIR", "Write the outputs into this folder");
    const auto& validate = options.flag(
        "--validate", "Run under synchronization validation; any message is a finding");
    const auto& shuffle =
        options.number("--shuffle", "SEED", "Use another order that the barriers allow");
    const auto& serialize =
        options.flag("--serialize", "Put a full barrier after every command outside a pass");
    const auto& repeat = options.number(
        "--repeat", "N", "Replay N times, and name the first output that is not stable", 1);
    const auto& time = options.flag("--time", "Measure GPU time, by frame and by label");
    const auto& json = options.json();
    return [&] {
        const replay::ReplayOptions how{.backend = backend,
                                        .device = device.value_or(""),
                                        .validate = validate,
                                        .shuffle = shuffle,
                                        .serialize = serialize,
                                        .barriers = barrier_model(barriers),
                                        .file = trace};
        const auto open = [&](const replay::ReplayOptions& run) {
            return replay::open_for_replay(trace, run);
        };
        report::ReplayReport report{.runs = repeat.value_or(1)};
        replay::OutputHandler write;
        std::optional<replay::OutputFolder> files;
        if (folder) {
            files.emplace(*folder);
            write = [&](const replay::OutputData& output) {
                report.files.push_back(platform::to_utf8(files->write(output)));
            };
        }
        TraceReader reader = open(how);
        report.result = replay::replay(reader, how, write);
        if (files) {
            files->finish();
        }
        report.unfaithful = replay::unfaithful_output(trace, how, report.result);
        report.instability = replay::find_instability(open, how, report.result, report.runs);
        if (time) {
            report.timing = replay::time_replays([&] { return open(how); }, how, repeat);
        }
        report::print(json ? report::replay_json(report).text() : report::replay_text(report));
        // Up to its end, a trace that is cut off replays rightly. But it can't show that all is
        // valid.
        return report.has_finding() || (validate && !report.result.complete) ? exit_finding
                                                                             : exit_ok;
    };
}

} // namespace barrier
