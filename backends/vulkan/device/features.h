// Which features and extensions the replay's device gets.
#pragma once

#include <set>

#include "backends/vulkan/device/convert.h"

namespace barrier::backends::vulkan {

/// A trace is streamed, so what it needs is known only after the device is made. The device
/// therefore gets every feature that replay can use and that changes nothing by being on; the
/// others, such as robust buffer access, only if the program had them.
class Features {
public:
    Features(VkPhysicalDevice device, const TraceInfo& trace, bool with_rays = true);
    Features(const Features&) = delete;
    Features& operator=(Features&&) = default;

    /// Takes the name of a feature or of an extension.
    [[nodiscard]] bool has(std::string_view name) const { return enabled_.contains(name); }

    /// What a shader needs and the device lacks, in words; or nothing.
    [[nodiscard]] std::string missing_for(const Shader& shader) const;

    /// For VkDeviceCreateInfo.
    [[nodiscard]] const void* structs() const { return structs_.data(); }
    [[nodiscard]] const std::vector<const char*>& extensions() const { return extensions_; }

private:
    /// The shape that all of Vulkan's feature structs share.
    struct FeatureStruct {
        VkStructureType type;
        void* next;
        VkBool32 values[64];
    };

    std::vector<FeatureStruct> structs_;
    std::vector<const char*> extensions_;
    std::set<std::string_view> enabled_;
    std::set<std::string, std::less<>> offered_;
};

} // namespace barrier::backends::vulkan
