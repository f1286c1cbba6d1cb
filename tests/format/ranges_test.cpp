#include "format/ranges.h"

#include <array>
#include <random>

#include <gtest/gtest.h>

namespace barrier {
namespace {

TEST(IntervalMap, BehavesAsAPlainArrayAndKeepsNoNeedlessRun) {
    constexpr std::size_t size = 24;
    std::mt19937 random(1);
    IntervalMap<int> map;
    std::array<int, size + 1> twin{};
    for (int round = 0; round < 5000; ++round) {
        const std::uint64_t begin = random() % size;
        const Span span{begin, begin + random() % (size - begin + 1)};
        const int floor = static_cast<int>(random() % 3);
        std::uint64_t reached = span.begin;
        map.update(span, [&](Span run, int& value) {
            EXPECT_EQ(std::exchange(reached, run.end), run.begin);
            value = floor == 0 ? 0 : std::max(value, floor);
        });
        ASSERT_EQ(reached, span.end);
        for (std::uint64_t at = span.begin; at < span.end; ++at) {
            twin.at(at) = floor == 0 ? 0 : std::max(twin.at(at), floor);
        }
        std::size_t runs = 1;
        for (std::size_t at = 0; at <= size; ++at) {
            ASSERT_EQ(map.at(at), twin.at(at)) << "round " << round;
            runs += at != 0 && twin.at(at) != twin.at(at - 1) ? 1 : 0;
        }
        ASSERT_EQ(map.runs(), runs) << "round " << round;
    }
}

} // namespace
} // namespace barrier
