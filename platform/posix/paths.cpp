#include "platform/paths.h"

#include <fnmatch.h>

namespace barrier::platform {

const char list_separator = ':';

std::string to_utf8(const std::filesystem::path& path) { return path.native(); }

bool matches_wildcards(const std::string& name, const std::string& pattern) {
    return fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

} // namespace barrier::platform
