#include "sync/bytecode/vkd3d_shader.h"

#include <vector>

#include <fmt/core.h>

#include "format/error.h"
#include "platform/module.h"
#include "platform/paths.h"
#include "platform/system.h"

namespace barrier::sync::vkd3d {
namespace {

constexpr std::pair<unsigned, unsigned> least_version{1, 14};
constexpr const char* library_variable = "BARRIER_VKD3D_SHADER";

/// Where the tool's own installation has it, seen from whatever holds this code, and then wherever
/// the system looks.
std::vector<std::filesystem::path> candidates() {
    if (const std::string chosen = platform::variable_or(library_variable, ""); !chosen.empty()) {
        return {platform::from_utf8(chosen)};
    }
    const std::string name = platform::library_name("vkd3d-shader", 1);
    std::filesystem::path folder = platform::from_utf8(
        platform::locate_in_module(reinterpret_cast<std::uintptr_t>(&candidates)).module);
    std::vector<std::filesystem::path> files;
    for (int level = 0; level < 4; ++level) {
        folder = folder.parent_path();
        files.push_back(folder / "libexec/barrier-tool/vkd3d" / name);
    }
    files.emplace_back(name);
    return files;
}

Library load() {
    for (const std::filesystem::path& file : candidates()) {
        void* const handle = platform::load_library(file);
        Library found{};
        const auto find = [&]<class F>(F& function, const std::string& name) {
            function = reinterpret_cast<F>(
                platform::find_symbol(handle, ("vkd3d_shader_" + name).c_str()));
            return function != nullptr;
        };
        std::pair<unsigned, unsigned> version;
        if (handle != nullptr && find(found.get_version, "get_version") &&
            found.get_version(&version.first, &version.second) != nullptr &&
            version >= least_version && find(found.compile, "compile") &&
            find(found.scan, "scan") && find(found.parse_dxbc, "parse_dxbc") &&
            find(found.parse_root_signature, "parse_root_signature") &&
            find(found.convert_root_signature, "convert_root_signature") &&
            find(found.free_root_signature, "free_root_signature") &&
            find(found.free_dxbc, "free_dxbc") && find(found.free_messages, "free_messages") &&
            find(found.free_shader_code, "free_shader_code") &&
            find(found.free_scan_descriptor_info, "free_scan_descriptor_info") &&
            find(found.free_scan_signature_info, "free_scan_signature_info")) {
            return found;
        }
    }
    throw Unavailable(
        fmt::format("DXBC and DXIL need {} of vkd3d {}.{} or later; ./dev build puts it into "
                    "libexec/barrier-tool/vkd3d, and {} can name it",
                    platform::library_name("vkd3d-shader", 1), least_version.first,
                    least_version.second, library_variable));
}

} // namespace

const Library& library() {
    static const Library loaded = load();
    return loaded;
}

} // namespace barrier::sync::vkd3d
