// Runs a program as if the user had started it in place of this one. Link barrier::process.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace barrier::platform {

struct ForegroundEnding {
    int status = 0;
    /// What killed it, or 0.
    int signal = 0;
    /// It ended because it was asked to, as by Ctrl-C, and not by a crash.
    bool was_stopped = false;
};

/// What goes on while the program runs. Either may be empty.
struct ForegroundWatch {
    /// Called once, at the first SIGUSR1 to this process or the first press of F12.
    std::function<void()> on_trigger;
    /// Asked many times a second. Once it says so, the program gets a moment to end, is then asked
    /// to, and at last killed. However it ends then, it counts as a success.
    std::function<bool()> is_done;
};

/// The program gets this process's streams, terminal and environment, and the signals that ask it
/// to stop. Those no longer stop this process, so a second Ctrl-C doesn't interrupt its tidying up.
/// Throws SystemError, naming the program, if it can't be started.
ForegroundEnding run_in_foreground(const std::vector<std::string>& command,
                                   const ForegroundWatch& watch = {});

/// How the user gives the trigger, as in "at F12".
std::string trigger_advice();

/// Programs that are started from now on get this library's functions in place of those that they
/// were linked to. On Windows, the one in the foreground only loads it before its own code runs,
/// and the library must then redirect them. Throws SystemError.
void interpose(const std::filesystem::path& library);

/// Ends this process by the signal that ended the program, without a core file of its own.
[[noreturn]] void die_of(int signal);

} // namespace barrier::platform
