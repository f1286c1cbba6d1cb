// The trace's acceleration structures on the device. Their sizes differ between devices, so each
// gets storage of its own when it is built.
#pragma once

#include "backends/vulkan/device/memory.h"

namespace barrier::backends::vulkan {

struct DeviceStructure {
    DeviceBuffer storage;
    Owned<VkAccelerationStructureKHR> handle;
    std::uint64_t size = 0;
    std::uint64_t address = 0;
    bool top_level = false;
    /// How it was last built, which an update must repeat.
    BuildFlags flags{};
    std::vector<std::pair<Primitive, std::uint32_t>> shape;
};

class Structures {
public:
    Structures(const Device& device, Memory& memory) : device_(device), memory_(memory) {}

    /// Null until it has been built.
    [[nodiscard]] const DeviceStructure* find(StructureId id) const;

    /// The structure, with room for that many bytes. One that was too small goes to `replaced`.
    DeviceStructure& prepare(StructureId id, bool top_level, std::uint64_t size,
                             KeepAlive& replaced);

    void retire(ObjectId id, KeepAlive& keep_alive) { retire_from(structures_, id, keep_alive); }

private:
    const Device& device_;
    Memory& memory_;
    std::unordered_map<StructureId, DeviceStructure> structures_;
};

} // namespace barrier::backends::vulkan
