// Finds the instructions of a shader that touch buffers and images, and what they go through.
#pragma once

#include "replay/instrument/byte_layout.h"
#include "sync/observe/observations.h"

namespace barrier::replay {

/// The ids in here are the module's; 0 is none.
struct ShaderAccess {
    const sync::SpirvInstruction* instruction = nullptr;
    sync::AccessSite site;
    bool is_in_array = false;
    /// The computed index into the array of descriptors.
    std::uint32_t element = 0;
    /// The device address; or the image, or the sampled image, if that is a value.
    std::uint32_t operand = 0;
    /// The position in a buffer is the sum of these ids, each times its number.
    std::vector<std::pair<std::uint32_t, std::uint64_t>> terms;
    std::uint32_t coordinate = 0;
    std::uint32_t offset = 0;
    std::uint32_t level = 0;
    std::uint32_t axes = 0;
    bool has_layers = false;
    bool is_of_buffer = false;
};

/// An access chain whose first index picks a descriptor.
struct DescriptorPick {
    const sync::SpirvInstruction* chain = nullptr;
    std::uint32_t set = 0;
    std::uint32_t binding = 0;
    bool is_computed = false;
};

struct ShaderAccesses {
    /// In the order of the module's instructions.
    std::vector<ShaderAccess> accesses;
    std::vector<DescriptorPick> picks;
    /// Some pointer or handle comes from a parameter or a choice, so its descriptor is unknown.
    bool loses_buffers = false;
    bool loses_images = false;
};

/// Throws Unobservable.
ShaderAccesses find_accesses(const sync::SpirvModule& module, Stage stage);

} // namespace barrier::replay
