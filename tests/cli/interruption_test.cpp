// A command that is stopped, or can't write, harms neither its input nor an older output.
#include <csignal>
#include <optional>
#include <thread>

#include <spawn.h>
#include <sys/wait.h>

#include <gmock/gmock.h>

#include "tests/support/run.h"
#include "tests/support/temp_folder.h"

namespace barrier {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

class Interruption : public testing::Test {
protected:
    void SetUp() override {
        ASSERT_EQ(run_program({LONG_TRACE, "100000", trace}).status, 0);
        bytes = read_file(trace);
    }

    /// Each writes onto its own input.
    [[nodiscard]] std::vector<Words> commands() const {
        return {{BARRIER_TOOL_FILE, "convert", trace, "-o", trace},
                {BARRIER_TOOL_FILE, "optimize", trace, "-o", trace},
                {BARRIER_TOOL_FILE, "trim", trace, "--frames", "1-49", "-o", trace}};
    }

    [[nodiscard]] std::vector<fs::path> other_files() const {
        std::vector<fs::path> files(fs::directory_iterator(folder.path()), {});
        std::erase(files, trace);
        return files;
    }

    /// Returns the signal that ended the command. On a busy machine it may be done between two
    /// looks; then it runs again.
    [[nodiscard]] int stop_while_writing(const Words& command, int signal) const {
        std::optional<int> ending;
        while (!(ending = try_to_stop(command, signal))) {
            write_file(trace, bytes);
        }
        return *ending;
    }

    /// Freezes the command again and again until it has begun to write, and then sends the signal.
    /// Returns the signal that ended it or 0, and nothing if it did its work unseen.
    [[nodiscard]] std::optional<int> try_to_stop(Words command, int signal) const {
        std::vector<char*> argv;
        for (std::string& word : command) {
            argv.push_back(word.data());
        }
        argv.push_back(nullptr);
        // A shell starts its background jobs with SIGINT ignored.
        const auto inherited = std::signal(SIGINT, SIG_DFL);
        pid_t child = 0;
        const int error = posix_spawn(&child, argv[0], nullptr, nullptr, argv.data(), environ);
        std::signal(SIGINT, inherited);
        int status = 0;
        while (error == 0 && kill(child, SIGSTOP) == 0 &&
               waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status)) {
            const std::vector<fs::path> files = other_files();
            if (!files.empty() && fs::file_size(files[0]) > 0) {
                kill(child, signal);
                kill(child, SIGCONT);
                waitpid(child, &status, 0);
                return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
            }
            kill(child, SIGCONT);
            std::this_thread::sleep_for(std::chrono::microseconds(500));
        }
        return error == 0 && status == 0 ? std::nullopt : std::optional(0);
    }

    TempFolder folder;
    fs::path trace = folder / "trace.fbs";
    std::string bytes;
};

TEST_F(Interruption, AKilledCommandLeavesItsInputAsItWas) {
    for (const Words& command : commands()) {
        EXPECT_EQ(stop_while_writing(command, SIGKILL), SIGKILL) << command[1];
        ASSERT_TRUE(read_file(trace) == bytes) << command[1];
        fs::remove(other_files().at(0));
    }
}

TEST_F(Interruption, ACommandThatIsAskedToStopLeavesNoTemporary) {
    int signal = SIGINT;
    for (const Words& command : commands()) {
        EXPECT_EQ(stop_while_writing(command, signal), signal) << command[1];
        ASSERT_TRUE(read_file(trace) == bytes) << command[1];
        EXPECT_THAT(other_files(), testing::IsEmpty()) << command[1];
        signal = SIGTERM;
    }
}

TEST_F(Interruption, ACommandThatRunsOutOfRoomSaysSoAndLeavesItsInput) {
    for (Words command : commands()) {
        command.insert(command.begin(), {"prlimit", "--fsize=1024"});
        const RunResult result = run_program(command);
        EXPECT_EQ(result.status, 2) << command[3];
        EXPECT_THAT(result.err, testing::HasSubstr(trace.string() + ": can't write"));
        ASSERT_TRUE(read_file(trace) == bytes) << command[3];
        EXPECT_THAT(other_files(), testing::IsEmpty()) << command[3];
    }
}

TEST_F(Interruption, AFinishedCommandReplacesItsInputAndKeepsItPrivate) {
    fs::permissions(trace, fs::perms::owner_read | fs::perms::owner_write);
    for (const Words& command : commands()) {
        EXPECT_EQ(run_program(command).status, 0) << command[1];
    }
    EXPECT_THAT(run_tool({"info", trace, "--json"}).out, testing::HasSubstr("\"frames\": 49,"));
    EXPECT_EQ(fs::status(trace).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

} // namespace
} // namespace barrier
