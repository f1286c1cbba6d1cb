#include "replay/trim/trim.h"
#include "cli/subcommands.h"
#include "format/error.h"
#include "replay/trim/finding.h"
#include "report/common/json.h"
#include "report/common/text.h"
#include "report/symbols/symbols.h"

namespace barrier {
namespace {

int trim_to_range(const std::string& trace, const std::string& output, replay::TrimUnit unit,
                  const std::string& text, const replay::ReplayOptions& replay, bool json) {
    const std::string noun(replay::unit_name(unit));
    const bool is_range = text.find('-') != std::string::npos;
    const auto range = rising_pair(is_range ? text : text + '-' + text, '-');
    if (!range) {
        throw BadInput("--" + noun + "s takes A-B with A from 1 to B, such as 8-10, or one " +
                       noun);
    }
    const replay::TrimResult result =
        replay::trim(trace, output, {unit, range->first, range->second}, replay);
    const std::uint64_t count = range->second - range->first + 1;
    const std::vector<std::string>& changed = result.changed_outputs;
    if (json) {
        report::print(report::Json::object(
                          {{unit == replay::TrimUnit::Frames ? "frames" : "submissions", count},
                           {"restored_bytes", result.restored_bytes},
                           {"changed_outputs", report::Json::array(changed)}})
                          .text());
    } else {
        report::print("kept " + report::counted(count, noun) + ", with " +
                      report::counted(result.restored_bytes, "byte") + " from earlier ones\n");
        report::print(changed.empty() ? ""
                                      : report::counted(changed.size(), "output") +
                                            " changed by the cut, first " +
                                            report::printable(changed.front()) + '\n');
    }
    return changed.empty() ? exit_ok : exit_finding;
}

int trim_to_hazard(const std::string& trace, const std::string& output, std::uint64_t number,
                   bool json) {
    // With symbols, hazards are grouped, and so counted, as check does it.
    report::Symbols symbols(trace);
    const replay::FindingTrimResult result = replay::trim_to_finding(
        trace, [&] { return symbols.open(); }, number, output);
    report::warn_of_newer_modules(symbols);
    const sync::Hazard& hazard = result.hazard;
    if (json) {
        report::print(report::Json::object({{"kind", sync::kind_name(hazard.kind)},
                                            {"resource", hazard.resource},
                                            {"submissions", result.submissions},
                                            {"commands", result.commands},
                                            {"other_hazards", result.other_hazards}})
                          .text());
        return exit_ok;
    }
    report::print("kept " + report::counted(result.commands, "command") + " in " +
                  report::counted(result.submissions, "submission") + " for the " +
                  std::string(sync::kind_name(hazard.kind)) +
                  (hazard.resource.empty() ? "" : " on " + report::in_quotes(hazard.resource)) +
                  (result.other_hazards == 0
                       ? ""
                       : ", with " + report::counted(result.other_hazards, "other hazard")) +
                  '\n');
    return exit_ok;
}

} // namespace

Action trim_command(Options& options) {
    options.describe("Cut a trace down to some frames or submissions, or to one hazard",
                     "trim cube.fbs --frames 8-10 -o short.fbs");
    const auto& trace = options.argument("TRACE", "The trace, binary or text");
    const auto& frames = options.text("--frames", "A-B", "Keep these frames, counting from 1");
    const auto& submissions =
        options.text("--submissions", "A-B", "Keep these submissions, counting from 1");
    const auto& finding =
        options.number("--finding", "N", "Keep only what shows the Nth hazard that check lists", 1);
    const auto& output =
        options.required("-o,--output", "TRACE", "The new trace; text if it ends in .json");
    const auto& device = options.text("--device", "NAME", "Replay on the device with this name");
    const auto& json = options.json();
    return [&] {
        if ((frames ? 1 : 0) + (submissions ? 1 : 0) + (finding ? 1 : 0) != 1) {
            throw BadInput("trim takes one of --frames, --submissions and --finding");
        }
        if (finding) {
            return trim_to_hazard(trace, output, *finding, json);
        }
        return trim_to_range(
            trace, output, frames ? replay::TrimUnit::Frames : replay::TrimUnit::Submissions,
            frames.value_or(submissions.value_or("")), {.device = device.value_or("")}, json);
    };
}

} // namespace barrier
