#include "backends/d3d12/shaders/hlsl.h"

#include "backends/d3d12/shaders/hlsl_text.h"

namespace barrier::backends::d3d12 {

namespace {

bool starts_a_loop(std::string_view statement) {
    return statement == "do" || statement.starts_with("for (") || statement.starts_with("while (");
}

} // namespace

void guard_loops(CrossShader& shader) {
    // The system register has no sizes, but no compiler can know that.
    const std::string zero = "sizes[0].x";
    std::string code;
    std::string_view before;
    std::vector<bool> blocks_are_loops{false};
    const std::vector<std::string> lines = lines_of(shader.code);
    for (const std::string& line : lines) {
        const std::string_view statement = trimmed(line);
        if (statement == "{") {
            blocks_are_loops.push_back(starts_a_loop(before));
        } else if (statement.starts_with('}') && blocks_are_loops.size() > 1) {
            blocks_are_loops.pop_back();
        }
        if (statement == "} while(false);") {
            code += "} while (" + zero + " != 0u);";
        } else if (blocks_are_loops.back() &&
                   (statement.starts_with("break;") || statement.starts_with("continue;"))) {
            code += "if (" + zero + " == 0u)";
            code += line;
        } else {
            code += starts_a_loop(statement) ? "[loop]" + line : line;
        }
        code += '\n';
        before = statement;
    }
    shader.code = std::move(code);
}

} // namespace barrier::backends::d3d12
