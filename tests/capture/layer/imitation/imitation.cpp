// A layer to put below ours, which gives one lavapipe device what it lacks: three queue families,
// memory that is not coherent, swapchains without a window, and a driver that fails. It also takes
// away depths of 24 bits.
#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string_view>
#include <vector>

#include <vulkan/vk_layer.h>

namespace {

PFN_vkGetInstanceProcAddr next_instance_address;
PFN_vkGetDeviceProcAddr next_device_address;
PFN_vkGetPhysicalDeviceFormatProperties next_format_properties;
VkDevice the_device;
VkQueue real_queue;
bool is_lost;

#define NEXT(name) reinterpret_cast<PFN_##name>(next_device_address(the_device, #name))

template <class Link> Link* own_link(const void* chain, VkStructureType type) {
    auto* link = static_cast<Link*>(const_cast<void*>(chain));
    while (link->sType != type || link->function != VK_LAYER_LINK_INFO) {
        link = static_cast<Link*>(const_cast<void*>(link->pNext));
    }
    return link;
}

VkResult create_instance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks* allocator,
                         VkInstance* out) {
    auto* link = own_link<VkLayerInstanceCreateInfo>(info->pNext,
                                                     VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
    next_instance_address = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    const VkResult result = reinterpret_cast<PFN_vkCreateInstance>(
        next_instance_address(nullptr, "vkCreateInstance"))(info, allocator, out);
    next_format_properties = reinterpret_cast<PFN_vkGetPhysicalDeviceFormatProperties>(
        next_instance_address(*out, "vkGetPhysicalDeviceFormatProperties"));
    return result;
}

VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo* info,
                       const VkAllocationCallbacks* allocator, VkDevice* out) {
    auto* link =
        own_link<VkLayerDeviceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    const VkLayerDeviceLink next = *link->u.pLayerInfo;
    link->u.pLayerInfo = next.pNext;
    VkDeviceCreateInfo with_one_queue = *info;
    with_one_queue.queueCreateInfoCount = 1;
    const VkResult result = reinterpret_cast<PFN_vkCreateDevice>(next.pfnNextGetInstanceProcAddr(
        nullptr, "vkCreateDevice"))(physical, &with_one_queue, allocator, out);
    next_device_address = next.pfnNextGetDeviceProcAddr;
    the_device = *out;
    NEXT(vkGetDeviceQueue)(the_device, 0, 0, &real_queue);
    return result;
}

// ---- Queues: three handles for the one that there is --------------------------------------------

constexpr VkQueueFlags family_flags[] = {VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT,
                                         VK_QUEUE_COMPUTE_BIT, VK_QUEUE_TRANSFER_BIT};

void get_families(VkPhysicalDevice /*physical*/, uint32_t* count, VkQueueFamilyProperties* out) {
    *count = std::size(family_flags);
    for (uint32_t i = 0; out != nullptr && i < *count; ++i) {
        out[i] = {family_flags[i], 1, 64, {1, 1, 1}};
    }
}

void get_queue(VkDevice /*device*/, uint32_t family, uint32_t /*index*/, VkQueue* out) {
    static void* dispatch_slots[std::size(family_flags)];
    *out = reinterpret_cast<VkQueue>(&dispatch_slots[family]);
}

/// A scenario sets IMITATION_FAULT just before the submission that is to fail.
VkResult submit(VkQueue /*queue*/, uint32_t count, const VkSubmitInfo* infos, VkFence fence) {
    if (const char* fault = std::getenv("IMITATION_FAULT")) {
        if (std::string_view(fault) == "crash") {
            std::signal(SIGSEGV, SIG_DFL);
            std::raise(SIGSEGV);
        }
        is_lost = true;
        return VK_SUCCESS;
    }
    if (count == 0 && std::getenv("IMITATION_SHOWS_EMPTY_SUBMITS") != nullptr) {
        std::putchar('.');
    }
    return NEXT(vkQueueSubmit)(real_queue, count, infos, fence);
}

VkResult submit2(VkQueue /*queue*/, uint32_t count, const VkSubmitInfo2* infos, VkFence fence) {
    return NEXT(vkQueueSubmit2)(real_queue, count, infos, fence);
}

VkResult wait_for_fences(VkDevice device, uint32_t count, const VkFence* fences, VkBool32 all,
                         uint64_t timeout) {
    return is_lost ? VK_ERROR_DEVICE_LOST
                   : NEXT(vkWaitForFences)(device, count, fences, all, timeout);
}

// ---- Memory of type 1: the host gets a copy, which only flushes and invalidations keep up -------

struct CachedMemory {
    char* device_bytes;
    std::vector<char> host_bytes;
};
std::map<VkDeviceMemory, CachedMemory> cached;

void get_memory_types(VkPhysicalDevice /*physical*/, VkPhysicalDeviceMemoryProperties* out) {
    constexpr VkMemoryPropertyFlags visible = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT;
    *out = {2,
            {{visible | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT},
             {visible | VK_MEMORY_PROPERTY_HOST_CACHED_BIT}},
            1,
            {{1 << 30}}};
}

VkResult allocate(VkDevice device, const VkMemoryAllocateInfo* info,
                  const VkAllocationCallbacks* allocator, VkDeviceMemory* out) {
    VkMemoryAllocateInfo real = *info;
    real.memoryTypeIndex = 0;
    const VkResult result = NEXT(vkAllocateMemory)(device, &real, allocator, out);
    cached.erase(*out);
    if (info->memoryTypeIndex == 1) {
        void* bytes = nullptr;
        NEXT(vkMapMemory)(device, *out, 0, VK_WHOLE_SIZE, 0, &bytes);
        cached[*out] = {static_cast<char*>(bytes), std::vector<char>(info->allocationSize, 'x')};
    }
    return result;
}

VkResult map(VkDevice device, VkDeviceMemory memory, VkDeviceSize offset, VkDeviceSize size,
             VkMemoryMapFlags flags, void** out) {
    if (!cached.contains(memory)) {
        return NEXT(vkMapMemory)(device, memory, offset, size, flags, out);
    }
    *out = &cached[memory].host_bytes[offset];
    return VK_SUCCESS;
}

template <bool ToDevice>
VkResult synchronize(VkDevice /*device*/, uint32_t count, const VkMappedMemoryRange* ranges) {
    constexpr VkDeviceSize atom = 64;
    for (const VkMappedMemoryRange* range = ranges; range != ranges + count; ++range) {
        if (!cached.contains(range->memory)) {
            continue;
        }
        CachedMemory& memory = cached[range->memory];
        const VkDeviceSize rest = memory.host_bytes.size() - range->offset;
        const VkDeviceSize size = range->size == VK_WHOLE_SIZE ? rest : range->size;
        if (range->offset % atom != 0 || size > rest || (size % atom != 0 && size != rest)) {
            std::abort();
        }
        char* host = &memory.host_bytes[range->offset];
        char* device = memory.device_bytes + range->offset;
        std::memcpy(ToDevice ? device : host, ToDevice ? host : device, size);
    }
    return VK_SUCCESS;
}

// ---- Formats: no depth of 24 bits ---------------------------------------------------------------

bool is_hidden(VkFormat format) {
    return format == VK_FORMAT_D24_UNORM_S8_UINT || format == VK_FORMAT_X8_D24_UNORM_PACK32;
}

void get_format(VkPhysicalDevice physical, VkFormat format, VkFormatProperties* out) {
    next_format_properties(physical, is_hidden(format) ? VK_FORMAT_UNDEFINED : format, out);
}

VkResult create_image(VkDevice device, const VkImageCreateInfo* info,
                      const VkAllocationCallbacks* allocator, VkImage* out) {
    return is_hidden(info->format) ? VK_ERROR_FORMAT_NOT_SUPPORTED
                                   : NEXT(vkCreateImage)(device, info, allocator, out);
}

// ---- Swapchains: three ordinary images, which come back in no regular order ---------------------

struct Swapchain {
    VkImage images[3];
    unsigned acquired;
};

VkResult get_surface(VkPhysicalDevice /*physical*/, VkSurfaceKHR /*surface*/,
                     VkSurfaceCapabilitiesKHR* out) {
    *out = {.supportedUsageFlags =
                VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
    return VK_SUCCESS;
}

VkResult create_swapchain(VkDevice device, const VkSwapchainCreateInfoKHR* info,
                          const VkAllocationCallbacks* /*allocator*/, VkSwapchainKHR* out) {
    const VkImageCreateInfo like{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                 .imageType = VK_IMAGE_TYPE_2D,
                                 .format = info->imageFormat,
                                 .extent = {info->imageExtent.width, info->imageExtent.height, 1},
                                 .mipLevels = 1,
                                 .arrayLayers = 1,
                                 .samples = VK_SAMPLE_COUNT_1_BIT,
                                 .usage = info->imageUsage};
    auto* swapchain = new Swapchain{};
    for (VkImage& image : swapchain->images) {
        NEXT(vkCreateImage)(device, &like, nullptr, &image);
        const VkMemoryAllocateInfo ample{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, 1 << 20};
        VkDeviceMemory memory{};
        allocate(device, &ample, nullptr, &memory);
        NEXT(vkBindImageMemory)(device, image, memory, 0);
    }
    *out = reinterpret_cast<VkSwapchainKHR>(swapchain);
    return VK_SUCCESS;
}

void destroy_swapchain(VkDevice device, VkSwapchainKHR handle,
                       const VkAllocationCallbacks* /*allocator*/) {
    auto* swapchain = reinterpret_cast<Swapchain*>(handle);
    for (VkImage image : swapchain->images) {
        NEXT(vkDestroyImage)(device, image, nullptr);
    }
    delete swapchain;
}

VkResult get_images(VkDevice /*device*/, VkSwapchainKHR handle, uint32_t* count, VkImage* out) {
    *count = 3;
    if (out != nullptr) {
        std::copy_n(reinterpret_cast<Swapchain*>(handle)->images, 3, out);
    }
    return VK_SUCCESS;
}

VkResult acquire(VkDevice /*device*/, VkSwapchainKHR handle, uint64_t /*timeout*/,
                 VkSemaphore semaphore, VkFence fence, uint32_t* index) {
    constexpr uint32_t order[] = {0, 2, 1, 0, 1, 2, 1};
    *index = order[reinterpret_cast<Swapchain*>(handle)->acquired++ % std::size(order)];
    const VkSubmitInfo signal{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                              .signalSemaphoreCount = 1,
                              .pSignalSemaphores = &semaphore};
    return NEXT(vkQueueSubmit)(real_queue, 1, &signal, fence);
}

VkResult present(VkQueue /*queue*/, const VkPresentInfoKHR* info) {
    const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    const VkSubmitInfo wait{VK_STRUCTURE_TYPE_SUBMIT_INFO, nullptr, info->waitSemaphoreCount,
                            info->pWaitSemaphores, &stage};
    return NEXT(vkQueueSubmit)(real_queue, 1, &wait, VK_NULL_HANDLE);
}

PFN_vkVoidFunction device_address(VkDevice device, const char* name);

PFN_vkVoidFunction imitated(std::string_view name) {
    const auto any = [](auto function) { return reinterpret_cast<PFN_vkVoidFunction>(function); };
    const std::pair<std::string_view, PFN_vkVoidFunction> rows[] = {
        {"vkCreateInstance", any(create_instance)},
        {"vkCreateDevice", any(create_device)},
        {"vkGetDeviceProcAddr", any(device_address)},
        {"vkGetPhysicalDeviceQueueFamilyProperties", any(get_families)},
        {"vkGetDeviceQueue", any(get_queue)},
        {"vkQueueSubmit", any(submit)},
        {"vkQueueSubmit2", any(submit2)},
        {"vkWaitForFences", any(wait_for_fences)},
        {"vkGetPhysicalDeviceMemoryProperties", any(get_memory_types)},
        {"vkGetPhysicalDeviceFormatProperties", any(get_format)},
        {"vkCreateImage", any(create_image)},
        {"vkAllocateMemory", any(allocate)},
        {"vkMapMemory", any(map)},
        {"vkFlushMappedMemoryRanges", any(synchronize<true>)},
        {"vkInvalidateMappedMemoryRanges", any(synchronize<false>)},
        {"vkGetPhysicalDeviceSurfaceCapabilitiesKHR", any(get_surface)},
        {"vkCreateSwapchainKHR", any(create_swapchain)},
        {"vkDestroySwapchainKHR", any(destroy_swapchain)},
        {"vkGetSwapchainImagesKHR", any(get_images)},
        {"vkAcquireNextImageKHR", any(acquire)},
        {"vkQueuePresentKHR", any(present)}};
    for (const auto& [hooked, function] : rows) {
        if (hooked == name) {
            return function;
        }
    }
    return nullptr;
}

PFN_vkVoidFunction device_address(VkDevice device, const char* name) {
    return imitated(name) != nullptr ? imitated(name) : next_device_address(device, name);
}

PFN_vkVoidFunction instance_address(VkInstance instance, const char* name) {
    return imitated(name) != nullptr ? imitated(name) : next_instance_address(instance, name);
}

} // namespace

extern "C" [[gnu::visibility("default")]] VkResult
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface* negotiation) {
    negotiation->loaderLayerInterfaceVersion = 2;
    negotiation->pfnGetInstanceProcAddr = instance_address;
    negotiation->pfnGetDeviceProcAddr = device_address;
    return VK_SUCCESS;
}
