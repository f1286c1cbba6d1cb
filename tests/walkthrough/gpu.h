// The set-up that any small Vulkan 1.3 program has. The walk-through changes nothing in here.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include <vulkan/vulkan.h>

inline void require(VkResult result) {
    if (result != VK_SUCCESS) {
        std::fprintf(stderr, "a Vulkan call failed with %d\n", result);
        std::exit(EXIT_FAILURE);
    }
}

/// Its objects last until the program ends.
class Gpu {
public:
    Gpu() {
        const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                            .apiVersion = VK_API_VERSION_1_3};
        const char* const names = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
        const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                        .pApplicationInfo = &application,
                                        .enabledExtensionCount = 1,
                                        .ppEnabledExtensionNames = &names};
        require(vkCreateInstance(&info, nullptr, &instance_));
        std::uint32_t count = 1;
        vkEnumeratePhysicalDevices(instance_, &count, &physical_);
        require(count == 1 ? VK_SUCCESS : VK_ERROR_INITIALIZATION_FAILED);
        create_device();
        create_layouts();
    }

    /// With `mapped`, it is in the host's memory.
    VkBuffer buffer(const char* name, VkDeviceSize size, void** mapped = nullptr) {
        const VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                      .size = size,
                                      .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                               VK_BUFFER_USAGE_TRANSFER_DST_BIT};
        VkBuffer made{};
        require(vkCreateBuffer(device, &info, nullptr, &made));
        VkMemoryRequirements needs{};
        vkGetBufferMemoryRequirements(device, made, &needs);
        VkDeviceMemory memory = allocate(needs, mapped != nullptr);
        require(vkBindBufferMemory(device, made, memory, 0));
        if (mapped != nullptr) {
            require(vkMapMemory(device, memory, 0, size, 0, mapped));
        }
        set_name(VK_OBJECT_TYPE_BUFFER, made, name);
        return made;
    }

    VkImage image(const char* name, std::uint32_t side, std::uint32_t layers,
                  VkImageUsageFlags usage) {
        const VkImageCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                     .imageType = VK_IMAGE_TYPE_2D,
                                     .format = format,
                                     .extent = {side, side, 1},
                                     .mipLevels = 1,
                                     .arrayLayers = layers,
                                     .samples = VK_SAMPLE_COUNT_1_BIT,
                                     .usage = usage};
        VkImage made{};
        require(vkCreateImage(device, &info, nullptr, &made));
        VkMemoryRequirements needs{};
        vkGetImageMemoryRequirements(device, made, &needs);
        require(vkBindImageMemory(device, made, allocate(needs, false), 0));
        set_name(VK_OBJECT_TYPE_IMAGE, made, name);
        return made;
    }

    [[nodiscard]] VkImageView view(VkImage image, std::uint32_t first,
                                   std::uint32_t layers = 1) const {
        const VkImageViewCreateInfo info{
            .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
            .image = image,
            .viewType = layers == 1 ? VK_IMAGE_VIEW_TYPE_2D : VK_IMAGE_VIEW_TYPE_2D_ARRAY,
            .format = format,
            .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, first, layers}};
        VkImageView made{};
        require(vkCreateImageView(device, &info, nullptr, &made));
        return made;
    }

    [[nodiscard]] VkDescriptorSet set(VkBuffer buffer, VkImageView stored,
                                      VkImageView sampled) const {
        const VkDescriptorSetAllocateInfo info{.sType =
                                                   VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                               .descriptorPool = descriptors_,
                                               .descriptorSetCount = 1,
                                               .pSetLayouts = &set_layout_};
        VkDescriptorSet made{};
        require(vkAllocateDescriptorSets(device, &info, &made));
        const VkDescriptorBufferInfo bytes{buffer, 0, VK_WHOLE_SIZE};
        const VkDescriptorImageInfo images[] = {
            {},
            {{}, stored, VK_IMAGE_LAYOUT_GENERAL},
            {sampler_, sampled, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL}};
        for (std::uint32_t binding = 0; binding < 3; ++binding) {
            const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                             .dstSet = made,
                                             .dstBinding = binding,
                                             .descriptorCount = 1,
                                             .descriptorType = types[binding],
                                             .pImageInfo = &images[binding],
                                             .pBufferInfo = &bytes};
            vkUpdateDescriptorSets(device, 1, &write, 0, nullptr);
        }
        return made;
    }

    VkPipeline compute(const char* name, const std::vector<std::uint32_t>& code) {
        const VkComputePipelineCreateInfo info{.sType =
                                                   VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                               .stage = stage(VK_SHADER_STAGE_COMPUTE_BIT, code),
                                               .layout = layout};
        VkPipeline made{};
        require(vkCreateComputePipelines(device, {}, 1, &info, nullptr, &made));
        set_name(VK_OBJECT_TYPE_PIPELINE, made, name);
        return made;
    }

    VkPipeline graphics(const char* name, const std::vector<std::uint32_t>& vertex,
                        const std::vector<std::uint32_t>& fragment, std::uint32_t side) {
        const VkPipelineShaderStageCreateInfo stages[] = {
            stage(VK_SHADER_STAGE_VERTEX_BIT, vertex),
            stage(VK_SHADER_STAGE_FRAGMENT_BIT, fragment)};
        const VkPipelineVertexInputStateCreateInfo input{
            VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
        const VkPipelineInputAssemblyStateCreateInfo assembly{
            .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
            .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
        const VkViewport viewport{0, 0, static_cast<float>(side), static_cast<float>(side), 0, 1};
        const VkRect2D scissor{{}, {side, side}};
        const VkPipelineViewportStateCreateInfo viewports{
            VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
            {},
            0,
            1,
            &viewport,
            1,
            &scissor};
        const VkPipelineRasterizationStateCreateInfo raster{
            .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
        const VkPipelineMultisampleStateCreateInfo samples{
            .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
            .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
        const VkPipelineColorBlendAttachmentState target{.colorWriteMask = 0xf};
        const VkPipelineColorBlendStateCreateInfo blend{
            .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
            .attachmentCount = 1,
            .pAttachments = &target};
        const VkPipelineRenderingCreateInfo rendering{
            .sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
            .colorAttachmentCount = 1,
            .pColorAttachmentFormats = &format};
        const VkGraphicsPipelineCreateInfo info{.sType =
                                                    VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                                .pNext = &rendering,
                                                .stageCount = 2,
                                                .pStages = stages,
                                                .pVertexInputState = &input,
                                                .pInputAssemblyState = &assembly,
                                                .pViewportState = &viewports,
                                                .pRasterizationState = &raster,
                                                .pMultisampleState = &samples,
                                                .pColorBlendState = &blend,
                                                .layout = layout};
        VkPipeline made{};
        require(vkCreateGraphicsPipelines(device, {}, 1, &info, nullptr, &made));
        set_name(VK_OBJECT_TYPE_PIPELINE, made, name);
        return made;
    }

    [[nodiscard]] VkCommandBuffer command_buffer() const {
        const VkCommandBufferAllocateInfo info{.sType =
                                                   VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                               .commandPool = commands_,
                                               .commandBufferCount = 1};
        VkCommandBuffer made{};
        require(vkAllocateCommandBuffers(device, &info, &made));
        return made;
    }

    [[nodiscard]] VkFence fence() const {
        const VkFenceCreateInfo info{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
        VkFence made{};
        require(vkCreateFence(device, &info, nullptr, &made));
        return made;
    }

    VkDevice device{};
    VkQueue queue{};
    VkPipelineLayout layout{};

private:
    static constexpr VkFormat format = VK_FORMAT_R8G8B8A8_UNORM;
    static constexpr VkDescriptorType types[] = {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                                 VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
                                                 VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER};

    void create_device() {
        const float priority = 1;
        const VkDeviceQueueCreateInfo queues{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                             .queueCount = 1,
                                             .pQueuePriorities = &priority};
        const VkPhysicalDeviceVulkan13Features features{
            .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
            .synchronization2 = VK_TRUE,
            .dynamicRendering = VK_TRUE};
        const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                      .pNext = &features,
                                      .queueCreateInfoCount = 1,
                                      .pQueueCreateInfos = &queues};
        require(vkCreateDevice(physical_, &info, nullptr, &device));
        vkGetDeviceQueue(device, 0, 0, &queue);
        const VkCommandPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                           .flags =
                                               VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT};
        require(vkCreateCommandPool(device, &pool, nullptr, &commands_));
        const VkSamplerCreateInfo sampler{VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO};
        require(vkCreateSampler(device, &sampler, nullptr, &sampler_));
    }

    void create_layouts() {
        constexpr std::uint32_t most_sets = 32;
        std::vector<VkDescriptorSetLayoutBinding> bindings;
        std::vector<VkDescriptorPoolSize> sizes;
        for (std::uint32_t binding = 0; binding < 3; ++binding) {
            bindings.push_back({binding, types[binding], 1, VK_SHADER_STAGE_ALL});
            sizes.push_back({types[binding], most_sets});
        }
        const VkDescriptorSetLayoutCreateInfo set{
            VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, {}, 0, 3, bindings.data()};
        require(vkCreateDescriptorSetLayout(device, &set, nullptr, &set_layout_));
        const VkDescriptorPoolCreateInfo pool{
            VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, {}, 0, most_sets, 3, sizes.data()};
        require(vkCreateDescriptorPool(device, &pool, nullptr, &descriptors_));
        const VkPushConstantRange constants{VK_SHADER_STAGE_COMPUTE_BIT, 0, 8};
        const VkPipelineLayoutCreateInfo info{
            VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, {}, 0, 1, &set_layout_, 1, &constants};
        require(vkCreatePipelineLayout(device, &info, nullptr, &layout));
    }

    [[nodiscard]] VkDeviceMemory allocate(const VkMemoryRequirements& needs, bool is_mapped) const {
        const VkMemoryPropertyFlags wanted =
            is_mapped ? VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT
                      : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
        VkPhysicalDeviceMemoryProperties kinds{};
        vkGetPhysicalDeviceMemoryProperties(physical_, &kinds);
        VkMemoryAllocateInfo info{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, {}, needs.size, 0};
        while ((needs.memoryTypeBits >> info.memoryTypeIndex & 1) == 0 ||
               (kinds.memoryTypes[info.memoryTypeIndex].propertyFlags & wanted) != wanted) {
            require(++info.memoryTypeIndex < kinds.memoryTypeCount ? VK_SUCCESS : VK_ERROR_UNKNOWN);
        }
        VkDeviceMemory memory{};
        require(vkAllocateMemory(device, &info, nullptr, &memory));
        return memory;
    }

    [[nodiscard]] VkPipelineShaderStageCreateInfo
    stage(VkShaderStageFlagBits kind, const std::vector<std::uint32_t>& code) const {
        const VkShaderModuleCreateInfo info{
            VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, {}, 0, 4 * code.size(), code.data()};
        VkShaderModule module{};
        require(vkCreateShaderModule(device, &info, nullptr, &module));
        return {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, {}, 0, kind, module, "main"};
    }

    void set_name(VkObjectType type, const void* handle, const char* name) {
        const VkDebugUtilsObjectNameInfoEXT info{VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
                                                 {},
                                                 type,
                                                 reinterpret_cast<std::uint64_t>(handle),
                                                 name};
        require(reinterpret_cast<PFN_vkSetDebugUtilsObjectNameEXT>(
            vkGetInstanceProcAddr(instance_, "vkSetDebugUtilsObjectNameEXT"))(device, &info));
    }

    VkInstance instance_{};
    VkPhysicalDevice physical_{};
    VkCommandPool commands_{};
    VkDescriptorPool descriptors_{};
    VkDescriptorSetLayout set_layout_{};
    VkSampler sampler_{};
};
