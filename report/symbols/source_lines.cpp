#include "report/symbols/source_lines.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <set>

#include "platform/paths.h"
#include "report/common/text.h"

namespace barrier::report {
namespace {

constexpr std::uintmax_t most_source_bytes = 8 << 20;
constexpr std::size_t longest_source_line = 200;

bool may_quote(const std::string& name) {
    static const std::set<std::filesystem::path> extensions = {
        ".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".inl", ".cs", ".rs", ".zig"};
    std::error_code error;
    if (!platform::is_local_file(platform::from_utf8(name))) {
        return false;
    }
    const std::filesystem::path file = std::filesystem::canonical(platform::from_utf8(name), error);
    const std::filesystem::path within =
        file.lexically_relative(std::filesystem::current_path(error));
    return !within.empty() && *within.begin() != ".." && extensions.contains(file.extension()) &&
           file_size(file, error) <= most_source_bytes;
}

std::vector<std::string> quotable_lines(const std::string& name) {
    std::vector<std::string> lines;
    if (may_quote(name)) {
        std::ifstream file(platform::from_utf8(name), std::ios::binary);
        for (std::string line; std::getline(file, line);) {
            line.resize(std::min(line.find('\r'), std::min(line.size(), longest_source_line)));
            std::replace(line.begin(), line.end(), '\t', ' ');
            lines.push_back(std::move(line));
        }
    }
    return lines;
}

} // namespace

Json SourceLines::around(const StackFrame& frame) {
    const auto [entry, is_new] = files_.try_emplace(frame.file);
    std::vector<std::string>& lines = entry->second;
    if (is_new) {
        lines = quotable_lines(frame.file);
    }
    if (frame.line == 0 || frame.line > lines.size()) {
        return {};
    }
    const std::size_t first = std::max(frame.line, 2U) - 1;
    const std::size_t last = std::min<std::size_t>(frame.line + 1, lines.size());
    const std::span quoted = std::span(lines).subspan(first - 1, last - first + 1);
    return Json::object(
        {{"first", first}, {"line", frame.line}, {"lines", Json::array(quoted, printable)}});
}

} // namespace barrier::report
