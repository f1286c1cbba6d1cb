#include "backends/backend.h"
#include "cli/subcommands.h"
#include "report/common/text.h"
#include "report/runs/replay_report.h"

namespace barrier {

Action devices_command(Options& options) {
    options.describe("List the devices that traces can replay on, best first", "devices");
    const auto& json = options.json();
    return [&] {
        const std::vector<backends::DeviceInfo> devices = backends::list_devices();
        report::print(json ? report::devices_json(devices).text() : report::devices_text(devices));
        return exit_ok;
    };
}

} // namespace barrier
