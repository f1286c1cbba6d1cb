#include <bit>
#include <string>
#include <vector>

#include "tests/generated/player/player.h"

namespace generated {

Player::Player() {
    const std::vector<const char*> extensions = {VK_KHR_SURFACE_EXTENSION_NAME,
                                                 VK_EXT_HEADLESS_SURFACE_EXTENSION_NAME,
                                                 VK_EXT_DEBUG_UTILS_EXTENSION_NAME};
    const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                        .apiVersion = VK_API_VERSION_1_3};
    const VkInstanceCreateInfo instance_info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                             .pApplicationInfo = &application,
                                             .enabledExtensionCount = count(extensions),
                                             .ppEnabledExtensionNames = extensions.data()};
    must(vkCreateInstance(&instance_info, nullptr, &instance));
    std::uint32_t devices = 1;
    expect(vkEnumeratePhysicalDevices(instance, &devices, &physical) >= 0 && devices == 1,
           "there is a device");
    VkPhysicalDeviceVulkan13Features newer{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
        .synchronization2 = VK_TRUE};
    const VkPhysicalDeviceVulkan11Features older{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES,
        .pNext = &newer,
        .multiview = VK_TRUE};
    const VkPhysicalDeviceFeatures features{.fragmentStoresAndAtomics = VK_TRUE};
    const float priority = 1;
    const VkDeviceQueueCreateInfo queues{
        VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, 0, 1, &priority};
    const char* const swapchain = VK_KHR_SWAPCHAIN_EXTENSION_NAME;
    const VkDeviceCreateInfo device_info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                         .pNext = &older,
                                         .queueCreateInfoCount = 1,
                                         .pQueueCreateInfos = &queues,
                                         .enabledExtensionCount = 1,
                                         .ppEnabledExtensionNames = &swapchain,
                                         .pEnabledFeatures = &features};
    must(vkCreateDevice(physical, &device_info, nullptr, &device));
    vkGetDeviceQueue(device, 0, 0, &queue);
    const VkCommandPoolCreateInfo pool_info{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
    must(vkCreateCommandPool(device, &pool_info, nullptr, &pool));
    const VkSamplerCreateInfo sampler_info{VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO};
    must(vkCreateSampler(device, &sampler_info, nullptr, &sampler));
}

void Player::name(VkObjectType type, const void* handle, const std::string& text) const {
    const VkDebugUtilsObjectNameInfoEXT info{VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
                                             nullptr, type, reinterpret_cast<std::uint64_t>(handle),
                                             text.c_str()};
    must(reinterpret_cast<PFN_vkSetDebugUtilsObjectNameEXT>(
        vkGetInstanceProcAddr(instance, "vkSetDebugUtilsObjectNameEXT"))(device, &info));
}

VkDeviceMemory Player::allocate(const VkMemoryRequirements& needs) const {
    const VkMemoryAllocateInfo info{
        VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size,
        static_cast<std::uint32_t>(std::countr_zero(needs.memoryTypeBits))};
    VkDeviceMemory memory{};
    must(vkAllocateMemory(device, &info, nullptr, &memory));
    return memory;
}

void Player::make_buffer() {
    const std::string text = word();
    const VkBufferCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = number() * cell_bytes,
        .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                 VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                 VK_BUFFER_USAGE_VERTEX_BUFFER_BIT};
    VkBuffer& buffer = buffers[text];
    must(vkCreateBuffer(device, &info, nullptr, &buffer));
    name(VK_OBJECT_TYPE_BUFFER, buffer, text);
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(device, buffer, &needs);
    VkDeviceMemory memory = allocate(needs);
    must(vkBindBufferMemory(device, buffer, memory, 0));
    if (const bool is_mapped = number() != 0; is_mapped) {
        void* data = nullptr;
        must(vkMapMemory(device, memory, 0, VK_WHOLE_SIZE, 0, &data));
    }
}

void Player::make_image() {
    const std::string text = word();
    const std::uint32_t layers = number();
    const bool is_depth = number() != 0;
    Image& image = images[text];
    image.name = text;
    image.format = is_depth ? VK_FORMAT_D32_SFLOAT : VK_FORMAT_R8G8B8A8_UNORM;
    image.aspect = is_depth ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
    VkImageCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                           .imageType = VK_IMAGE_TYPE_2D,
                           .format = image.format,
                           .extent = {side, side, 1},
                           .mipLevels = 1,
                           .arrayLayers = layers,
                           .samples = VK_SAMPLE_COUNT_1_BIT,
                           .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                                    VK_IMAGE_USAGE_TRANSFER_DST_BIT | VK_IMAGE_USAGE_SAMPLED_BIT |
                                    VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT};
    if (is_depth) {
        info.usage |= VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT;
    } else {
        info.usage |= VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_STORAGE_BIT;
    }
    must(vkCreateImage(device, &info, nullptr, &image.handle));
    name(VK_OBJECT_TYPE_IMAGE, image.handle, text);
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(device, image.handle, &needs);
    must(vkBindImageMemory(device, image.handle, allocate(needs), 0));
}

void Player::make_swapchain() {
    const VkHeadlessSurfaceCreateInfoEXT headless{
        VK_STRUCTURE_TYPE_HEADLESS_SURFACE_CREATE_INFO_EXT};
    VkSurfaceKHR surface{};
    must(reinterpret_cast<PFN_vkCreateHeadlessSurfaceEXT>(vkGetInstanceProcAddr(
        instance, "vkCreateHeadlessSurfaceEXT"))(instance, &headless, nullptr, &surface));
    VkSurfaceCapabilitiesKHR offered;
    must(vkGetPhysicalDeviceSurfaceCapabilitiesKHR(physical, surface, &offered));
    const VkSwapchainCreateInfoKHR info{
        .sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
        .surface = surface,
        .minImageCount = offered.minImageCount,
        .imageFormat = VK_FORMAT_R8G8B8A8_UNORM,
        .imageExtent = whole_area.extent,
        .imageArrayLayers = 1,
        .imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT |
                      VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT,
        .preTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
        .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
        .presentMode = VK_PRESENT_MODE_FIFO_KHR};
    must(vkCreateSwapchainKHR(device, &info, nullptr, &swapchains[word()]));
}

VkImageView Player::view(const Image& image, std::uint32_t layer, std::uint32_t layers) const {
    const VkImageViewCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                     .image = image.handle,
                                     .viewType = layers > 1 ? VK_IMAGE_VIEW_TYPE_2D_ARRAY
                                                            : VK_IMAGE_VIEW_TYPE_2D,
                                     .format = image.format,
                                     .subresourceRange = {image.aspect, 0, 1, layer, layers}};
    VkImageView made{};
    must(vkCreateImageView(device, &info, nullptr, &made));
    name(VK_OBJECT_TYPE_IMAGE_VIEW, made, image.name);
    return made;
}

} // namespace generated
