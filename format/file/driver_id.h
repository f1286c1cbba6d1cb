#pragma once

#include <cstdint>
#include <span>
#include <string>

#include <fmt/core.h>

namespace barrier {

/// From Vulkan's driverVersion and pipelineCacheUUID. The version alone is the same in all builds
/// of some drivers.
inline std::string driver_id(std::uint32_t version, std::span<const std::uint8_t> cache_uuid) {
    std::string id = fmt::format("{:x}-", version);
    for (const std::uint8_t byte : cache_uuid) {
        id += fmt::format("{:02x}", byte);
    }
    return id;
}

} // namespace barrier
