#pragma once

#include <cstdint>
#include <source_location>

namespace barrier {

/// Where a call was made. Every call of the Recorder takes one last, and fills it in by itself.
/// A wrapper passes its own caller's `std::source_location` on, so that findings point past it.
/// The strings must outlive the Recorder, as those of a `std::source_location` do.
struct Site {
    constexpr Site(const char* file_name, std::uint32_t line_number, const char* function_name)
        : file(file_name), function(function_name), line(line_number) {}

// Clang 14 has no std::source_location.
#ifdef __cpp_lib_source_location
    constexpr Site(const std::source_location& location)
        : Site(location.file_name(), location.line(), location.function_name()) {}
#endif

    /// As a default argument, the position of the caller.
    static constexpr Site here(const char* file_name = __builtin_FILE(),
                               std::uint32_t line_number = __builtin_LINE(),
                               const char* function_name = __builtin_FUNCTION()) {
        return {file_name, line_number, function_name};
    }

    bool operator==(const Site&) const = default;

    const char* file;
    const char* function;
    std::uint32_t line;
    /// For the D3D12 capture: a call site of the trace, which stands in for the three above.
    std::uint32_t stack = 0;
};

} // namespace barrier
