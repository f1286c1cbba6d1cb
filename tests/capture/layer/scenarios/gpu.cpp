#include "tests/capture/layer/scenarios/gpu.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>

namespace scenarios {

void expect(bool condition, const char* what) {
    if (!condition) {
        std::fprintf(stderr, "expected that %s\n", what);
        std::exit(1);
    }
}

namespace {

/// The shape that all structures of features share.
struct FeatureLink {
    VkStructureType type;
    void* next;
    VkBool32 values[64];
};

const std::map<std::string_view, VkStructureType> feature_types = {
    {VK_EXT_CONDITIONAL_RENDERING_EXTENSION_NAME,
     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_CONDITIONAL_RENDERING_FEATURES_EXT},
    {VK_EXT_GRAPHICS_PIPELINE_LIBRARY_EXTENSION_NAME,
     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT},
    {VK_EXT_DESCRIPTOR_BUFFER_EXTENSION_NAME,
     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_BUFFER_FEATURES_EXT},
    {VK_EXT_MUTABLE_DESCRIPTOR_TYPE_EXTENSION_NAME,
     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MUTABLE_DESCRIPTOR_TYPE_FEATURES_EXT},
    {VK_KHR_FRAGMENT_SHADING_RATE_EXTENSION_NAME,
     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FRAGMENT_SHADING_RATE_FEATURES_KHR},
    {VK_EXT_MESH_SHADER_EXTENSION_NAME, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT},
    {VK_EXT_MULTI_DRAW_EXTENSION_NAME, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MULTI_DRAW_FEATURES_EXT},
    {VK_EXT_TRANSFORM_FEEDBACK_EXTENSION_NAME,
     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TRANSFORM_FEEDBACK_FEATURES_EXT},
#ifdef VK_VERSION_1_4
    {version_1_4, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_4_FEATURES},
    {VK_EXT_FRAME_BOUNDARY_EXTENSION_NAME,
     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FRAME_BOUNDARY_FEATURES_EXT},
    {VK_EXT_SHADER_OBJECT_EXTENSION_NAME,
     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_OBJECT_FEATURES_EXT},
    {VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME,
     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_KHR},
#endif
#ifdef VK_KHR_maintenance9
    {VK_KHR_MAINTENANCE_9_EXTENSION_NAME,
     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_9_FEATURES_KHR},
#endif
};

VkInstance new_instance(std::uint32_t minor_version) {
    const char* const names[] = {VK_KHR_SURFACE_EXTENSION_NAME, VK_EXT_DEBUG_UTILS_EXTENSION_NAME};
    const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                        .apiVersion = VK_MAKE_API_VERSION(0, 1, minor_version, 0)};
    const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                    .pApplicationInfo = &application,
                                    .enabledExtensionCount = 2,
                                    .ppEnabledExtensionNames = names};
    VkInstance instance{};
    must(vkCreateInstance(&info, nullptr, &instance));
    return instance;
}

} // namespace

Gpu::Gpu(Extensions extensions) {
    const Extensions wanted = extensions;
    instance = new_instance(std::erase(extensions, std::string_view(version_1_4)) != 0 ? 4 : 3);
    std::uint32_t count = 1;
    expect(vkEnumeratePhysicalDevices(instance, &count, &physical) >= 0 && count == 1,
           "there is a device");
    VkPhysicalDeviceVulkan13Features newest{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES};
    VkPhysicalDeviceVulkan12Features newer{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .pNext = &newest};
    VkPhysicalDeviceVulkan11Features older{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, .pNext = &newer};
    VkPhysicalDeviceFeatures2 features{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                       .pNext = &older};
    VkPhysicalDeviceRayQueryFeaturesKHR queries{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_QUERY_FEATURES_KHR};
    VkPhysicalDeviceRayTracingPipelineFeaturesKHR rays{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_FEATURES_KHR, &queries};
    VkPhysicalDeviceAccelerationStructureFeaturesKHR structures{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_FEATURES_KHR, &rays};
    std::deque<FeatureLink> links;
    for (const std::string_view name : wanted) {
        if (const auto found = feature_types.find(name); found != feature_types.end()) {
            features.pNext = &links.emplace_back(FeatureLink{found->second, features.pNext});
        }
        if (name == VK_EXT_CONDITIONAL_RENDERING_EXTENSION_NAME) {
            modern_usage = VK_BUFFER_USAGE_CONDITIONAL_RENDERING_BIT_EXT;
        } else if (name == VK_EXT_TRANSFORM_FEEDBACK_EXTENSION_NAME) {
            modern_usage = VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_BUFFER_BIT_EXT |
                           VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_COUNTER_BUFFER_BIT_EXT;
        } else if (name == VK_EXT_DESCRIPTOR_BUFFER_EXTENSION_NAME) {
            modern_usage = VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT |
                           VK_BUFFER_USAGE_RESOURCE_DESCRIPTOR_BUFFER_BIT_EXT;
        } else if (name == VK_KHR_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME) {
            modern_usage = VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
        } else if (name == VK_KHR_ACCELERATION_STRUCTURE_EXTENSION_NAME) {
            newest.pNext = &structures;
            modern_usage = VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT |
                           VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR |
                           VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR |
                           VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR;
        }
    }
    vkGetPhysicalDeviceFeatures2(physical, &features);
    const float priority = 1;
    vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, nullptr);
    std::vector<VkDeviceQueueCreateInfo> queues(count);
    for (std::uint32_t i = 0; i < count; ++i) {
        queues[i] = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, i, 1, &priority};
    }
    const VkDeviceCreateInfo device_info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                         .pNext = &features,
                                         .queueCreateInfoCount = count,
                                         .pQueueCreateInfos = queues.data(),
                                         .enabledExtensionCount =
                                             static_cast<std::uint32_t>(extensions.size()),
                                         .ppEnabledExtensionNames = extensions.data()};
    must(vkCreateDevice(physical, &device_info, nullptr, &device));
    vkGetDeviceQueue(device, 0, 0, &queue);
}

Gpu Gpu::with_queue_of(std::uint32_t other_family) const {
    Gpu other = *this;
    other.family = other_family;
    vkGetDeviceQueue(device, other_family, 0, &other.queue);
    return other;
}

VkDeviceMemory Gpu::allocate(VkDeviceSize size, VkMemoryPropertyFlags kind,
                             std::uint32_t allowed_types) const {
    VkPhysicalDeviceMemoryProperties properties;
    vkGetPhysicalDeviceMemoryProperties(physical, &properties);
    const VkMemoryAllocateFlagsInfo addressed{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, nullptr,
                                              VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkMemoryAllocateInfo info{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                              .pNext = has_addresses() ? &addressed : nullptr,
                              .allocationSize = size};
    while ((properties.memoryTypes[info.memoryTypeIndex].propertyFlags & kind) != kind ||
           (allowed_types >> info.memoryTypeIndex & 1) == 0) {
        expect(++info.memoryTypeIndex < properties.memoryTypeCount, "a memory type fits");
    }
    VkDeviceMemory memory{};
    must(vkAllocateMemory(device, &info, nullptr, &memory));
    return memory;
}

std::uint32_t* Gpu::map(VkDeviceMemory memory) const {
    void* data = nullptr;
    must(vkMapMemory(device, memory, 0, VK_WHOLE_SIZE, 0, &data));
    return static_cast<std::uint32_t*>(data);
}

Buffer Gpu::buffer_in(VkDeviceMemory memory, VkDeviceSize offset, VkDeviceSize size) const {
    const VkBufferCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = size,
        .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                 VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT |
                 VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | VK_BUFFER_USAGE_INDEX_BUFFER_BIT |
                 modern_usage};
    Buffer made{.memory = memory};
    must(vkCreateBuffer(device, &info, nullptr, &made.handle));
    must(vkBindBufferMemory(device, made.handle, memory, offset));
    const VkBufferDeviceAddressInfo which{VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr,
                                          made.handle};
    made.address = has_addresses() ? vkGetBufferDeviceAddress(device, &which) : 0;
    return made;
}

Buffer Gpu::buffer() const {
    Buffer made = buffer_in(allocate(buffer_bytes), 0);
    made.words = map(made.memory);
    std::memset(made.words, 0, buffer_bytes);
    return made;
}

Image Gpu::image(VkImageTiling tiling, std::uint32_t layers, VkImageUsageFlags usage,
                 VkFormat format) const {
    const bool linear = tiling == VK_IMAGE_TILING_LINEAR;
    VkImageCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .imageType = VK_IMAGE_TYPE_2D,
        .format = format,
        .extent = {image_size, image_size, 1},
        .mipLevels = 1,
        .arrayLayers = layers,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .tiling = tiling,
        .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT,
        .queueFamilyIndexCount = 3,
        .pQueueFamilyIndices = leaves_garbage ? garbage<std::uint32_t>() : nullptr,
        .initialLayout = linear ? VK_IMAGE_LAYOUT_PREINITIALIZED : VK_IMAGE_LAYOUT_UNDEFINED};
    info.usage |= linear ? VkImageUsageFlags{VK_IMAGE_USAGE_SAMPLED_BIT} : usage;
    Image made{};
    must(vkCreateImage(device, &info, nullptr, &made.handle));
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(device, made.handle, &needs);
    made.memory = allocate(needs.size, linear ? VK_MEMORY_PROPERTY_HOST_COHERENT_BIT : 0,
                           needs.memoryTypeBits);
    must(vkBindImageMemory(device, made.handle, made.memory, 0));
    const VkImageViewCreateInfo view{
        .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
        .image = made.handle,
        .viewType = layers > 1 ? VK_IMAGE_VIEW_TYPE_2D_ARRAY : VK_IMAGE_VIEW_TYPE_2D,
        .format = format,
        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, layers}};
    must(vkCreateImageView(device, &view, nullptr, &made.view));
    return made;
}

VkSemaphore Gpu::semaphore() const {
    const VkSemaphoreCreateInfo info{VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
    VkSemaphore made{};
    must(vkCreateSemaphore(device, &info, nullptr, &made));
    return made;
}

VkSemaphore Gpu::timeline() const {
    const VkSemaphoreTypeCreateInfo type{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                         .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
    const VkSemaphoreCreateInfo info{VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type};
    VkSemaphore semaphore{};
    must(vkCreateSemaphore(device, &info, nullptr, &semaphore));
    return semaphore;
}

VkCommandBuffer Gpu::record(const Record& commands, bool secondary) const {
    const VkCommandPoolCreateInfo pool{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
                                       VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT, family};
    VkCommandBufferAllocateInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                     .level = secondary ? VK_COMMAND_BUFFER_LEVEL_SECONDARY
                                                        : VK_COMMAND_BUFFER_LEVEL_PRIMARY,
                                     .commandBufferCount = 1};
    must(vkCreateCommandPool(device, &pool, nullptr, &info.commandPool));
    VkCommandBuffer handle{};
    must(vkAllocateCommandBuffers(device, &info, &handle));
    const VkCommandBufferInheritanceInfo inherited{
        VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO};
    const VkCommandBufferBeginInfo begin{
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
        .pInheritanceInfo =
            secondary || !leaves_garbage ? &inherited : garbage<VkCommandBufferInheritanceInfo>()};
    must(vkBeginCommandBuffer(handle, &begin));
    commands(handle);
    must(vkEndCommandBuffer(handle));
    return handle;
}

VkFence Gpu::submit(VkCommandBuffer commands, VkSemaphore after, VkSemaphore signal) const {
    const VkFenceCreateInfo fence_info{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VkFence fence{};
    must(vkCreateFence(device, &fence_info, nullptr, &fence));
    const VkPipelineStageFlags stages = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    const VkSubmitInfo info{VK_STRUCTURE_TYPE_SUBMIT_INFO,
                            nullptr,
                            after != VK_NULL_HANDLE ? 1U : 0U,
                            &after,
                            &stages,
                            1,
                            &commands,
                            signal != VK_NULL_HANDLE ? 1U : 0U,
                            &signal};
    must(vkQueueSubmit(queue, 1, &info, fence));
    return fence;
}

void Gpu::wait(VkFence fence) const {
    must(vkWaitForFences(device, 1, &fence, VK_TRUE, UINT64_MAX));
}

void Gpu::run(const Record& commands) const {
    wait(submit(record([&](VkCommandBuffer handle) {
        commands(handle);
        full_barrier(handle);
    })));
}

void full_barrier(VkCommandBuffer commands) {
    const VkMemoryBarrier all{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_MEMORY_WRITE_BIT,
                              VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT |
                                  VK_ACCESS_HOST_READ_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                         &all, 0, nullptr, 0, nullptr);
}

void take_host_writes(VkCommandBuffer commands) {
    const VkMemoryBarrier from_host{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
                                    VK_ACCESS_HOST_WRITE_BIT, VK_ACCESS_TRANSFER_READ_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_HOST_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 1,
                         &from_host, 0, nullptr, 0, nullptr);
}

void copy(VkCommandBuffer commands, const Buffer& from, const Buffer& to) {
    const VkBufferCopy whole{0, 0, buffer_bytes};
    vkCmdCopyBuffer(commands, from.handle, to.handle, 1, &whole);
}

void transition(VkCommandBuffer commands, const Image& image, VkImageLayout from,
                VkImageLayout to) {
    const VkImageMemoryBarrier2 change{
        .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER_2,
        .srcStageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
        .srcAccessMask = VK_ACCESS_2_MEMORY_WRITE_BIT,
        .dstStageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
        .dstAccessMask = VK_ACCESS_2_MEMORY_READ_BIT | VK_ACCESS_2_MEMORY_WRITE_BIT,
        .oldLayout = from,
        .newLayout = to,
        .image = image.handle,
        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, VK_REMAINING_MIP_LEVELS, 0,
                             VK_REMAINING_ARRAY_LAYERS}};
    const VkDependencyInfo info{.sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
                                .imageMemoryBarrierCount = 1,
                                .pImageMemoryBarriers = &change};
    vkCmdPipelineBarrier2(commands, &info);
}

} // namespace scenarios
