#include "backends/vulkan/device/instance.h"

#include <algorithm>

#include <fmt/core.h>

#include "backends/common/device_lost.h"
#include "backends/common/device_names.h"
#include "format/error.h"
#include "format/file/driver_id.h"
#include "platform/system.h"

namespace barrier::backends::vulkan {
namespace {

constexpr const char* validation_layer = "VK_LAYER_KHRONOS_validation";
constexpr const char* no_device =
    "no Vulkan device found: install your GPU's Vulkan driver, or mesa-vulkan-drivers for the "
    "software device lavapipe";

struct ResultRow {
    VkResult result;
    const char* name;
};
constexpr ResultRow result_rows[] = {
#include "backends/result_rows.inc"
};

struct KindRow {
    VkPhysicalDeviceType type;
    const char* name;
};
/// Best first.
constexpr KindRow kind_rows[] = {
    {VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU, "discrete"},
    {VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU, "integrated"},
    {VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU, "virtual"},
    {VK_PHYSICAL_DEVICE_TYPE_CPU, "software"},
    {VK_PHYSICAL_DEVICE_TYPE_OTHER, "other"},
};

/// The layer's settings, for as long as an instance is being made. The environment is the one way
/// to give them that every version of the layer understands.
class LayerSettings {
public:
    explicit LayerSettings(bool old_layer) {
        if (old_layer) {
            set("VK_LAYER_ENABLES",
                "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT:"
                "VALIDATION_CHECK_ENABLE_SYNCHRONIZATION_VALIDATION_QUEUE_SUBMIT");
            set("VK_LAYER_DUPLICATE_MESSAGE_LIMIT", "0");
        } else {
            set("VK_LAYER_VALIDATE_SYNC", "1");
            set("VK_LAYER_SYNCVAL_SUBMIT_TIME_VALIDATION", "1");
            set("VK_LAYER_SYNCVAL_SHADER_ACCESSES_HEURISTIC", "1");
            set("VK_LAYER_SYNCVAL_LOAD_OP_AFTER_STORE_OP_VALIDATION", "1");
            set("VK_LAYER_ENABLE_MESSAGE_LIMIT", "0");
        }
    }
    LayerSettings(const LayerSettings&) = delete;

    ~LayerSettings() {
        for (const auto& [name, value] : before_) {
            platform::set_variable(name, value);
        }
    }

private:
    void set(const char* name, const char* value) {
        before_.emplace_back(name, platform::variable(name));
        platform::set_variable(name, value);
    }

    std::vector<std::pair<const char*, std::optional<std::string>>> before_;
};

std::uint32_t validation_layer_version() {
    for (const auto& layer : enumerate<VkLayerProperties>(vkEnumerateInstanceLayerProperties)) {
        if (std::string_view(layer.layerName) == validation_layer) {
            return layer.specVersion;
        }
    }
    throw Unavailable("the Khronos validation layer is missing: install vulkan-validationlayers");
}

DeviceInfo describe(VkPhysicalDevice device, const VkPhysicalDeviceProperties& properties) {
    const std::uint32_t version = properties.apiVersion;
    DeviceInfo info{.backend = "vulkan", .name = properties.deviceName};
    info.api_version = fmt::format("{}.{}.{}", VK_API_VERSION_MAJOR(version),
                                   VK_API_VERSION_MINOR(version), VK_API_VERSION_PATCH(version));
    if (version < VK_API_VERSION_1_3) {
        info.problem = "replay needs Vulkan 1.3";
        return info;
    }
    VkPhysicalDeviceDriverProperties driver{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
    VkPhysicalDeviceProperties2 head{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &driver};
    vkGetPhysicalDeviceProperties2(device, &head);
    info.driver = fmt::format("{} {}", driver.driverName, driver.driverInfo);
    info.driver_id = driver_id(properties.driverVersion, properties.pipelineCacheUUID);
    info.barrier_model = "synchronization2";
    return info;
}

} // namespace

void check(VkResult result, std::string_view action) {
    if (result == VK_SUCCESS) {
        return;
    }
    std::string name = fmt::format("VkResult {}", static_cast<int>(result));
    for (const ResultRow& row : result_rows) {
        name = row.result == result ? row.name : name;
    }
    const std::string message = fmt::format("Vulkan failed to {}: {}", action, name);
    if (result == VK_ERROR_DEVICE_LOST) {
        throw DeviceLost(message);
    }
    throw Unavailable(message);
}

Instance::Instance(bool validate) {
    static const VkResult loaded = volkInitialize();
    if (loaded != VK_SUCCESS) {
        throw Unavailable("no Vulkan loader found: install libvulkan1, and your GPU's Vulkan "
                          "driver or mesa-vulkan-drivers");
    }
    const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                        .pApplicationName = "barrier-tool",
                                        .apiVersion = VK_API_VERSION_1_3};
    const VkDebugUtilsMessengerCreateInfoEXT messenger{
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT |
                           VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
        .pfnUserCallback = on_message,
        .pUserData = this};
    const char* const debug_utils = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
    VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                              .pApplicationInfo = &application};
    std::optional<LayerSettings> settings;
    if (validate) {
        has_old_layer_ = validation_layer_version() < VK_MAKE_API_VERSION(0, 1, 3, 280);
        settings.emplace(has_old_layer_);
        info.enabledLayerCount = 1;
        info.ppEnabledLayerNames = &validation_layer;
        info.enabledExtensionCount = 1;
        info.ppEnabledExtensionNames = &debug_utils;
    }
    const VkResult result = vkCreateInstance(&info, nullptr, &handle_);
    if (result == VK_ERROR_INCOMPATIBLE_DRIVER) {
        throw Unavailable(no_device);
    }
    check(result, validate ? "start with the validation layer" : "start");
    volkLoadInstance(handle_);
    if (validate) {
        destroy_messenger_ = vkDestroyDebugUtilsMessengerEXT;
        set_name_ = vkSetDebugUtilsObjectNameEXT;
        check(vkCreateDebugUtilsMessengerEXT(handle_, &messenger, nullptr, &messenger_),
              "listen to the validation layer");
    }
}

Instance::~Instance() {
    if (handle_ == VK_NULL_HANDLE) {
        return;
    }
    if (messenger_ != VK_NULL_HANDLE) {
        destroy_messenger_(handle_, messenger_, nullptr);
    }
    vkDestroyInstance(handle_, nullptr);
}

std::vector<PhysicalDevice> Instance::devices() const {
    const auto handles = enumerate<VkPhysicalDevice>(vkEnumeratePhysicalDevices, handle_);
    std::vector<PhysicalDevice> devices;
    for (const KindRow& kind : kind_rows) {
        for (VkPhysicalDevice handle : handles) {
            VkPhysicalDeviceProperties properties;
            vkGetPhysicalDeviceProperties(handle, &properties);
            if (properties.deviceType == kind.type) {
                devices.push_back({handle, describe(handle, properties)});
                devices.back().info.kind = kind.name;
            }
        }
    }
    if (devices.empty()) {
        throw Unavailable(no_device);
    }
    return devices;
}

PhysicalDevice Instance::choose(const std::string& name) const {
    std::vector<DeviceInfo> passed_over;
    for (const PhysicalDevice& device : devices()) {
        if (device.info.problem.empty() && is_named(device.info, name)) {
            return device;
        }
        passed_over.push_back(device.info);
    }
    throw_no_device("Vulkan", name, passed_over);
}

std::vector<ValidationMessage> Instance::messages() const {
    const std::lock_guard lock(mutex_);
    return messages_;
}

void Instance::label(VkDevice device, VkObjectType type, void* handle,
                     const std::string& name) const {
    if (set_name_ != nullptr) {
        const VkDebugUtilsObjectNameInfoEXT info{
            VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT, nullptr, type,
            reinterpret_cast<std::uint64_t>(handle), name.c_str()};
        set_name_(device, &info);
    }
}

VkBool32 Instance::on_message(VkDebugUtilsMessageSeverityFlagBitsEXT /*severity*/,
                              VkDebugUtilsMessageTypeFlagsEXT /*type*/,
                              const VkDebugUtilsMessengerCallbackDataEXT* data, void* instance) {
    auto& self = *static_cast<Instance*>(instance);
    const std::string id = data->pMessageIdName != nullptr ? data->pMessageIdName : "";
    // Writing to a location with no attachment is legal. Old layers warn of it in render pass
    // objects only, so the warning would be the replay's and not the program's.
    if (id.ends_with("OutputNotConsumed")) {
        return VK_FALSE;
    }
    // volk asks the device for one function of the instance, which is never called.
    if (id == "WARNING-vkGetDeviceProcAddr-device") {
        return VK_FALSE;
    }
    const std::lock_guard lock(self.mutex_);
    const auto seen = std::find_if(self.messages_.begin(), self.messages_.end(),
                                   [&](const ValidationMessage& other) { return other.id == id; });
    if (seen == self.messages_.end()) {
        self.messages_.push_back({id, data->pMessage != nullptr ? data->pMessage : ""});
    } else {
        ++seen->count;
    }
    return VK_FALSE;
}

} // namespace barrier::backends::vulkan
