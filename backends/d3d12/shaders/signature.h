// The structures that go into a stage and come out. Direct3D links stages by position, so both
// sides declare the same members in the same order.
#pragma once

#include "backends/d3d12/spirv/passes.h"

namespace barrier::backends::d3d12 {

struct SignatureMember {
    spirv::PortId port;
    std::string scalar;
    std::uint32_t width = 4;
    std::string semantic;
    std::string interpolation;
    /// Not 0 for an array of scalars.
    std::uint32_t length = 0;
};
using Signature = std::vector<SignatureMember>;

/// Throws Unavailable for a built-in input or output that has no place in any signature.
void require_known_builtins(const spirv::Connections& shader, ShaderStage stage);

/// What Direct3D itself gives to a stage, such as a vertex's index and its attributes.
Signature system_inputs(const spirv::Ports& inputs, ShaderStage stage);
/// The ports of each vertex, or else those of the patch, that a stage before the rasterizer reads.
Signature passed_inputs(const spirv::Ports& inputs, bool per_vertex);
Signature rasterized(const spirv::Ports& outputs, const spirv::Ports& pixel_inputs);
Signature pixel_outputs(const spirv::Ports& outputs);

std::string member_name(const SignatureMember& member);
std::string declare_member(const SignatureMember& member);
std::string declare_structure(const std::string& name, const Signature& signature);

/// Statements that copy between the members of a structure and those ports that the shader has.
/// `element` is the index in brackets for ports that are arrays.
std::string copy_to_ports(const Signature& signature, const spirv::Ports& ports,
                          const std::string& from, const std::string& element = "");
std::string copy_from_ports(const Signature& signature, const spirv::Ports& ports,
                            const std::string& to, const std::string& element = "");

} // namespace barrier::backends::d3d12
