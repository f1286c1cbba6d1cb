// What a shader's code does with its bindings.
#pragma once

#include <array>
#include <optional>

#include "format/trace.h"

namespace barrier::sync {

struct Term {
    enum Kind : std::uint8_t { Number, Pushed, Operator } kind;
    /// The number, the offset of a push constant, or a SPIR-V opcode.
    std::uint32_t value;
    bool operator==(const Term&) const = default;
};

/// An integer that push constants decide. Each operator follows its second and its first operand.
using Formula = std::vector<Term>;
std::optional<std::uint32_t> evaluate(const Formula& formula,
                                      std::span<const std::uint8_t> constants);

/// One element of a binding, or all that a dynamic index may reach. Neither reading nor writing
/// means that the shader only asks for the resource's size, or uses a sampler.
struct BindingUse {
    std::uint32_t set = 0;
    std::uint32_t binding = 0;
    std::optional<std::uint32_t> element; ///< nothing: indexed dynamically
    bool reads = false;
    bool writes = false;
    bool atomic = false; ///< every access is atomic
    Formula index;       ///< of a dynamic index, where there is one
    bool operator==(const BindingUse&) const = default;
};

/// Where a shader loads a device address from.
struct AddressSource {
    /// The set, binding and element of a buffer. Nothing: the push constants.
    std::optional<std::array<std::uint32_t, 3>> bound;
    /// The first is where an address lies in there, and each further one leads from that address to
    /// the next. Empty: the source is unknown.
    std::vector<std::uint64_t> offsets;
    /// The shader adds to the address as a number, so it only says which buffer is meant.
    bool moved = false;
    bool operator==(const AddressSource&) const = default;
};

struct AddressUse {
    AddressSource source;
    bool reads = false;
    bool writes = false;
    bool atomic = false;
};

struct ShaderUses {
    std::vector<BindingUse> bindings; ///< sorted by set, binding and element
    std::vector<AddressUse> addresses;
    /// It makes an acceleration structure of an address, which may be that of any.
    bool converts_structures = false;
    bool early_fragment_tests = false;
    /// A bit for each location that a vertex shader's inputs cover.
    std::uint64_t input_locations = 0;
};

/// Follows the code that the stage's entry point can reach. Throws BadInput on malformed SPIR-V or
/// a missing entry point.
ShaderUses shader_uses(const Shader& shader, const PipelineShader& stage);

} // namespace barrier::sync
