// The layer's place in the loader's chains: instances, devices and the lookup of entry points.
#include <algorithm>
#include <atomic>
#include <cstring>
#include <map>
#include <shared_mutex>
#include <thread>

#include <vulkan/vk_layer.h>

#include "capture/common/variables.h"
#include "capture/layer/hiding.h"
#include "capture/layer/state/capture.h"
#include "capture/layer/state/device.h"
#include "format/file/driver_id.h"
#include "platform/module.h"
#include "platform/system.h"

namespace barrier::layer {
namespace {

struct Instance {
    VkInstance handle{};
    PFN_vkGetInstanceProcAddr next_address{};
    Settings settings = Settings::from_environment();
    std::uint32_t api_version = 0;
    /// The next layer's version of each entry point that we hook. They are looked up at once,
    /// because the loader answers later lookups from the top of the chain.
    std::map<std::string_view, PFN_vkVoidFunction> next_functions;
    std::mutex mutex;
    std::map<VkPhysicalDevice, HiddenNames> hidden;

    template <class F> F next(std::string_view name) const {
        return reinterpret_cast<F>(next_functions.at(name));
    }

    template <class F> void hide(VkPhysicalDevice physical, F&& edit) {
        if (settings.hide) {
            const std::lock_guard lock(mutex);
            HiddenNames names;
            edit(names);
            std::string lines;
            for (const std::string& name : names) {
                lines += hidden[physical].insert(name).second ? name + '\n' : "";
            }
            if (!lines.empty()) {
                settings.tell_launcher(hidden_file, lines);
            }
        }
    }
};

/// Dispatchable handles begin with the loader's table, which children share with their parent.
template <class T> struct ByDispatchKey {
    static const void* key(const void* handle) { return *static_cast<const void* const*>(handle); }

    T& get(const void* handle) {
        // Every command comes through here, so the usual case takes no lock.
        thread_local Found last;
        if (const std::uint64_t now = changes; last.key != key(handle) || last.changes != now) {
            const std::shared_lock lock(mutex);
            last = {key(handle), owners.at(key(handle)).get(), now};
        }
        return *last.owner;
    }

    void add(const void* handle, std::unique_ptr<T> owner) {
        const std::lock_guard lock(mutex);
        owners[key(handle)] = std::move(owner);
        ++changes;
    }

    std::unique_ptr<T> take(const void* handle) {
        const std::lock_guard lock(mutex);
        return std::move(owners.extract(key(handle)).mapped());
    }

    struct Found {
        const void* key = nullptr;
        T* owner = nullptr;
        std::uint64_t changes = 0;
    };

    /// A new owner may get the key of one that is gone.
    std::atomic<std::uint64_t> changes;
    std::shared_mutex mutex;
    std::map<const void*, std::unique_ptr<T>> owners;
};

// Never destroyed: a program may still call Vulkan from its own exit handlers.
auto& all_instances = *new ByDispatchKey<Instance>;
auto& all_devices = *new ByDispatchKey<Device>;

template <class Link> Link* take_link(const void* chain, VkStructureType type) {
    auto* link = static_cast<Link*>(const_cast<void*>(chain));
    while (link->sType != type || link->function != VK_LAYER_LINK_INFO) {
        link = static_cast<Link*>(const_cast<void*>(link->pNext));
    }
    return link;
}

void end_recording(Device& device) noexcept {
    record_call(device, {}, [](Capture& capture) { capture.finish(); });
}

/// For the devices that the program never destroyed.
void end_recordings() {
    const std::shared_lock lock(all_devices.mutex, std::try_to_lock);
    if (!lock) {
        return;
    }
    for (const auto& [key, device] : all_devices.owners) {
        // A signal handler may call exit() while its own thread holds the lock.
        for (int attempt = 0; attempt < 1000; ++attempt) {
            if (device->mutex.try_lock()) {
                const bool ours =
                    device->capture && device->capture->process == platform::own_process();
                device->mutex.unlock();
                if (ours) {
                    end_recording(*device);
                }
                break;
            }
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
        }
    }
}
BARRIER_CALL_AT_EXIT(end_recordings)

VKAPI_ATTR void VKAPI_CALL get_features(VkPhysicalDevice physical, VkPhysicalDeviceFeatures* out) {
    Instance& instance = all_instances.get(physical);
    VkPhysicalDeviceFeatures2 chain{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
    instance.next<PFN_vkGetPhysicalDeviceFeatures>("vkGetPhysicalDeviceFeatures")(physical,
                                                                                  &chain.features);
    instance.hide(physical, [&](HiddenNames& hidden) { hide_features(chain, hidden); });
    *out = chain.features;
}

template <bool Khr>
VKAPI_ATTR void VKAPI_CALL get_features2(VkPhysicalDevice physical,
                                         VkPhysicalDeviceFeatures2* out) {
    Instance& instance = all_instances.get(physical);
    instance.next<PFN_vkGetPhysicalDeviceFeatures2>(
        Khr ? "vkGetPhysicalDeviceFeatures2KHR" : "vkGetPhysicalDeviceFeatures2")(physical, out);
    instance.hide(physical, [&](HiddenNames& hidden) { hide_features(*out, hidden); });
    add_own_features(*out);
}

VKAPI_ATTR void VKAPI_CALL get_properties(VkPhysicalDevice physical,
                                          VkPhysicalDeviceProperties* out) {
    Instance& instance = all_instances.get(physical);
    instance.next<PFN_vkGetPhysicalDeviceProperties>("vkGetPhysicalDeviceProperties")(physical,
                                                                                      out);
    instance.hide(physical, [&](HiddenNames& hidden) { hide_properties(*out, nullptr, hidden); });
}

template <bool Khr>
VKAPI_ATTR void VKAPI_CALL get_properties2(VkPhysicalDevice physical,
                                           VkPhysicalDeviceProperties2* out) {
    Instance& instance = all_instances.get(physical);
    instance.next<PFN_vkGetPhysicalDeviceProperties2>(
        Khr ? "vkGetPhysicalDeviceProperties2KHR" : "vkGetPhysicalDeviceProperties2")(physical,
                                                                                      out);
    instance.hide(physical, [&](HiddenNames& hidden) {
        hide_properties(out->properties, out->pNext, hidden);
    });
}

VKAPI_ATTR void VKAPI_CALL get_memory(VkPhysicalDevice physical,
                                      VkPhysicalDeviceMemoryProperties* out) {
    Instance& instance = all_instances.get(physical);
    instance.next<PFN_vkGetPhysicalDeviceMemoryProperties>("vkGetPhysicalDeviceMemoryProperties")(
        physical, out);
    instance.hide(physical, [&](HiddenNames& hidden) { hide_slow_mappings(*out, hidden); });
}

template <bool Khr>
VKAPI_ATTR void VKAPI_CALL get_memory2(VkPhysicalDevice physical,
                                       VkPhysicalDeviceMemoryProperties2* out) {
    Instance& instance = all_instances.get(physical);
    instance.next<PFN_vkGetPhysicalDeviceMemoryProperties2>(
        Khr ? "vkGetPhysicalDeviceMemoryProperties2KHR"
            : "vkGetPhysicalDeviceMemoryProperties2")(physical, out);
    instance.hide(physical,
                  [&](HiddenNames& hidden) { hide_slow_mappings(out->memoryProperties, hidden); });
}

VKAPI_ATTR void VKAPI_CALL get_families(VkPhysicalDevice physical, std::uint32_t* count,
                                        VkQueueFamilyProperties* out) {
    const Instance& instance = all_instances.get(physical);
    instance.next<PFN_vkGetPhysicalDeviceQueueFamilyProperties>(
        "vkGetPhysicalDeviceQueueFamilyProperties")(physical, count, out);
    if (out != nullptr && instance.settings.hide) {
        std::for_each(out, out + *count, hide_queue_abilities);
    }
}

template <bool Khr>
VKAPI_ATTR void VKAPI_CALL get_families2(VkPhysicalDevice physical, std::uint32_t* count,
                                         VkQueueFamilyProperties2* out) {
    const Instance& instance = all_instances.get(physical);
    instance.next<PFN_vkGetPhysicalDeviceQueueFamilyProperties2>(
        Khr ? "vkGetPhysicalDeviceQueueFamilyProperties2KHR"
            : "vkGetPhysicalDeviceQueueFamilyProperties2")(physical, count, out);
    for (std::uint32_t i = 0; out != nullptr && instance.settings.hide && i < *count; ++i) {
        hide_queue_abilities(out[i].queueFamilyProperties);
    }
}

VKAPI_ATTR VkResult VKAPI_CALL get_extensions(VkPhysicalDevice physical, const char* layer,
                                              std::uint32_t* count, VkExtensionProperties* out) {
    Instance& instance = all_instances.get(physical);
    const auto next = instance.next<PFN_vkEnumerateDeviceExtensionProperties>(
        "vkEnumerateDeviceExtensionProperties");
    if (layer != nullptr && *layer != '\0') {
        return next(physical, layer, count, out);
    }
    std::uint32_t total = 0;
    if (const VkResult result = next(physical, nullptr, &total, nullptr); result < 0) {
        return result;
    }
    std::vector<VkExtensionProperties> all(total);
    if (const VkResult result = next(physical, nullptr, &total, all.data()); result < 0) {
        return result;
    }
    all.resize(total);
    instance.hide(physical, [&](HiddenNames& hidden) { hide_extensions(all, hidden); });
    add_own_extensions(all);
    total = all.size();
    *count = out == nullptr ? total : std::min(*count, total);
    if (out != nullptr) {
        std::copy_n(all.begin(), *count, out);
    }
    return *count < total ? VK_INCOMPLETE : VK_SUCCESS;
}

VkPhysicalDeviceDescriptorBufferPropertiesEXT descriptor_sizes(const Instance& instance,
                                                               VkPhysicalDevice physical) {
    VkPhysicalDeviceDescriptorBufferPropertiesEXT sizes{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_BUFFER_PROPERTIES_EXT};
    VkPhysicalDeviceProperties2 head{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &sizes};
    using Ask = PFN_vkGetPhysicalDeviceProperties2;
    either(instance.next<Ask>("vkGetPhysicalDeviceProperties2KHR"),
           instance.next<Ask>("vkGetPhysicalDeviceProperties2"))(physical, &head);
    return sizes;
}

void start_recording(Device& device, Instance& instance, VkPhysicalDevice physical,
                     const VkDeviceCreateInfo& create) {
    VkPhysicalDeviceProperties properties;
    get_properties(physical, &properties);
    device.physical = physical;
    device.surface_capabilities = instance.next<PFN_vkGetPhysicalDeviceSurfaceCapabilitiesKHR>(
        "vkGetPhysicalDeviceSurfaceCapabilitiesKHR");
    device.atom_size = properties.limits.nonCoherentAtomSize;
    get_memory(physical, &device.memory_properties);
    // Asked only so that the trace lists what is hidden, whether or not the program asked.
    VkPhysicalDeviceFeatures features;
    get_features(physical, &features);
    std::uint32_t count = 0;
    get_extensions(physical, nullptr, &count, nullptr);

    TraceInfo info{
        .producer = "barrier-tool layer " BARRIER_VERSION,
        .program = platform::program_name(),
        .device = properties.deviceName,
        .features = enabled_features(create),
        .extensions = {create.ppEnabledExtensionNames,
                       create.ppEnabledExtensionNames + create.enabledExtensionCount},
        .contents = instance.settings.contents,
        .driver_id = driver_id(properties.driverVersion, properties.pipelineCacheUUID),
    };
    {
        const std::lock_guard lock(instance.mutex);
        info.hidden.assign(instance.hidden[physical].begin(), instance.hidden[physical].end());
    }
    device.is_waiting = instance.settings.starts_late();
    device.fetches_contents = device.is_waiting && instance.settings.contents;
    device.capture = std::make_unique<Capture>(device, instance.settings, info);
    get_families(physical, &count, nullptr);
    device.capture->families.resize(count);
    get_families(physical, &count, device.capture->families.data());

    for (const std::string& extension : info.extensions) {
        if (extension == VK_EXT_DESCRIPTOR_BUFFER_EXTENSION_NAME) {
            learn_descriptor_sizes(*device.capture, descriptor_sizes(instance, physical),
                                   std::ranges::count(info.features, "robustBufferAccess") != 0);
        }
        device.capture->has_hidden_extensions |= is_hidden_extension(extension);
        if (acts_unnoticed(extension)) {
            device.capture->unsupported(extension);
        }
    }
    HiddenNames versions;
    std::uint32_t used_version = std::min(properties.apiVersion, instance.api_version);
    hide_version(used_version, versions);
    for (const std::string& version : versions) {
        device.capture->unsupported(version);
    }
}

VKAPI_ATTR VkResult VKAPI_CALL create_device(VkPhysicalDevice physical,
                                             const VkDeviceCreateInfo* info,
                                             const VkAllocationCallbacks* allocator,
                                             VkDevice* out) {
    Instance& instance = all_instances.get(physical);
    auto* link = take_link<VkLayerDeviceCreateInfo>(info->pNext,
                                                    VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    const VkLayerDeviceLink next = *link->u.pLayerInfo;
    link->u.pLayerInfo = next.pNext;
    const auto create = reinterpret_cast<PFN_vkCreateDevice>(
        next.pfnNextGetInstanceProcAddr(instance.handle, "vkCreateDevice"));
    if (const VkResult result = create(physical, info, allocator, out); result != VK_SUCCESS) {
        return result;
    }
    auto device = std::make_unique<Device>();
    device->handle = *out;
    for (const EntryPoint& entry : device_entry_points()) {
        const PFN_vkVoidFunction function = next.pfnNextGetDeviceProcAddr(*out, entry.name);
        std::memcpy(reinterpret_cast<char*>(&device->next) + entry.table_offset, &function,
                    sizeof function);
    }
    device->next.GetDeviceProcAddr = next.pfnNextGetDeviceProcAddr;
    try {
        start_recording(*device, instance, physical, *info);
    } catch (...) {
        device->give_up();
    }
    all_devices.add(*out, std::move(device));
    return VK_SUCCESS;
}

VKAPI_ATTR void VKAPI_CALL destroy_instance(VkInstance handle,
                                            const VkAllocationCallbacks* allocator) {
    if (handle != VK_NULL_HANDLE) {
        all_instances.take(handle)->next<PFN_vkDestroyInstance>("vkDestroyInstance")(handle,
                                                                                     allocator);
    }
}

template <class F> PFN_vkVoidFunction untyped(F function) {
    return reinterpret_cast<PFN_vkVoidFunction>(function);
}

const std::pair<const char*, PFN_vkVoidFunction> instance_entry_points[] = {
    {"vkCreateDevice", untyped(create_device)},
    {"vkDestroyInstance", untyped(destroy_instance)},
    {"vkEnumerateDeviceExtensionProperties", untyped(get_extensions)},
    {"vkGetPhysicalDeviceFeatures", untyped(get_features)},
    {"vkGetPhysicalDeviceFeatures2", untyped(get_features2<false>)},
    {"vkGetPhysicalDeviceFeatures2KHR", untyped(get_features2<true>)},
    {"vkGetPhysicalDeviceMemoryProperties", untyped(get_memory)},
    {"vkGetPhysicalDeviceMemoryProperties2", untyped(get_memory2<false>)},
    {"vkGetPhysicalDeviceMemoryProperties2KHR", untyped(get_memory2<true>)},
    {"vkGetPhysicalDeviceProperties", untyped(get_properties)},
    {"vkGetPhysicalDeviceProperties2", untyped(get_properties2<false>)},
    {"vkGetPhysicalDeviceProperties2KHR", untyped(get_properties2<true>)},
    {"vkGetPhysicalDeviceQueueFamilyProperties", untyped(get_families)},
    {"vkGetPhysicalDeviceQueueFamilyProperties2", untyped(get_families2<false>)},
    {"vkGetPhysicalDeviceQueueFamilyProperties2KHR", untyped(get_families2<true>)},
    {"vkGetPhysicalDeviceSurfaceCapabilitiesKHR", nullptr},
};

VKAPI_ATTR VkResult VKAPI_CALL create_instance(const VkInstanceCreateInfo* info,
                                               const VkAllocationCallbacks* allocator,
                                               VkInstance* out) {
    auto* link = take_link<VkLayerInstanceCreateInfo>(
        info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
    auto instance = std::make_unique<Instance>();
    instance->next_address = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    const auto create =
        reinterpret_cast<PFN_vkCreateInstance>(instance->next_address(nullptr, "vkCreateInstance"));
    if (const VkResult result = create(info, allocator, out); result != VK_SUCCESS) {
        return result;
    }
    instance->handle = *out;
    if (info->pApplicationInfo != nullptr) {
        instance->api_version = info->pApplicationInfo->apiVersion;
    }
    for (const auto& [name, ours] : instance_entry_points) {
        instance->next_functions[name] = instance->next_address(*out, name);
    }
    all_instances.add(*out, std::move(instance));
    return VK_SUCCESS;
}

/// Ours in place of the next layer's, if both exist.
PFN_vkVoidFunction choose_device_function(std::string_view name, PFN_vkVoidFunction next) {
    const auto entries = device_entry_points();
    const auto found = std::partition_point(
        entries.begin(), entries.end(), [&](const EntryPoint& entry) { return entry.name < name; });
    const bool hooked = found != entries.end() && found->name == name && found->ours != nullptr;
    return hooked && next != nullptr ? found->ours : next;
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_instance_proc_addr(VkInstance handle,
                                                                const char* name) {
    const std::string_view wanted = name;
    if (wanted == "vkCreateInstance") {
        return untyped(create_instance);
    }
    if (wanted == "vkGetInstanceProcAddr") {
        return untyped(get_instance_proc_addr);
    }
    // Layers above ask for this one without an instance.
    if (wanted == "vkCreateDevice") {
        return untyped(create_device);
    }
    if (handle == VK_NULL_HANDLE) {
        return nullptr;
    }
    const PFN_vkVoidFunction next = all_instances.get(handle).next_address(handle, name);
    for (const auto& [hooked, ours] : instance_entry_points) {
        if (wanted == hooked && ours != nullptr && next != nullptr) {
            return ours;
        }
    }
    return choose_device_function(wanted, next);
}

} // namespace

Device& device_of(const void* handle) { return all_devices.get(handle); }

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_device_proc_addr(VkDevice device, const char* name) {
    return choose_device_function(name, device_of(device).next.GetDeviceProcAddr(device, name));
}

VKAPI_ATTR void VKAPI_CALL destroy_device(VkDevice handle, const VkAllocationCallbacks* allocator) {
    if (handle != VK_NULL_HANDLE) {
        const std::unique_ptr<Device> device = all_devices.take(handle);
        end_recording(*device);
        device->next.DestroyFence(handle, device->own_fence, nullptr);
        device->next.DestroyDevice(handle, allocator);
    }
}

} // namespace barrier::layer

extern "C" BARRIER_EXPORTED VKAPI_ATTR VkResult VKAPI_CALL
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface* negotiation) {
    if (negotiation->loaderLayerInterfaceVersion < 2) {
        return VK_ERROR_INITIALIZATION_FAILED;
    }
    negotiation->loaderLayerInterfaceVersion = 2;
    negotiation->pfnGetInstanceProcAddr = barrier::layer::get_instance_proc_addr;
    negotiation->pfnGetDeviceProcAddr = barrier::layer::get_device_proc_addr;
    negotiation->pfnGetPhysicalDeviceProcAddr = nullptr;
    return VK_SUCCESS;
}
