// Small tools for editing SPIRV-Cross's output. It has one statement on a line, and holds no name
// from the trace.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace barrier::backends::d3d12 {

inline std::vector<std::string> lines_of(std::string_view text) {
    std::vector<std::string> lines;
    while (!text.empty()) {
        const std::size_t end = std::min(text.find('\n'), text.size());
        lines.emplace_back(text.substr(0, end));
        text.remove_prefix(std::min(end + 1, text.size()));
    }
    return lines;
}

inline std::string_view trimmed(std::string_view text) {
    return text.substr(std::min(text.find_first_not_of(' '), text.size()));
}

inline bool mentions(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

inline void replace_all(std::string& text, std::string_view from, std::string_view to) {
    for (std::size_t at = text.find(from); at != std::string::npos;
         at = text.find(from, at + to.size())) {
        text.replace(at, from.size(), to);
    }
}

/// Removes the first definition that starts so at the start of a line, and returns it.
inline std::string cut_definition(std::string& text, const std::string& start) {
    const std::size_t first = text.find('\n' + start);
    if (first == std::string::npos) {
        return "";
    }
    const std::size_t end = text.find('\n', text.find("\n}", first) + 1);
    std::string definition = text.substr(first, end - first);
    text.erase(first, end - first);
    return definition + '\n';
}

} // namespace barrier::backends::d3d12
