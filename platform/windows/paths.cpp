#include "platform/paths.h"

#include <algorithm>

#include "platform/windows/api.h"

namespace barrier::platform {
namespace {

/// How many letters of the pattern match this one of a name. 0 if they don't.
std::size_t match_one(std::wstring_view pattern, wchar_t letter) {
    const bool is_negated = pattern.starts_with(L"[!") || pattern.starts_with(L"[^");
    const std::size_t first = is_negated ? 2 : 1;
    const std::size_t close = pattern.find(L']', first + 1);
    if (pattern[0] != L'[' || close == std::wstring_view::npos) {
        return pattern[0] == L'?' || pattern[0] == letter ? 1 : 0;
    }
    bool is_listed = false;
    for (std::size_t at = first; at < close; ++at) {
        const wchar_t lowest = pattern[at];
        at += at + 2 < close && pattern[at + 1] == L'-' ? 2 : 0;
        is_listed = is_listed || (lowest <= letter && letter <= pattern[at]);
    }
    return is_listed != is_negated ? close + 1 : 0;
}

} // namespace

const char list_separator = ';';

std::wstring widen(std::string_view text) {
    std::wstring wide(text.size(), L'\0');
    const auto size = static_cast<int>(text.size());
    wide.resize(MultiByteToWideChar(CP_UTF8, 0, text.data(), size, wide.data(), size));
    return wide;
}

std::string narrow(std::wstring_view text) {
    std::string bytes(3 * text.size(), '\0');
    const auto size = static_cast<int>(text.size());
    bytes.resize(WideCharToMultiByte(CP_UTF8, 0, text.data(), size, bytes.data(), 3 * size, nullptr,
                                     nullptr));
    return bytes;
}

std::string to_utf8(const std::filesystem::path& path) {
    std::string text = narrow(path.native());
    // With this prefix, Windows takes a slash for part of a name.
    if (!text.starts_with(R"(\\?\)")) {
        std::ranges::replace(text, '\\', '/');
    }
    return text;
}

std::string to_system_text(std::filesystem::path path) {
    return narrow(path.make_preferred().native());
}

std::filesystem::path from_utf8(std::string_view text) { return widen(text); }

bool is_local_file(const std::filesystem::path& path) {
    const std::wstring& text = path.native();
    const auto is_slash = [](wchar_t letter) { return letter == L'/' || letter == L'\\'; };
    const bool leaves_the_drives =
        text.size() > 1 && is_slash(text[0]) && (is_slash(text[1]) || text[1] == L'?');
    std::error_code unknown;
    return !leaves_the_drives && is_regular_file(path, unknown);
}

// PathMatchSpec has no sets, and ignores case. A suite must choose the same cases on every system.
bool matches_wildcards(const std::string& name, const std::string& pattern) {
    const std::wstring whole_name = widen(name);
    const std::wstring whole_pattern = widen(pattern);
    std::wstring_view letters = whole_name;
    std::wstring_view rest = whole_pattern;
    std::wstring_view letters_at_star;
    std::wstring_view rest_at_star;
    while (!letters.empty()) {
        if (rest.starts_with(L'*')) {
            rest_at_star = rest = rest.substr(1);
            letters_at_star = letters;
        } else if (const std::size_t taken = rest.empty() ? 0 : match_one(rest, letters[0])) {
            rest.remove_prefix(taken);
            letters.remove_prefix(1);
        } else if (letters_at_star.empty()) {
            return false;
        } else {
            letters = letters_at_star = letters_at_star.substr(1);
            rest = rest_at_star;
        }
    }
    return rest.find_first_not_of(L'*') == std::wstring_view::npos;
}

} // namespace barrier::platform
