// A Vulkan program that issues all its barriers from one wrapper, as engines do. Two passes have a
// needless one, and the upload lacks one. The tests find lines here by their comments.
#include <cstdint>
#include <cstdlib>

#include <vulkan/vulkan.h>

#ifdef MOVED_LINES
#line 1000
#endif

namespace engine {

void require(VkResult result) {
    if (result != VK_SUCCESS) {
        std::exit(EXIT_FAILURE);
    }
}

[[gnu::noinline]] void issue_barrier(VkCommandBuffer commands, VkPipelineStageFlags stages) {
    vkCmdPipelineBarrier(commands, stages, stages, 0, 0, {}, 0, {}, 0, {}); // the wrapper
}

[[gnu::always_inline]] inline void wait_for_transfers(VkCommandBuffer commands) {
    issue_barrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT); // the inlined helper
}

[[gnu::noinline]] void shadow_pass(VkCommandBuffer commands) {
    wait_for_transfers(commands); // the shadow pass
}

[[gnu::noinline]] void light_pass(VkCommandBuffer commands) {
    issue_barrier(commands, VK_PIPELINE_STAGE_VERTEX_SHADER_BIT); // the light pass
}

[[gnu::noinline]] void upload(VkCommandBuffer commands, VkBuffer buffer) {
    const VkBufferCopy region{0, 128, 128};
    const auto fill = [&] { vkCmdFillBuffer(commands, buffer, 0, 128, 7); }; // the write
    fill();
    vkCmdCopyBuffer(commands, buffer, buffer, 1, &region); // the read
}

VkDevice create_device(VkInstance instance) {
    std::uint32_t count = 1;
    VkPhysicalDevice gpu{};
    vkEnumeratePhysicalDevices(instance, &count, &gpu);
    require(count == 1 ? VK_SUCCESS : VK_ERROR_INITIALIZATION_FAILED);
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                        .queueCount = 1,
                                        .pQueuePriorities = &priority};
    const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                  .queueCreateInfoCount = 1,
                                  .pQueueCreateInfos = &queue};
    VkDevice device{};
    require(vkCreateDevice(gpu, &info, nullptr, &device));
    return device;
}

VkBuffer create_buffer(VkDevice device, VkDeviceMemory& memory) {
    const VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                  .size = 512,
                                  .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                           VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    VkBuffer buffer{};
    require(vkCreateBuffer(device, &info, nullptr, &buffer));
    VkMemoryRequirements needs{};
    vkGetBufferMemoryRequirements(device, buffer, &needs);
    const VkMemoryAllocateInfo allocation{
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
        .allocationSize = needs.size,
        .memoryTypeIndex = static_cast<std::uint32_t>(__builtin_ctz(needs.memoryTypeBits))};
    require(vkAllocateMemory(device, &allocation, nullptr, &memory));
    require(vkBindBufferMemory(device, buffer, memory, 0));
    return buffer;
}

} // namespace engine

int main() {
    using namespace engine;
    const VkInstanceCreateInfo instance_info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO};
    VkInstance instance{};
    require(vkCreateInstance(&instance_info, nullptr, &instance));
    VkDevice device = create_device(instance);
    VkQueue queue{};
    vkGetDeviceQueue(device, 0, 0, &queue);
    const VkCommandPoolCreateInfo pool_info{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
    VkCommandPool pool{};
    require(vkCreateCommandPool(device, &pool_info, nullptr, &pool));
#ifdef MOVED_LINES
    // Gives all later objects other ids.
    const VkSemaphoreCreateInfo semaphore_info{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
    VkSemaphore semaphore{};
    require(vkCreateSemaphore(device, &semaphore_info, nullptr, &semaphore));
    vkDestroySemaphore(device, semaphore, nullptr);
#endif
    VkDeviceMemory memory{};
    VkBuffer buffer = create_buffer(device, memory);

    const VkCommandBufferAllocateInfo allocation{.sType =
                                                     VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                                 .commandPool = pool,
                                                 .commandBufferCount = 1};
    VkCommandBuffer commands{};
    require(vkAllocateCommandBuffers(device, &allocation, &commands));
    const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    require(vkBeginCommandBuffer(commands, &begin));
    vkCmdFillBuffer(commands, buffer, 256, 256, 0);
    shadow_pass(commands);
    light_pass(commands);
    upload(commands, buffer);
    require(vkEndCommandBuffer(commands));
    const VkSubmitInfo submit{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                              .commandBufferCount = 1,
                              .pCommandBuffers = &commands};
    require(vkQueueSubmit(queue, 1, &submit, VK_NULL_HANDLE));
    require(vkQueueWaitIdle(queue));

    vkDestroyCommandPool(device, pool, nullptr);
    vkDestroyBuffer(device, buffer, nullptr);
    vkFreeMemory(device, memory, nullptr);
    vkDestroyDevice(device, nullptr);
    vkDestroyInstance(instance, nullptr);
}
