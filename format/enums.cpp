#include "format/enums.h"

namespace barrier {

std::string enum_text(std::span<const EnumName> names, std::uint64_t value, bool flags) {
    if (flags && value == 0) {
        return "None";
    }
    std::string text;
    for (const EnumName& row : names) {
        if (!flags && row.value == value) {
            return std::string(row.name);
        }
        if (flags && (row.value & value) != 0) {
            text.append(row.name).push_back('|');
            value &= ~row.value;
        }
    }
    if (value != 0 || text.empty()) {
        return text + std::to_string(value);
    }
    text.pop_back();
    return text;
}

} // namespace barrier
