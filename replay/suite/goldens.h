// A case's goldens: one folder for all devices, and in it a folder for each device that differs.
#pragma once

#include <filesystem>
#include <functional>

#include "backends/common/backend.h"

namespace barrier::replay {

/// Any text as one harmless part of a path. Different texts give different names.
std::string file_name_for(std::string_view text);

/// "llvmpipe (LLVM 15.0.6, 256 bits) through vulkan".
std::string device_label(const backends::DeviceInfo& device);

/// The name of the folder of goldens for a case's trace number `index`, from 0.
std::string goldens_name(const std::string& file_name, std::size_t index = 0);

class Goldens {
public:
    Goldens(std::filesystem::path folder, backends::DeviceInfo device);

    /// Those that this device is held to. The folder may not exist.
    [[nodiscard]] std::filesystem::path in_force() const;

    /// A line that names who made those, unless it was this device with this driver.
    [[nodiscard]] std::string other_maker() const;

    /// Makes the outputs this device's goldens. Where another device made the shared ones, they
    /// stay, and this one gets its own only if it doesn't `fit` them. Returns whether it did.
    bool update(const std::filesystem::path& outputs,
                const std::function<bool(const std::filesystem::path&)>& fit) const;

    /// Removes what update() has written, and nothing else.
    void remove() const;

private:
    [[nodiscard]] std::string signature() const;
    void write(const std::filesystem::path& outputs, const std::filesystem::path& folder) const;

    backends::DeviceInfo device_;
    std::filesystem::path shared_;
    std::filesystem::path own_;
};

} // namespace barrier::replay
