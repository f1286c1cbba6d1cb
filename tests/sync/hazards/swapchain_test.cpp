// Acquires and presents: what they order, and what they order only by luck.
#include "tests/sync/optimized.h"

namespace barrier::sync {
namespace {

Part screen(Scenario& frame, const std::string& name = "screen") {
    return frame.image(name, Layout::Undefined, {.presentable = true});
}

/// Two frames in flight, each of which fills a buffer and copies it to the screen.
std::vector<Record> two_frames(bool same_image, bool guarded) {
    Scenario frame;
    const Part shared = frame.buffer("shared", {.size = 256});
    const std::array screens{screen(frame, "screen 0"), screen(frame, "screen 1")};
    for (const Part& image : {screens[0], screens[same_image ? 0 : 1]}) {
        const SemaphoreId acquired = frame.semaphore();
        const SemaphoreId rendered = frame.semaphore();
        frame.record(Acquire{image.image, acquired});
        if (guarded) {
            frame.barrier(only(Stage::Copy), only(Stage::Clear));
        }
        frame.fill(shared);
        frame.barrier({dependency(transfer_write, copy_read),
                       dependency(image, only(Stage::AllTransfer), copy_write, Layout::Undefined,
                                  Layout::TransferDst)});
        frame.copy(shared, image);
        frame.transition(image, copy_write, no_scope, Layout::TransferDst, Layout::Present);
        frame.submit({.waits = {{acquired, 0, Stage::AllTransfer}}, .signals = {{rendered}}});
        frame.record(Present{frame.main_queue(), image.image, {rendered}});
    }
    return frame.records();
}

TEST(CheckSwapchain, FramesThatOnlyTheSameImageOrdersAreAWarning) {
    EXPECT_EQ(verdict(two_frames(false, false)), "write-after-read shared");
    EXPECT_EQ(verdict(two_frames(true, false)), "warning: write-after-read shared");
    EXPECT_EQ(verdict(two_frames(false, true)), clean);
    EXPECT_EQ(verdict(two_frames(true, true)), clean);
}

TEST(CheckSwapchain, LuckIsNoReasonToDeleteABarrier) {
    const Optimized lucky(two_frames(true, true));
    EXPECT_EQ(lucky.outline, Optimized(two_frames(false, true)).outline);
    EXPECT_THAT(lucky.outline, testing::HasSubstr(" ; |T"));
    EXPECT_EQ(verdict(lucky.records), clean);
}

TEST(CheckSwapchain, AWaitAtAllCommandsHoldsBackATransitionWithAnEmptySource) {
    const auto wait_at = [](Stage stages) {
        Scenario frame;
        const Part image = screen(frame);
        const SemaphoreId acquired = frame.semaphore();
        frame.record(Acquire{image.image, acquired});
        frame.transition(image, no_scope, transfer_write, Layout::Undefined, Layout::TransferDst);
        frame.clear(image);
        frame.submit({.waits = {{acquired, 0, stages}}});
        return verdict(frame);
    };
    EXPECT_EQ(wait_at(Stage::AllCommands), clean);
    EXPECT_EQ(wait_at(Stage::Clear), "write-after-read screen");
}

TEST(CheckSwapchain, TheWaitsOfOnePresentCoverAllItsImages) {
    const auto present_two = [](bool in_one_call) {
        Scenario frame;
        const std::array screens{screen(frame, "left"), screen(frame, "right")};
        const SemaphoreId rendered = frame.semaphore();
        Batch batch{.signals = {{rendered}}};
        for (const Part& image : screens) {
            batch.waits.push_back({frame.semaphore()});
            frame.record(Acquire{image.image, batch.waits.back().semaphore});
            frame.transition(image, everything, transfer_write, Layout::Undefined,
                             Layout::TransferDst);
            frame.clear(image);
            frame.transition(image, transfer_write, no_scope, Layout::TransferDst, Layout::Present);
        }
        frame.submit(batch);
        frame.record(Present{frame.main_queue(), screens[0].image, {rendered}});
        frame.record(
            Present{frame.main_queue(),
                    screens[1].image,
                    {},
                    in_one_call ? CallSiteId::None : frame.share(CallSite{.frames = {{"other"}}})});
        return verdict(frame);
    };
    EXPECT_EQ(present_two(true), clean);
    EXPECT_EQ(present_two(false), "read-after-write right");
}

} // namespace
} // namespace barrier::sync
