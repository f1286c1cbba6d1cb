// A Vulkan layer under which no submission finishes. With FAILING_DEVICE=lost the device is then
// lost; otherwise it hangs, and whatever waits for it without a time limit never returns.
#include <cstdint>
#include <cstdlib>
#include <string_view>

#include <unistd.h>

#include <vulkan/vk_layer.h>

namespace {

PFN_vkGetInstanceProcAddr next_instance_function;
PFN_vkGetDeviceProcAddr next_device_function;

VkResult wait_for(std::uint64_t nanoseconds) {
    const char* mode = std::getenv("FAILING_DEVICE");
    if (mode != nullptr && std::string_view(mode) == "lost") {
        return VK_ERROR_DEVICE_LOST;
    }
    if (nanoseconds != UINT64_MAX) {
        return VK_TIMEOUT;
    }
    while (true) {
        pause();
    }
}

VkResult submit(VkQueue, std::uint32_t, const VkSubmitInfo2*, VkFence) { return VK_SUCCESS; }
VkResult wait_for_fences(VkDevice, std::uint32_t, const VkFence*, VkBool32, std::uint64_t limit) {
    return wait_for(limit);
}
VkResult wait_until_idle() { return wait_for(UINT64_MAX); }

/// Finds this layer's link in the loader's chain, and takes it off.
template <class Info> auto* take_link(const void* chain, VkStructureType type) {
    auto* info = static_cast<Info*>(const_cast<void*>(chain));
    while (info->sType != type || info->function != VK_LAYER_LINK_INFO) {
        info = static_cast<Info*>(const_cast<void*>(info->pNext));
    }
    auto* link = info->u.pLayerInfo;
    info->u.pLayerInfo = link->pNext;
    return link;
}

VkResult create_instance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks* allocator,
                         VkInstance* instance) {
    next_instance_function = take_link<VkLayerInstanceCreateInfo>(
                                 info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO)
                                 ->pfnNextGetInstanceProcAddr;
    const auto next = next_instance_function(nullptr, "vkCreateInstance");
    return reinterpret_cast<PFN_vkCreateInstance>(next)(info, allocator, instance);
}

VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo* info,
                       const VkAllocationCallbacks* allocator, VkDevice* device) {
    const auto* link = take_link<VkLayerDeviceCreateInfo>(
        info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    next_device_function = link->pfnNextGetDeviceProcAddr;
    const auto next = link->pfnNextGetInstanceProcAddr(nullptr, "vkCreateDevice");
    return reinterpret_cast<PFN_vkCreateDevice>(next)(physical, info, allocator, device);
}

template <class F> PFN_vkVoidFunction untyped(F* function) {
    return reinterpret_cast<PFN_vkVoidFunction>(function);
}

PFN_vkVoidFunction device_function(VkDevice device, const char* text) {
    const std::string_view name = text;
    if (name.starts_with("vkQueueSubmit")) {
        return untyped(submit);
    }
    if (name.ends_with("WaitIdle") || name == "vkDestroyDevice") {
        return untyped(wait_until_idle);
    }
    return name == "vkWaitForFences" ? untyped(wait_for_fences)
                                     : next_device_function(device, text);
}

PFN_vkVoidFunction instance_function(VkInstance instance, const char* text) {
    const std::string_view name = text;
    if (name == "vkCreateInstance") {
        return untyped(create_instance);
    }
    return name == "vkCreateDevice" ? untyped(create_device)
                                    : next_instance_function(instance, text);
}

} // namespace

extern "C" [[gnu::visibility("default")]] VkResult
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface* pVersionStruct) {
    pVersionStruct->loaderLayerInterfaceVersion = 2;
    pVersionStruct->pfnGetInstanceProcAddr = instance_function;
    pVersionStruct->pfnGetDeviceProcAddr = device_function;
    return VK_SUCCESS;
}
