#include <csignal>
#include <fstream>
#include <map>

#include <gmock/gmock.h>

#include "platform/error.h"
#include "platform/foreground.h"
#include "platform/process.h"
#include "tests/support/run.h"
#include "tests/support/temp_folder.h"

namespace barrier::platform {
namespace {

using testing::HasSubstr;

std::vector<std::string> shell(const std::string& script) { return {"sh", "-c", script}; }

class PlatformProcess : public testing::Test {
protected:
    void SetUp() override { ASSERT_EQ(run_program({"mkfifo", fifo}).status, 0); }

    /// Leaves a grandchild, which holds the pipe open for as long as it lives.
    [[nodiscard]] Program parent_of_a_sleeper(const std::string& then) const {
        return {.command = shell("exec 3>fifo; sleep 3600 & echo started >&3; " + then),
                .folder = folder.path(),
                .is_isolated = true};
    }

    TempFolder folder;
    std::filesystem::path fifo = folder / "fifo";
};

TEST_F(PlatformProcess, RunsInItsFolderWithNoInputAndKeepsWhatItPrints) {
    const Program program{.command = shell("cat; ls fifo; echo bad >&2; exit 7"),
                          .folder = folder.path(),
                          .output = folder / "log"};
    const Ending ending = run_to_end(program);
    EXPECT_EQ(ending.status, 7);
    EXPECT_EQ(ending.signal, 0);
    EXPECT_EQ(read_file(folder / "log"), "fifo\nbad\n");
}

TEST_F(PlatformProcess, TellsATimeLimitFromAKill) {
    const Ending killed =
        run_to_end({.command = shell("kill -KILL $$"), .time_limit = std::chrono::hours(1)});
    EXPECT_EQ(killed.signal, SIGKILL);
    EXPECT_FALSE(killed.timed_out);
    EXPECT_TRUE(
        run_to_end({.command = {"sleep", "3600"}, .time_limit = std::chrono::milliseconds(1)})
            .timed_out);
}

TEST_F(PlatformProcess, AProgramThatIsMissingIsNamedAndCostsThePoolNothing) {
    ProcessPool pool;
    pool.start({shell("exit 1")}, 10);
    EXPECT_THAT([&] { pool.start({{folder / "none"}}, 20); },
                testing::ThrowsMessage<SystemError>(HasSubstr("none: can't start it: No such")));
    pool.start({shell("exit 3")}, 30);
    std::map<std::size_t, int> statuses;
    while (pool.size() != 0) {
        const auto [tag, ending] = pool.wait_for_one();
        statuses[tag] = ending.status;
    }
    EXPECT_THAT(statuses, testing::ElementsAre(testing::Pair(10, 1), testing::Pair(30, 3)));
}

TEST_F(PlatformProcess, WhatAnIsolatedProgramHasStartedEndsWithIt) {
    ProcessPool pool;
    pool.start(parent_of_a_sleeper("exit 5"), 0);
    std::ifstream held(fifo);
    EXPECT_EQ(pool.wait_for_one().second.status, 5);
    EXPECT_EQ(std::string(std::istreambuf_iterator(held), {}), "started\n");
}

TEST_F(PlatformProcess, APoolTakesItsProgramsWithIt) {
    std::ifstream held;
    std::string line;
    {
        ProcessPool pool;
        pool.start(parent_of_a_sleeper("wait"), 0);
        held.open(fifo);
        ASSERT_TRUE(std::getline(held, line));
    }
    EXPECT_FALSE(std::getline(held, line));
}

/// It blocks signals for good, so each of these tests runs it in a process of its own.
[[noreturn]] void report_foreground(const std::string& script) {
    const ForegroundEnding ending = run_in_foreground(shell(script));
    std::fprintf(stderr, "status %d, stopped %d", ending.status, int{ending.was_stopped});
    if (ending.signal != 0) {
        die_of(ending.signal);
    }
    std::_Exit(0);
}

TEST(PlatformForeground, PassesOnARequestToStop) {
    EXPECT_EXIT(report_foreground("trap 'exit 9' TERM; kill -TERM $PPID; while :; do :; done"),
                testing::ExitedWithCode(0), "status 9, stopped 1");
}

TEST(PlatformForeground, DiesOfTheProgramsSignal) {
    EXPECT_EXIT(report_foreground("kill -USR1 $$"), testing::KilledBySignal(SIGUSR1), "stopped 0");
}

TEST(PlatformForeground, LeavesIgnoredWhatNohupHasIgnored) {
    const auto under_nohup = [] {
        std::signal(SIGHUP, SIG_IGN);
        report_foreground("kill -HUP $$; exit 4");
    };
    EXPECT_EXIT(under_nohup(), testing::ExitedWithCode(0), "status 4, stopped 0");
}

} // namespace
} // namespace barrier::platform
