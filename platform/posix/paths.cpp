#include "platform/paths.h"

#include <fnmatch.h>

namespace barrier::platform {

const char list_separator = ':';

std::string to_utf8(const std::filesystem::path& path) { return path.native(); }

std::string to_system_text(std::filesystem::path path) { return path.make_preferred().native(); }

std::filesystem::path from_utf8(std::string_view text) { return text; }

bool is_local_file(const std::filesystem::path& path) {
    std::error_code unknown;
    return is_regular_file(path, unknown);
}

bool matches_wildcards(const std::string& name, const std::string& pattern) {
    return fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

} // namespace barrier::platform
