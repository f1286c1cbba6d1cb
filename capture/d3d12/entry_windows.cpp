// A d3d12.dll that passes every call on to the system's.
#include "capture/d3d12/hooks/hook.h"

#include "capture/d3d12/hooks/start.h"
#include "platform/module.h"

namespace barrier::interposer {
namespace {

template <class F> F system_function(const char* name) {
    static void* const library = [] {
        std::wstring folder(MAX_PATH, L'\0');
        folder.resize(GetSystemDirectoryW(folder.data(), MAX_PATH));
        return platform::load_library(std::filesystem::path(folder) / "d3d12.dll");
    }();
    return reinterpret_cast<F>(platform::find_symbol(library, name));
}

/// None has more than five arguments, and each of those is a word.
using Word = std::uintptr_t;
using AnyFunction = Word(WINAPI*)(Word, Word, Word, Word, Word);

} // namespace

// d3d12.def gives them their real names, which Direct3D's header has declared otherwise.
#define BARRIER_PASS_ON(name)                                                                      \
    extern "C" Word WINAPI barrier_##name(Word a, Word b, Word c, Word d, Word e) {                \
        const auto function = system_function<AnyFunction>(#name);                                 \
        return function != nullptr ? function(a, b, c, d, e) : static_cast<Word>(E_NOTIMPL);       \
    }

BARRIER_PASS_ON(D3D12GetDebugInterface)
BARRIER_PASS_ON(D3D12CreateRootSignatureDeserializer)
BARRIER_PASS_ON(D3D12CreateVersionedRootSignatureDeserializer)
BARRIER_PASS_ON(D3D12SerializeRootSignature)
BARRIER_PASS_ON(D3D12SerializeVersionedRootSignature)
BARRIER_PASS_ON(D3D12EnableExperimentalFeatures)
BARRIER_PASS_ON(D3D12GetInterface)
BARRIER_PASS_ON(D3D12CoreCreateLayeredDevice)
BARRIER_PASS_ON(D3D12CoreGetLayeredDeviceSize)
BARRIER_PASS_ON(D3D12CoreRegisterLayers)

extern "C" HRESULT WINAPI barrier_D3D12CreateDevice(IUnknown* adapter, D3D_FEATURE_LEVEL level,
                                                    REFIID iid, void** device) {
    const Nesting nesting;
    const auto create = system_function<PFN_D3D12_CREATE_DEVICE>("D3D12CreateDevice");
    const HRESULT result = create != nullptr ? create(adapter, level, iid, device) : E_NOTIMPL;
    if (result == S_OK && device != nullptr) {
        start_capture_of_program(*device);
    }
    return result;
}

} // namespace barrier::interposer
