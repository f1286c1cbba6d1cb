#pragma once

#include <filesystem>
#include <string>

namespace barrier::layer {

/// The names for the traces of one run: t.fbs, t-2.fbs, t-3.fbs and so on.
inline std::filesystem::path numbered_trace(std::filesystem::path first, int number) {
    if (number == 1) {
        return first;
    }
    std::filesystem::path name = first.stem();
    name += "-" + std::to_string(number);
    name += first.extension();
    return first.replace_filename(name);
}

} // namespace barrier::layer
