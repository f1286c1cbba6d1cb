#include "replay/diff_outputs.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <utility>

#include <fmt/core.h>

namespace barrier {
namespace {

using Bytes = std::vector<std::uint8_t>;
/// The bits of red, green, blue and alpha.
using Pixel = std::array<std::uint32_t, 4>;

constexpr double infinity = std::numeric_limits<double>::infinity();

struct SampleRow {
    const char* name;
    std::uint32_t opaque;
    double peak;
};

/// By SampleType.
constexpr SampleRow sample_rows[] = {{"8-bit", 0xff, 0xff},
                                     {"16-bit", 0xffff, 0xffff},
                                     {"32-bit integer", 0xffffffff, 0xffffffff},
                                     {"half float", 0x3c00, 1},
                                     {"float", 0x3f800000, 1}};

std::string shape_of(const OutputContent& content) {
    if (const auto* picture = std::get_if<Picture>(&content)) {
        return fmt::format("{}x{} {}", picture->width, picture->height,
                           sample_rows[raw(picture->type)].name);
    }
    return fmt::format("{} bytes", std::get<Bytes>(content).size());
}

Pixel pixel_at(const Picture& picture, std::size_t index) {
    const std::size_t size = sample_bytes(picture.type);
    Pixel pixel{0, 0, 0, sample_rows[raw(picture.type)].opaque};
    for (std::size_t channel = 0; channel < picture.channels; ++channel) {
        std::memcpy(&pixel[channel], &picture.bytes[(index * picture.channels + channel) * size],
                    size);
    }
    if (picture.channels == 1) {
        pixel[1] = pixel[2] = pixel[0];
    }
    return pixel;
}

double half_value(std::uint32_t bits) {
    const auto exponent = static_cast<int>((bits >> 10U) & 31U);
    const std::uint32_t fraction = bits & 1023U;
    double size = std::ldexp(fraction + (exponent == 0 ? 0 : 1024), std::max(exponent, 1) - 25);
    if (exponent == 31) {
        size = fraction == 0 ? infinity : std::nan("");
    }
    return (bits >> 15U) != 0 ? -size : size;
}

double sample_error(std::uint32_t a, std::uint32_t b, SampleType type) {
    if (a == b) {
        return 0;
    }
    const auto value = [&](std::uint32_t bits) -> double {
        if (type == SampleType::Float) {
            return std::bit_cast<float>(bits);
        }
        return type == SampleType::Half ? half_value(bits) : bits;
    };
    const double x = value(a);
    const double y = value(b);
    if (std::isnan(x) || std::isnan(y)) {
        return std::isnan(x) && std::isnan(y) ? 0 : infinity;
    }
    return std::abs(x - y);
}

/// The root lets an error of one step be seen.
Pixel heat_color(bool past_tolerance, double share_of_peak) {
    if (!past_tolerance) {
        return {0, 0, 160, 255};
    }
    const double heat = std::sqrt(std::min(share_of_peak, 1.0)) * 510;
    return {255, static_cast<std::uint32_t>(std::min(heat, 255.0)),
            static_cast<std::uint32_t>(std::max(heat - 255, 0.0)), 255};
}

void start_heat_map(OutputData& heat_map, const Picture& picture) {
    heat_map.format = Format::R8G8B8A8Unorm;
    heat_map.extent = {picture.width, picture.height, 1};
    heat_map.bytes.assign(std::size_t{4} * picture.width * picture.height, 0);
    for (std::size_t alpha = 3; alpha < heat_map.bytes.size(); alpha += 4) {
        heat_map.bytes[alpha] = 255;
    }
}

OutputDiff compare_pictures(const Picture& a, const Picture& b, Tolerance tolerance,
                            OutputData* heat_map) {
    OutputDiff diff{.is_picture = true, .total = std::uint64_t{a.width} * a.height};
    const double peak = sample_rows[raw(a.type)].peak;
    const std::size_t channels = std::max(a.channels, b.channels);
    const std::size_t row_bytes = a.bytes.size() / a.height;
    double squares = 0;
    for (std::size_t index = 0; index < diff.total; ++index) {
        if (index % a.width == 0 && a.channels == b.channels) {
            const std::size_t row = index / a.width * row_bytes;
            if (std::memcmp(&a.bytes[row], &b.bytes[row], row_bytes) == 0) {
                index += a.width - 1;
                continue;
            }
        }
        const Pixel x = pixel_at(a, index);
        const Pixel y = pixel_at(b, index);
        if (x == y) {
            continue;
        }
        if (std::exchange(diff.verdict, Verdict::WithinTolerance) == Verdict::Equal &&
            heat_map != nullptr) {
            start_heat_map(*heat_map, a);
        }
        double largest = 0;
        for (std::size_t channel = 0; channel < channels; ++channel) {
            const double error = sample_error(x[channel], y[channel], a.type);
            largest = std::max(largest, error);
            squares += error * error;
        }
        diff.largest_error = std::max(diff.largest_error, largest);
        const bool past = tolerance.channel == 0 || largest > tolerance.channel;
        if (past && diff.differing++ == 0) {
            diff.first_x = index % a.width;
            diff.first_y = index / a.width;
        }
        if (heat_map != nullptr) {
            const Pixel color = heat_color(past, largest / peak);
            std::copy(color.begin(), color.end(), &heat_map->bytes[index * 4]);
        }
    }
    const auto total = static_cast<double>(diff.total);
    diff.psnr = 10 * std::log10(peak * peak * total * static_cast<double>(channels) / squares);
    if (static_cast<double>(diff.differing) / total > tolerance.pixels) {
        diff.verdict = Verdict::Different;
    }
    return diff;
}

OutputDiff compare_bytes(const Bytes& a, const Bytes& b) {
    OutputDiff diff{.total = a.size()};
    if (a == b) {
        return diff;
    }
    diff.verdict = Verdict::Different;
    diff.first_x = std::mismatch(a.begin(), a.end(), b.begin()).first - a.begin();
    for (std::size_t index = diff.first_x; index < a.size(); ++index) {
        diff.differing += a[index] != b[index] ? 1 : 0;
    }
    return diff;
}

} // namespace

OutputDiff compare(const OutputContent& a, const OutputContent& b, Tolerance tolerance,
                   OutputData* heat_map) {
    if (shape_of(a) != shape_of(b)) {
        return {.verdict = Verdict::Mismatched, .shape_a = shape_of(a), .shape_b = shape_of(b)};
    }
    if (const auto* picture = std::get_if<Picture>(&a)) {
        return compare_pictures(*picture, std::get<Picture>(b), tolerance, heat_map);
    }
    return compare_bytes(std::get<Bytes>(a), std::get<Bytes>(b));
}

std::string describe(const OutputDiff& diff, std::string_view a, std::string_view b) {
    if (diff.verdict == Verdict::OnlyInA || diff.verdict == Verdict::OnlyInB) {
        return fmt::format("missing from {}", diff.verdict == Verdict::OnlyInA ? b : a);
    }
    if (diff.verdict == Verdict::Mismatched) {
        return fmt::format("{} in {}, but {} in {}", diff.shape_a, a, diff.shape_b, b);
    }
    if (!diff.is_picture) {
        return fmt::format("{} of {} bytes differ, the first at offset {}", diff.differing,
                           diff.total, diff.first_x);
    }
    std::string text = diff.passes()
                           ? "within the tolerance"
                           : fmt::format("{} of {} pixels differ, the first at {},{}",
                                         diff.differing, diff.total, diff.first_x, diff.first_y);
    text += fmt::format("; largest error {:g}, PSNR {:.1f} dB", diff.largest_error, diff.psnr);
    return diff.heat_map.empty() ? text : text + "; see " + diff.heat_map.string();
}

} // namespace barrier
