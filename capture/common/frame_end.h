#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace barrier::layer {

/// What the user chose to end a frame.
struct FrameEnd {
    enum Kind : std::uint8_t {
        /// The program's frame boundaries, or else its presents, or else its waits.
        Automatic,
        Presents,
        Waits,
        Readbacks,
        Label
    };

    /// Nothing for a text that names no kind. The empty one is Automatic.
    static std::optional<FrameEnd> from_text(std::string_view text) {
        constexpr std::string_view words[] = {"", "presents", "waits", "readbacks"};
        for (std::size_t kind = 0; kind < std::size(words); ++kind) {
            if (text == words[kind]) {
                return FrameEnd{static_cast<Kind>(kind)};
            }
        }
        constexpr std::string_view prefix = "label:";
        if (text.starts_with(prefix) && text != prefix) {
            return FrameEnd{Label, std::string(text.substr(prefix.size()))};
        }
        return std::nullopt;
    }

    [[nodiscard]] bool is_label(std::string_view name) const {
        return kind == Label && name == label;
    }

    Kind kind = Automatic;
    std::string label;
};

} // namespace barrier::layer
