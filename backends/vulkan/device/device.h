// The logical device, and ownership of its objects.
#pragma once

#include <utility>

#include "backends/vulkan/device/features.h"
#include "backends/vulkan/device/instance.h"

namespace barrier::backends::vulkan {

class Device;

/// A Vulkan object that is destroyed with this value.
template <class Handle> class Owned {
public:
    using Destroy = void(VKAPI_PTR*)(VkDevice, Handle, const VkAllocationCallbacks*);

    Owned() = default;
    Owned(const Device& device, Handle handle, Destroy destroy)
        : device_(&device), handle_(handle), destroy_(destroy) {}
    Owned(Owned&& other) noexcept { *this = std::move(other); }
    Owned& operator=(Owned&& other) noexcept {
        std::swap(device_, other.device_);
        std::swap(handle_, other.handle_);
        std::swap(destroy_, other.destroy_);
        return *this;
    }
    ~Owned();

    operator Handle() const { return handle_; }

private:
    const Device* device_ = nullptr;
    Handle handle_ = VK_NULL_HANDLE;
    Destroy destroy_ = nullptr;
};

/// Whatever must stay alive until the device has finished with it.
using KeepAlive = std::vector<std::shared_ptr<void>>;

template <class T> void keep(KeepAlive& keep_alive, T value) {
    keep_alive.push_back(std::make_shared<T>(std::move(value)));
}

/// Moves the entry for an object that has died, if there is one, from a map to the keep_alive.
template <class Map> void retire_from(Map& map, ObjectId id, KeepAlive& keep_alive) {
    if (auto node = map.extract(static_cast<typename Map::key_type>(raw(id)))) {
        keep(keep_alive, std::move(node.mapped()));
    }
}

struct DeviceQueue {
    VkQueue handle;
    std::uint32_t family;
    QueueKind kind;
    std::uint32_t timestamp_bits;
};

class Device {
public:
    Device(const BackendOptions& options, const TraceInfo& trace);
    Device(const Device&) = delete;
    ~Device();

    operator VkDevice() const { return handle_; }

    template <class Handle, class Info>
    Owned<Handle> create(VkResult(VKAPI_PTR* make)(VkDevice, const Info*,
                                                   const VkAllocationCallbacks*, Handle*),
                         const Info& description, typename Owned<Handle>::Destroy destroy,
                         std::string_view action) const {
        Handle handle = VK_NULL_HANDLE;
        check(make(handle_, &description, nullptr, &handle), action);
        return {*this, handle, destroy};
    }

    /// The most specialized kind of queue here that can do the work of `kind`, as its first queue.
    [[nodiscard]] const DeviceQueue& queue_for(QueueKind kind) const;
    [[nodiscard]] bool has_several_families() const { return families_.size() > 1; }

    [[nodiscard]] const std::vector<std::uint32_t>& families() const { return families_; }

    /// Lets these queue families use a buffer or an image. The description points at them.
    template <class Info>
    static void share(Info& description, const std::vector<std::uint32_t>& families) {
        if (families.size() > 1) {
            description.sharingMode = VK_SHARING_MODE_CONCURRENT;
            description.queueFamilyIndexCount = count_of(families);
            description.pQueueFamilyIndices = families.data();
        }
    }

    /// The format itself, or one with float depth in place of 24 bits that the device lacks.
    [[nodiscard]] Format stand_in_for(Format format) const;

    /// Throws Unavailable: the trace needs `what`, and this device hasn't got it.
    [[noreturn]] void lacks(std::string_view what) const;
    /// The same for a feature or an extension, if it is `needed` and not enabled.
    void require(std::string_view feature, bool needed = true) const;

    /// The same for what a format can do in a buffer, or in an optimal image.
    void require_in_buffers(Format format, VkFormatFeatureFlags needed, std::string_view use) const;
    void require_in_images(Format format, VkFormatFeatureFlags needed, std::string_view use) const;

    /// Gives up on a device that hangs. Destroying its objects would hang too, so none is.
    void abandon();
    [[nodiscard]] bool abandoned() const { return abandoned_; }

    Instance instance;
    const PhysicalDevice physical;
    Features features;
    VkPhysicalDeviceLimits limits{};
    VkPhysicalDeviceMemoryProperties memory{};
    /// Zeros without their extensions.
    VkPhysicalDeviceMeshShaderPropertiesEXT meshes{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_PROPERTIES_EXT};
    VkPhysicalDeviceRayTracingPipelinePropertiesKHR rays{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_PROPERTIES_KHR};
    VkPhysicalDeviceTransformFeedbackPropertiesEXT feedback{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TRANSFORM_FEEDBACK_PROPERTIES_EXT};
    /// Those that can draw come first.
    std::vector<DeviceQueue> queues;
    /// The trace was recorded on a device of this name, which ran it even where it broke the rules.
    const bool recorded_here;

private:
    VkDevice handle_ = VK_NULL_HANDLE;
    std::vector<std::uint32_t> families_;
    bool abandoned_ = false;
};

template <class Handle> Owned<Handle>::~Owned() {
    if (handle_ != VK_NULL_HANDLE && !device_->abandoned()) {
        destroy_(*device_, handle_, nullptr);
    }
}

} // namespace barrier::backends::vulkan
