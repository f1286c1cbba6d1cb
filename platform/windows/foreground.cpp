#include "platform/foreground.h"

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <optional>

#include "platform/windows/launch.h"

namespace barrier::platform {
namespace {

std::atomic<bool> was_asked_to_stop;
std::filesystem::path interposed;

/// The console has told the program too.
BOOL WINAPI note_request(DWORD event) {
    was_asked_to_stop = true;
    if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT) {
        // The console is closing. Windows ends this process on return, or else in five seconds.
        Sleep(INFINITE);
    }
    return TRUE;
}

/// RegisterHotKey keeps F12 for debuggers.
bool is_f12_down() { return GetAsyncKeyState(VK_F12) < 0; }

} // namespace

ForegroundEnding run_in_foreground(const std::vector<std::string>& command,
                                   const ForegroundWatch& watch) {
    using namespace std::chrono_literals;
    constexpr DWORD tick_milliseconds = 20;
    SetConsoleCtrlHandler(note_request, TRUE);
    const Handle process = launch({command,
                                   {},
                                   {GetStdHandle(STD_INPUT_HANDLE), GetStdHandle(STD_OUTPUT_HANDLE),
                                    GetStdHandle(STD_ERROR_HANDLE)},
                                   nullptr,
                                   interposed});
    bool awaits_trigger = static_cast<bool>(watch.on_trigger);
    std::optional<std::chrono::steady_clock::time_point> done_since;
    while (WaitForSingleObject(process.get(), tick_milliseconds) == WAIT_TIMEOUT) {
        if (awaits_trigger && is_f12_down()) {
            awaits_trigger = false;
            watch.on_trigger();
        }
        const auto now = std::chrono::steady_clock::now();
        if (!done_since && watch.is_done && watch.is_done()) {
            done_since = now;
        }
        if (done_since && now - *done_since > 4s) {
            TerminateProcess(process.get(), 0);
        }
    }
    if (watch.is_done && watch.is_done()) {
        return {.was_stopped = true};
    }
    const auto [status, exception] = status_and_exception(process.get());
    return {status, exception,
            exception == 0 ? was_asked_to_stop.load()
                           : static_cast<DWORD>(exception) == STATUS_CONTROL_C_EXIT};
}

std::string trigger_advice() { return "at F12"; }

void interpose(const std::filesystem::path& library) {
    interposed = std::filesystem::path(library).make_preferred();
}

void die_of(int signal) { std::_Exit(signal); }

} // namespace barrier::platform
