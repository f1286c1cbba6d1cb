// The system's Direct3D 12, DXGI and HLSL compiler.
#include <algorithm>

#include <fmt/core.h>

#include "format/error.h"
#include "platform/module.h"
#include "platform/system.h"
#include "sync/bytecode/vkd3d_shader.h"

#include "backends/d3d12/runtime/loader.h"

#include <d3dcompiler.h>
#include <dxgi1_4.h>

namespace barrier::backends::d3d12 {
namespace {

constexpr const char* compiler_library = "d3dcompiler_47.dll";
/// An integrated device has little memory of its own, or none.
constexpr SIZE_T least_discrete_memory = 512 << 20;

template <class F> F optional_symbol(const std::filesystem::path& library, const char* name) {
    void* const module = platform::load_library(library);
    return reinterpret_cast<F>(module != nullptr ? platform::find_symbol(module, name) : nullptr);
}

template <class F> F symbol(const char* library, const char* name) {
    const auto address = optional_symbol<F>(library, name);
    if (address == nullptr) {
        throw Unavailable(fmt::format("{} is missing, or has no {}", library, name));
    }
    return address;
}

/// Its Direct3D 12 is vkd3d, and its own HLSL compiler lacks most of the language.
bool is_wine() { return optional_symbol<void*>("ntdll.dll", "wine_get_version") != nullptr; }

/// Of the Agility SDK in the folder D3D12 beside this program. Null if there is none that works.
Com<ID3D12DeviceFactory> agility_factory() {
    constexpr GUID configuration_class = {
        0x7cda6aca, 0xa03e, 0x49c8, {0x94, 0x58, 0x03, 0x34, 0xd2, 0x0e, 0x07, 0xce}};
    const auto* version = optional_symbol<const UINT*>(
        platform::own_path().parent_path() / "D3D12/D3D12Core.dll", "D3D12SDKVersion");
    const auto get_interface =
        optional_symbol<PFN_D3D12_GET_INTERFACE>("d3d12.dll", "D3D12GetInterface");
    if (version == nullptr || get_interface == nullptr) {
        return nullptr;
    }
    const auto configuration = try_create<ID3D12SDKConfiguration1>(
        [&](REFIID iid, void** out) { return get_interface(configuration_class, iid, out); });
    return !configuration ? nullptr : try_create<ID3D12DeviceFactory>([&](REFIID iid, void** out) {
        return configuration->CreateDeviceFactory(*version, ".\\D3D12\\", iid, out);
    });
}

/// With WARP, which some versions of Windows don't list.
std::vector<Com<IDXGIAdapter1>> all_adapters() {
    IDXGIFactory4* made = nullptr;
    check(symbol<decltype(&CreateDXGIFactory1)>("dxgi.dll", "CreateDXGIFactory1")(
              __uuidof(IDXGIFactory4), reinterpret_cast<void**>(&made)),
          "list its adapters");
    const Com<IDXGIFactory4> factory = own(made);
    std::vector<Com<IDXGIAdapter1>> adapters;
    bool has_warp = false;
    IDXGIAdapter1* next = nullptr;
    for (UINT index = 0; SUCCEEDED(factory->EnumAdapters1(index, &next)); ++index) {
        DXGI_ADAPTER_DESC1 description{};
        adapters.emplace_back(own(next))->GetDesc1(&description);
        has_warp = has_warp || (description.Flags & DXGI_ADAPTER_FLAG_SOFTWARE) != 0;
    }
    if (!has_warp && SUCCEEDED(factory->EnumWarpAdapter(__uuidof(IDXGIAdapter1),
                                                        reinterpret_cast<void**>(&next)))) {
        adapters.push_back(own(next));
    }
    return adapters;
}

/// The vkd3d of Wine before 8.5 ignores every descriptor table if the Vulkan driver lacks
/// descriptor indexing. It then also refuses a table without an end.
bool ignores_tables(const Runtime& runtime) {
    const auto version = optional_symbol<const char* (*)()>("ntdll.dll", "wine_get_version");
    std::pair<int, int> number;
    if (version == nullptr || runtime.adapters.empty() ||
        std::sscanf(version(), "%d.%d", &number.first, &number.second) != 2 ||
        number >= std::pair(8, 5)) {
        return false;
    }
    const D3D12_DESCRIPTOR_RANGE endless{D3D12_DESCRIPTOR_RANGE_TYPE_SRV, UINT_MAX};
    const D3D12_ROOT_PARAMETER table{.DescriptorTable = {1, &endless}};
    const D3D12_ROOT_SIGNATURE_DESC description{1, &table};
    const auto device = try_create<ID3D12Device>(runtime.adapters.front().create_device);
    ID3DBlob* made = nullptr;
    runtime.serialize_root_signature(&description, D3D_ROOT_SIGNATURE_VERSION_1, &made, nullptr);
    const Com<ID3DBlob> blob = own(made);
    return device && blob && !try_create<ID3D12RootSignature>([&](REFIID iid, void** out) {
               return device->CreateRootSignature(0, blob->GetBufferPointer(),
                                                  blob->GetBufferSize(), iid, out);
           });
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
            .driver = is_wine() ? "Wine" : "Windows"};
}

} // namespace

Runtime load_runtime() {
    const auto create_device = symbol<PFN_D3D12_CREATE_DEVICE>("d3d12.dll", "D3D12CreateDevice");
    Runtime runtime{
        {},
        symbol<PFN_D3D12_SERIALIZE_ROOT_SIGNATURE>("d3d12.dll", "D3D12SerializeRootSignature"),
        symbol<PFN_D3D12_GET_DEBUG_INTERFACE>("d3d12.dll", "D3D12GetDebugInterface"),
        is_wine()};
    const Com<ID3D12DeviceFactory> agility = agility_factory();
    if (agility) {
        constexpr GUID debug_class = {
            0xf2352aeb, 0xdd84, 0x49fe, {0xb9, 0x7b, 0xa9, 0xdc, 0xfd, 0xcc, 0x1b, 0x4f}};
        runtime.get_debug_interface = [=](REFIID iid, void** out) {
            return agility->GetConfigurationInterface(debug_class, iid, out);
        };
    }
    for (const Com<IDXGIAdapter1>& adapter : all_adapters()) {
        runtime.adapters.push_back(
            {describe(*adapter), [=](REFIID iid, void** device) {
                 constexpr D3D_FEATURE_LEVEL level = D3D_FEATURE_LEVEL_11_0;
                 return agility ? agility->CreateDevice(adapter.get(), level, iid, device)
                                : create_device(adapter.get(), level, iid, device);
             }});
    }
    // The three kinds happen to sort best first.
    std::ranges::stable_sort(runtime.adapters, {}, [](const Adapter& a) { return a.info.kind; });
    if (ignores_tables(runtime)) {
        runtime.shader_fault = "this Wine, which binds nothing on a Vulkan driver without "
                               "descriptor indexing; use Wine 8.5 or later, or a newer driver";
    }
    return runtime;
}

std::string take_ignored_call() { return {}; }

bool hlsl_compiler_is_vkd3d() { return is_wine(); }

std::string hlsl_compiler_identity() {
    return is_wine() ? sync::vkd3d::library().get_version(nullptr, nullptr) : compiler_library;
}

Compilation compile_hlsl(const std::string& source, const char* profile) {
    if (is_wine()) {
        return sync::compile_with_vkd3d(source, profile);
    }
    ID3DBlob* code = nullptr;
    ID3DBlob* messages = nullptr;
    symbol<pD3DCompile>(compiler_library, "D3DCompile")(
        source.data(), source.size(), nullptr, nullptr, nullptr, "main", profile,
        D3DCOMPILE_IEEE_STRICTNESS, 0, &code, &messages);
    return {take_blob(code), take_blob(messages)};
}

} // namespace barrier::backends::d3d12
