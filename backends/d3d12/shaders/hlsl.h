// From SPIR-V to HLSL for shader model 5.1: SPIRV-Cross translates, and three edits make the result
// fit the slots, the other stage and the compilers.
#pragma once

#include <map>

#include "backends/d3d12/translate/slots.h"

namespace barrier::backends::d3d12 {

/// Inputs that Direct3D has no system value for come to SPIRV-Cross as these locations.
enum : std::uint32_t {
    base_vertex_location = 60,
    base_instance_location,
    draw_index_location,
    group_count_location
};

struct CrossResource {
    /// In the code. A combined image sampler also has "_NAME_sampler".
    std::string name;
    std::uint32_t set = 0;
    std::uint32_t binding = 0;
    std::uint32_t element = 0;
    bool is_push_constants = false;
    /// What a block declares, without an array of no fixed size.
    std::size_t bytes = 0;
};

/// In the code, each element of an array of descriptors is a resource of its own, every block is a
/// byte address buffer, and all functions are inlined.
struct CrossShader {
    std::string code;
    std::vector<CrossResource> resources;
    /// The first component of an input or output that doesn't start its location, by name.
    std::map<std::string, std::uint32_t> components;
};

/// An element that the code names but never reaches has no slot, and takes that of another one.
const Slot* find_slot(const StageSlots& stage, const CrossResource& resource);

/// Each of these throws Unavailable with just the construct that it can't translate.
CrossShader cross_compile(const Shader& shader, const StageSlots& stage);

/// Declares the resources at their slots' registers, in the forms that all compilers take.
void bind_resources(CrossShader& shader, const StageSlots& stage);

/// Gives a condition to each jump at the end of a loop: vkd3d 1.2 makes invalid SPIR-V of one
/// without.
/// Also forbids unrolling, on which vkd3d's compiler can spend minutes.
void guard_loops(CrossShader& shader);

/// A location that the pixel shader reads. Direct3D links stages by position, so both declare all
/// of these, as whole vectors.
struct Varying {
    std::string interpolation;
    std::string scalar;
};
using Varyings = std::map<std::uint32_t, Varying>;

/// Wraps the code in a main function with Vulkan's meaning of the built-in values. A pixel shader
/// fills in the varyings, and its vertex shader then takes them.
void add_entry_point(CrossShader& shader, ShaderStage stage, Varyings& varyings);

} // namespace barrier::backends::d3d12
