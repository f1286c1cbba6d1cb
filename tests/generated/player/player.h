// Makes the Vulkan calls that a script lists, one line each. script.py writes the scripts.
//
// Part of an independent judge: it shares no code or tables with sync/.
#pragma once

#include <cstdint>
#include <iostream>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include <vulkan/vulkan_core.h>

namespace generated {

/// Every command touches whole cells: a layer of an image, or as many bytes of a buffer.
inline constexpr std::uint32_t side = 4;
inline constexpr VkDeviceSize cell_bytes = 64;
inline constexpr VkRect2D whole_area{{0, 0}, {side, side}};

/// Ends the program with status 1 unless the condition holds.
void expect(bool condition, const std::string& what);
inline void must(VkResult result) { expect(result == VK_SUCCESS, "a Vulkan call succeeds"); }

template <class T> T next() {
    T value{};
    expect(static_cast<bool>(std::cin >> value), "the script goes on");
    return value;
}
inline std::string word() { return next<std::string>(); }
inline std::uint32_t number() { return next<std::uint32_t>(); }
template <class Enum> Enum choice() { return static_cast<Enum>(number()); }
template <class T> std::uint32_t count(const std::vector<T>& list) {
    return static_cast<std::uint32_t>(list.size());
}

/// Reads a length, and then that many elements.
template <class Read> auto list_of(Read read) {
    std::vector<decltype(read())> list(number());
    for (auto& element : list) {
        element = read();
    }
    return list;
}

struct Image {
    VkImage handle;
    VkFormat format;
    VkImageAspectFlags aspect;
    std::uint32_t index_in_swapchain;
    std::string name;
};

struct Bindings {
    VkPipelineLayout layout;
    VkDescriptorSet set;
};

/// The process ends soon, so nothing is destroyed.
struct Player {
    Player();

    // objects.cpp
    void make_buffer();
    void make_image();
    void make_swapchain();
    void name(VkObjectType type, const void* handle, const std::string& text) const;
    VkDeviceMemory allocate(const VkMemoryRequirements& needs) const;
    VkImageView view(const Image& image, std::uint32_t layer, std::uint32_t layers) const;

    // ordering.cpp
    VkCommandBuffer commands();
    VkSemaphore semaphore(const std::string& text);
    VkEvent event(const std::string& text);
    void barrier();
    void set_event();
    void wait_event();
    void submit();
    void acquire();
    void present();

    // passes.cpp
    void begin_pass();
    void next_subpass();
    void end_pass();

    // work.cpp
    void fill();
    void clear();
    void copy();
    void dispatch();
    void draw();
    Bindings bindings();
    VkPipelineShaderStageCreateInfo shader(const std::string& file, VkShaderStageFlagBits stage);
    void bind(VkPipelineBindPoint point, VkPipeline pipeline, const Bindings& bound, float value);

    VkInstance instance{};
    VkPhysicalDevice physical{};
    VkDevice device{};
    VkQueue queue{};
    VkCommandPool pool{};
    VkSampler sampler{};
    VkCommandBuffer recording{};
    VkRenderPass pass{};
    std::uint32_t subpass = 0;
    std::string program;
    std::map<std::string, VkBuffer> buffers;
    std::map<std::string, Image> images;
    std::map<std::string, VkSwapchainKHR> swapchains;
    std::map<std::string, VkSemaphore> semaphores;
    std::map<std::string, VkEvent> events;
    std::map<std::string, VkShaderModule> modules;
    std::map<std::string, VkPipeline> compute_pipelines;
    std::map<std::vector<VkDescriptorType>, std::tuple<VkDescriptorSetLayout, VkPipelineLayout>>
        layouts;
};

} // namespace generated
