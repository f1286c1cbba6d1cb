#include "replay/trim.h"
#include "cli/subcommands.h"
#include "format/error.h"
#include "report/json.h"
#include "report/text.h"

namespace barrier {

Action trim_command(Options& options) {
    options.describe("Cut a trace down to some of its frames",
                     "trim cube.fbs --frames 8-10 -o short.fbs");
    const auto& trace = options.argument("TRACE", "The trace, binary or text");
    const auto& frames = options.required("--frames", "A-B", "Both included, counting from 1");
    const auto& output = options.required("-o,--output", "TRACE", "The new trace");
    const auto& device = options.text("--device", "NAME", "Replay on the device with this name");
    const auto& json = options.json();
    return [&] {
        const bool is_range = frames.find('-') != std::string::npos;
        const auto range = rising_pair(is_range ? frames : frames + '-' + frames, '-');
        if (!range) {
            throw BadInput("--frames takes A-B with A from 1 to B, such as 8-10, or one frame");
        }
        const TrimResult result =
            trim(trace, output, {range->first, range->second}, {.device = device.value_or("")});
        const std::uint64_t count = range->second - range->first + 1;
        const std::vector<std::string>& changed = result.changed_outputs;
        if (json) {
            print(Json::object({{"frames", count},
                                {"restored_bytes", result.restored_bytes},
                                {"changed_outputs", Json::array(changed)}})
                      .text());
        } else {
            print("kept " + counted(count, "frame") + ", with " +
                  counted(result.restored_bytes, "byte") + " from earlier ones\n");
            print(changed.empty() ? ""
                                  : counted(changed.size(), "output") +
                                        " changed by the cut, first " + changed.front() + '\n');
        }
        return changed.empty() ? exit_ok : exit_finding;
    };
}

} // namespace barrier
