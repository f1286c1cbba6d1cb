// What a shader's code does with its bindings.
#pragma once

#include <optional>

#include "format/trace.h"

namespace barrier {

/// One element of a binding, or all that a dynamic index may reach. Neither reading nor writing
/// means that the shader only asks for the resource's size, or uses a sampler.
struct BindingUse {
    std::uint32_t set = 0;
    std::uint32_t binding = 0;
    std::optional<std::uint32_t> element; ///< nothing: indexed dynamically
    bool reads = false;
    bool writes = false;
    bool atomic = false; ///< every access is atomic
    bool operator==(const BindingUse&) const = default;
};

struct ShaderUses {
    std::vector<BindingUse> bindings; ///< sorted by set, binding and element
    bool device_addresses = false;
    bool early_fragment_tests = false;
    /// A bit for each location that a vertex shader's inputs cover.
    std::uint64_t input_locations = 0;
};

/// Follows the code that the stage's entry point can reach. Throws BadInput on malformed SPIR-V or
/// a missing entry point.
ShaderUses shader_uses(const Shader& shader, const PipelineShader& stage);

} // namespace barrier
