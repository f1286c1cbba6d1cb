// The system's Direct3D 12, DXGI and HLSL compiler.
#include <algorithm>

#include <fmt/core.h>

#include "format/error.h"

#include "backends/d3d12/runtime/loader.h"

#include <d3dcompiler.h>
#include <dxgi.h>

namespace barrier::backends::d3d12 {
namespace {

constexpr const char* compiler_library = "d3dcompiler_47.dll";
/// An integrated device has little memory of its own, or none.
constexpr SIZE_T least_discrete_memory = 512 << 20;

template <class F> F symbol(const char* library, const char* name) {
    HMODULE module = LoadLibraryExA(library, nullptr, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
    const FARPROC address = module != nullptr ? GetProcAddress(module, name) : nullptr;
    if (address == nullptr) {
        throw Unavailable(fmt::format("{} is missing, or has no {}", library, name));
    }
    return reinterpret_cast<F>(reinterpret_cast<void*>(address));
}

DeviceInfo describe(IDXGIAdapter1& adapter) {
    DXGI_ADAPTER_DESC1 description{};
    check(adapter.GetDesc1(&description), "describe an adapter");
    std::array<char, 512> name{};
    WideCharToMultiByte(CP_UTF8, 0, description.Description, -1, name.data(),
                        static_cast<int>(name.size() - 1), nullptr, nullptr);
    return {.name = name.data(),
            .kind = (description.Flags & DXGI_ADAPTER_FLAG_SOFTWARE) != 0      ? "software"
                    : description.DedicatedVideoMemory > least_discrete_memory ? "discrete"
                                                                               : "integrated",
            .driver = "Windows"};
}

} // namespace

Runtime load_runtime() {
    const auto create_device = symbol<PFN_D3D12_CREATE_DEVICE>("d3d12.dll", "D3D12CreateDevice");
    Runtime runtime{
        {},
        symbol<PFN_D3D12_SERIALIZE_ROOT_SIGNATURE>("d3d12.dll", "D3D12SerializeRootSignature"),
        symbol<PFN_D3D12_GET_DEBUG_INTERFACE>("d3d12.dll", "D3D12GetDebugInterface")};
    IDXGIFactory1* factory = nullptr;
    check(symbol<decltype(&CreateDXGIFactory1)>("dxgi.dll", "CreateDXGIFactory1")(
              __uuidof(IDXGIFactory1), reinterpret_cast<void**>(&factory)),
          "list its adapters");
    const Com<IDXGIFactory1> owner = own(factory);
    IDXGIAdapter1* next = nullptr;
    for (UINT index = 0; SUCCEEDED(factory->EnumAdapters1(index, &next)); ++index) {
        const Com<IDXGIAdapter1> adapter = own(next);
        runtime.adapters.push_back({describe(*adapter), [=](REFIID iid, void** device) {
                                        return create_device(adapter.get(), D3D_FEATURE_LEVEL_11_0,
                                                             iid, device);
                                    }});
    }
    // The three kinds happen to sort best first.
    std::ranges::stable_sort(runtime.adapters, {}, [](const Adapter& a) { return a.info.kind; });
    return runtime;
}

std::string take_ignored_call() { return {}; }

std::string hlsl_compiler_identity() { return compiler_library; }

Compilation compile_hlsl(const std::string& source, const char* profile) {
    ID3DBlob* code = nullptr;
    ID3DBlob* messages = nullptr;
    symbol<pD3DCompile>(compiler_library, "D3DCompile")(
        source.data(), source.size(), nullptr, nullptr, nullptr, "main", profile,
        D3DCOMPILE_IEEE_STRICTNESS, 0, &code, &messages);
    return {take_blob(code), take_blob(messages)};
}

} // namespace barrier::backends::d3d12
