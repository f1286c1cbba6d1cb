#include "backends/common/backend.h"

#include "backends/d3d12/d3d12_backend.h"
#include "backends/vulkan/vulkan_backend.h"
#include "format/error.h"

namespace barrier::backends {

std::vector<DeviceInfo> list_devices() {
    std::vector<DeviceInfo> devices = vulkan::list_devices();
    for (DeviceInfo& device : d3d12::list_devices()) {
        devices.push_back(std::move(device));
    }
    return devices;
}

std::unique_ptr<Backend> open_backend(const std::string& name, const BackendOptions& options,
                                      const TraceInfo& trace, const Objects& objects) {
    if (name == "vulkan") {
        return vulkan::open_backend(options, trace, objects);
    }
    if (name == "d3d12") {
        return d3d12::open_backend(options, objects);
    }
    throw BadInput("unknown backend \"" + name + "\": choose vulkan or d3d12");
}

} // namespace barrier::backends
