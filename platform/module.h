// The program and the shared libraries that are loaded into this process.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

// BARRIER_EXPORTED marks a function that a shared library offers to whoever loads it.
// BARRIER_CALL_AT_EXIT has a function called when the process exits, after the program's own exit
// handlers. The library that has it stays loaded until then.
#ifdef _WIN32
#define BARRIER_EXPORTED __declspec(dllexport)
#define BARRIER_CALL_AT_EXIT(function)                                                             \
    const ::barrier::platform::AtExit function##_at_exit(function);
#else
#define BARRIER_EXPORTED [[gnu::visibility("default")]]
#define BARRIER_CALL_AT_EXIT(function)                                                             \
    [[gnu::destructor]] void function##_at_exit() { function(); }
#endif

namespace barrier::platform {

struct ModuleOffset {
    /// The path of its file.
    std::string module;
    /// As the module's own debug information counts.
    std::uint64_t offset = 0;
};

/// An address in no module, as of generated code, stays as it is and gets no path.
ModuleOffset locate_in_module(std::uintptr_t address);

/// Loads a shared library for good, by its path or its bare name, and keeps it apart from any other
/// version that the program has. Null if that fails.
void* load_library(const std::filesystem::path& file);

/// Null if the library has no such function.
void* find_symbol(void* library, const char* name);

/// The file name of a shared library, given one such as "vkd3d-shader" and its major version.
std::string library_name(const std::string& stem, int version);

/// Overwrites a function pointer in a table that may be read-only. False if that is refused.
[[nodiscard]] bool patch_pointer(void** place, void* value);

#ifdef _WIN32
class AtExit {
public:
    explicit AtExit(void (*function)());
    ~AtExit() { function_(); }

private:
    void (*function_)();
};
#endif

/// The last part of the name under which this process was started.
std::string program_name();

} // namespace barrier::platform
