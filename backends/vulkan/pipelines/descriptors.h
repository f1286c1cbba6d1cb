// A descriptor set for each bind group, written once.
#pragma once

#include "backends/vulkan/pipelines/pipelines.h"
#include "backends/vulkan/resources/structures.h"

namespace barrier::backends::vulkan {

struct DeviceGroup {
    std::shared_ptr<Owned<VkDescriptorPool>> pool;
    VkDescriptorSet set = VK_NULL_HANDLE;
    std::vector<Owned<VkBufferView>> texel_views;
    /// For each dynamic offset that the set takes, what it must be a multiple of.
    std::vector<std::uint64_t> dynamic_alignments;
    /// The set is good only while these keep their handles.
    std::set<StructureId> structures;
    /// It may be dropped after any submission.
    bool large = false;
};

class Descriptors {
public:
    Descriptors(const Device& device, Pipelines& pipelines, Resources& resources,
                const Structures& structures, const Objects& objects)
        : device_(device), pipelines_(pipelines), resources_(resources), structures_(structures),
          objects_(objects) {}

    const DeviceGroup& group(BindGroupId id);

    /// Throws Unavailable if the device can't bind a buffer at this offset.
    void require_aligned(std::uint64_t offset, std::uint64_t alignment) const;

    void retire(ObjectId id, KeepAlive& keep_alive);
    void retire_groups_with(StructureId structure, KeepAlive& keep_alive);
    /// Each version of a large table is a whole set here, so only the latest few are kept.
    void retire_old_tables(KeepAlive& keep_alive);

private:
    /// Sets of one layout come from pools that fit them exactly. A pool dies with its last set.
    struct Supply {
        std::shared_ptr<Owned<VkDescriptorPool>> pool;
        std::uint32_t capacity = 0;
        std::uint32_t left = 0;
    };

    void allocate(const BindGroup& description, DeviceGroup& group);
    void write(DeviceGroup& group, DescriptorType type, const Descriptor& descriptor);
    [[nodiscard]] std::uint64_t alignment_of(DescriptorType type) const;

    const Device& device_;
    Pipelines& pipelines_;
    Resources& resources_;
    const Structures& structures_;
    const Objects& objects_;
    std::unordered_map<BindGroupLayoutId, Supply> supplies_;
    std::unordered_map<BindGroupId, DeviceGroup> groups_;
    /// The large groups, the one that was used longest ago first.
    std::vector<BindGroupId> tables_;
};

} // namespace barrier::backends::vulkan
