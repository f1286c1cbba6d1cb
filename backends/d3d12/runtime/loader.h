// All that differs between Windows and vkd3d on Linux.
#pragma once

#include <filesystem>
#include <functional>

#include "backends/common/backend.h"
#include "sync/bytecode/bytecode.h"

#include "backends/d3d12/runtime/api.h"

namespace barrier::backends::d3d12 {

struct Adapter {
    /// Without the barrier model, which only a device can tell.
    DeviceInfo info;
    std::function<HRESULT(REFIID iid, void** device)> create_device;
    /// Its driver blends and masks all targets as it does the first.
    bool blends_all_alike = false;
};

/// The library stays loaded for good.
struct Runtime {
    /// Best first.
    std::vector<Adapter> adapters;
    PFN_D3D12_SERIALIZE_ROOT_SIGNATURE serialize_root_signature = nullptr;
    std::function<HRESULT(REFIID iid, void** debug)> get_debug_interface;
    /// WineHQ's vkd3d, which takes some calls and then ignores them.
    bool is_wine_vkd3d = false;
    /// Why it can't be trusted with a trace's shaders, or empty.
    std::string shader_fault;
};

/// Throws Unavailable if there is none.
Runtime load_runtime();

/// The runtime's words for the first thing that it has ignored since the last call, or nothing.
std::string take_ignored_call();

bool hlsl_compiler_is_vkd3d();

using Compilation = sync::CompiledHlsl;

/// Changes with the compiler's version. Both throw Unavailable if there is no compiler.
std::string hlsl_compiler_identity();
Compilation compile_hlsl(const std::string& source, const char* profile);

} // namespace barrier::backends::d3d12
