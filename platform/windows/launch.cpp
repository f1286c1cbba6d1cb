#include "platform/windows/launch.h"

#include <cstddef>

#include "platform/error.h"
#include "platform/module.h"
#include "platform/paths.h"

namespace barrier::platform {
namespace {

/// As the C library splits it again: backslashes are doubled only before a quote.
std::wstring quoted(const std::wstring& word) {
    if (!word.empty() && word.find_first_of(L" \t\n\v\"") == std::wstring::npos) {
        return word;
    }
    std::wstring text = L"\"";
    std::size_t backslashes = 0;
    for (const wchar_t letter : word) {
        text.append(letter == L'"' ? backslashes + 1 : 0, L'\\') += letter;
        backslashes = letter == L'\\' ? backslashes + 1 : 0;
    }
    return text.append(backslashes, L'\\') + L'"';
}

std::wstring command_line(const Launch& what) {
    std::filesystem::path program = from_utf8(what.command[0]);
    if (program.has_parent_path()) {
        program = what.folder / program;
    }
    std::wstring line = quoted(program.make_preferred().native());
    for (std::size_t index = 1; index < what.command.size(); ++index) {
        line += L' ' + quoted(widen(what.command[index]));
    }
    return line;
}

/// The thread does so once the loader has finished. kernel32 has one address in all processes.
bool load_at_start(const PROCESS_INFORMATION& started, const std::wstring& library) {
    BOOL is_32_bit = FALSE;
    const std::size_t bytes = (library.size() + 1) * sizeof(wchar_t);
    void* const name = VirtualAllocEx(started.hProcess, nullptr, bytes, MEM_COMMIT, PAGE_READWRITE);
    void* const load = find_symbol(GetModuleHandleW(L"kernel32.dll"), "LoadLibraryW");
    if (IsWow64Process(started.hProcess, &is_32_bit) != 0 && is_32_bit != 0) {
        SetLastError(ERROR_EXE_MACHINE_TYPE_MISMATCH);
        return false;
    }
    return name != nullptr &&
           WriteProcessMemory(started.hProcess, name, library.c_str(), bytes, nullptr) != 0 &&
           QueueUserAPC(reinterpret_cast<PAPCFUNC>(load), started.hThread,
                        reinterpret_cast<ULONG_PTR>(name)) != 0;
}

} // namespace

Handle launch(const Launch& what) {
    std::vector<Handle> copies;
    std::array<HANDLE, 3> streams{};
    std::vector<HANDLE> inherited;
    for (std::size_t index = 0; index < streams.size(); ++index) {
        if (DuplicateHandle(GetCurrentProcess(), what.streams.at(index), GetCurrentProcess(),
                            &streams.at(index), 0, TRUE, DUPLICATE_SAME_ACCESS) != 0) {
            inherited.push_back(copies.emplace_back(streams.at(index)).get());
        }
    }
    SIZE_T size = 0;
    InitializeProcThreadAttributeList(nullptr, 1, 0, &size);
    std::vector<std::max_align_t> attributes(size / sizeof(std::max_align_t) + 1);
    STARTUPINFOEXW startup{{.cb = sizeof startup,
                            .dwFlags = STARTF_USESTDHANDLES,
                            .hStdInput = streams[0],
                            .hStdOutput = streams[1],
                            .hStdError = streams[2]},
                           reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(attributes.data())};
    InitializeProcThreadAttributeList(startup.lpAttributeList, 1, 0, &size);
    UpdateProcThreadAttribute(startup.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                              inherited.data(), inherited.size() * sizeof(HANDLE), nullptr,
                              nullptr);
    const DWORD flags = EXTENDED_STARTUPINFO_PRESENT | CREATE_SUSPENDED |
                        (what.job != nullptr ? CREATE_NEW_PROCESS_GROUP : 0);
    PROCESS_INFORMATION started{};
    const bool runs =
        CreateProcessW(nullptr, command_line(what).data(), nullptr, nullptr, !inherited.empty(),
                       flags, nullptr, what.folder.empty() ? nullptr : what.folder.c_str(),
                       &startup.StartupInfo, &started) != 0;
    const std::error_code error = last_error();
    DeleteProcThreadAttributeList(startup.lpAttributeList);
    if (!runs) {
        throw SystemError(what.command[0] + ": can't start it", error);
    }
    Handle process = own(started.hProcess);
    const Handle thread = own(started.hThread);
    if (!what.preload.empty() && !load_at_start(started, what.preload.native())) {
        const std::error_code cause = last_error();
        TerminateProcess(process.get(), 1);
        throw SystemError(what.command[0] + ": can't give it " + to_utf8(what.preload), cause);
    }
    if (what.job != nullptr) {
        AssignProcessToJobObject(what.job, started.hProcess);
    }
    ResumeThread(thread.get());
    return process;
}

std::pair<int, int> status_and_exception(HANDLE process) {
    DWORD code = 0;
    GetExitCodeProcess(process, &code);
    const bool is_exception = code >> 28U == 0xc || code == STATUS_BREAKPOINT;
    return {is_exception ? 0 : static_cast<int>(code), is_exception ? static_cast<int>(code) : 0};
}

} // namespace barrier::platform
