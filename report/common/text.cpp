#include "report/common/text.h"

#include <cstdio>

#include <flatbuffers/util.h>
#include <fmt/core.h>

#include "format/file/read_progress.h"
#include "report/common/terminal.h"

namespace barrier::report {
namespace {

bool is_harmless(int code) {
    const bool control = code < 0x20 || (code >= 0x7f && code < 0xa0);
    const bool reorders = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    // XML has no way to write these two.
    return !control && !reorders && code != 0xfffe && code != 0xffff;
}

} // namespace

std::string printable(std::string_view text) {
    const std::string terminated(text);
    const char* const end = terminated.data() + terminated.size();
    std::string safe;
    for (const char* next = terminated.c_str(); next < end;) {
        const char* const start = next;
        // Broken UTF-8 decodes to -1.
        if (is_harmless(flatbuffers::FromUTF8(&next))) {
            safe.append(start, next);
        } else {
            safe += fmt::format("\\x{:02x}", static_cast<unsigned char>(*start));
            next = start + 1;
        }
    }
    return safe;
}

std::string in_quotes(std::string_view text) { return '"' + printable(text) + '"'; }

std::string counted(std::uint64_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string wrapped(std::string_view line, std::size_t indent) {
    constexpr std::size_t width = 120;
    std::string text;
    for (std::size_t room = width; line.size() > room; room = width - indent) {
        const std::size_t start = line.find_first_not_of(' ');
        std::size_t end = line.rfind(' ', room);
        // A short remark in brackets stays in one piece, for those who search for it.
        if (const std::size_t bracket = line.rfind(" (", room);
            bracket < end && bracket > room / 2 && line.find(')', bracket) > end) {
            end = bracket;
        }
        end = end != std::string_view::npos && end > start ? end : line.find(' ', start);
        if (line.find_first_not_of(' ', end) == std::string_view::npos) {
            break;
        }
        text += line.substr(0, line.find_last_not_of(' ', end) + 1);
        text += '\n' + std::string(indent, ' ');
        line.remove_prefix(line.find_first_not_of(' ', end));
    }
    return text + std::string(line) + '\n';
}

void print(std::string_view text) {
    // Results that flow are progress enough, and may be in a pager that a bar would garble.
    on_read_progress = nullptr;
    clear_progress();
    std::fwrite(text.data(), 1, text.size(), stdout);
}

void warn(std::string_view message) {
    clear_progress();
    std::fprintf(stderr, "barrier-tool: %s\n", printable(message).c_str());
}

} // namespace barrier::report
