// Paths as text.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace barrier::platform {

/// Between the entries of a variable such as PATH.
extern const char list_separator;

/// For messages and reports, with slashes on every system. Where names are any bytes, those are
/// kept as they are.
std::string to_utf8(const std::filesystem::path& path);
/// For another program, with the system's own separators.
std::string to_system_text(std::filesystem::path path);
std::filesystem::path from_utf8(std::string_view text);

/// Whether a path from a trace is safe to open: no pipe or device, and no server's.
bool is_local_file(const std::filesystem::path& path);

/// Whether a name matches a pattern's `*`, `?` and `[...]`. They match slashes too.
bool matches_wildcards(const std::string& name, const std::string& pattern);

} // namespace barrier::platform
