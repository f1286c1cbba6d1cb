#include "platform/module.h"

#include "platform/paths.h"
#include "platform/system.h"
#include "platform/windows/api.h"

namespace barrier::platform {
namespace {

HMODULE module_at(std::uintptr_t address, DWORD flags) {
    HMODULE module = nullptr;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | flags,
                       reinterpret_cast<const wchar_t*>(address), &module);
    return module;
}

} // namespace

std::wstring module_file(HMODULE module) {
    constexpr DWORD longest_path = 32768;
    std::wstring file(longest_path, L'\0');
    return file.substr(0, GetModuleFileNameW(module, file.data(), longest_path));
}

ModuleOffset locate_in_module(std::uintptr_t address) {
    HMODULE module = module_at(address, GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT);
    return {module != nullptr ? to_utf8(module_file(module)) : "",
            address - reinterpret_cast<std::uintptr_t>(module)};
}

void* load_library(const std::filesystem::path& file) {
    // Never from the current folder, which may be anyone's.
    return LoadLibraryExW(std::filesystem::path(file).make_preferred().c_str(), nullptr,
                          LOAD_LIBRARY_SEARCH_DEFAULT_DIRS |
                              (file.is_absolute() ? LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR : 0));
}

void* find_symbol(void* library, const char* name) {
    return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(library), name));
}

std::string library_name(const std::string& stem, int version) {
    return "lib" + stem + '-' + std::to_string(version) + ".dll";
}

bool patch_pointer(void** place, void* value) {
    MEMORY_BASIC_INFORMATION page{};
    VirtualQuery(place, &page, sizeof page);
    const bool has_code = (page.Protect & (PAGE_EXECUTE_READ | PAGE_EXECUTE_READWRITE)) != 0;
    DWORD before = 0;
    if (VirtualProtect(place, sizeof value, has_code ? PAGE_EXECUTE_READWRITE : PAGE_READWRITE,
                       &before) == 0) {
        return false;
    }
    InterlockedExchangePointer(place, value);
    VirtualProtect(place, sizeof value, before, &before);
    return true;
}

AtExit::AtExit(void (*function)()) : function_(function) {
    module_at(reinterpret_cast<std::uintptr_t>(function), GET_MODULE_HANDLE_EX_FLAG_PIN);
}

std::string program_name() { return to_utf8(own_path().filename()); }

} // namespace barrier::platform
