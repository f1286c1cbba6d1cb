#include "cli/subcommands.h"
#include "report/runs/replay_report.h"
#include "report/common/text.h"

namespace barrier {

Action devices_command(Options& options) {
    options.describe("List the devices that traces can replay on, best first", "devices");
    const auto& json = options.json();
    return [&] {
        const std::vector<DeviceInfo> devices = list_devices();
        print(json ? devices_json(devices).text() : devices_text(devices));
        return exit_ok;
    };
}

} // namespace barrier
