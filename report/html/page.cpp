#include "report/html/page.h"

#include "report/common/text.h"

namespace barrier::report {
namespace {

constexpr std::string_view page_template =
#include "report/page.inc"
    ;

std::string base64(std::string_view bytes) {
    constexpr std::string_view alphabet =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::string text;
    for (std::size_t start = 0; start < bytes.size(); start += 3) {
        const std::string_view group = bytes.substr(start, 3);
        std::uint32_t bits = 0;
        for (std::size_t index = 0; index < group.size(); ++index) {
            bits |= static_cast<std::uint8_t>(group[index]) << (16 - 8 * index);
        }
        for (std::size_t index = 0; index < 4; ++index) {
            text += index <= group.size() ? alphabet[(bits >> (18 - 6 * index)) & 63U] : '=';
        }
    }
    return text;
}

} // namespace

std::string html_page(const Json& data) {
    constexpr std::string_view mark = "{{data}}";
    const std::size_t place = page_template.find(mark);
    std::string html(page_template.substr(0, place));
    // Only '<' can end a script element, and in JSON it stands only within strings.
    for (const char letter : data.compact()) {
        if (letter == '<') {
            html += "\\u003c";
        } else {
            html += letter;
        }
    }
    return html.append(page_template.substr(place + mark.size()));
}

std::string png_address(std::string_view png) {
    return png.empty() ? "" : "data:image/png;base64," + base64(png);
}

Json difference_page(const replay::ShownDifference& difference) {
    return Json::object({{"name", printable(difference.name)},
                         {"description", printable(difference.description)},
                         {"expected", png_address(difference.a)},
                         {"actual", png_address(difference.b)},
                         {"heat_map", png_address(difference.heat_map)}});
}

} // namespace barrier::report
