// The main function of each stage, which fills a shader's ports, runs it and passes on its results.
#pragma once

#include "backends/d3d12/shaders/signature.h"

namespace barrier::backends::d3d12 {

struct EntryPoint {
    ShaderStage stage{};
    spirv::Connections shader;
    /// A tessellation stage has those of both.
    spirv::Modes modes;
    std::uint32_t input_vertices = 0;
    /// As in HlslOptions.
    std::uint64_t signed_attributes = 0;
    /// Of a vertex from the stage before, and of one for the next.
    Signature taken;
    Signature given;
    /// What passes from one tessellation stage to the other, beside the levels.
    Signature patch;
};

std::string write_main(const EntryPoint& entry);

/// A geometry shader that passes a line or a triangle on, with the flat values of the vertex that
/// was drawn last.
std::string write_flat_from_last(const Signature& taken, const Signature& given,
                                 PrimitiveTopology topology);

/// The vertices of the primitive that a geometry shader takes.
std::uint32_t geometry_input_vertices(const spirv::Modes& modes);
/// What a geometry shader, or else the tessellator, makes.
PrimitiveTopology made_primitives(const spirv::Modes& modes, ShaderStage stage);

} // namespace barrier::backends::d3d12
