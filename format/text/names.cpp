#include "format/text/names.h"

#include <algorithm>

namespace barrier {
namespace {

constexpr std::string_view joints = " |,";

/// The key, quoted or not, whose value follows this text.
std::string_view last_key(std::string_view text) {
    const std::size_t colon = text.find_last_not_of(" \t\n");
    if (colon == std::string_view::npos || text[colon] != ':') {
        return {};
    }
    text = text.substr(0, text.find_last_not_of(" \t\n\"'", colon - 1) + 1);
    return text.substr(text.find_last_not_of("abcdefghijklmnopqrstuvwxyz_") + 1);
}

std::string with_single_spaces(std::string_view names) {
    std::string spaced;
    for (std::size_t at = names.find_first_not_of(joints); at != std::string_view::npos;) {
        const std::size_t end = names.find_first_of(joints, at);
        spaced.append(spaced.empty() ? "" : " ").append(names.substr(at, end - at));
        at = names.find_first_not_of(joints, end);
    }
    return spaced;
}

} // namespace

void tidy_enum_names(TextPiece& record, const EnumFields& fields) {
    const std::string_view text = record.text;
    for (std::size_t open = 0;
         (open = text.find_first_of("\"'", open)) != std::string_view::npos;) {
        std::size_t close = open + 1;
        while (close < text.size() && text[close] != text[open]) {
            close += text[close] == '\\' ? 2 : 1;
        }
        const std::string_view value = text.substr(open + 1, close - open - 1);
        const auto field = value.find_first_of(joints) == std::string_view::npos
                               ? fields.end()
                               : fields.find(last_key(text.substr(0, open)));
        if (field != fields.end()) {
            std::string names = with_single_spaces(value);
            if (!field->second && names.find(' ') != std::string::npos) {
                throw_at_line(record.line + std::count(text.begin(), &text[open], '\n'),
                              '"' + field->first + "\" takes one name");
            }
            // It is no longer than before, so it fits in place.
            names.append(1, text[open]).resize(value.size() + 1, ' ');
            std::copy(names.begin(), names.end(), &record.text[open + 1]);
        }
        open = close + 1;
    }
}

} // namespace barrier
