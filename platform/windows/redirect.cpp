#include "platform/redirect.h"

#include <array>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "platform/windows/api.h"

#include <psapi.h>

namespace barrier::platform {
namespace {

template <class T> T* at(void* module, std::uintptr_t offset) {
    return reinterpret_cast<T*>(reinterpret_cast<std::uintptr_t>(module) + offset);
}

template <class T> T* directory(void* module, int kind) {
    const auto* headers = at<IMAGE_NT_HEADERS>(module, at<IMAGE_DOS_HEADER>(module, 0)->e_lfanew);
    const DWORD offset = headers->OptionalHeader.DataDirectory[kind].VirtualAddress;
    return offset != 0 ? at<T>(module, offset) : nullptr;
}

/// The table may share its page with code.
template <class T> void overwrite(T& place, T value) {
    DWORD before = 0;
    if (VirtualProtect(&place, sizeof place, PAGE_EXECUTE_READWRITE, &before) != 0) {
        place = value;
        VirtualProtect(&place, sizeof place, before, &before);
    }
}

/// An export is a 32-bit offset from its library, so it leads to a jump within that reach.
DWORD offset_of_jump(void* library, void* target) {
    constexpr DWORD granule = 1U << 16U;
    std::array<unsigned char, 6 + sizeof target> jump{0xff, 0x25}; // through the address behind it
    std::memcpy(&jump[6], &target, sizeof target);
    for (DWORD offset = granule; offset < 1U << 31U; offset += granule) {
        if (void* page = VirtualAlloc(at<void>(library, offset), jump.size(),
                                      MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE)) {
            std::memcpy(page, jump.data(), jump.size());
            DWORD before = 0;
            return VirtualProtect(page, jump.size(), PAGE_EXECUTE_READ, &before) != 0 ? offset : 0;
        }
    }
    return 0;
}

void redirect_imports(void* module, void* function, void* replacement) {
    for (const auto* from =
             directory<IMAGE_IMPORT_DESCRIPTOR>(module, IMAGE_DIRECTORY_ENTRY_IMPORT);
         from != nullptr && from->FirstThunk != 0; ++from) {
        for (auto* entry = at<void*>(module, from->FirstThunk); *entry != nullptr; ++entry) {
            if (*entry == function) {
                overwrite(*entry, replacement);
            }
        }
    }
}

} // namespace

bool redirect_function(void* library, void* function, void* replacement) {
    const DWORD jump = offset_of_jump(library, replacement);
    const auto* exports = directory<IMAGE_EXPORT_DIRECTORY>(library, IMAGE_DIRECTORY_ENTRY_EXPORT);
    if (jump == 0 || exports == nullptr) {
        return false;
    }
    for (DWORD& offset :
         std::span(at<DWORD>(library, exports->AddressOfFunctions), exports->NumberOfFunctions)) {
        if (at<void>(library, offset) == function) {
            overwrite(offset, jump);
        }
    }
    DWORD bytes = 0;
    EnumProcessModules(GetCurrentProcess(), nullptr, 0, &bytes);
    std::vector<HMODULE> modules(bytes / sizeof(HMODULE));
    EnumProcessModules(GetCurrentProcess(), modules.data(), bytes, &bytes);
    for (const HMODULE module : modules) {
        if (module != nullptr) {
            redirect_imports(module, function, replacement);
        }
    }
    return true;
}

} // namespace barrier::platform
