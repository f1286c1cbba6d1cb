// Writes a source file with a function around the code of each sample.
#include <fstream>

#include <fmt/core.h>

#include "tests/printed_code/samples.h"
#include "tests/support/advised.h"

namespace {

using namespace barrier;

const char* engine_of(Dialect dialect) {
    switch (dialect) {
    case Dialect::Explicit: return "LiteFx";
    case Dialect::StateOnly: return "Evergine";
    case Dialect::D3d12Enhanced: return "Enhanced";
    case Dialect::D3d12Legacy: return "Legacy";
    default: return "Vulkan";
    }
}

std::string function_for(const printed::Sample& sample, std::size_t index) {
    const std::string engine = engine_of(sample.call.dialect);
    std::string body = engine == "LiteFx"     ? "using namespace litefx;\n"
                       : engine == "Evergine" ? "using namespace evergine;\n"
                                              : "";
    std::set<std::string> declared{"nullptr"};
    for (std::size_t entry = 0; entry < sample.resources.size(); ++entry) {
        if (const std::string name = sync::name_in_code(sample.call.entries[entry]);
            declared.insert(name).second) {
            body += fmt::format(
                "const auto {} = this->{}(sample.resources[{}]);\n", name,
                std::holds_alternative<Image>(sample.resources[entry]) ? "image" : "buffer", entry);
        }
    }
    return fmt::format(
        "struct Sample{} : {} {{\nbarrier::Barrier run([[maybe_unused]] const Sample& sample) {{\n"
        "{}{}return recorded();\n}}\n}};\n",
        index, engine, body, joined(sync::call_code(sample.call)));
}

} // namespace

int main(int /*argc*/, char** argv) try {
    std::string functions;
    std::string table;
    std::size_t index = 0;
    for (const printed::Sample& sample : printed::samples()) {
        functions += function_for(sample, index);
        table += fmt::format("[](const Sample& sample) {{ return Sample{}().run(sample); }},\n",
                             index++);
    }
    std::ofstream file(argv[1]);
    file << fmt::format(
        "#include \"tests/printed_code/engines.h\"\n"
        "#pragma GCC diagnostic ignored \"-Wunused-variable\"\n"
        "#pragma GCC diagnostic ignored \"-Wshadow\"\n"
        "namespace barrier::printed {{\n{}"
        "std::vector<barrier::Barrier (*)(const Sample&)> compiled() {{ return {{\n{}}}; }}\n}}\n",
        functions, table);
    return file.flush() ? 0 : 1;
} catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
}
