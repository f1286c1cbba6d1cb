// How `capture` and the layer behave towards the program, its processes and its files.
#include <csignal>

#include "tests/capture/layer/captured.h"

namespace barrier {
namespace {

using testing::HasSubstr;
using testing::SizeIs;

/// Runs a shell script under `capture`, with the scenarios' program as $0.
RunResult capture_script(const std::filesystem::path& trace, const std::string& script) {
    return run_tool({"capture", "-o", trace, "--", "sh", "-c", script, SCENARIOS});
}

TEST(Capture, LeavesAWholeTraceAfterAnInterrupt) {
    const Captured captured("interrupted");
    EXPECT_EQ(captured.run.status, 128 + SIGINT);
    EXPECT_THAT(captured.read().all<Submission>(), SizeIs(11));
    EXPECT_TRUE(captured.read().complete);
}

TEST(Capture, StopsAfterTheFramesAskedForAndLetsTheProgramFinish) {
    const Captured captured("rounds", {"--frames", "3"});
    EXPECT_EQ(captured.run.status, 0);
    EXPECT_THAT(captured.read().all<Output>(), SizeIs(3));
    EXPECT_TRUE(captured.read().complete);
}

TEST(Capture, CountsWaitsAsFramesWhereSwapchainsAreEnabledButNothingIsPresented) {
    const Captured captured("rounds-with-swapchains", {"--frames", "3"});
    EXPECT_THAT(captured.read().all<Submission>(), SizeIs(3));
    EXPECT_THAT(captured.read().all<Output>(), SizeIs(3));
    EXPECT_TRUE(captured.read().complete);
}

TEST(Capture, CountsTwoSubmissionsAndTheirTwoWaitsAsOneFrame) {
    for (const char* scenario : {"rounds-of-two", "rounds-of-two-with-swapchains"}) {
        SCOPED_TRACE(scenario);
        const Captured captured(scenario, {"--frames", "4"});
        EXPECT_EQ(captured.run.status, 0) << captured.run.err;
        const Records trace = captured.read();
        EXPECT_THAT(trace.all<Submission>(), SizeIs(8));
        EXPECT_THAT(trace.all<HostWait>(), SizeIs(8));
        EXPECT_THAT(run_tool({"info", captured.path, "--json"}).out,
                    testing::AllOf(HasSubstr("\"frames\": 4,"), HasSubstr("\"complete\": true,")));
    }
}

TEST(Capture, GivesEachDeviceThatWorksATraceOfItsOwn) {
    const Captured captured("three-devices");
    EXPECT_THAT(captured.read().all<Submission>(), SizeIs(1));
    EXPECT_THAT(Records(captured.folder / "trace-2.fbs").all<Submission>(), SizeIs(2));
    EXPECT_THAT(captured.run.err, HasSubstr("trace-2.fbs"));
    EXPECT_FALSE(std::filesystem::exists(captured.folder / "trace-3.fbs"));
}

TEST(Capture, FollowsTwoDevicesThatSeveralThreadsWorkOn) {
    Captured captured("busy-threads");
    EXPECT_EQ(captured.run.status, 0) << captured.run.err;
    captured.expect_faithful(20);
    captured.path = captured.folder / "trace-2.fbs";
    captured.expect_faithful(20);
}

TEST(Capture, ReplacesTheNamedFileButNoOtherForChildProcesses) {
    const TempFolder folder;
    write_file(folder / "t.fbs", "old");
    write_file(folder / "t-2.fbs", "precious");
    EXPECT_EQ(capture_script(folder / "t.fbs", R"("$0" resubmits && "$0" rounds)").status, 0);
    EXPECT_THAT(Records(folder / "t.fbs").all<Submission>(), SizeIs(5));
    EXPECT_EQ(read_file(folder / "t-2.fbs"), "precious");
    EXPECT_THAT(Records(folder / "t-3.fbs").all<Submission>(), SizeIs(40));
}

TEST(Capture, IsNotEndedByAForkedChildsExit) {
    const Records trace = Captured("forks").read();
    EXPECT_THAT(trace.all<Submission>(), SizeIs(2));
    EXPECT_TRUE(trace.complete);
}

TEST(Capture, PassesOnStatusAndStreamsAndSaysWhenThereWasNoVulkan) {
    const TempFolder folder;
    write_file(folder / "t.fbs", "old");
    const RunResult run = capture_script(folder / "t.fbs", "echo hello; exit 7");
    EXPECT_EQ(run.status, 7);
    EXPECT_EQ(run.out, "hello\n");
    EXPECT_THAT(run.err, HasSubstr("submitted no Vulkan work"));
    EXPECT_EQ(read_file(folder / "t.fbs"), "old");
}

TEST(Capture, RefusesAMissingProgramAndAnUnwritableTraceBeforeAnythingRuns) {
    const TempFolder folder;
    const RunResult missing = run_tool({"capture", "-o", folder / "t.fbs", "--", folder / "none"});
    EXPECT_EQ(missing.status, 2);
    EXPECT_THAT(missing.err, HasSubstr("none: can't start it"));
    const RunResult unwritable = capture_script(folder / "none/t.fbs", "echo ran");
    EXPECT_EQ(unwritable.status, 2);
    EXPECT_EQ(unwritable.out, "");
}

TEST(Capture, LetsTheProgramGoOnWhenTheFileCanGrowNoFurther) {
    const TempFolder folder;
    const RunResult run = capture_script(
        folder / "t.fbs", R"(ulimit -f 99999999; MOST_FILE_BYTES=10240 exec "$0" rounds)");
    EXPECT_EQ(run.status, 3);
    EXPECT_THAT(run.err, HasSubstr("the recording ends here"));
    const Records trace(folder / "t.fbs");
    EXPECT_FALSE(trace.complete);
    EXPECT_GT(trace.all<Submission>().size(), 0U);
}

TEST(Capture, LeavesOtherLayersAtWork) {
    const TempFolder folder;
    const RunResult run =
        run_tool({"capture", "-o", folder / "t.fbs", "--", SCENARIOS, "missing-barrier"},
                 {"VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation",
                  "VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT"});
    EXPECT_THAT(run.out, HasSubstr("SYNC-HAZARD-READ-AFTER-WRITE"));
    EXPECT_THAT(Records(folder / "t.fbs").all<Submission>(), SizeIs(1));
}

TEST(Layer, WorksByEnvironmentVariablesAlone) {
    const TempFolder folder;
    const RunResult run =
        run_program({SCENARIOS, "rounds"},
                    {"VK_ADD_LAYER_PATH=" MANIFESTS, "VK_INSTANCE_LAYERS=VK_LAYER_BARRIER_capture",
                     "BARRIER_CAPTURE_FILE=" + (folder / "t.fbs").string()});
    EXPECT_EQ(run.status, 0);
    const Records trace(folder / "t.fbs");
    EXPECT_THAT(trace.all<Submission>(), SizeIs(40));
    EXPECT_TRUE(trace.complete);
}

} // namespace
} // namespace barrier
