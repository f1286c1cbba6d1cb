#include "backends/d3d12/shaders/signature.h"

#include <algorithm>

#include <fmt/core.h>

namespace barrier::backends::d3d12 {
namespace {

using spirv::Port;
using spirv::PortId;
using spirv::Ports;

constexpr ShaderStage between_stages =
    ShaderStage::TessellationControl | ShaderStage::TessellationEvaluation | ShaderStage::Geometry;
constexpr ShaderStage before_rasterizer = ShaderStage::Vertex | between_stages;
constexpr ShaderStage in_pixels = ShaderStage::Fragment;

struct BuiltinRow {
    spv::BuiltIn builtin;
    /// The stages to which Direct3D gives it, and those that have it in another way: from the stage
    /// before, from the main function, or as 0.
    ShaderStage given;
    ShaderStage readers;
    ShaderStage writers;
    const char* semantic = "";
    const char* scalar = "uint";
};

constexpr BuiltinRow builtin_rows[] = {
    {spv::BuiltInPosition, {}, between_stages, before_rasterizer, "SV_Position", "float"},
    {spv::BuiltInPointSize, {}, between_stages, before_rasterizer},
    {spv::BuiltInClipDistance,
     {},
     between_stages | in_pixels,
     before_rasterizer,
     "SV_ClipDistance",
     "float"},
    {spv::BuiltInCullDistance,
     {},
     between_stages | in_pixels,
     before_rasterizer,
     "SV_CullDistance",
     "float"},
    {spv::BuiltInLayer, {}, in_pixels, before_rasterizer, "SV_RenderTargetArrayIndex"},
    {spv::BuiltInPrimitiveId,
     between_stages | in_pixels,
     {},
     ShaderStage::Geometry,
     "SV_PrimitiveID"},
    {spv::BuiltInVertexIndex, ShaderStage::Vertex, {}, {}, "SV_VertexID"},
    {spv::BuiltInInstanceIndex, ShaderStage::Vertex, {}, {}, "SV_InstanceID"},
    {spv::BuiltInViewIndex, {}, before_rasterizer | in_pixels, {}},
    {spv::BuiltInInvocationId, {}, between_stages, {}},
    {spv::BuiltInPatchVertices, {}, between_stages, {}},
    {spv::BuiltInTessCoord, {}, between_stages, {}},
    {spv::BuiltInTessLevelOuter, {}, between_stages, ShaderStage::TessellationControl},
    {spv::BuiltInTessLevelInner, {}, between_stages, ShaderStage::TessellationControl},
    {spv::BuiltInFragCoord, {}, in_pixels, {}},
    {spv::BuiltInPointCoord, {}, in_pixels, {}},
    {spv::BuiltInHelperInvocation, {}, in_pixels, {}},
    {spv::BuiltInFrontFacing, in_pixels, {}, {}, "SV_IsFrontFace", "bool"},
    {spv::BuiltInSampleId, in_pixels, {}, {}, "SV_SampleIndex"},
    {spv::BuiltInSampleMask, in_pixels, {}, in_pixels, "SV_Coverage"},
    {spv::BuiltInFragDepth, {}, {}, in_pixels, "SV_Depth", "float"},
    {spv::BuiltInWorkgroupId, ShaderStage::Compute, {}, {}, "SV_GroupID"},
    {spv::BuiltInLocalInvocationId, ShaderStage::Compute, {}, {}, "SV_GroupThreadID"},
    {spv::BuiltInGlobalInvocationId, ShaderStage::Compute, {}, {}, "SV_DispatchThreadID"},
    {spv::BuiltInLocalInvocationIndex, ShaderStage::Compute, {}, {}, "SV_GroupIndex"},
};

const BuiltinRow& builtin_row(PortId port) {
    static constexpr BuiltinRow unknown{};
    const auto* row = std::ranges::find(builtin_rows, port.builtin, &BuiltinRow::builtin);
    return row != std::end(builtin_rows) ? *row : unknown;
}

const char* scalar_name(const Port& port) {
    return port.scalar == Port::Float ? "float" : port.scalar == Port::Int ? "int" : "uint";
}

SignatureMember system_value(PortId id, const Port& port) {
    const BuiltinRow& row = builtin_row(id);
    const bool is_numbered =
        id.builtin == spv::BuiltInClipDistance || id.builtin == spv::BuiltInCullDistance;
    // The two kinds of distance are each numbered from 0.
    return {id, row.scalar, port.width,
            is_numbered ? fmt::format("{}{}", row.semantic, id.index) : row.semantic};
}

std::string interpolation_of(const Port& port) {
    if (port.flat) {
        return "nointerpolation ";
    }
    return std::string(port.linear_on_screen ? "noperspective " : "") + (port.per_sample ? "sample "
                                                                         : port.centroid
                                                                             ? "centroid "
                                                                             : "");
}

/// The rasterizer turns one value into the other.
PortId as_pixel_input(PortId id, const Ports& ports) {
    const PortId coordinate{spv::BuiltInFragCoord};
    return id.builtin == spv::BuiltInPosition && ports.contains(coordinate) ? coordinate : id;
}

/// Pairs each part of a member with the components of its port.
std::vector<std::pair<std::string, std::string>> parts_of(const SignatureMember& member) {
    if (member.length == 0) {
        return {{member_name(member), std::string("xyzw").substr(0, member.width)}};
    }
    std::vector<std::pair<std::string, std::string>> parts;
    for (std::uint32_t index = 0; index < member.length; ++index) {
        parts.emplace_back(fmt::format("{}[{}]", member_name(member), index),
                           std::string(1, "xyzw"[index]));
    }
    return parts;
}

} // namespace

void require_known_builtins(const spirv::Connections& shader, ShaderStage stage) {
    for (const Ports* ports : {&shader.inputs, &shader.outputs}) {
        for (const auto& [id, port] : *ports) {
            const BuiltinRow& row = builtin_row(id);
            const ShaderStage having =
                ports == &shader.inputs ? row.given | row.readers : row.writers;
            if (!id.is_location() && !any(having & stage)) {
                spirv::reject(fmt::format("the built-in variable that SPIR-V numbers {}",
                                          static_cast<std::uint32_t>(id.builtin)));
            }
        }
    }
}

Signature system_inputs(const Ports& inputs, ShaderStage stage) {
    Signature signature;
    for (const auto& [id, port] : inputs) {
        if (id.is_location() && stage == ShaderStage::Vertex) {
            signature.push_back({id, scalar_name(port), 4, fmt::format("TEXCOORD{}", id.index)});
        } else if (any(builtin_row(id).given & stage)) {
            signature.push_back(system_value(id, port));
        }
    }
    return signature;
}

Signature passed_inputs(const Ports& inputs, bool per_vertex) {
    Signature signature;
    for (const auto& [id, port] : inputs) {
        if (port.per_vertex == per_vertex && (per_vertex || id.is_location())) {
            signature.push_back(
                {id, "uint", 4,
                 fmt::format("{}{}", per_vertex ? "TEXCOORD" : "PATCH", signature.size())});
        }
    }
    if (per_vertex && signature.empty()) {
        signature.push_back({{spv::BuiltInPosition}, "uint", 4, "TEXCOORD0"});
    }
    return signature;
}

Signature rasterized(const Ports& outputs, const Ports& pixel_inputs) {
    Signature signature{system_value({spv::BuiltInPosition}, {.width = 4})};
    for (const auto& [id, port] : pixel_inputs) {
        if (id.is_location()) {
            signature.push_back({id, port.flat ? "uint" : "float", 4,
                                 fmt::format("TEXCOORD{}", id.index), interpolation_of(port)});
        }
    }
    for (const auto& [id, port] : outputs) {
        if (id.builtin != spv::BuiltInPosition && *builtin_row(id).semantic != '\0') {
            signature.push_back(system_value(id, port));
        }
    }
    return signature;
}

Signature pixel_outputs(const Ports& outputs) {
    Signature signature;
    for (const auto& [id, port] : outputs) {
        signature.push_back(id.is_location() ? SignatureMember{id, scalar_name(port), port.width,
                                                               fmt::format("SV_Target{}", id.index)}
                                             : system_value(id, port));
    }
    std::stable_partition(signature.begin(), signature.end(),
                          [](const SignatureMember& member) { return member.port.is_location(); });
    return signature;
}

std::string member_name(const SignatureMember& member) {
    return member.port.is_location()
               ? fmt::format("location{}", member.port.index)
               : fmt::format("builtin{}_{}", static_cast<std::uint32_t>(member.port.builtin),
                             member.port.index);
}

std::string declare_member(const SignatureMember& member) {
    return fmt::format("{}{}{} {}{} : {}", member.interpolation, member.scalar,
                       member.width > 1 ? std::to_string(member.width) : "", member_name(member),
                       member.length != 0 ? fmt::format("[{}]", member.length) : "",
                       member.semantic);
}

std::string declare_structure(const std::string& name, const Signature& signature) {
    std::string text = "struct " + name + " {\n";
    for (const SignatureMember& member : signature) {
        text += "    " + declare_member(member) + ";\n";
    }
    return text + "};\n";
}

std::string copy_to_ports(const Signature& signature, const Ports& ports, const std::string& from,
                          const std::string& element) {
    std::string text;
    for (const SignatureMember& member : signature) {
        const PortId id = as_pixel_input(member.port, ports);
        for (const auto& [part, components] : parts_of(member)) {
            if (ports.contains(id)) {
                text += fmt::format(
                    "    {}{}.{} = {}({}{});\n", spirv::port_name(spv::StorageClassInput, id),
                    element, components, member.scalar == "bool" ? "uint" : "asuint", from, part);
            }
        }
    }
    return text;
}

std::string copy_from_ports(const Signature& signature, const Ports& ports, const std::string& to,
                            const std::string& element) {
    std::string text;
    for (const SignatureMember& member : signature) {
        for (const auto& [part, components] : parts_of(member)) {
            if (ports.contains(member.port)) {
                text += fmt::format("    {}{} = as{}({}{}.{});\n", to, part, member.scalar,
                                    spirv::port_name(spv::StorageClassOutput, member.port), element,
                                    components);
            }
        }
    }
    return text;
}

} // namespace barrier::backends::d3d12
