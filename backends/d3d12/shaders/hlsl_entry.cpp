// The main function around the one that SPIRV-Cross wrote.
#include "backends/d3d12/shaders/hlsl.h"

#include <optional>

#include <fmt/core.h>

#include "backends/d3d12/shaders/hlsl_text.h"
#include "format/error.h"

namespace barrier::backends::d3d12 {
namespace {

constexpr std::string_view location_semantic = "TEXCOORD";

/// A line of an interface structure: "[INTERPOLATION] TYPE NAME[COUNT] : SEMANTIC;".
struct Member {
    std::string line;
    std::string interpolation;
    std::string type;
    std::string name;
    /// 0: no array.
    std::uint32_t count = 0;
    std::string semantic;
    std::optional<std::uint32_t> location;
};

std::uint32_t number_at(const std::string& text, std::size_t at) {
    return at < text.size() ? static_cast<std::uint32_t>(std::strtoul(&text[at], nullptr, 10)) : 0;
}

std::vector<Member> members_of(std::string code, const std::string& structure) {
    std::vector<Member> members;
    for (const std::string& line : lines_of(cut_definition(code, "struct " + structure))) {
        const std::size_t colon = line.find(" : ");
        if (colon == std::string::npos) {
            continue;
        }
        const std::size_t name = line.rfind(' ', colon - 1) + 1;
        const std::size_t name_end = std::min(line.find('['), colon);
        const std::size_t type = line.rfind(' ', name - 2) + 1;
        Member member{line + '\n',
                      std::string(trimmed(line.substr(0, type))),
                      line.substr(type, name - 1 - type),
                      line.substr(name, name_end - name),
                      number_at(line, name_end + 1),
                      line.substr(colon + 3, line.size() - colon - 4)};
        if (member.semantic.starts_with(location_semantic)) {
            member.location = number_at(member.semantic, location_semantic.size());
        }
        members.push_back(std::move(member));
    }
    return members;
}

/// A scalar or a vector of a member: an element of an array, or a row of a matrix.
struct Piece {
    std::string path;
    std::uint32_t location;
    std::string scalar;
    std::string swizzle;
};

std::vector<Piece> pieces_of(const Member& member, const CrossShader& shader) {
    const std::string& type = member.type;
    const std::string scalar = type.substr(0, type.find_first_of("1234"));
    if (scalar != "float" && scalar != "int" && scalar != "uint") {
        throw Unavailable("a value between stages that is not made of 32-bit numbers");
    }
    const bool matrix = mentions(type, "x");
    const std::uint32_t rows = matrix ? number_at(type, scalar.size()) : 1;
    const std::uint32_t width = type == scalar ? 1 : number_at(type, type.size() - 1);
    const auto component = shader.components.find(member.name);
    const std::string swizzle = std::string("xyzw").substr(
        component != shader.components.end() ? component->second % 4 : 0, width);
    std::vector<Piece> pieces;
    for (std::uint32_t index = 0; index < std::max(member.count, 1U) * rows; ++index) {
        pieces.push_back({member.name +
                              (member.count != 0 ? fmt::format("[{}]", index / rows) : "") +
                              (matrix ? fmt::format("[{}]", index % rows) : ""),
                          member.location.value_or(0) + index, scalar, swizzle});
    }
    return pieces;
}

std::string declare_varyings(const Varyings& varyings, const std::string& position) {
    std::string text = "    " + position + "float4 gl_Position : SV_Position;\n";
    for (const auto& [location, varying] : varyings) {
        text += fmt::format("    {0}{1}4 v{2} : TEXCOORD{2};\n", varying.interpolation,
                            varying.scalar, location);
    }
    return text;
}

/// The members of a structure of the new main function, and the statements that go with them.
struct Interface {
    std::string members;
    std::string statements;
};

/// What the system constants give to an input that Direct3D lacks.
const char* supplied(std::uint32_t location) {
    constexpr const char* values[] = {"arguments.x", "arguments.y", "system.w", "arguments.xyz"};
    return location >= base_vertex_location && location <= group_count_location
               ? values[location - base_vertex_location]
               : nullptr;
}

/// Direct3D counts vertices, instances and groups from 0 in every call.
std::string start_of(const std::string& semantic, const std::string& group_size) {
    return semantic == "SV_VertexID"           ? " + arguments.x"
           : semantic == "SV_InstanceID"       ? " + arguments.y"
           : semantic == "SV_GroupID"          ? " + system.xyz"
           : semantic == "SV_DispatchThreadID" ? " + system.xyz * uint3" + group_size
                                               : "";
}

Interface take_inputs(const CrossShader& shader, ShaderStage stage, const std::string& group_size,
                      Varyings& varyings) {
    const bool pixel = stage == ShaderStage::Fragment;
    Interface inputs;
    std::string position_interpolation;
    for (const Member& member : members_of(shader.code, "SPIRV_Cross_Input")) {
        std::string value = "given." + member.name + start_of(member.semantic, group_size);
        if (pixel && member.location) {
            for (const Piece& piece : pieces_of(member, shader)) {
                varyings[piece.location] = {member.interpolation, piece.scalar};
                inputs.statements += fmt::format("    inputs.{} = given.v{}.{};\n", piece.path,
                                                 piece.location, piece.swizzle);
            }
            continue;
        }
        if (const char* constant = supplied(member.location.value_or(0))) {
            value = constant;
        } else if (member.semantic == "SV_Position") {
            position_interpolation = member.interpolation;
            value = "given.gl_Position";
        } else if (!mentions(member.semantic, "Distance")) {
            inputs.members += member.line;
        } else {
            throw Unavailable("clip or cull distances as a pixel shader's input");
        }
        inputs.statements += fmt::format("    inputs.{} = {};\n", member.name, value);
    }
    if (pixel) {
        inputs.members = declare_varyings(varyings, position_interpolation) + inputs.members;
    }
    return inputs;
}

Interface give_vertex_outputs(const CrossShader& shader, const Varyings& varyings) {
    Interface outputs{declare_varyings(varyings, "")};
    for (const Member& member : members_of(shader.code, "SPIRV_Cross_Output")) {
        if (!member.location) {
            outputs.members += member.semantic == "SV_Position" ? "" : member.line;
            outputs.statements += fmt::format("    result.{0} = outputs.{0};\n", member.name);
            continue;
        }
        for (const Piece& piece : pieces_of(member, shader)) {
            if (const auto read = varyings.find(piece.location); read != varyings.end()) {
                outputs.statements +=
                    fmt::format("    result.v{}.{} = as{}(outputs.{});\n", piece.location,
                                piece.swizzle, read->second.scalar, piece.path);
            }
        }
    }
    outputs.statements +=
        "    float4 at = result.gl_Position;\n"
        "    result.gl_Position.y = system.x != 0u ? -at.y : at.y;\n"
        "    result.gl_Position.z = system.y != 0u ? (at.z + at.w) * 0.5 : at.z;\n";
    return outputs;
}

/// Takes the line of an attribute of the entry point out of the code.
std::string cut_attribute(std::string& code, const std::string& start) {
    const std::size_t first = code.find('\n' + start);
    if (first == std::string::npos) {
        return "";
    }
    std::string line = code.substr(first + 1, code.find('\n', first + 1) - first);
    code.erase(first + 1, line.size());
    return line;
}

} // namespace

void add_entry_point(CrossShader& shader, ShaderStage stage, Varyings& varyings) {
    std::string& code = shader.code;
    const std::string threads = cut_attribute(code, "[numthreads(");
    const std::string attributes = threads + cut_attribute(code, "[earlydepthstencil");
    const std::size_t size = threads.find('(');
    const Interface inputs = take_inputs(
        shader, stage, threads.empty() ? "" : threads.substr(size, threads.find(']') - size),
        varyings);
    replace_all(code, " main(", " cross_main(");

    const bool takes = mentions(code, "struct SPIRV_Cross_Input");
    const bool gives = mentions(code, "struct SPIRV_Cross_Output");
    const std::string call = takes ? "cross_main(inputs);\n" : "cross_main();\n";
    std::string result = "void";
    std::string body = takes ? "    SPIRV_Cross_Input inputs;\n" + inputs.statements : "";
    if (stage == ShaderStage::Vertex) {
        const Interface outputs = give_vertex_outputs(shader, varyings);
        code += "struct Result {\n" + outputs.members + "};\n";
        result = "Result";
        body += (gives ? "    SPIRV_Cross_Output outputs = " : "    ") + call +
                "    Result result = (Result)0;\n" + outputs.statements + "    return result;\n";
    } else {
        result = gives ? "SPIRV_Cross_Output" : result;
        body += (gives ? "    return " : "    ") + call;
    }
    if (!inputs.members.empty()) {
        code += "struct Given {\n" + inputs.members + "};\n";
    }
    code += fmt::format("{}{} main({}) {{\n{}}}\n", attributes, result,
                        inputs.members.empty() ? "" : "Given given", body);
}

} // namespace barrier::backends::d3d12
