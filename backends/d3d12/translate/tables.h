// Long arrays of descriptors mostly repeat a few, and only those get registers.
#pragma once

#include "format/objects.h"

namespace barrier::backends::d3d12 {

struct DescriptorTable {
    /// For each slot, an element that holds its descriptor.
    std::vector<std::uint32_t> elements;
    /// For each element, its slot.
    std::vector<std::uint8_t> slots;
};

/// Throws Unavailable if the binding has too many different descriptors.
DescriptorTable make_table(const BindGroup& group, std::uint32_t binding, const Objects& objects);

} // namespace barrier::backends::d3d12
