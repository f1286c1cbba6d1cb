// Choosing a device by a part of its name.
#pragma once

#include <algorithm>
#include <cctype>

#include "backends/common/backend.h"
#include "format/error.h"

namespace barrier::backends {

/// In any case. Every name has the empty part.
inline bool is_named(const DeviceInfo& device, const std::string& part) {
    const auto alike = [](unsigned char a, unsigned char b) {
        return std::tolower(a) == std::tolower(b);
    };
    const std::string& name = device.name;
    return part.empty() ||
           std::search(name.begin(), name.end(), part.begin(), part.end(), alike) != name.end();
}

[[noreturn]] inline void throw_no_device(const std::string& api, const std::string& part,
                                         std::span<const DeviceInfo> devices) {
    std::string found;
    for (const DeviceInfo& device : devices) {
        found += (found.empty() ? "" : ", ") + device.name;
        found += device.problem.empty() ? "" : " (" + device.problem + ")";
    }
    throw Unavailable("no usable " + api + " device" +
                      (part.empty() ? "" : " is named \"" + part + "\"") +
                      "; found: " + (found.empty() ? "none" : found));
}

} // namespace barrier::backends
