// Keeps from the program what a trace can't express.
#pragma once

#include <set>
#include <string>
#include <vector>

#include <vulkan/vulkan_core.h>

namespace barrier::layer {

using HiddenNames = std::set<std::string>;

void hide_version(std::uint32_t& api_version, HiddenNames& hidden);
void hide_extensions(std::vector<VkExtensionProperties>& extensions, HiddenNames& hidden);
void hide_features(VkPhysicalDeviceFeatures2& chain, HiddenNames& hidden);
void hide_queue_abilities(VkQueueFamilyProperties& family);

std::vector<std::string> enabled_features(const VkDeviceCreateInfo& info);

bool is_hidden_extension(std::string_view name);

} // namespace barrier::layer
