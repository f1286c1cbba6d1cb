// What a picture's samples mean, to a measure and to the eye.
#pragma once

#include <array>

#include "replay/outputs/picture.h"

namespace barrier::replay {

/// An integer sample's own value, or the float that the bits stand for.
double sample_value(std::uint32_t bits, SampleType type);

/// Red, green and blue from 0 to 1. Integer samples are taken as sRGB, and NaN as 0.
std::array<float, 3> linear_color(const Picture& picture, std::size_t pixel);

/// For a screen: 8-bit sRGB without alpha, shrunk by a whole factor until no side is above `most`.
Picture for_display(const Picture& picture, std::uint32_t most);

} // namespace barrier::replay
