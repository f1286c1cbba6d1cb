#pragma once

#include <optional>

#include "replay/outputs/output.h"

namespace barrier::replay {

/// The kinds of sample that PNG (the first two) and EXR can hold.
enum class SampleType { Uint8, Uint16, Uint32, Half, Float };

/// An image as files hold it and as diff compares it. Channels are grey, RGB or RGBA, interleaved.
struct Picture {
    std::uint32_t width = 0;
    std::uint32_t height = 0;
    std::uint32_t channels = 0;
    SampleType type = SampleType::Uint8;
    std::vector<std::uint8_t> bytes;

    bool operator==(const Picture&) const = default;
};

std::size_t sample_bytes(SampleType type);

/// The bits of the alpha that hides all behind it.
std::uint32_t opaque_alpha(SampleType type);

/// Gives every pixel that alpha, if the picture has an alpha channel.
void make_opaque(Picture& picture);

/// An image output without loss but for the alpha of an opaque frame, its slices and layers one
/// below the other. Nothing for a buffer, and for texels that no image file holds: compressed,
/// subsampled, 64-bit or shared-exponent.
std::optional<Picture> to_picture(const OutputData& output);

} // namespace barrier::replay
