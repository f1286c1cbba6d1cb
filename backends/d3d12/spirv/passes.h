// The passes that bring a shader down to what SPIRV-Cross and shader model 5.1 translate as it is.
// They are listed in the order in which they run. Each throws Unavailable with just the construct
// that it can't translate.
#pragma once

#include <array>

#include "backends/d3d12/spirv/module.h"
#include "backends/d3d12/translate/slots.h"

namespace barrier::backends::d3d12::spirv {

/// One entry point, specialized and inlined, with a variable for each element of an array of
/// descriptors. Each such variable has its slot's register as its binding.
Module flatten(const Shader& shader, const StageSlots& stage);

/// Rejects all that the other passes and their tests don't know.
void require_known_constructs(const Module& module);

/// Blocks become arrays of words, which every layout fits.
void lower_blocks(Module& module, const StageSlots& stage);

/// Loads a vector of the constant buffer at a register.
Id load_constants(Module& module, std::uint32_t shader_register, std::uint32_t vectors, Id index);
/// The width, the height, the depth or the layers, and the mips or the samples of what is bound.
Id load_sizes(Module& module, const StageSlots& stage, std::uint32_t shader_register);

/// Registers that are used together, so that a command can be held to what the code assumes.
struct Sampling {
    std::uint32_t image = 0;
    /// 0 for an input attachment, which is read in its first layer.
    std::uint32_t sampler = 0;
    /// The code is right only if the level of detail makes no difference.
    bool ignores_level = false;
    bool operator==(const Sampling&) const = default;
};

/// Sizes come from the system constants, and sampling takes only the forms that HLSL has.
std::vector<Sampling> lower_images(Module& module, const StageSlots& stage);

/// Spells out the operations that HLSL lacks, or defines otherwise.
void lower_arithmetic(Module& module);

/// Each fragment becomes a subgroup of its own, where that can't change a well-defined result.
void lower_subgroups(Module& module, ShaderStage stage);

/// Four words that go into a stage or come out: a location, or a part of a built-in value.
struct PortId {
    spv::BuiltIn builtin = spv::BuiltInMax;
    std::uint32_t index = 0;
    auto operator<=>(const PortId&) const = default; // NOLINT(modernize-use-nullptr)
    [[nodiscard]] bool is_location() const { return builtin == spv::BuiltInMax; }
};

struct Port {
    enum Scalar : std::uint8_t { Float, Int, Uint } scalar = Uint;
    std::uint32_t width = 0;
    /// It is an array, with an element for each vertex.
    bool per_vertex = false;
    bool flat = false;
    bool linear_on_screen = false;
    bool centroid = false;
    bool per_sample = false;
};
using Ports = std::map<PortId, Port>;

/// In HLSL, a port is a static uint4 of this name.
std::string port_name(spv::StorageClass direction, PortId port);

/// A geometry shader counts its vertices in the first, and marks in the second those that start a
/// strip. A tessellation control shader stops at its barrier while the third is not 0.
inline constexpr const char* emitted_name = "emitted";
inline constexpr const char* restarts_name = "restarts";
inline constexpr const char* stops_name = "stops";

using Modes = std::map<spv::ExecutionMode, Words>;
/// With literals for operands. LocalSize is the size that counts.
Modes execution_modes(const Module& module);

struct Connections {
    Ports inputs;
    Ports outputs;
    bool sizes_points = false;
    bool has_barrier = false;
};

struct StagePosition {
    /// Of the primitive or the patch that the stage takes.
    std::uint32_t input_vertices = 0;
    bool feeds_rasterizer = false;
};

/// Leaves an entry point with no inputs and outputs. It works on ports, whose built-in values have
/// Direct3D's meaning.
Connections lower_ports(Module& module, const StageSlots& stage, StagePosition position);

/// HLSL's switch has no jumps to the loop around it.
void lower_jumps_from_switches(Module& module);

/// Replaces the phis of the blocks that `wanted` picks by variables.
void demote_phis(Module& module, const std::function<bool(Id block)>& wanted);

} // namespace barrier::backends::d3d12::spirv
