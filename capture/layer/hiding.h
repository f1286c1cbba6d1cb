// Keeps from the program what a trace can't express.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include <vulkan/vulkan_core.h>

namespace barrier::layer {

using HiddenNames = std::set<std::string>;

void hide_version(std::uint32_t& api_version, HiddenNames& hidden);
/// Also raises the alignments of descriptors' offsets to the most that any device asks, since a
/// replay on another device can't move them.
void hide_properties(VkPhysicalDeviceProperties& properties, void* chain, HiddenNames& hidden);
void hide_extensions(std::vector<VkExtensionProperties>& extensions, HiddenNames& hidden);
void hide_features(VkPhysicalDeviceFeatures2& chain, HiddenNames& hidden);
/// Comparing memory that the host doesn't cache is hundreds of times slower. So a mapping of the
/// device's own memory is not offered, where the host has a heap of its own.
void hide_slow_mappings(VkPhysicalDeviceMemoryProperties& memory, HiddenNames& hidden);
void hide_queue_abilities(VkQueueFamilyProperties& family);

std::vector<std::string> enabled_features(const VkDeviceCreateInfo& info);

bool is_hidden_extension(std::string_view name);
/// Whether the layer would not notice its use, as it acts unseen or is newer than this build.
bool acts_unnoticed(std::string_view extension);

/// The layer itself offers VK_EXT_frame_boundary, for drivers that don't.
void add_own_extensions(std::vector<VkExtensionProperties>& extensions);
void add_own_features(VkPhysicalDeviceFeatures2& chain);

} // namespace barrier::layer
