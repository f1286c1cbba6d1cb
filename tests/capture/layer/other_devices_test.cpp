// The layer on a device with several queues, memory that is not coherent, and swapchains.
#include <xxhash.h>

#include "tests/capture/layer/captured.h"

namespace barrier {
namespace {

using testing::HasSubstr;
using testing::SizeIs;

TEST(OtherDevice, AWaitForOneQueueCoversTheQueuesThatItWaitedFor) {
    const Captured captured("three-queues", {}, imitation);
    ASSERT_EQ(captured.run.status, 0) << captured.run.err;
    std::vector<QueueKind> kinds;
    for (const Queue& queue : captured.read().all<Queue>()) {
        kinds.push_back(queue.kind);
    }
    EXPECT_THAT(kinds,
                testing::ElementsAre(QueueKind::Graphics, QueueKind::Transfer, QueueKind::Compute));
    captured.expect_faithful(2);
}

using Handover = std::tuple<std::uint32_t, std::uint32_t, Layout, Layout>;

std::vector<Handover> handovers_in(const Records& trace) {
    std::vector<Handover> halves;
    for (const Barrier& call : trace.commands<Barrier>()) {
        for (const Dependency& each : call.dependencies) {
            if (each.src_family != each.dst_family) {
                halves.emplace_back(each.src_family, each.dst_family, each.old_layout,
                                    each.new_layout);
            }
        }
    }
    return halves;
}

TEST(OtherDevice, AReplayTransfersOwnershipAsTheProgramDid) {
    for (const auto& [scenario, halves] : {std::pair{"three-queues", 8}, {"image-upload", 2}}) {
        const Captured program(scenario, {}, imitation);
        ASSERT_EQ(program.run.status, 0) << program.run.err;
        ASSERT_THAT(handovers_in(program.read()), SizeIs(halves));

        const std::string again = program.folder / "again.fbs";
        const RunResult replay = run_tool(
            {"capture", "-o", again, "--", tool_path(), "replay", program.path}, imitation);
        ASSERT_EQ(replay.status, 0) << replay.err;
        EXPECT_THAT(replay.out, testing::ContainsRegex("1 of 1 readback|2 of 2 readback"));
        const Records replayed(again);
        EXPECT_EQ(handovers_in(replayed), handovers_in(program.read())) << scenario;
        EXPECT_THAT(replayed.all<Image>(),
                    testing::Each(testing::Field(&Image::concurrent, false)));
        const RunResult check = run_tool({"check", again});
        EXPECT_EQ(check.status, 0) << check.out;
    }
}

TEST(OtherDevice, AReplaySharesOnlyTheImagesThatSeveralFamiliesUse) {
    const Captured program("images-on-two-families", {}, imitation);
    const std::string again = program.folder / "again.fbs";
    const RunResult replay =
        run_tool({"capture", "-o", again, "--", tool_path(), "replay", program.path}, imitation);
    ASSERT_EQ(replay.status, 0) << replay.err;
    EXPECT_THAT(Records(again).all<Image>(),
                testing::ElementsAre(testing::Field(&Image::concurrent, false),
                                     testing::Field(&Image::concurrent, true)));
}

TEST(OtherDevice, OnePresentToTwoSwapchainsIsOneCleanFrame) {
    const Captured captured("two-windows", {"--frames", "3", "--hash-frames"}, imitation);
    ASSERT_EQ(captured.run.status, 0) << captured.run.err;
    EXPECT_THAT(captured.read().all<Present>(), SizeIs(6));
    captured.expect_faithful(6);
    std::vector<bool> opaque;
    for (const Image& image : captured.read().all<Image>()) {
        opaque.push_back(image.opaque);
    }
    EXPECT_THAT(opaque, testing::ElementsAre(true, true, true, false, false, false));

    for (const char* unit : {"--frames", "--submissions"}) {
        const std::string cut = captured.folder / "cut.fbs";
        const char* range = std::string_view(unit) == "--frames" ? "2" : "3-4";
        ASSERT_EQ(run_tool({"trim", captured.path, unit, range, "-o", cut}).status, 0);
        EXPECT_THAT(Records(cut).all<Present>(), SizeIs(2));
        EXPECT_EQ(run_tool({"check", cut}).status, 0);
    }
}

TEST(OtherDevice, AReleaseWithoutItsAcquireIsFound) {
    const Captured captured("three-queues-without-acquires", {}, imitation);
    EXPECT_THAT(run_tool({"check", captured.path}).out, HasSubstr("queue-ownership"));
}

TEST(OtherDevice, ReadbacksFromMemoryThatIsNotCoherentAreTheDevicesBytes) {
    const Captured captured("non-coherent", {}, imitation);
    ASSERT_EQ(captured.run.status, 0) << captured.run.err;
    captured.expect_faithful(3);
}

TEST(OtherDevice, FramesKeepTheirPicturesWhateverTheOrderAndSizeOfTheImages) {
    const Captured captured("resizes", {"--hash-frames"}, imitation);
    ASSERT_EQ(captured.run.status, 0) << captured.run.err;
    const std::vector<Present> frames = captured.read().all<Present>();
    ASSERT_THAT(frames, SizeIs(10));
    for (std::size_t i = 0; i < frames.size(); ++i) {
        const std::string texels(i < 7 ? 4 * 4 * 4 : 8 * 8 * 4, static_cast<char>(i + 1));
        EXPECT_EQ(frames[i].hash, XXH3_64bits(texels.data(), texels.size())) << i;
    }
    captured.expect_faithful(10);
}

TEST(OtherDevice, FramesAreHashedOnlyOnRequest) {
    const Records trace = Captured("resizes", {"--frames", "8"}, imitation).read();
    EXPECT_THAT(trace.all<Present>(),
                testing::AllOf(SizeIs(8), testing::Each(testing::Field(&Present::hash, 0))));
}

} // namespace
} // namespace barrier
