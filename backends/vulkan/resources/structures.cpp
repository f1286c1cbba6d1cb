#include "backends/vulkan/resources/structures.h"

namespace barrier::backends::vulkan {

const DeviceStructure* Structures::find(StructureId id) const {
    const auto found = structures_.find(id);
    return found == structures_.end() ? nullptr : &found->second;
}

DeviceStructure& Structures::prepare(StructureId id, bool top_level, std::uint64_t size,
                                     KeepAlive& replaced) {
    if (const auto found = structures_.find(id); found != structures_.end() &&
                                                 found->second.size >= size &&
                                                 found->second.top_level == top_level) {
        return found->second;
    }
    retire(object_id(id), replaced);
    DeviceStructure made{
        .storage = memory_.addressed_buffer(
            size, VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR, Placement::DeviceBuffer),
        .size = size,
        .top_level = top_level};
    const VkAccelerationStructureCreateInfoKHR info{
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_KHR,
        .buffer = made.storage.handle,
        .size = size,
        .type = top_level ? VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR
                          : VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR};
    made.handle =
        device_.create(vkCreateAccelerationStructureKHR, info, vkDestroyAccelerationStructureKHR,
                       "create an acceleration structure");
    const VkAccelerationStructureDeviceAddressInfoKHR query{
        VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_DEVICE_ADDRESS_INFO_KHR, nullptr, made.handle};
    made.address = vkGetAccelerationStructureDeviceAddressKHR(device_, &query);
    return structures_[id] = std::move(made);
}

} // namespace barrier::backends::vulkan
