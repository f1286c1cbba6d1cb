#include "replay/outputs/names.h"

#include <algorithm>

#include <fmt/core.h>

namespace barrier::replay {
namespace {

constexpr std::size_t longest_stem = 100;

std::string safe_stem(std::string name) {
    name.resize(std::min(name.size(), longest_stem));
    for (char& c : name) {
        const bool plain = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') ||
                           (c >= '0' && c <= '9') || (c == '-' && &c != name.data());
        c = plain ? c : '_';
    }
    return name;
}

std::string folded(std::string name) {
    for (char& c : name) {
        c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    }
    return name;
}

bool is_frame_name(std::string_view name) {
    constexpr std::string_view prefix = "frame-";
    return name.starts_with(prefix) &&
           name.find_first_not_of("0123456789", prefix.size()) == std::string_view::npos;
}

} // namespace

std::string OutputNames::next_frame() { return fmt::format("frame-{:04}", ++frames_); }

std::string OutputNames::next(const Output& output, const Objects& objects) {
    const bool is_buffer = output.buffer != BufferId::None;
    const std::string& resource =
        is_buffer ? objects.get(output.buffer).name : objects.get(output.image).name;
    const std::string& given = output.name.empty() ? resource : output.name;
    const std::string stem = given.empty() ? (is_buffer ? "buffer" : "image") : safe_stem(given);
    std::uint64_t& count = counts_[folded(stem)];
    while (true) {
        ++count;
        std::string name =
            count == 1 && !given.empty() ? stem : fmt::format("{}-{:04}", stem, count);
        if (is_frame_name(folded(name))) {
            name.insert(0, "output-");
        }
        if (taken_.insert(folded(name)).second) {
            return name;
        }
    }
}

} // namespace barrier::replay
