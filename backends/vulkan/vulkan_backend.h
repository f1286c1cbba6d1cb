#pragma once

#include "backends/common/backend.h"

namespace barrier::backends::vulkan {

std::vector<DeviceInfo> list_devices();

std::unique_ptr<Backend> open_backend(const BackendOptions& options, const TraceInfo& trace,
                                      const Objects& objects);

} // namespace barrier::backends::vulkan
