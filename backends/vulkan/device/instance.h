// The loader, the validation layer and the list of devices.
#pragma once

#include <mutex>

#include "backends/common/backend.h"
#include "backends/vulkan/device/convert.h"

namespace barrier::backends::vulkan {

/// Throws Unavailable, naming the action, unless the call succeeded.
void check(VkResult result, std::string_view action);

/// Makes both calls of a Vulkan function that lists things.
template <class T, class Function, class... Args>
std::vector<T> enumerate(Function function, Args... args) {
    std::uint32_t count = 0;
    function(args..., &count, nullptr);
    std::vector<T> items(count);
    function(args..., &count, items.data());
    items.resize(count);
    return items;
}

struct PhysicalDevice {
    VkPhysicalDevice handle;
    DeviceInfo info;
};

class Instance {
public:
    explicit Instance(bool validate);
    Instance(const Instance&) = delete;
    ~Instance();

    /// Best first, and never empty.
    [[nodiscard]] std::vector<PhysicalDevice> devices() const;
    /// The best usable device whose name contains `name`.
    [[nodiscard]] PhysicalDevice choose(const std::string& name) const;

    [[nodiscard]] bool validates() const { return messenger_ != VK_NULL_HANDLE; }
    /// Whether validation is on, by a layer from before 1.3.280.
    [[nodiscard]] bool has_old_layer() const { return has_old_layer_; }
    [[nodiscard]] std::vector<ValidationMessage> messages() const;
    /// Makes validation messages use the trace's name for an object.
    void label(VkDevice device, VkObjectType type, void* handle, const std::string& name) const;

    /// Leaves the instance alive for good, because a device of it hangs.
    void abandon() { handle_ = VK_NULL_HANDLE; }

private:
    static VKAPI_ATTR VkBool32 VKAPI_CALL on_message(VkDebugUtilsMessageSeverityFlagBitsEXT,
                                                     VkDebugUtilsMessageTypeFlagsEXT,
                                                     const VkDebugUtilsMessengerCallbackDataEXT*,
                                                     void*);

    VkInstance handle_ = VK_NULL_HANDLE;
    VkDebugUtilsMessengerEXT messenger_ = VK_NULL_HANDLE;
    // volk's own pointers to these go null when another instance, without the layer, is loaded.
    PFN_vkDestroyDebugUtilsMessengerEXT destroy_messenger_ = nullptr;
    PFN_vkSetDebugUtilsObjectNameEXT set_name_ = nullptr;
    bool has_old_layer_ = false;
    mutable std::mutex mutex_;
    std::vector<ValidationMessage> messages_;
};

} // namespace barrier::backends::vulkan
