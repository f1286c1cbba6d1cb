#pragma once

#include "capture/recorder/internal/device.h"

namespace barrier::recording {

/// The part of a set that one layout uses.
struct Group {
    /// Throws BadInput if one of its resources has been destroyed.
    void require_alive() const;

    const SetLayout* layout;
    /// Each with its index in the bind group's descriptors.
    std::vector<std::pair<ResourceUse, std::size_t>> needs;
    /// With the image layouts that its last use found. It needs the device's lock.
    Shared<BindGroup> shared;
    /// The submission and the stretch of it in which that use was followed.
    std::pair<std::uint64_t, std::uint64_t> followed{};
    std::vector<StructureId> structures;
};

struct SetData {
    struct Entry {
        /// With its binding number, and real sizes and counts.
        Binding binding;
        std::shared_ptr<Resource> resource;
        /// Of root constants.
        std::vector<std::uint8_t> bytes;
    };

    /// The bindings take the place of those in `base`. Needs the device's lock.
    static ResourceSet create(Device& device, const std::vector<Entry>& base,
                              const std::vector<Binding>& bindings);
    /// A set with bindings, made of what the bound sets have in the registers of one set of a
    /// pipeline.
    static std::shared_ptr<SetData> by_registers(Device& device, const PipelineData& pipeline,
                                                 std::uint32_t set,
                                                 std::span<const std::shared_ptr<SetData>> bound,
                                                 std::span<const std::uint8_t> constants);
    /// Throws BadInput for an empty handle.
    static const std::shared_ptr<SetData>& of(const ResourceSet& set);
    /// Also for a set of another device.
    static const std::shared_ptr<SetData>& of(const ResourceSet& set, const Device& device);

    /// Takes the device's lock on first use. Throws BadInput if the set lacks a binding.
    Group& group(const SetLayout& layout, std::uint32_t set_index);

    Device* device = nullptr;
    /// Sorted by binding and element, and then those in registers.
    std::vector<Entry> entries;
    std::mutex mutex;
    std::list<Group> groups;
    /// What by_registers made of this set alone, by pipeline and set.
    std::map<std::pair<PipelineId, std::uint32_t>, std::shared_ptr<SetData>> as_bindings;
};

/// The order of a set's entries.
bool comes_before(const SetData::Entry& a, const SetData::Entry& b);

bool is_texel_buffer(DescriptorType type);
RegisterKind register_kind(const Binding& binding);

/// How a binding uses its resource from these stages.
Usage usage_of(const Binding& binding, ShaderStage stages);

} // namespace barrier::recording
