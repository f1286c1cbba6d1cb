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

#define EXTENSION(gpu, name) reinterpret_cast<PFN_##name>(vkGetDeviceProcAddr((gpu).device, #name))

/// What a program may leave in a pointer that Vulkan ignores.
template <class T> const T* garbage() { return reinterpret_cast<const T*>(16); }

inline constexpr VkDeviceSize buffer_bytes = 1024;
inline constexpr std::uint32_t image_size = 4;
inline constexpr VkFormat image_format = VK_FORMAT_R8G8B8A8_UNORM;
inline constexpr VkImageUsageFlags attachment_usage =
    VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT |
    VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT;

struct Buffer {
    VkBuffer handle;
    VkDeviceMemory memory;
    std::uint32_t* words;    ///< null unless mapped
    VkDeviceAddress address; ///< 0 unless an extension asks for addresses
};

struct Image {
    VkImage handle;
    VkDeviceMemory memory;
    VkImageView view;
};

using Record = std::function<void(VkCommandBuffer)>;

using Extensions = std::vector<const char*>;
/// Stands among the extensions of a scenario that needs that version.
inline constexpr const char* version_1_4 = "VK_VERSION_1_4";

struct Gpu {
    /// Enables all the features that it is offered, and a queue of each family.
    explicit Gpu(Extensions extensions = {});

    [[nodiscard]] Gpu with_queue_of(std::uint32_t other_family) const;
    [[nodiscard]] VkDeviceMemory
    allocate(VkDeviceSize size, VkMemoryPropertyFlags kind = VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
             std::uint32_t allowed_types = ~0U) const;
    [[nodiscard]] std::uint32_t* map(VkDeviceMemory memory) const;
    [[nodiscard]] Buffer buffer_in(VkDeviceMemory memory, VkDeviceSize offset,
                                   VkDeviceSize size = buffer_bytes) const;
    /// Mapped and zeroed.
    [[nodiscard]] Buffer buffer() const;
    [[nodiscard]] Image image(VkImageTiling tiling = VK_IMAGE_TILING_OPTIMAL,
                              std::uint32_t layers = 1, VkImageUsageFlags usage = attachment_usage,
                              VkFormat format = image_format) const;
    [[nodiscard]] VkSemaphore semaphore() const;
    [[nodiscard]] VkSemaphore timeline() const;
    /// In a pool of its own, so that any thread may call it.
    [[nodiscard]] VkCommandBuffer record(const Record& commands, bool secondary = false) const;
    VkFence submit(VkCommandBuffer commands, VkSemaphore after = {}, VkSemaphore signal = {}) const;
    void wait(VkFence fence) const;
    /// Records with a last barrier to the host, submits and waits.
    void run(const Record& commands) const;

    [[nodiscard]] bool has_addresses() const {
        return (modern_usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT) != 0;
    }

    VkInstance instance{};
    VkPhysicalDevice physical{};
    VkDevice device{};
    VkQueue queue{};
    std::uint32_t family = 0;
    VkBufferUsageFlags modern_usage = 0;
    bool leaves_garbage = true;
};

/// Orders everything, the host's reads included.
void full_barrier(VkCommandBuffer commands);
/// Lets copies see what the host writes after the submit.
void take_host_writes(VkCommandBuffer commands);
void copy(VkCommandBuffer commands, const Buffer& from, const Buffer& to);
void transition(VkCommandBuffer commands, const Image& image, VkImageLayout from, VkImageLayout to);

struct Scenario {
    void (*run)(const Gpu& gpu);
    Extensions extensions;
};
using Scenarios = std::map<std::string, Scenario>;

Scenarios attachment_scenarios();
Scenarios frame_scenarios();
Scenarios indirection_scenarios();
Scenarios memory_scenarios();
Scenarios newer_scenarios();
Scenarios ordering_scenarios();
Scenarios other_device_scenarios();
Scenarios outsider_scenarios();
Scenarios pipeline_scenarios();
Scenarios ray_scenarios();
Scenarios stress_scenarios();

} // namespace scenarios
