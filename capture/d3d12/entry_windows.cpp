// Under the name d3d12.dll, it passes every call on to the system's. Under its own, it has been put
// into a program by `capture`, and takes the place of the system's function that makes a device.
#include "capture/d3d12/hooks/hook.h"

#include "capture/d3d12/hooks/start.h"
#include "platform/module.h"
#include "platform/redirect.h"

namespace barrier::interposer {
namespace {

void* system_library() {
    static void* const library = [] {
        std::wstring folder(MAX_PATH, L'\0');
        folder.resize(GetSystemDirectoryW(folder.data(), MAX_PATH));
        return platform::load_library(std::filesystem::path(folder) / "d3d12.dll");
    }();
    return library;
}

template <class F> F system_function(const char* name) {
    void* const library = system_library();
    return reinterpret_cast<F>(library != nullptr ? platform::find_symbol(library, name) : nullptr);
}

/// Remembered, since a look-up finds ours once it is redirected.
PFN_D3D12_CREATE_DEVICE system_create_device() {
    static const auto create = system_function<PFN_D3D12_CREATE_DEVICE>("D3D12CreateDevice");
    return create;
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
    const auto create = system_create_device();
    const HRESULT result = create != nullptr ? create(adapter, level, iid, device) : E_NOTIMPL;
    if (result == S_OK && device != nullptr) {
        start_capture_of_program(*device);
    }
    return result;
}

extern "C" BOOL WINAPI DllMain(HINSTANCE self, DWORD reason, void* /*reserved*/) {
    // No library may be loaded from here, so the thread does it just before the program's own code.
    if (reason == DLL_PROCESS_ATTACH && GetModuleHandleW(L"barrier_d3d12.dll") == self) {
        const auto redirect = [](ULONG_PTR /*nothing*/) {
            if (const auto create = system_create_device()) {
                platform::redirect_function(system_library(), reinterpret_cast<void*>(create),
                                            reinterpret_cast<void*>(&barrier_D3D12CreateDevice));
            }
        };
        QueueUserAPC(redirect, GetCurrentThread(), 0);
    }
    return TRUE;
}

} // namespace barrier::interposer
