// What is left of a trace when the program, or its driver, dies.
#include <csignal>
#include <random>

#include "tests/capture/layer/captured.h"

namespace barrier {
namespace {

using testing::HasSubstr;
using testing::SizeIs;

TEST(Crash, KeepsTheLastSubmissionAndSaysThatTheTraceIsCutOff) {
    for (const auto& [scenario, signal] :
         {std::pair{"killed", SIGKILL}, {"aborts", SIGABRT}, {"segfaults", SIGSEGV}}) {
        const Captured captured(scenario);
        EXPECT_EQ(captured.run.status, 128 + signal);
        EXPECT_THAT(captured.read().all<Submission>(), SizeIs(11));
        EXPECT_FALSE(captured.read().complete);
        captured.expect_faithful(10);
    }
}

TEST(Crash, BetweenFramesKeepsThemAllAndATornRecordCostsOnlyItself) {
    const Captured captured("killed-between-frames", {"--hash-frames"}, imitation);
    captured.expect_faithful(10);

    std::filesystem::resize_file(captured.path, std::filesystem::file_size(captured.path) - 5);
    EXPECT_FALSE(captured.read().complete);
    EXPECT_THAT(captured.read().all<Submission>(), SizeIs(10));
    captured.expect_faithful(9);
}

TEST(Crash, OfTheDriverKeepsTheFatalSubmissionWithItsCommandsAndInputs) {
    const Captured captured("driver-crashes", {}, imitation);
    EXPECT_EQ(captured.run.status, 128 + SIGSEGV);
    const Records trace = captured.read();
    EXPECT_THAT(trace.all<Present>(), SizeIs(10));
    EXPECT_THAT(trace.all<HostWrite>(), SizeIs(11));
    EXPECT_THAT(std::get<Submission>(trace.records.back()).lists, SizeIs(1));
    EXPECT_EQ(run_tool({"replay", captured.path}).status, 0);
}

TEST(Crash, ByALostDeviceEndsTheTraceAtTheWorkThatNeverFinished) {
    const Captured captured("loses-its-device", {}, imitation);
    EXPECT_EQ(captured.run.status, 128 + SIGABRT);
    EXPECT_THAT(captured.run.err, HasSubstr("the device was lost"));
    const Records trace = captured.read();
    EXPECT_TRUE(trace.complete);
    EXPECT_THAT(trace.all<Submission>(), SizeIs(11));
    EXPECT_THAT(trace.all<HostWait>(), SizeIs(10));
    EXPECT_EQ(run_tool({"replay", captured.path}).status, 0);
}

/// BARRIER_KILLS=100 tries more moments.
TEST(Crash, AtAnyMomentLeavesATraceThatReplaysWithAllThatWasSubmitted) {
    const char* wanted = std::getenv("BARRIER_KILLS");
    std::mt19937 random(1);
    for (int left = wanted != nullptr ? std::atoi(wanted) : 12; left > 0; --left) {
        const std::string moment = "KILL_AFTER=" + std::to_string(random() % 30000);
        SCOPED_TRACE(moment);
        const Captured captured("killed-by-timer", {}, {moment});
        ASSERT_EQ(captured.run.status, 128 + SIGKILL) << captured.run.err;
        const std::size_t submitted = captured.run.out.size();
        ASSERT_GT(submitted, 0U);
        EXPECT_GE(captured.read().all<Submission>().size(), submitted);
        const RunResult replay = run_tool({"replay", captured.path, "--json"});
        EXPECT_EQ(replay.status, 0) << replay.err;
        EXPECT_THAT(replay.out, testing::Not(testing::ContainsRegex("matches_capture\": *false")));
    }
}

} // namespace
} // namespace barrier
