#include "backends/d3d12/shaders/entry.h"

#include <algorithm>

#include <fmt/format.h>

namespace barrier::backends::d3d12 {
namespace {

using spirv::Modes;

struct PrimitiveRow {
    spv::ExecutionMode mode;
    const char* name;
    std::uint32_t vertices = 0;
    PrimitiveTopology topology{};
};

constexpr PrimitiveRow geometry_inputs[] = {
    {spv::ExecutionModeInputPoints, "point", 1},
    {spv::ExecutionModeInputLines, "line", 2},
    {spv::ExecutionModeTriangles, "triangle", 3},
    {spv::ExecutionModeInputLinesAdjacency, "lineadj", 4},
    {spv::ExecutionModeInputTrianglesAdjacency, "triangleadj", 6}};

constexpr PrimitiveRow geometry_outputs[] = {
    {spv::ExecutionModeOutputPoints, "PointStream", 1, PrimitiveTopology::PointList},
    {spv::ExecutionModeOutputLineStrip, "LineStream", 2, PrimitiveTopology::LineStrip},
    {spv::ExecutionModeOutputTriangleStrip, "TriangleStream", 3, PrimitiveTopology::TriangleStrip}};

struct DomainRow {
    spv::ExecutionMode mode;
    const char* name;
    std::uint32_t outer_levels;
    std::uint32_t inner_levels;
    std::uint32_t coordinates;
};

constexpr DomainRow domain_rows[] = {{spv::ExecutionModeTriangles, "tri", 3, 1, 3},
                                     {spv::ExecutionModeQuads, "quad", 4, 2, 2},
                                     {spv::ExecutionModeIsolines, "isoline", 2, 0, 2}};

constexpr PrimitiveRow spacing_rows[] = {
    {spv::ExecutionModeSpacingEqual, "integer"},
    {spv::ExecutionModeSpacingFractionalEven, "fractional_even"},
    {spv::ExecutionModeSpacingFractionalOdd, "fractional_odd"}};

/// The first that fits decides.
constexpr PrimitiveRow tessellated_rows[] = {
    {spv::ExecutionModePointMode, "point", 1, PrimitiveTopology::PointList},
    {spv::ExecutionModeIsolines, "line", 2, PrimitiveTopology::LineList},
    {spv::ExecutionModeVertexOrderCw, "triangle_cw", 3, PrimitiveTopology::TriangleList},
    {spv::ExecutionModeVertexOrderCcw, "triangle_ccw", 3, PrimitiveTopology::TriangleList}};

template <class Row, std::size_t N> const Row& row_for(const Row (&rows)[N], const Modes& modes) {
    for (const Row& row : rows) {
        if (modes.contains(row.mode)) {
            return row;
        }
    }
    spirv::reject("a stage that doesn't say what primitives it takes or makes");
}

std::uint32_t mode_value(const Modes& modes, spv::ExecutionMode mode) {
    const auto found = modes.find(mode);
    return found != modes.end() ? found->second.at(0) : 1;
}

std::string set_builtin(const EntryPoint& entry, spv::BuiltIn builtin, const std::string& value) {
    return entry.shader.inputs.contains({builtin})
               ? fmt::format("    {}.x = {};\n",
                             spirv::port_name(spv::StorageClassInput, {builtin}), value)
               : "";
}

/// Each is followed by a comma.
std::string as_parameters(const Signature& signature) {
    std::string text;
    for (const SignatureMember& member : signature) {
        text += declare_member(member) + ", ";
    }
    return text;
}

/// Copies from the parameters of system_inputs, and from an array called "vertices".
std::string take_vertices(const EntryPoint& entry, const Signature& system) {
    std::string text =
        copy_to_ports(system, entry.shader.inputs, "") +
        set_builtin(entry, spv::BuiltInPatchVertices, std::to_string(entry.input_vertices));
    for (std::uint32_t index = 0; index < entry.input_vertices; ++index) {
        text += copy_to_ports(entry.taken, entry.shader.inputs, fmt::format("vertices[{}].", index),
                              fmt::format("[{}]", index));
    }
    return text;
}

std::string give_result(const EntryPoint& entry, const std::string& element = "") {
    return "    Given result = (Given)0;\n" +
           copy_from_ports(entry.given, entry.shader.outputs, "result.", element);
}

constexpr const char* snorm_template = R"(
    {0} = asuint(max(float4(asint({0} << uint4(22, 22, 22, 30)) >> int4(22, 22, 22, 30)) *
                     (1.0 / float4(511.0, 511.0, 511.0, 1.0)), -1.0));
)";

/// Of a vertex, a pixel or a compute shader.
std::string plain_main(const EntryPoint& entry) {
    Signature taken = entry.taken;
    std::string conversions;
    for (SignatureMember& member : system_inputs(entry.shader.inputs, entry.stage)) {
        if (member.port.is_location() && (entry.signed_attributes >> member.port.index & 1U) != 0) {
            member.scalar = "uint";
            conversions +=
                fmt::format(snorm_template, spirv::port_name(spv::StorageClassInput, member.port));
        }
        if (std::ranges::count(taken, member.port, &SignatureMember::port) == 0) {
            taken.push_back(std::move(member));
        }
    }
    std::string text = taken.empty() ? "" : declare_structure("Taken", taken);
    text += entry.given.empty() ? "" : declare_structure("Given", entry.given);
    if (entry.stage == ShaderStage::Compute) {
        text += fmt::format("[numthreads({})]\n",
                            fmt::join(entry.modes.at(spv::ExecutionModeLocalSize), ", "));
    }
    text +=
        entry.modes.contains(spv::ExecutionModeEarlyFragmentTests) ? "[earlydepthstencil]\n" : "";
    return text +
           fmt::format("{} main({}) {{\n{}    run_shader();\n{}}}\n",
                       entry.given.empty() ? "void" : "Given", taken.empty() ? "" : "Taken taken",
                       copy_to_ports(taken, entry.shader.inputs, "taken.") + conversions,
                       entry.given.empty() ? "" : give_result(entry) + "    return result;\n");
}

constexpr const char* geometry_template = R"(
[maxvertexcount({most})]
void main({primitive} Taken vertices[{vertices}], {system}inout {stream}<Given> stream) {{
{take}
    [loop] for (uint invocation = 0u; invocation < {invocations}u; ++invocation) {{
{count}
        {emitted} = 0u;
        run_shader();
        [loop] for (uint index = 0u; index < {emitted}; ++index) {{
            if ({restarts}[index] != 0u) {{
                stream.RestartStrip();
            }}
            {restarts}[index] = 0u;
{give}
            stream.Append(result);
        }}
        {restarts}[{emitted}] = 0u;
        stream.RestartStrip();
    }}
}}
)";

std::string geometry_main(const EntryPoint& entry) {
    const Signature system = system_inputs(entry.shader.inputs, entry.stage);
    const std::uint32_t invocations = mode_value(entry.modes, spv::ExecutionModeInvocations);
    return declare_structure("Taken", entry.taken) + declare_structure("Given", entry.given) +
           fmt::format(
               fmt::runtime(geometry_template),
               fmt::arg("most",
                        invocations * mode_value(entry.modes, spv::ExecutionModeOutputVertices)),
               fmt::arg("primitive", row_for(geometry_inputs, entry.modes).name),
               fmt::arg("vertices", entry.input_vertices),
               fmt::arg("system", as_parameters(system)),
               fmt::arg("stream", row_for(geometry_outputs, entry.modes).name),
               fmt::arg("take", take_vertices(entry, system)), fmt::arg("invocations", invocations),
               fmt::arg("count", set_builtin(entry, spv::BuiltInInvocationId, "invocation")),
               fmt::arg("emitted", spirv::emitted_name), fmt::arg("restarts", spirv::restarts_name),
               fmt::arg("give", give_result(entry, "[index]")));
}

Signature patch_with_levels(const EntryPoint& entry) {
    const DomainRow& domain = row_for(domain_rows, entry.modes);
    Signature patch{
        {{spv::BuiltInTessLevelOuter}, "float", 1, "SV_TessFactor", "", domain.outer_levels}};
    if (domain.inner_levels != 0) {
        patch.push_back({{spv::BuiltInTessLevelInner},
                         "float",
                         1,
                         "SV_InsideTessFactor",
                         "",
                         domain.inner_levels > 1 ? domain.inner_levels : 0});
    }
    patch.insert(patch.end(), entry.patch.begin(), entry.patch.end());
    return patch;
}

/// Any invocation may write the patch's outputs and read another's, so each phase runs them all.
constexpr const char* hull_template = R"(
Patch patch_main({system}InputPatch<Taken, {vertices}> vertices) {{
{run}
    Patch result = (Patch)0;
{give_patch}
    return result;
}}
[domain("{domain}")] [partitioning("{spacing}")] [outputtopology("{primitive}")]
[outputcontrolpoints({points})] [patchconstantfunc("patch_main")]
Given main({system}InputPatch<Taken, {vertices}> vertices, uint own : SV_OutputControlPointID) {{
{run}
{give}
    return result;
}}
)";

std::string hull_main(const EntryPoint& entry) {
    const Signature system = system_inputs(entry.shader.inputs, entry.stage);
    const Signature patch = patch_with_levels(entry);
    const std::uint32_t points = mode_value(entry.modes, spv::ExecutionModeOutputVertices);
    const bool waits = entry.shader.has_barrier;
    const std::string run = fmt::format(
        "{}    [loop] for (uint turn = 0u; turn < {}u; ++turn) {{\n{}{}    run_shader();\n    }}",
        take_vertices(entry, system), waits ? 2 * points : points,
        set_builtin(entry, spv::BuiltInInvocationId, fmt::format("turn % {}u", points)),
        waits ? fmt::format("    {} = uint(turn < {}u);\n", spirv::stops_name, points) : "");
    return declare_structure("Taken", entry.taken) + declare_structure("Given", entry.given) +
           declare_structure("Patch", patch) +
           fmt::format(
               fmt::runtime(hull_template), fmt::arg("system", as_parameters(system)),
               fmt::arg("vertices", entry.input_vertices), fmt::arg("run", run),
               fmt::arg("give_patch", copy_from_ports(patch, entry.shader.outputs, "result.")),
               fmt::arg("domain", row_for(domain_rows, entry.modes).name),
               fmt::arg("spacing", row_for(spacing_rows, entry.modes).name),
               fmt::arg("primitive", row_for(tessellated_rows, entry.modes).name),
               fmt::arg("points", points), fmt::arg("give", give_result(entry, "[own]")));
}

std::string domain_main(const EntryPoint& entry) {
    const DomainRow& domain = row_for(domain_rows, entry.modes);
    const Signature patch = patch_with_levels(entry);
    Signature system = system_inputs(entry.shader.inputs, entry.stage);
    system.push_back({{spv::BuiltInTessCoord}, "float", domain.coordinates, "SV_DomainLocation"});
    return declare_structure("Taken", entry.taken) + declare_structure("Given", entry.given) +
           declare_structure("Patch", patch) +
           fmt::format("[domain(\"{}\")]\n"
                       "Given main(Patch shared_part, {}const OutputPatch<Taken, {}> vertices) {{\n"
                       "{}{}    run_shader();\n{}    return result;\n}}\n",
                       domain.name, as_parameters(system), entry.input_vertices,
                       copy_to_ports(patch, entry.shader.inputs, "shared_part."),
                       take_vertices(entry, system), give_result(entry));
}

} // namespace

std::string write_main(const EntryPoint& entry) {
    switch (entry.stage) {
    case ShaderStage::TessellationControl: return hull_main(entry);
    case ShaderStage::TessellationEvaluation: return domain_main(entry);
    case ShaderStage::Geometry: return geometry_main(entry);
    default: return plain_main(entry);
    }
}

std::string write_flat_from_last(const Signature& taken, const Signature& given,
                                 PrimitiveTopology topology) {
    const bool lines =
        topology == PrimitiveTopology::LineList || topology == PrimitiveTopology::LineStrip;
    const std::uint32_t vertices = lines ? 2 : 3;
    // A strip's odd triangles come with their last two vertices swapped, and a fan's centre is
    // last.
    const char* is_second = lines || topology == PrimitiveTopology::TriangleFan ? "true"
                            : topology == PrimitiveTopology::TriangleStrip
                                ? "(primitive & 1u) != 0u"
                                : "false";
    std::string body;
    for (std::uint32_t index = 0; index < vertices; ++index) {
        for (const SignatureMember& member : given) {
            const std::string name = member_name(member);
            const std::string value = member.port.builtin == spv::BuiltInPrimitiveId ? "primitive"
                                      : member.scalar == "uint"
                                          ? fmt::format("{0} ? vertices[1].{1} : vertices[{2}].{1}",
                                                        is_second, name, vertices - 1)
                                          : fmt::format("vertices[{}].{}", index, name);
            body += fmt::format("    result.{} = {};\n", name, value);
        }
        body += "    stream.Append(result);\n";
    }
    return declare_structure("Taken", taken) + declare_structure("Given", given) +
           fmt::format("[maxvertexcount({0})]\n"
                       "void main({1} Taken vertices[{0}], uint primitive : SV_PrimitiveID,\n"
                       "          inout {2}Stream<Given> stream) {{\n    Given result;\n{3}}}\n",
                       vertices, lines ? "line" : "triangle", lines ? "Line" : "Triangle", body);
}

std::uint32_t geometry_input_vertices(const Modes& modes) {
    return row_for(geometry_inputs, modes).vertices;
}

PrimitiveTopology made_primitives(const Modes& modes, ShaderStage stage) {
    return stage == ShaderStage::Geometry ? row_for(geometry_outputs, modes).topology
                                          : row_for(tessellated_rows, modes).topology;
}

} // namespace barrier::backends::d3d12
