// Polls, late host writes, and resources that leave the program.
#include "tests/capture/layer/captured.h"

namespace barrier {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(LayerOutsiders, AfterAPollTheHostMayWriteAndResetTheEvent) {
    const Captured captured("polls-an-event");
    ASSERT_EQ(captured.run.status, 0) << captured.run.err;
    std::vector<std::size_t> polled;
    for (const HostWait& wait : captured.read().all<HostWait>()) {
        polled.push_back(wait.events.size());
    }
    EXPECT_THAT(polled, ElementsAre(1, 1, 0));
    captured.expect_faithful(2);
}

TEST(LayerOutsiders, AHostWriteAfterTheSubmitNeedsABarrierFromTheHost) {
    for (const std::string scenario : {"writes-after-the-submit", "writes-before-an-event"}) {
        Captured(scenario).expect_faithful(1);

        const RunResult check = run_tool({"check", Captured(scenario + "-without-a-barrier").path});
        EXPECT_EQ(check.status, 1) << scenario;
        EXPECT_THAT(check.out, HasSubstr("written by  host write"));
    }
}

TEST(LayerOutsiders, AConcurrentBufferIsReleasedAndAcquiredAlsoOnceOptimized) {
    for (const char* scenario : {"lends-to-external", "lends-to-foreign"}) {
        const Captured captured(scenario, {}, imitation);
        ASSERT_EQ(captured.run.status, 0) << captured.run.err;
        captured.expect_faithful(1);
        const std::string optimized = captured.folder / "optimized.fbs";
        ASSERT_EQ(run_tool({"optimize", captured.path, "-o", optimized}).status, 0);
        for (const std::string& path : {captured.path, optimized}) {
            std::vector<std::pair<std::uint32_t, std::uint32_t>> halves;
            for (const Barrier& barrier : Records(path).commands<Barrier>()) {
                for (const Dependency& each : barrier.dependencies) {
                    if (each.src_family != each.dst_family) {
                        halves.emplace_back(each.src_family, each.dst_family);
                    }
                }
            }
            EXPECT_THAT(halves,
                        ElementsAre(std::pair(0U, external_family), std::pair(external_family, 0U)))
                << scenario << ' ' << path;
        }
    }
}

} // namespace
} // namespace barrier
