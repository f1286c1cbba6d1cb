// The program and the shared libraries that are loaded into this process.
#pragma once

#include <cstdint>
#include <string>

/// Marks a function that a shared library offers to whoever loads it.
#define BARRIER_EXPORTED [[gnu::visibility("default")]]

/// Has a function called when the process exits, after the program's own exit handlers.
#define BARRIER_CALL_AT_EXIT(function)                                                             \
    [[gnu::destructor]] void function##_at_exit() { function(); }

namespace barrier::platform {

struct ModuleOffset {
    /// The path of its file.
    std::string module;
    /// As the module's own debug information counts.
    std::uint64_t offset = 0;
};

/// An address in no module, as of generated code, stays as it is and gets no path.
ModuleOffset locate_in_module(std::uintptr_t address);

} // namespace barrier::platform
