#include "replay/trim/trim.h"
#include "cli/subcommands.h"
#include "format/error.h"
#include "replay/trim/finding.h"
#include "report/common/json.h"
#include "report/symbols/symbols.h"
#include "report/common/text.h"

namespace barrier {
namespace {

int trim_to_range(const std::string& trace, const std::string& output, TrimUnit unit,
                  const std::string& text, const ReplayOptions& replay, bool json) {
    const std::string noun(unit_name(unit));
    const bool is_range = text.find('-') != std::string::npos;
    const auto range = rising_pair(is_range ? text : text + '-' + text, '-');
    if (!range) {
        throw BadInput("--" + noun + "s takes A-B with A from 1 to B, such as 8-10, or one " +
                       noun);
    }
    const TrimResult result = trim(trace, output, {unit, range->first, range->second}, replay);
    const std::uint64_t count = range->second - range->first + 1;
    const std::vector<std::string>& changed = result.changed_outputs;
    if (json) {
        print(Json::object({{unit == TrimUnit::Frames ? "frames" : "submissions", count},
                            {"restored_bytes", result.restored_bytes},
                            {"changed_outputs", Json::array(changed)}})
                  .text());
    } else {
        print("kept " + counted(count, noun) + ", with " + counted(result.restored_bytes, "byte") +
              " from earlier ones\n");
        print(changed.empty() ? ""
                              : counted(changed.size(), "output") + " changed by the cut, first " +
                                    printable(changed.front()) + '\n');
    }
    return changed.empty() ? exit_ok : exit_finding;
}

int trim_to_hazard(const std::string& trace, const std::string& output, std::uint64_t number,
                   bool json) {
    // With symbols, hazards are grouped, and so counted, as check does it.
    Symbols symbols(trace);
    const FindingTrimResult result = trim_to_finding(
        trace, [&] { return symbols.open(); }, number, output);
    warn_of_newer_modules(symbols);
    const Hazard& hazard = result.hazard;
    if (json) {
        print(Json::object({{"kind", kind_name(hazard.kind)},
                            {"resource", hazard.resource},
                            {"submissions", result.submissions},
                            {"commands", result.commands},
                            {"other_hazards", result.other_hazards}})
                  .text());
        return exit_ok;
    }
    print("kept " + counted(result.commands, "command") + " in " +
          counted(result.submissions, "submission") + " for the " +
          std::string(kind_name(hazard.kind)) +
          (hazard.resource.empty() ? "" : " on " + in_quotes(hazard.resource)) +
          (result.other_hazards == 0 ? ""
                                     : ", with " + counted(result.other_hazards, "other hazard")) +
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
        return trim_to_range(trace, output, frames ? TrimUnit::Frames : TrimUnit::Submissions,
                             frames.value_or(submissions.value_or("")),
                             {.device = device.value_or("")}, json);
    };
}

} // namespace barrier
