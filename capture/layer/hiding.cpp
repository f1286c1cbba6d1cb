#include "capture/layer/hiding.h"

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>

#include <fmt/core.h>

namespace barrier::layer {
namespace {

struct Feature {
    VkStructureType structure;
    std::size_t offset;
    const char* name;
    bool modelled;
};

constexpr Feature feature_rows[] = {
#include "capture/layer/feature_rows.inc"
};

struct Extension {
    std::string_view name;
    bool is_shown;
};

constexpr Extension extension_rows[] = {
#include "capture/layer/extension_rows.inc"
};

const Extension* find_extension(std::string_view name) {
    const auto* found = std::find_if(std::begin(extension_rows), std::end(extension_rows),
                                     [&](const Extension& row) { return row.name == name; });
    return found != std::end(extension_rows) ? found : nullptr;
}

constexpr std::uint32_t newest_minor_version =
    std::min(VK_API_VERSION_MINOR(VK_HEADER_VERSION_COMPLETE), 4U);

/// Calls `visit(feature, value)` for each feature in a chain of structures.
template <class F> void for_each_feature(const void* chain, F&& visit) {
    for (const auto* link = static_cast<const VkBaseInStructure*>(chain); link != nullptr;
         link = link->pNext) {
        for (const Feature& feature : feature_rows) {
            if (feature.structure == link->sType) {
                const char* field = reinterpret_cast<const char*>(link) + feature.offset;
                visit(feature, *reinterpret_cast<const VkBool32*>(field));
            }
        }
    }
}

constexpr VkDeviceSize portable_alignment = 256;

template <class Properties> void raise_texel_alignments(VkBaseOutStructure* link) {
    auto& properties = *reinterpret_cast<Properties*>(link);
    properties.storageTexelBufferOffsetAlignmentBytes = portable_alignment;
    properties.uniformTexelBufferOffsetAlignmentBytes = portable_alignment;
}

} // namespace

bool is_hidden_extension(std::string_view name) {
    const Extension* row = find_extension(name);
    return row == nullptr || !row->is_shown;
}

bool acts_unnoticed(std::string_view extension) { return find_extension(extension) == nullptr; }

void add_own_extensions(std::vector<VkExtensionProperties>& extensions) {
    const VkExtensionProperties own{"VK_EXT_frame_boundary", 1};
    if (!is_hidden_extension(own.extensionName) &&
        std::none_of(extensions.begin(), extensions.end(), [&](const VkExtensionProperties& other) {
            return std::string_view(own.extensionName) == other.extensionName;
        })) {
        extensions.push_back(own);
    }
}

void add_own_features(VkPhysicalDeviceFeatures2& chain) {
    for_each_feature(&chain, [&](const Feature& feature, const VkBool32& value) {
        if (feature.modelled && std::string_view(feature.name) == "frameBoundary") {
            const_cast<VkBool32&>(value) = VK_TRUE;
        }
    });
}

void hide_version(std::uint32_t& api_version, HiddenNames& hidden) {
    for (std::uint32_t minor = newest_minor_version + 1; minor <= VK_API_VERSION_MINOR(api_version);
         ++minor) {
        hidden.insert(fmt::format("VK_VERSION_1_{}", minor));
    }
    if (VK_API_VERSION_MINOR(api_version) > newest_minor_version) {
        api_version =
            VK_MAKE_API_VERSION(0, 1, newest_minor_version, VK_API_VERSION_PATCH(api_version));
    }
}

void hide_properties(VkPhysicalDeviceProperties& properties, void* chain, HiddenNames& hidden) {
    hide_version(properties.apiVersion, hidden);
    VkPhysicalDeviceLimits& limits = properties.limits;
    for (VkDeviceSize* alignment :
         {&limits.minUniformBufferOffsetAlignment, &limits.minStorageBufferOffsetAlignment,
          &limits.minTexelBufferOffsetAlignment}) {
        if (std::exchange(*alignment, portable_alignment) != portable_alignment) {
            hidden.insert("offset alignments below 256");
        }
    }
    for (auto* link = static_cast<VkBaseOutStructure*>(chain); link != nullptr;
         link = link->pNext) {
        if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES) {
            raise_texel_alignments<VkPhysicalDeviceVulkan13Properties>(link);
        } else if (link->sType ==
                   VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TEXEL_BUFFER_ALIGNMENT_PROPERTIES) {
            raise_texel_alignments<VkPhysicalDeviceTexelBufferAlignmentProperties>(link);
        }
    }
}

void hide_extensions(std::vector<VkExtensionProperties>& extensions, HiddenNames& hidden) {
    std::erase_if(extensions, [&](const VkExtensionProperties& extension) {
        const bool hide = is_hidden_extension(extension.extensionName);
        if (hide) {
            hidden.insert(extension.extensionName);
        }
        return hide;
    });
}

void hide_features(VkPhysicalDeviceFeatures2& chain, HiddenNames& hidden) {
    for_each_feature(&chain, [&](const Feature& feature, const VkBool32& value) {
        if (!feature.modelled && value != VK_FALSE) {
            hidden.insert(feature.name);
            const_cast<VkBool32&>(value) = VK_FALSE;
        }
    });
}

void hide_slow_mappings(VkPhysicalDeviceMemoryProperties& memory, HiddenNames& hidden) {
    constexpr VkMemoryPropertyFlags mapped =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    constexpr VkMemoryPropertyFlags local = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    constexpr VkMemoryPropertyFlags cached = VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
    const std::span types(memory.memoryTypes, memory.memoryTypeCount);
    const auto is_just = [](const VkMemoryType& type, VkMemoryPropertyFlags wanted) {
        return (type.propertyFlags & (mapped | local | cached)) == wanted;
    };
    if (std::none_of(types.begin(), types.end(),
                     [&](const VkMemoryType& type) { return is_just(type, mapped | cached); })) {
        return;
    }
    for (VkMemoryType& type : types) {
        if (is_just(type, mapped | local)) {
            type.propertyFlags &= ~mapped;
            hidden.insert("mappings of device-local memory");
        }
    }
}

void hide_queue_abilities(VkQueueFamilyProperties& family) {
    family.queueFlags &= ~(VK_QUEUE_SPARSE_BINDING_BIT | VK_QUEUE_PROTECTED_BIT);
}

std::vector<std::string> enabled_features(const VkDeviceCreateInfo& info) {
    std::set<std::string> names;
    const auto collect = [&](const Feature& feature, VkBool32 value) {
        if (value != VK_FALSE) {
            names.insert(feature.name);
        }
    };
    for_each_feature(info.pNext, collect);
    if (info.pEnabledFeatures != nullptr) {
        const VkPhysicalDeviceFeatures2 core{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, nullptr,
                                             *info.pEnabledFeatures};
        for_each_feature(&core, collect);
    }
    return {names.begin(), names.end()};
}

} // namespace barrier::layer
