#include "replay/outputs/picture_colors.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace barrier::replay {
namespace {

double half_value(std::uint32_t bits) {
    const auto exponent = static_cast<int>((bits >> 10U) & 31U);
    const std::uint32_t fraction = bits & 1023U;
    double size = std::ldexp(fraction + (exponent == 0 ? 0 : 1024), std::max(exponent, 1) - 25);
    if (exponent == 31) {
        size = fraction == 0 ? HUGE_VAL : std::nan("");
    }
    return (bits >> 15U) != 0 ? -size : size;
}

float from_srgb(float value) {
    return value <= 0.04045F ? value / 12.92F : std::pow((value + 0.055F) / 1.055F, 2.4F);
}

float to_srgb(float value) {
    return value <= 0.0031308F ? value * 12.92F : 1.055F * std::pow(value, 1 / 2.4F) - 0.055F;
}

const std::array<float, 256> linear_of_byte = []() noexcept {
    std::array<float, 256> table{};
    for (std::size_t byte = 0; byte < table.size(); ++byte) {
        table[byte] = from_srgb(static_cast<float>(byte) / 255);
    }
    return table;
}();

float linear_sample(const Picture& picture, std::size_t index) {
    if (picture.type == SampleType::Uint8) {
        return linear_of_byte[picture.bytes[index]];
    }
    const std::size_t size = sample_bytes(picture.type);
    std::uint32_t bits = 0;
    std::memcpy(&bits, &picture.bytes[index * size], size);
    if (picture.type == SampleType::Uint16) {
        return from_srgb(static_cast<float>(bits) / 0xffff);
    }
    // The low byte of an id or a count shows more than its share of four billion would.
    if (picture.type == SampleType::Uint32) {
        return linear_of_byte[bits & 0xffU];
    }
    const double value = sample_value(bits, picture.type);
    return value > 0 ? static_cast<float>(std::min(value, 1.0)) : 0;
}

} // namespace

double sample_value(std::uint32_t bits, SampleType type) {
    if (type == SampleType::Float) {
        return std::bit_cast<float>(bits);
    }
    return type == SampleType::Half ? half_value(bits) : bits;
}

std::array<float, 3> linear_color(const Picture& picture, std::size_t pixel) {
    const std::size_t first = pixel * picture.channels;
    const std::size_t step = picture.channels == 1 ? 0 : 1;
    return {linear_sample(picture, first), linear_sample(picture, first + step),
            linear_sample(picture, first + 2 * step)};
}

Picture for_display(const Picture& picture, std::uint32_t most) {
    const std::size_t factor = (std::max(picture.width, picture.height) - 1) / most + 1;
    Picture shown{static_cast<std::uint32_t>((picture.width - 1) / factor + 1),
                  static_cast<std::uint32_t>((picture.height - 1) / factor + 1), 3};
    for (std::size_t top = 0; top < picture.height; top += factor) {
        const std::size_t rows = std::min(factor, picture.height - top);
        for (std::size_t left = 0; left < picture.width; left += factor) {
            const std::size_t columns = std::min(factor, picture.width - left);
            std::array<float, 3> sums{};
            for (std::size_t index = 0; index < rows * columns; ++index) {
                const std::array<float, 3> color = linear_color(
                    picture, (top + index / columns) * picture.width + left + index % columns);
                std::transform(sums.begin(), sums.end(), color.begin(), sums.begin(), std::plus());
            }
            for (const float sum : sums) {
                shown.bytes.push_back(
                    std::lround(255 * to_srgb(sum / static_cast<float>(rows * columns))));
            }
        }
    }
    return shown;
}

} // namespace barrier::replay
