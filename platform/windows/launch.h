// Starting a program, for the pool and for the foreground.
#pragma once

#include <array>
#include <filesystem>
#include <vector>

#include "platform/windows/api.h"

namespace barrier::platform {

struct Launch {
    const std::vector<std::string>& command;
    std::filesystem::path folder;
    /// Input, output and errors. The program inherits these and no other handles.
    std::array<HANDLE, 3> streams{};
    /// A job for it and all that it starts. Such a program is out of the reach of Ctrl-C.
    HANDLE job = nullptr;
    /// A library that it loads before its own code runs.
    std::filesystem::path preload;
};

/// Throws SystemError, naming the program.
Handle launch(const Launch& what);

/// The exit status of a process that has ended, and the exception that ended it or 0.
std::pair<int, int> status_and_exception(HANDLE process);

} // namespace barrier::platform
