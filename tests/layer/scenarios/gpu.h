// The least Vulkan that the scenarios need. They end soon, so nothing is destroyed.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include <vulkan/vulkan_core.h>

namespace scenarios {

/// Ends the program with status 1 unless the condition holds.
void expect(bool condition, const char* what);
inline void must(VkResult result) { expect(result == VK_SUCCESS, "a Vulkan call succeeds"); }

/// What a program may leave in a pointer that Vulkan ignores.
template <class T> const T* garbage() { return reinterpret_cast<const T*>(16); }

inline constexpr VkDeviceSize buffer_bytes = 1024;
inline constexpr std::uint32_t image_size = 4;
inline constexpr VkFormat image_format = VK_FORMAT_R8G8B8A8_UNORM;

struct Buffer {
    VkBuffer handle;
    VkDeviceMemory memory;
    std::uint32_t* words; ///< null unless mapped
};

struct Image {
    VkImage handle;
    VkDeviceMemory memory;
    VkImageView view;
};

using Record = std::function<void(VkCommandBuffer)>;

struct Gpu {
    explicit Gpu(bool swapchains = false);

    [[nodiscard]] VkDeviceMemory allocate(VkDeviceSize size) const;
    [[nodiscard]] std::uint32_t* map(VkDeviceMemory memory) const;
    [[nodiscard]] Buffer buffer_in(VkDeviceMemory memory, VkDeviceSize offset,
                                   VkDeviceSize size = buffer_bytes) const;
    /// Mapped and zeroed.
    [[nodiscard]] Buffer buffer() const;
    [[nodiscard]] Image image(VkImageTiling tiling = VK_IMAGE_TILING_OPTIMAL) const;
    [[nodiscard]] VkSemaphore timeline() const;
    /// In a pool of its own, so that any thread may call it.
    [[nodiscard]] VkCommandBuffer record(const Record& commands, bool secondary = false) const;
    VkFence submit(VkCommandBuffer commands) const;
    void wait(VkFence fence) const;
    /// Records with a last barrier to the host, submits and waits.
    void run(const Record& commands) const;

    VkInstance instance{};
    VkPhysicalDevice physical{};
    VkDevice device{};
    VkQueue queue{};
    bool has_device_addresses = false;
};

/// Orders everything, the host's reads included.
void full_barrier(VkCommandBuffer commands);
void copy(VkCommandBuffer commands, const Buffer& from, const Buffer& to);
void transition(VkCommandBuffer commands, const Image& image, VkImageLayout from, VkImageLayout to);

using Scenario = void (*)(const Gpu& gpu);
using Scenarios = std::map<std::string, Scenario>;

Scenarios memory_scenarios();
Scenarios ordering_scenarios();
Scenarios pipeline_scenarios();
Scenarios stress_scenarios();

} // namespace scenarios
