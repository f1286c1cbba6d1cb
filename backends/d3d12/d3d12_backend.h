#pragma once

#include "backends/common/backend.h"

namespace barrier::backends::d3d12 {

/// Empty if this machine has no runtime.
std::vector<DeviceInfo> list_devices();

std::unique_ptr<Backend> open_backend(const BackendOptions& options, const TraceInfo& trace,
                                      const Objects& objects);

} // namespace barrier::backends::d3d12
