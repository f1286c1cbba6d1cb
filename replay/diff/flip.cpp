// Both pictures are blurred as the eye blurs them, and their colours compared. Where an edge or a
// point differs too, that error is amplified. It works in tiles, so equal parts cost next to
// nothing and memory stays small.
#include "replay/diff/flip.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <memory>
#include <numbers>

#include "replay/outputs/picture_colors.h"

namespace barrier::replay {
namespace {

constexpr float pi = std::numbers::pi_v<float>;
/// A 4K monitor that is 0.7 m wide, from 0.7 m.
constexpr float pixels_per_degree = 3840 * pi / 180;

/// Of the widest filter: three standard deviations.
constexpr int reach = 10;
constexpr int tile = 64;
constexpr int padded = tile + 2 * reach;

using Kernel = std::array<float, 2 * reach + 1>;
using Triple = std::array<float, 3>;
template <int Width, int Height> using Plane = std::array<std::array<float, Width>, Height>;
using Tile = Plane<tile, tile>;

template <class F> Kernel kernel_of(F weight) {
    Kernel kernel;
    for (int x = -reach; x <= reach; ++x) {
        kernel[x + reach] = weight(static_cast<float>(x));
    }
    return kernel;
}

/// Makes the positive weights sum to 1, and the negative ones to -1.
Kernel normalized(Kernel kernel) {
    float positive = 0;
    float negative = 0;
    for (const float weight : kernel) {
        (weight > 0 ? positive : negative) += std::abs(weight);
    }
    for (float& weight : kernel) {
        weight = weight == 0 ? 0 : weight / (weight > 0 ? positive : negative);
    }
    return kernel;
}

/// One Gaussian of a contrast sensitivity function.
struct Sensitivity {
    Sensitivity(float a, float b) {
        const Kernel raw = kernel_of(
            [b](float x) { return std::exp(-std::pow(pi * x / pixels_per_degree, 2.F) / b); });
        kernel = normalized(raw);
        weight = a * std::sqrt(pi / b) / (kernel[reach] * kernel[reach]);
    }

    Kernel kernel{};
    float weight; ///< of the whole two-dimensional filter
};

/// The Gaussian that finds features, or its first or second derivative.
Kernel feature_kernel(int derivative) {
    constexpr float deviation = 0.5F * 0.082F * pixels_per_degree;
    return normalized(kernel_of([derivative](float x) {
        const float square = x * x / (deviation * deviation);
        const Triple factors{1, -x, square - 1};
        return std::abs(x) > std::ceil(3 * deviation) ? 0
                                                      : factors[derivative] * std::exp(-square / 2);
    }));
}

Triple times(const std::array<Triple, 3>& matrix, Triple v) {
    const auto dot = [&](const Triple& row) {
        return row[0] * v[0] + row[1] * v[1] + row[2] * v[2];
    };
    return {dot(matrix[0]), dot(matrix[1]), dot(matrix[2])};
}

/// Between linear sRGB and XYZ relative to its white.
constexpr std::array<Triple, 3> to_xyz{{{0.433895F, 0.376235F, 0.189870F},
                                        {0.212639F, 0.715169F, 0.072192F},
                                        {0.017750F, 0.109448F, 0.872802F}}};
constexpr std::array<Triple, 3> to_rgb{{{3.080398F, -1.537383F, -0.543015F},
                                        {-0.921223F, 1.875968F, 0.045255F},
                                        {0.052874F, -0.203977F, 1.151103F}}};

/// L*a*b*, with less colour in the dark: the Hunt effect.
Triple seen_color(Triple rgb) {
    for (float& value : rgb) {
        value = std::clamp(value, 0.F, 1.F);
    }
    Triple f = times(to_xyz, rgb);
    for (float& value : f) {
        constexpr float knee = 6.F / 29;
        value =
            value > knee * knee * knee ? std::cbrt(value) : value / (3 * knee * knee) + 4.F / 29;
    }
    const float lightness = 116 * f[1] - 16;
    return {lightness, 5 * lightness * (f[0] - f[1]), 2 * lightness * (f[1] - f[2])};
}

float length(float x, float y) { return std::sqrt(x * x + y * y); }

float color_distance(Triple a, Triple b) {
    return std::pow(std::abs(a[0] - b[0]) + length(a[1] - b[1], a[2] - b[2]), 0.7F);
}

/// The largest distances share the last twentieth of the range.
float color_error(Triple a, Triple b) {
    static const float most = color_distance(seen_color({0, 1, 0}), seen_color({0, 0, 1}));
    const float share = color_distance(a, b) / most;
    return share < 0.4F ? share / 0.4F * 0.95F : 0.95F + (share - 0.4F) / 0.6F * 0.05F;
}

/// What the eye makes of one tile of a picture.
class Impression {
public:
    void look_at(const Picture& picture, int left, int top) {
        static const Sensitivity achromatic(1, 0.0047F);
        static const Sensitivity red_green(1, 0.0053F);
        static const Sensitivity blue_wide(34.1F, 0.04F);
        static const Sensitivity blue_narrow(13.5F, 0.025F);
        static const Kernel smooth = feature_kernel(0);
        static const Kernel slope = feature_kernel(1);
        static const Kernel curve = feature_kernel(2);
        load(picture, left, top);
        filter(source_[0], achromatic.kernel, achromatic.kernel, blurred_[0]);
        filter(source_[1], red_green.kernel, red_green.kernel, blurred_[1]);
        filter(source_[2], blue_wide.kernel, blue_wide.kernel, blurred_[2]);
        filter(source_[2], blue_narrow.kernel, blue_narrow.kernel, blurred_[3]);
        wide_share_ = blue_wide.weight / (blue_wide.weight + blue_narrow.weight);
        filter(source_[0], slope, smooth, features_[0]);
        filter(source_[0], smooth, slope, features_[1]);
        filter(source_[0], curve, smooth, features_[2]);
        filter(source_[0], smooth, curve, features_[3]);
    }

    [[nodiscard]] Triple color(int x, int y) const {
        const float luminance = blurred_[0][y][x];
        const float blue = std::lerp(blurred_[3][y][x], blurred_[2][y][x], wide_share_);
        return seen_color(
            times(to_rgb, {luminance + blurred_[1][y][x], luminance, luminance - blue}));
    }
    [[nodiscard]] float edge(int x, int y) const {
        return length(features_[0][y][x], features_[1][y][x]);
    }
    [[nodiscard]] float point(int x, int y) const {
        return length(features_[2][y][x], features_[3][y][x]);
    }

private:
    /// As luminance and two opponent colours. Past the picture's edge its last pixel repeats.
    void load(const Picture& picture, int left, int top) {
        for (int y = 0; y < padded; ++y) {
            const std::size_t row = std::clamp<int>(top + y - reach, 0, picture.height - 1);
            for (int x = 0; x < padded; ++x) {
                const int column = std::clamp<int>(left + x - reach, 0, picture.width - 1);
                const Triple xyz =
                    times(to_xyz, linear_color(picture, row * picture.width + column));
                source_[0][y][x] = xyz[1];
                source_[1][y][x] = xyz[0] - xyz[1];
                source_[2][y][x] = xyz[1] - xyz[2];
            }
        }
    }

    static void filter(const Plane<padded, padded>& from, const Kernel& across, const Kernel& down,
                       Tile& to) {
        Plane<tile, padded> rows{};
        for (int y = 0; y < padded; ++y) {
            for (int tap = 0; tap <= 2 * reach; ++tap) {
                for (int x = 0; x < tile; ++x) {
                    rows[y][x] += across[tap] * from[y][x + tap];
                }
            }
        }
        for (int y = 0; y < tile; ++y) {
            std::array<float, tile> sums{};
            for (int tap = 0; tap <= 2 * reach; ++tap) {
                for (int x = 0; x < tile; ++x) {
                    sums[x] += down[tap] * rows[y + tap][x];
                }
            }
            to[y] = sums;
        }
    }

    std::array<Plane<padded, padded>, 3> source_{};
    std::array<Tile, 4> blurred_{};
    std::array<Tile, 4> features_{};
    float wide_share_ = 0;
};

bool equal_around_tile(const Picture& a, const Picture& b, int left, int top) {
    const std::size_t pixel = a.channels * sample_bytes(a.type);
    const int first = std::max(left - reach, 0);
    const int count = std::min<int>(left + tile + reach, a.width) - first;
    bool equal = a.channels == b.channels;
    for (int y = std::max(top - reach, 0); y < std::min<int>(top + tile + reach, a.height); ++y) {
        const std::size_t start = (static_cast<std::size_t>(y) * a.width + first) * pixel;
        equal = equal && std::memcmp(&a.bytes[start], &b.bytes[start], count * pixel) == 0;
    }
    return equal;
}

float error_at(const Impression& a, const Impression& b, int x, int y) {
    const float feature =
        std::max(std::abs(a.edge(x, y) - b.edge(x, y)), std::abs(a.point(x, y) - b.point(x, y)));
    return std::pow(color_error(a.color(x, y), b.color(x, y)),
                    1 - std::sqrt(feature / std::numbers::sqrt2_v<float>));
}

} // namespace

std::optional<FlipScore> flip(const Picture& a, const Picture& b) {
    if (a.type == SampleType::Uint32) {
        return std::nullopt;
    }
    const auto first = std::make_unique<Impression>();
    const auto second = std::make_unique<Impression>();
    const int width = a.width;
    const int height = a.height;
    FlipScore score;
    for (int top = 0; top < height; top += tile) {
        for (int left = 0; left < width; left += tile) {
            if (equal_around_tile(a, b, left, top)) {
                continue;
            }
            first->look_at(a, left, top);
            second->look_at(b, left, top);
            for (int y = 0; y < std::min(tile, height - top); ++y) {
                for (int x = 0; x < std::min(tile, width - left); ++x) {
                    const double error = error_at(*first, *second, x, y);
                    score.mean += error;
                    score.largest = std::max(score.largest, error);
                }
            }
        }
    }
    score.mean /= static_cast<double>(width) * height;
    return score;
}

} // namespace barrier::replay
