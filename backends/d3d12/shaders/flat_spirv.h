#pragma once

#include "backends/d3d12/shaders/hlsl.h"

namespace barrier::backends::d3d12 {

inline constexpr std::uint32_t element_bits = 20;

/// Specialized and inlined, with a variable for each element of an array of descriptors.
struct FlatSpirv {
    /// A binding holds the index of its variable above `element_bits`, and the element in them.
    std::vector<std::uint32_t> words;
    /// The first is the push constants, which have become a uniform block.
    std::vector<CrossResource> variables;
};

FlatSpirv flatten(const Shader& shader, const StageSlots& stage);

} // namespace barrier::backends::d3d12
