#include <cmath>

#include "replay/diff/outputs.h"
#include "tests/cli/fixture.h"

namespace barrier {
namespace {

replay::OutputContent grey_square(const std::vector<std::uint8_t>& values) {
    return replay::content_of(image_output(Format::R8Unorm, 2, 2, values));
}

replay::OutputContent float_pixel(float value) {
    return replay::content_of(image_output(Format::R32Sfloat, 1, 1, std::vector{value}));
}

TEST(Compare, FindsOneStepInOnePixelAndMapsIt) {
    replay::OutputData heat_map;
    const replay::OutputDiff diff =
        replay::compare(grey_square({9, 9, 9, 9}), grey_square({9, 9, 10, 9}), {}, &heat_map);
    EXPECT_EQ(diff.verdict, replay::DiffVerdict::Different);
    EXPECT_EQ(diff.differing, 1U);
    EXPECT_EQ(diff.first_x, 0U);
    EXPECT_EQ(diff.first_y, 1U);
    // The mean squared error is 1/4, and 10 log10(255^2 * 4) is 54.15.
    EXPECT_NEAR(diff.psnr, 54.15, 0.01);
    EXPECT_THAT(heat_map.bytes,
                ElementsAre(0, 0, 0, 255, 0, 0, 0, 255, 255, testing::_, 0, 255, 0, 0, 0, 255));
}

TEST(Compare, TolerancesIncludeTheirBound) {
    const auto verdict = [](replay::Tolerance tolerance) {
        return replay::compare(grey_square({0, 0, 0, 0}), grey_square({2, 5, 0, 0}), tolerance)
            .verdict;
    };
    EXPECT_EQ(verdict({.channel = 5}), replay::DiffVerdict::WithinTolerance);
    EXPECT_EQ(verdict({.channel = 4}), replay::DiffVerdict::Different);
    EXPECT_EQ(verdict({.channel = 2, .pixels = 0.25}), replay::DiffVerdict::WithinTolerance);
    EXPECT_EQ(verdict({.channel = 1, .pixels = 0.25}), replay::DiffVerdict::Different);
}

TEST(Compare, NanEqualsItselfAndIsPastAnyToleranceFromANumber) {
    EXPECT_EQ(replay::compare(float_pixel(NAN), float_pixel(NAN), {}).verdict,
              replay::DiffVerdict::Equal);
    EXPECT_TRUE(replay::compare(float_pixel(NAN), float_pixel(-NAN), {.channel = 0.1}).passes());
    EXPECT_FALSE(replay::compare(float_pixel(NAN), float_pixel(1), {.channel = 1e30}).passes());
}

TEST(Compare, MeasuresHalfFloatsByValue) {
    const auto half = [](std::uint16_t bits) {
        return replay::content_of(image_output(Format::R16Sfloat, 1, 1, std::vector{bits}));
    };
    EXPECT_EQ(replay::compare(half(0x3e00), half(0xc000), {}).largest_error, 3.5);
}

TEST(Compare, RgbEqualsOnlyOpaqueRgba) {
    using Bytes = std::vector<std::uint8_t>;
    const replay::OutputContent rgb =
        replay::content_of(image_output(Format::R8G8B8Unorm, 1, 1, Bytes{1, 2, 3}));
    const auto rgba = [](std::uint8_t alpha) {
        return replay::content_of(image_output(Format::R8G8B8A8Unorm, 1, 1, Bytes{1, 2, 3, alpha}));
    };
    EXPECT_EQ(replay::compare(rgb, rgba(255), {}).verdict, replay::DiffVerdict::Equal);
    EXPECT_EQ(replay::compare(rgb, rgba(254), {}).verdict, replay::DiffVerdict::Different);
}

TEST(Compare, AChangedShapeIsPastAnyTolerance) {
    const std::vector<std::uint8_t> zeros(4);
    const replay::OutputContent row =
        replay::content_of(image_output(Format::R8Unorm, 4, 1, zeros));
    const replay::OutputDiff diff = replay::compare(grey_square(zeros), row, {255, 1});
    EXPECT_FALSE(diff.passes());
    EXPECT_EQ(diff.shape_b, "4x1 8-bit");
    EXPECT_FALSE(replay::compare(zeros, std::vector<std::uint8_t>(5), {255, 1}).passes());
}

TEST(Compare, BuffersAreExactAndGiveTheFirstOffset) {
    using Bytes = std::vector<std::uint8_t>;
    const replay::OutputDiff diff = replay::compare(Bytes{1, 2, 3, 4}, Bytes{1, 2, 0, 0}, {255, 1});
    EXPECT_EQ(diff.verdict, replay::DiffVerdict::Different);
    EXPECT_EQ(diff.first_x, 2U);
    EXPECT_EQ(diff.differing, 2U);
}

} // namespace
} // namespace barrier
