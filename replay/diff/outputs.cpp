#include "replay/diff/outputs.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <utility>

#include <fmt/core.h>

#include "platform/paths.h"
#include "replay/outputs/picture_colors.h"

namespace barrier::replay {
namespace {

using Bytes = std::vector<std::uint8_t>;
/// The bits of red, green, blue and alpha.
using Pixel = std::array<std::uint32_t, 4>;

constexpr double infinity = std::numeric_limits<double>::infinity();

struct SampleRow {
    const char* name;
    double peak;
};

/// By SampleType.
constexpr SampleRow sample_rows[] = {{"8-bit", 0xff},
                                     {"16-bit", 0xffff},
                                     {"32-bit integer", 0xffffffff},
                                     {"half float", 1},
                                     {"float", 1}};

std::string shape_of(const OutputContent& content) {
    if (const auto* picture = std::get_if<Picture>(&content)) {
        return fmt::format("{}x{} {}", picture->width, picture->height,
                           sample_rows[raw(picture->type)].name);
    }
    return fmt::format("{} bytes", std::get<Bytes>(content).size());
}

Pixel pixel_at(const Picture& picture, std::size_t index) {
    const std::size_t size = sample_bytes(picture.type);
    Pixel pixel{0, 0, 0, opaque_alpha(picture.type)};
    for (std::size_t channel = 0; channel < picture.channels; ++channel) {
        std::memcpy(&pixel[channel], &picture.bytes[(index * picture.channels + channel) * size],
                    size);
    }
    if (picture.channels == 1) {
        pixel[1] = pixel[2] = pixel[0];
    }
    return pixel;
}

double sample_error(std::uint32_t a, std::uint32_t b, SampleType type) {
    if (a == b) {
        return 0;
    }
    const double x = sample_value(a, type);
    const double y = sample_value(b, type);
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

/// Compares two pictures of one shape, a row at a time.
class PictureComparison {
public:
    PictureComparison(const Picture& a, const Picture& b, Tolerance tolerance, OutputData* heat_map)
        : a_(a), b_(b), tolerance_(tolerance), heat_map_(heat_map),
          channels_(std::max(a.channels, b.channels)), peak_(sample_rows[raw(a.type)].peak) {
        if (a.type == SampleType::Half || a.type == SampleType::Float) {
            tolerance_.channel = tolerance.floats.value_or(tolerance.channel / 255);
        }
    }

    OutputDiff run() {
        const std::size_t size = a_.bytes.size() / a_.height;
        const bool alike = a_.channels == b_.channels;
        const bool is_rgba8 = alike && a_.channels == 4 && a_.type == SampleType::Uint8;
        for (std::size_t y = 0; y < a_.height; ++y) {
            if (alike && std::memcmp(&a_.bytes[y * size], &b_.bytes[y * size], size) == 0) {
                continue;
            }
            std::size_t x = 0;
            for (; is_rgba8 && heat_map_ == nullptr && x + run_pixels <= a_.width;
                 x += run_pixels) {
                compare_run(y * a_.width + x);
            }
            for (; x < a_.width; ++x) {
                compare_pixel(y * a_.width + x);
            }
        }
        diff_.total = std::uint64_t{a_.width} * a_.height;
        diff_.only_alpha = diff_.differing != 0 && !has_color_past_tolerance();
        const auto total = static_cast<double>(diff_.total);
        diff_.psnr =
            10 * std::log10(peak_ * peak_ * total * static_cast<double>(channels_) / squares_);
        if (static_cast<double>(diff_.differing) / total > tolerance_.pixels) {
            diff_.verdict = DiffVerdict::Different;
        }
        return diff_;
    }

private:
    static constexpr std::size_t run_pixels = 128;

    [[nodiscard]] bool has_color_past_tolerance() const {
        for (std::size_t index = diff_.first_y * a_.width + diff_.first_x; index < diff_.total;
             ++index) {
            const Pixel x = pixel_at(a_, index);
            const Pixel y = pixel_at(b_, index);
            for (std::size_t channel = 0; channel < 3; ++channel) {
                if (x[channel] != y[channel] &&
                    is_past_tolerance(sample_error(x[channel], y[channel], a_.type))) {
                    return true;
                }
            }
        }
        return false;
    }

    /// For samples whose bits differ.
    [[nodiscard]] bool is_past_tolerance(double error) const {
        return tolerance_.channel == 0 || error > tolerance_.channel;
    }

    void count_past(std::uint64_t pixels, std::size_t first) {
        if (diff_.differing == 0) {
            diff_.first_x = first % a_.width;
            diff_.first_y = first / a_.width;
        }
        diff_.differing += pixels;
    }

    /// The commonest format, in loops of a fixed length that a compiler turns into vector code.
    void compare_run(std::size_t first) {
        const std::uint8_t* const x = &a_.bytes[first * 4];
        const std::uint8_t* const y = &b_.bytes[first * 4];
        const auto allowed = static_cast<std::uint8_t>(std::min(tolerance_.channel, 255.0));
        std::array<std::uint8_t, run_pixels * 4> excess;
        std::uint8_t largest = 0;
        for (std::size_t index = 0; index < excess.size(); ++index) {
            const std::uint8_t low = x[index] < y[index] ? x[index] : y[index];
            const std::uint8_t high = x[index] < y[index] ? y[index] : x[index];
            const std::uint8_t error = high - low;
            largest = std::max(largest, error);
            excess[index] = std::max(error, allowed) - allowed;
        }
        std::int32_t squares = 0;
        for (std::size_t index = 0; index < excess.size(); ++index) {
            const auto error = static_cast<std::int16_t>(x[index] - y[index]);
            squares += error * error;
        }
        const auto pixels = std::bit_cast<std::array<std::uint32_t, run_pixels>>(excess);
        std::uint32_t past = 0;
        for (const std::uint32_t pixel : pixels) {
            past += pixel != 0 ? 1 : 0;
        }
        if (past != 0) {
            const auto is_past = [](std::uint32_t pixel) { return pixel != 0; };
            count_past(past, first + (std::find_if(pixels.begin(), pixels.end(), is_past) -
                                      pixels.begin()));
        }
        diff_.verdict = largest == 0 ? diff_.verdict : DiffVerdict::WithinTolerance;
        diff_.largest_error = std::max<double>(diff_.largest_error, largest);
        squares_ += squares;
    }

    void compare_pixel(std::size_t index) {
        const Pixel x = pixel_at(a_, index);
        const Pixel y = pixel_at(b_, index);
        if (x == y) {
            return;
        }
        if (std::exchange(diff_.verdict, DiffVerdict::WithinTolerance) == DiffVerdict::Equal &&
            heat_map_ != nullptr) {
            start_heat_map(*heat_map_, a_);
        }
        double largest = 0;
        for (std::size_t channel = 0; channel < channels_; ++channel) {
            const double error = sample_error(x[channel], y[channel], a_.type);
            largest = std::max(largest, error);
            squares_ += error * error;
        }
        diff_.largest_error = std::max(diff_.largest_error, largest);
        const bool past = is_past_tolerance(largest);
        if (past) {
            count_past(1, index);
        }
        if (heat_map_ != nullptr) {
            const Pixel color = heat_color(past, largest / peak_);
            std::copy(color.begin(), color.end(), &heat_map_->bytes[index * 4]);
        }
    }

    const Picture& a_;
    const Picture& b_;
    Tolerance tolerance_;
    OutputData* heat_map_;
    std::size_t channels_;
    double peak_;
    OutputDiff diff_{.is_picture = true};
    double squares_ = 0;
};

OutputDiff compare_bytes(const Bytes& a, const Bytes& b) {
    OutputDiff diff{.total = a.size()};
    if (a == b) {
        return diff;
    }
    diff.verdict = DiffVerdict::Different;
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
        return {.verdict = DiffVerdict::Mismatched, .shape_a = shape_of(a), .shape_b = shape_of(b)};
    }
    if (const auto* picture = std::get_if<Picture>(&a)) {
        return PictureComparison(*picture, std::get<Picture>(b), tolerance, heat_map).run();
    }
    return compare_bytes(std::get<Bytes>(a), std::get<Bytes>(b));
}

std::string describe(const OutputDiff& diff, std::string_view a, std::string_view b) {
    if (diff.verdict == DiffVerdict::OnlyInA || diff.verdict == DiffVerdict::OnlyInB) {
        return fmt::format("missing from {}", diff.verdict == DiffVerdict::OnlyInA ? b : a);
    }
    if (diff.verdict == DiffVerdict::Mismatched) {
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
    text += diff.only_alpha && !diff.passes() ? ", only in alpha" : "";
    text += fmt::format("; largest error {:g}, PSNR {:.1f} dB", diff.largest_error, diff.psnr);
    if (diff.flip) {
        text += fmt::format(", FLIP {:.2g} (at most {:.2g})", diff.flip->mean, diff.flip->largest);
    }
    return diff.heat_map.empty() ? text : text + "; see " + platform::to_utf8(diff.heat_map);
}

} // namespace barrier::replay
