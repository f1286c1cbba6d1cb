#include "backends/vulkan/device/device.h"

#include <algorithm>

#include <fmt/core.h>

#include "format/error.h"

namespace barrier::backends::vulkan {
namespace {

constexpr VkQueueFlags graphics_and_compute = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;

struct FamilyRow {
    QueueKind kind;
    VkQueueFlags needed;
    VkQueueFlags excluded;
    std::uint32_t most_queues;
};
constexpr FamilyRow family_rows[] = {
    {QueueKind::Graphics, graphics_and_compute, 0, 3},
    {QueueKind::Compute, VK_QUEUE_COMPUTE_BIT, VK_QUEUE_GRAPHICS_BIT, 2},
    {QueueKind::Transfer, VK_QUEUE_TRANSFER_BIT, graphics_and_compute, 1},
};

bool suits(const VkQueueFamilyProperties& family, const FamilyRow& row) {
    // A trace may copy any rectangle of an image, whatever the recording device allowed.
    const VkExtent3D grain = family.minImageTransferGranularity;
    return (family.queueFlags & (row.needed | row.excluded)) == row.needed && grain.width == 1 &&
           grain.height == 1 && grain.depth == 1;
}

VkFormatProperties properties_of(VkPhysicalDevice device, Format format) {
    VkFormatProperties properties;
    vkGetPhysicalDeviceFormatProperties(device, to_vk(format), &properties);
    return properties;
}

VkResult open_device(VkPhysicalDevice physical, const Features& features,
                     const std::vector<VkDeviceQueueCreateInfo>& queues, VkDevice& handle) {
    const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                  .pNext = features.structs(),
                                  .queueCreateInfoCount = count_of(queues),
                                  .pQueueCreateInfos = queues.data(),
                                  .enabledExtensionCount = count_of(features.extensions()),
                                  .ppEnabledExtensionNames = features.extensions().data()};
    return vkCreateDevice(physical, &info, nullptr, &handle);
}

} // namespace

Device::Device(const BackendOptions& options, const TraceInfo& trace)
    : instance(options.validate), physical(instance.choose(options.device)),
      features(physical.handle, trace), recorded_here(trace.device == physical.info.name) {
    VkPhysicalDeviceProperties2 head{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
    if (features.has("meshShader")) {
        chain(head, meshes);
    }
    if (features.has("rayTracingPipeline")) {
        chain(head, rays);
    }
    if (features.has("transformFeedback")) {
        chain(head, feedback);
    }
    vkGetPhysicalDeviceProperties2(physical.handle, &head);
    limits = head.properties.limits;
    vkGetPhysicalDeviceMemoryProperties(physical.handle, &memory);

    const auto offered = enumerate<VkQueueFamilyProperties>(
        vkGetPhysicalDeviceQueueFamilyProperties, physical.handle);
    constexpr float priorities[] = {1, 1, 1};
    std::vector<VkDeviceQueueCreateInfo> requests;
    for (const FamilyRow& row : family_rows) {
        const auto found = std::find_if(offered.begin(), offered.end(),
                                        [&](const auto& family) { return suits(family, row); });
        if (found != offered.end()) {
            const auto family = static_cast<std::uint32_t>(found - offered.begin());
            const std::uint32_t count = std::min(found->queueCount, row.most_queues);
            requests.push_back({VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, family,
                                count, priorities});
            families_.push_back(family);
            queues.insert(queues.end(), count,
                          {VK_NULL_HANDLE, family, row.kind, found->timestampValidBits});
        }
    }
    if (queues.empty() || queues.front().kind != QueueKind::Graphics) {
        lacks("a queue for both graphics and compute");
    }
    VkResult opened = open_device(physical.handle, features, requests, handle_);
    if (opened != VK_SUCCESS && features.has("accelerationStructure")) {
        // A driver may list ray tracing where the library that it needs for that is not installed.
        features = Features(physical.handle, trace, false);
        opened = open_device(physical.handle, features, requests, handle_);
    }
    check(opened, "open the device");
    auto queue = queues.begin();
    for (const VkDeviceQueueCreateInfo& request : requests) {
        for (std::uint32_t index = 0; index < request.queueCount; ++index) {
            vkGetDeviceQueue(handle_, request.queueFamilyIndex, index, &queue++->handle);
        }
    }
    if (options.as_discrete && queues.size() == 1) {
        const DeviceQueue only = queues.front();
        queues.clear();
        for (const FamilyRow& row : family_rows) {
            queues.insert(queues.end(), row.most_queues,
                          {only.handle, only.family, row.kind, only.timestamp_bits});
        }
    }
}

Device::~Device() {
    if (!abandoned_) {
        vkDestroyDevice(handle_, nullptr);
    }
}

const DeviceQueue& Device::queue_for(QueueKind kind) const {
    const DeviceQueue* best = &queues.front();
    for (const DeviceQueue& queue : queues) {
        best = queue.kind <= kind && queue.kind > best->kind ? &queue : best;
    }
    return *best;
}

Format Device::stand_in_for(Format format) const {
    if ((format != Format::D24UnormS8Uint && format != Format::X8D24UnormPack32) ||
        (properties_of(physical.handle, format).optimalTilingFeatures &
         VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT) != 0) {
        return format;
    }
    return format == Format::D24UnormS8Uint ? Format::D32SfloatS8Uint : Format::D32Sfloat;
}

void Device::lacks(std::string_view what) const {
    throw Unavailable(fmt::format("the trace needs {}, which {} lacks", what, physical.info.name));
}

void Device::require(std::string_view feature, bool needed) const {
    if (needed && !features.has(feature)) {
        lacks(feature);
    }
}

void Device::require_in_buffers(Format format, VkFormatFeatureFlags needed,
                                std::string_view use) const {
    if ((properties_of(physical.handle, format).bufferFeatures & needed) != needed) {
        lacks(fmt::format("{} in format {}", use, to_string(format)));
    }
}

void Device::require_in_images(Format format, VkFormatFeatureFlags needed,
                               std::string_view use) const {
    if ((properties_of(physical.handle, stand_in_for(format)).optimalTilingFeatures & needed) !=
        needed) {
        lacks(fmt::format("{} in format {}", use, to_string(format)));
    }
}

void Device::abandon() {
    abandoned_ = true;
    instance.abandon();
}

} // namespace barrier::backends::vulkan
