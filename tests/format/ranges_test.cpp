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

TEST(RangeMap, BehavesAsAPlainArrayAndJoinsEqualNeighbours) {
    constexpr std::size_t size = 24;
    std::mt19937 random(2);
    RangeMap<int> map;
    std::array<int, size> twin{}; // 0 is no value
    for (int round = 0; round < 5000; ++round) {
        const std::uint64_t begin = random() % size;
        const Span span{begin, begin + random() % (size - begin + 1)};
        const int value = static_cast<int>(random() % 3);
        value == 0 ? map.erase(span) : map.assign(span, value);
        std::fill(twin.begin() + span.begin, twin.begin() + span.end, value);

        std::array<int, size> found{};
        int previous = -1;
        map.for_each_part({0, size}, [&](Span part, const int* held) {
            const int now = held != nullptr ? *held : 0;
            EXPECT_NE(std::exchange(previous, now), now);
            std::fill(found.begin() + part.begin, found.begin() + part.end, now);
        });
        ASSERT_EQ(found, twin) << "round " << round;
    }
}

TEST(RangeSet, CoveringReturnsJustWhatWasNotCovered) {
    using Spans = std::vector<Span>;
    RangeSet set;
    EXPECT_EQ(set.cover({4, 8}), (Spans{{4, 8}}));
    EXPECT_EQ(set.cover({12, 16}), (Spans{{12, 16}}));
    EXPECT_EQ(set.cover({0, 20}), (Spans{{0, 4}, {8, 12}, {16, 20}}));
    EXPECT_EQ(set.cover({2, 18}), Spans{});
    EXPECT_EQ(set.cover({30, 30}), Spans{});
}

} // namespace
} // namespace barrier
