// Windows' declarations, and what all callers of them need.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <system_error>

#include <windows.h>

namespace barrier::platform {

/// From and to UTF-8. What is no character becomes U+FFFD.
std::wstring widen(std::string_view text);
std::string narrow(std::wstring_view text);

/// It compares equal to the values of std::errc.
inline std::error_code last_error() {
    return {static_cast<int>(GetLastError()), std::system_category()};
}

struct HandleCloser {
    void operator()(HANDLE handle) const { CloseHandle(handle); }
};
using Handle = std::unique_ptr<void, HandleCloser>;

/// Null for both of Windows' ways to say that there is none.
inline Handle own(HANDLE handle) {
    return Handle(handle == INVALID_HANDLE_VALUE ? nullptr : handle);
}

/// Others may still read, write, rename and remove the file, as they could elsewhere.
inline Handle open_shared(const wchar_t* file, DWORD access, DWORD disposition, DWORD flags = 0) {
    return own(CreateFileW(file, access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                           nullptr, disposition, flags, nullptr));
}

std::wstring module_file(HMODULE module);

} // namespace barrier::platform
