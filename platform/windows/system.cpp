#include "platform/system.h"

#include <algorithm>
#include <bit>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include <fcntl.h>
#include <io.h>

#include "platform/paths.h"
#include "platform/windows/api.h"

#include <shellapi.h>

namespace barrier::platform {

ProcessId own_process() { return ProcessId{GetCurrentProcessId()}; }

std::vector<std::string> start_as_utf8(int /*argc*/, char** /*argv*/) {
    _setmode(_fileno(stdout), _O_BINARY);
    _setmode(_fileno(stderr), _O_BINARY);
    static const UINT earlier_page = GetConsoleOutputCP();
    SetConsoleOutputCP(CP_UTF8);
    std::atexit([] { SetConsoleOutputCP(earlier_page); });
    int count = 0;
    wchar_t** const wide = CommandLineToArgvW(GetCommandLineW(), &count);
    std::vector<std::string> words(count);
    std::transform(wide, wide + count, words.begin(), narrow);
    LocalFree(wide);
    return words;
}

std::filesystem::path own_path() { return module_file(nullptr); }

std::optional<std::string> variable(const char* name) {
    const std::wstring key = widen(name);
    std::wstring value(GetEnvironmentVariableW(key.c_str(), nullptr, 0), L'\0');
    if (value.empty()) {
        return std::nullopt;
    }
    value.resize(
        GetEnvironmentVariableW(key.c_str(), value.data(), static_cast<DWORD>(value.size())));
    return narrow(value);
}

std::string variable_or(const char* name, const std::string& otherwise) {
    const std::string value = variable(name).value_or("");
    return value.empty() ? otherwise : value;
}

void set_variable(const char* name, const std::optional<std::string>& value) {
    SetEnvironmentVariableW(widen(name).c_str(), value ? widen(*value).c_str() : nullptr);
}

std::filesystem::path cache_folder() {
    const std::filesystem::path all = from_utf8(variable_or("LOCALAPPDATA", ""));
    return all.empty() ? all : all / "barrier-tool";
}

std::size_t usable_cores() {
    DWORD_PTR ours = 0;
    DWORD_PTR all = 0;
    GetProcessAffinityMask(GetCurrentProcess(), &ours, &all);
    return std::max(std::popcount(ours), 1);
}

// The heap has no such setting.
void keep_freed_memory() {}

bool is_terminal(Stream stream) {
    HANDLE console = GetStdHandle(stream == Stream::Output ? STD_OUTPUT_HANDLE : STD_ERROR_HANDLE);
    DWORD mode = 0;
    return GetConsoleMode(console, &mode) != 0 &&
           SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0;
}

// In a console program, the C library keeps the process's standard handles in step.
OutputToErrors::OutputToErrors() : output_(_dup(_fileno(stdout))) {
    _dup2(_fileno(stderr), _fileno(stdout));
}

OutputToErrors::~OutputToErrors() {
    _dup2(output_, _fileno(stdout));
    _close(output_);
}

void zero_lazily(std::span<std::uint8_t> bytes) { std::memset(bytes.data(), 0, bytes.size()); }

} // namespace barrier::platform
