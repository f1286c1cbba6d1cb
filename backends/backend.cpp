#include "backends/backend.h"

#include "backends/vulkan/vulkan_backend.h"
#include "format/error.h"

namespace barrier {

std::vector<DeviceInfo> list_devices() { return vulkan::list_devices(); }

std::unique_ptr<Backend> open_backend(const std::string& name, const BackendOptions& options,
                                      const TraceInfo& trace, const Objects& objects) {
    if (name == "vulkan") {
        return vulkan::open_backend(options, trace, objects);
    }
    if (name == "d3d12") {
        throw Unavailable("this version has no d3d12 backend; use --backend vulkan");
    }
    throw BadInput("unknown backend \"" + name + "\": choose vulkan or d3d12");
}

} // namespace barrier
