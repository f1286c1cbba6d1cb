#include "backends/backend.h"
#include "cli/subcommands.h"
#include "cli/tolerance_options.h"
#include "report/common/text.h"
#include "report/runs/diff_report.h"

namespace barrier {

Action diff_command(Options& options) {
    options.describe("Compare the outputs of two traces, folders of outputs or images",
                     "diff cube.fbs optimized.fbs -o heat-maps");
    const auto& a = options.argument("A", "A trace, a folder from replay -o, or a file from it");
    const auto& b = options.argument("B", "Another");
    const auto& folder = options.text("-o,--output", "DIR", "Write heat maps of the differences");
    const ToleranceOptions tolerance(options);
    const auto& backend =
        options.choice("--backend", backends::backend_names(), "The API to replay on");
    const auto& device = options.text("--device", "NAME", "Replay on the device with this name");
    const auto& backend_b = options.optional_choice("--backend-b", backends::backend_names(),
                                                    "Replay B on another API than A");
    const auto& device_b = options.text("--device-b", "NAME", "Replay B on another device than A");
    const auto& json = options.json();
    return [&, tolerance] {
        const replay::DiffResult result = replay::diff(
            a, b,
            {.tolerance = tolerance.value(),
             .heat_maps = folder.value_or(""),
             .replay_a = {backend, device.value_or("")},
             .replay_b = {backend_b.value_or(backend), device_b.value_or(device.value_or(""))},
             .find_first_step = true});
        if (result.outputs.empty() && std::filesystem::is_directory(a) &&
            std::filesystem::is_directory(b)) {
            throw BadInput(a + " holds no .png, .exr or .bin file, nor does " + b);
        }
        for (const std::string& warning : result.warnings) {
            report::warn(warning);
        }
        report::print(json ? report::diff_json(result).text() : report::diff_text(result, a, b));
        return result.equal() ? exit_ok : exit_finding;
    };
}

} // namespace barrier
