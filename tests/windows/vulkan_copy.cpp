// Fills a buffer and copies it, with no barrier between the two. Wine's vulkan-1.dll loads no
// layers, so given a layer's DLL, this program does what a loader would.
#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include <windows.h>

#define VK_NO_PROTOTYPES
#include <vulkan/vk_layer.h>

namespace {

PFN_vkGetInstanceProcAddr get_address;
VkInstance instance;

template <class F> F exported(HMODULE library, const char* name) {
    return reinterpret_cast<F>(reinterpret_cast<void*>(GetProcAddress(library, name)));
}

#define VK(name) reinterpret_cast<PFN_vk##name>(get_address(instance, "vk" #name))

void must(bool holds) {
    if (!holds) {
        std::fputs("a call failed\n", stderr);
        std::exit(1);
    }
}

VkDevice create_device(const char* layer) {
    const HMODULE driver = LoadLibraryA("vulkan-1.dll");
    get_address = exported<PFN_vkGetInstanceProcAddr>(driver, "vkGetInstanceProcAddr");
    VkLayerInstanceLink below_instance{nullptr, get_address};
    VkLayerDeviceLink below_device{
        nullptr, get_address, exported<PFN_vkGetDeviceProcAddr>(driver, "vkGetDeviceProcAddr")};
    if (layer != nullptr) {
        VkNegotiateLayerInterface terms{LAYER_NEGOTIATE_INTERFACE_STRUCT, nullptr, 2};
        const auto negotiate = exported<PFN_vkNegotiateLoaderLayerInterfaceVersion>(
            LoadLibraryA(layer), "vkNegotiateLoaderLayerInterfaceVersion");
        must(negotiate != nullptr && negotiate(&terms) == VK_SUCCESS);
        get_address = terms.pfnGetInstanceProcAddr;
    }

    VkLayerInstanceCreateInfo instance_link{VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO};
    instance_link.u.pLayerInfo = &below_instance;
    const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                        .apiVersion = VK_API_VERSION_1_3};
    const VkInstanceCreateInfo instance_info{VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                             layer != nullptr ? &instance_link : nullptr, 0,
                                             &application};
    must(VK(CreateInstance)(&instance_info, nullptr, &instance) == VK_SUCCESS);
    std::uint32_t count = 1;
    VkPhysicalDevice physical{};
    must(VK(EnumeratePhysicalDevices)(instance, &count, &physical) >= 0);

    VkLayerDeviceCreateInfo device_link{VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO};
    device_link.u.pLayerInfo = &below_device;
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue{
        VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, 0, 1, &priority};
    const VkDeviceCreateInfo device_info{VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                         layer != nullptr ? &device_link : nullptr, 0, 1, &queue};
    VkDevice device{};
    must(VK(CreateDevice)(physical, &device_info, nullptr, &device) == VK_SUCCESS);
    return device;
}

} // namespace

int main(int count, char** words) {
    VkDevice device = create_device(count > 1 ? words[1] : nullptr);
    const VkMemoryAllocateInfo size{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, 4096};
    const VkBufferCreateInfo description{VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, nullptr, 0, 64,
                                         VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                             VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    VkBuffer buffers[2]{};
    VkDeviceMemory memory{};
    for (VkBuffer& buffer : buffers) {
        VK(CreateBuffer)(device, &description, nullptr, &buffer);
        VK(AllocateMemory)(device, &size, nullptr, &memory);
        VK(BindBufferMemory)(device, buffer, memory, 0);
    }
    void* result = nullptr;
    must(VK(MapMemory)(device, memory, 0, 64, 0, &result) == VK_SUCCESS);

    const VkCommandPoolCreateInfo pool_info{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
    VkCommandBufferAllocateInfo one{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                    .commandBufferCount = 1};
    VK(CreateCommandPool)(device, &pool_info, nullptr, &one.commandPool);
    VkCommandBuffer commands{};
    VK(AllocateCommandBuffers)(device, &one, &commands);
    const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    const VkBufferCopy region{0, 0, 64};
    const VkMemoryBarrier to_host{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
                                  VK_ACCESS_TRANSFER_WRITE_BIT, VK_ACCESS_HOST_READ_BIT};
    VK(BeginCommandBuffer)(commands, &begin);
    VK(CmdFillBuffer)(commands, buffers[0], 0, 64, 7);
    VK(CmdCopyBuffer)(commands, buffers[0], buffers[1], 1, &region); // races
    const auto barrier = VK(CmdPipelineBarrier);
    barrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &to_host, 0,
            nullptr, 0, nullptr);
    VK(EndCommandBuffer)(commands);

    VkQueue queue{};
    VK(GetDeviceQueue)(device, 0, 0, &queue);
    const VkSubmitInfo submit{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                              .commandBufferCount = 1,
                              .pCommandBuffers = &commands};
    VK(QueueSubmit)(queue, 1, &submit, VK_NULL_HANDLE);
    VK(QueueWaitIdle)(queue);
    must(*static_cast<const int*>(result) == 7);
}
