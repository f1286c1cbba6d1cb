#include "format/frames.h"

#include <gtest/gtest.h>

namespace barrier {
namespace {

/// A submission, a wait, an output, a host write or a present, by its letter.
Record record_for(char letter) {
    switch (letter) {
    case 'S': return Submission{};
    case 'W': return HostWait{};
    case 'O': return Output{};
    case 'H': return HostWrite{};
    default: return Present{};
    }
}

/// The frame of each record as a digit, and then the number of whole frames.
std::string frames_of(FrameRule rule, std::string_view letters) {
    FrameCounter counter(rule);
    std::string digits;
    for (const char letter : letters) {
        const std::uint64_t foreseen = counter.frame_of(record_for(letter));
        counter.take(record_for(letter));
        EXPECT_EQ(counter.frame(), foreseen);
        digits += std::to_string(foreseen);
    }
    return digits + " " + std::to_string(counter.whole_frames());
}

TEST(Frames, EndAtPresentsAndNotAtWaits) {
    EXPECT_EQ(frames_of(FrameRule::Presents, "SWSPWSPS"), "11112223 2");
}

TEST(Frames, OneCallThatPresentsSeveralImagesEndsOne) {
    FrameCounter counter(FrameRule::Presents);
    for (int frame = 0; frame < 2; ++frame) {
        counter.take(Submission{});
        counter.take(Present{.image = ImageId{1}, .waits = {SemaphoreId{3}}});
        counter.take(Present{.image = ImageId{2}});
    }
    EXPECT_EQ(counter.frame(), 2U);
    EXPECT_EQ(counter.whole_frames(), 2U);
}

TEST(Frames, WithoutPresentsKeepTheWaitsAndOutputsThatFollowDirectly) {
    EXPECT_EQ(frames_of(FrameRule::HostWaits, "SSWOWOHSW"), "111111222 2");
}

TEST(Frames, DontEndAtAWaitWithNoNewWork) {
    EXPECT_EQ(frames_of(FrameRule::HostWaits, "WSWHWS"), "111222 1");
}

TEST(Frames, GoByWaitsUntilTheFirstPresent) {
    FrameCounters counters;
    std::string ends;
    for (const char letter : std::string_view("SWSWSPSWP")) {
        ends += counters.take(record_for(letter)) ? std::to_string(counters.whole_frames()) : ".";
    }
    EXPECT_EQ(ends, ".1.2.1..2");
    EXPECT_EQ(counters.rule(), FrameRule::Presents);
}

} // namespace
} // namespace barrier
