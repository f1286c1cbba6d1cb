#include "backends/d3d12/shaders/cache.h"

#include <fstream>
#include <sstream>
#include <vector>

#include <fmt/core.h>
#include <xxhash.h>

#include "format/error.h"
#include "format/file/atomic_file.h"
#include "platform/paths.h"
#include "platform/system.h"

#include "backends/d3d12/runtime/loader.h"

namespace barrier::backends::d3d12 {
namespace {

constexpr std::size_t digest_size = 32;

std::string digest(std::string_view bytes) {
    const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
    return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

/// An entry starts with the digest of the rest, so a damaged one counts as missing.
std::string read_entry(const std::filesystem::path& file) {
    std::ostringstream stream;
    stream << std::ifstream(file, std::ios::binary).rdbuf();
    const std::string entry = stream.str();
    const std::string bytecode = entry.substr(std::min(entry.size(), digest_size));
    return entry.starts_with(digest(bytecode)) ? bytecode : "";
}

void write_entry(const std::filesystem::path& file, const std::string& bytecode) {
    std::error_code ignored;
    std::filesystem::create_directories(file.parent_path(), ignored);
    try {
        write_file_atomically(file, digest(bytecode) + bytecode);
    } catch (const BadInput&) {
        // A cache that can't be written only costs time.
    }
}

std::vector<std::string> lines_of(const std::string& text) {
    std::istringstream stream(text);
    std::vector<std::string> lines;
    for (std::string line; std::getline(stream, line);) {
        lines.push_back(line.erase(0, line.find_first_not_of(' ')));
    }
    return lines;
}

/// Compilers write "FILE:LINE:COLUMN: TEXT" or "FILE(LINE,COLUMN): TEXT", and warnings alike.
std::string first_error(const std::string& messages, const std::string& source) {
    const std::vector<std::string> code = lines_of(source);
    for (const std::string& line : lines_of(messages)) {
        const std::size_t text = line.find(": ");
        const std::size_t place = line.find_first_of(":(");
        if (text == std::string::npos || line.find(": W", text) == text ||
            line.find(": warning", text) == text) {
            continue;
        }
        const std::size_t number = std::strtoul(line.c_str() + place + 1, nullptr, 10);
        return number == 0 || number > code.size()
                   ? line
                   : fmt::format("{} In HLSL: {:.200}", line.substr(text + 2), code[number - 1]);
    }
    return "the compiler failed";
}

} // namespace

std::string compile_cached(const std::string& source, const char* profile,
                           const std::string& what) {
    static const std::string compiler = hlsl_compiler_identity();
    const std::filesystem::path home = platform::cache_folder();
    const std::filesystem::path file = home / "dxbc" / digest(compiler + profile + source);
    if (std::string known = home.empty() ? "" : read_entry(file); !known.empty()) {
        return known;
    }
    if (const auto folder = platform::variable("BARRIER_HLSL_FOLDER")) {
        std::ofstream(platform::from_utf8(*folder) / file.filename().concat(".hlsl"),
                      std::ios::binary)
            << source;
    }
    Compilation result = compile_hlsl(source, profile);
    if (result.bytecode.empty()) {
        throw Unavailable(fmt::format("{} does not compile for Direct3D 12: {}", what,
                                      first_error(result.messages, source)));
    }
    if (!home.empty()) {
        write_entry(file, result.bytecode);
    }
    return std::move(result.bytecode);
}

} // namespace barrier::backends::d3d12
