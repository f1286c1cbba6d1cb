// The backends by name. A new one needs a row in backend.cpp, and nothing else names it.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "backends/common/backend.h"
#include "format/frames.h"

namespace barrier {
class TraceReader;
}

namespace barrier::backends {

struct BackendRow {
    const char* name;
    /// Best first.
    std::vector<DeviceInfo> (*list_devices)();
    /// The objects must outlive the backend.
    std::unique_ptr<Backend> (*open)(const BackendOptions& options, const TraceInfo& trace,
                                     const Objects& objects);
    /// Lists the calls that a replay would make, without a device. Null if they are the trace's
    /// own.
    void (*list_issued)(TraceReader& reader, FrameRule rule, BarrierModel model,
                        const std::function<void(const std::string& line)>& on_line);
};

/// The first is the default.
std::vector<std::string> backend_names();
std::string default_backend();
/// "vulkan or d3d12", for a message.
std::string backend_choices();

/// Throws BadInput if there is none.
const BackendRow& backend_named(const std::string& name);

/// The devices of all backends, best first. Throws Unavailable if there is none.
std::vector<DeviceInfo> list_devices();

/// The device that a replay would get for this part of a name. It is opened to find out.
DeviceInfo chosen_device(const std::string& backend, const std::string& device);

} // namespace barrier::backends
