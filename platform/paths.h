// Paths as text.
#pragma once

#include <filesystem>
#include <string>

namespace barrier::platform {

/// Between the entries of a variable such as PATH.
extern const char list_separator;

/// For messages, reports and command lines. Where names are any bytes, those are kept as they are.
std::string to_utf8(const std::filesystem::path& path);

/// Whether a name matches a pattern's `*`, `?` and `[...]`. They match slashes too.
bool matches_wildcards(const std::string& name, const std::string& pattern);

} // namespace barrier::platform
