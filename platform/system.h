// This process and its surroundings.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace barrier::platform {

enum class ProcessId : std::int64_t {};

ProcessId own_process();

/// For a program's main(), which gets its arguments as UTF-8. The standard streams then take UTF-8
/// and pass bytes on as they are.
std::vector<std::string> start_as_utf8(int argc, char** argv);

/// The file of the running program. Empty if the system doesn't tell.
std::filesystem::path own_path();

/// Of the environment. Nothing if it is not set.
std::optional<std::string> variable(const char* name);
/// `otherwise` stands in for one that is empty, too.
std::string variable_or(const char* name, const std::string& otherwise);
/// Nothing removes it.
void set_variable(const char* name, const std::optional<std::string>& value);

/// Where this program may keep what only saves time. Empty if there is no such place.
std::filesystem::path cache_folder();

/// How many cores this process may run on; at least 1.
std::size_t usable_cores();

enum class Stream { Output, Errors };

/// Whether it goes to a terminal that understands escape sequences.
bool is_terminal(Stream stream);

/// While it lives, standard output leads to standard error, also in the programs that are started.
class OutputToErrors {
public:
    OutputToErrors();
    OutputToErrors(const OutputToErrors&) = delete;
    OutputToErrors& operator=(const OutputToErrors&) = delete;
    ~OutputToErrors();

private:
    int output_;
};

/// For a program that frees large blocks and soon wants others: fresh pages cost more than a copy.
void keep_freed_memory();

/// Zeroes memory. Where it can, it gives whole pages back to the system instead of writing them.
void zero_lazily(std::span<std::uint8_t> bytes);

} // namespace barrier::platform
