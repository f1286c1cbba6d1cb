#include <map>

#include <sys/resource.h>
#include <unistd.h>

#include "format/error.h"
#include "replay/suite/isolation.h"
#include "tests/cli/fixture.h"

namespace barrier {
namespace {

TEST(Isolation, ACrashAHangAndAnErrorEachCostOnlyTheirOwnJob) {
    const auto job = [](std::size_t index) -> replay::JobResult {
        const rlimit no_core_file{};
        setrlimit(RLIMIT_CORE, &no_core_file);
        switch (index) {
        case 0: std::abort();
        case 1: return {replay::Outcome::Failed, std::to_string(pause())};
        case 2: throw Unavailable("no device");
        case 3: throw BadInput("no trace");
        case 4: _exit(0);
        default: return {replay::Outcome::Passed, std::string(1 << 17, 'x')};
        }
    };
    std::vector<replay::Outcome> outcomes(6);
    std::vector<std::string> messages(6);
    std::vector<replay::Job> jobs(6);
    for (std::size_t index = 0; index < jobs.size(); ++index) {
        jobs[index] = {[=] { return job(index); }, std::chrono::seconds(index == 1 ? 1 : 60)};
    }
    replay::run_isolated(jobs, 2, [&](std::size_t index, const replay::JobResult& result) {
        outcomes.at(index) = result.outcome;
        messages.at(index) = result.message;
    });
    using enum replay::Outcome;
    EXPECT_THAT(outcomes, ElementsAre(Crashed, TimedOut, CantRun, Failed, Crashed, Passed));
    EXPECT_THAT(messages, ElementsAre(HasSubstr("Abort"), HasSubstr("1 s"), "no device", "no trace",
                                      HasSubstr("ended early"), testing::SizeIs(1 << 17)));
}

class Suite : public WithTrace {
protected:
    RunResult run_suite(std::vector<std::string> options = {}) {
        options.insert(options.begin(), {"suite", folder.path()});
        return run_tool(options);
    }
};

TEST_F(Suite, FailsWithoutGoldensAndPassesOnceTheyAreWritten) {
    const RunResult first = run_suite();
    EXPECT_EQ(first.status, 1);
    EXPECT_THAT(first.out, HasSubstr("no goldens"));
    EXPECT_EQ(run_suite({"--update"}).status, 0);
    EXPECT_THAT(read_file(trace + ".goldens/device.txt"), HasSubstr("vulkan"));
    write_file(trace + ".goldens/stale.bin", "old");
    EXPECT_THAT(run_suite().out, HasSubstr("stale against the goldens: missing from the replay"));
    EXPECT_THAT(run_suite({"--update"}).out, HasSubstr("1 of 1 case passed"));
}

TEST_F(Suite, AChangedImageAMissingBarrierAndADamagedFileEachFailTheirOwnCase) {
    std::filesystem::create_directory(folder / "more");
    const auto changed = sample::write(folder / "more/changed.fbs", sample::trace());
    std::vector<Record> racy = sample::trace();
    std::vector<Command>& commands = std::get<CommandList>(racy[sample::objects().size()]).commands;
    commands.erase(commands.begin() + 1);
    sample::write(folder / "racy.fbs", racy);
    write_file(folder / "torn.fbs", "torn");
    write_file(folder / "settings.json", "{}");
    run_suite({"--update"});
    sample::write(changed, sample::trace(254 / 255.0F));

    const RunResult result = run_suite({"-o", folder / "maps"});
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.out,
                AllOf(HasSubstr("ok    my trace.fbs"), HasSubstr("FAIL  more/changed.fbs"),
                      HasSubstr("128 of 128 pixels differ"), HasSubstr("FAIL  racy.fbs"),
                      HasSubstr("-after-write on \"lights\""), HasSubstr("FAIL  torn.fbs"),
                      HasSubstr("1 of 4 cases passed")));
    EXPECT_FALSE(std::filesystem::is_empty(folder / "maps/more/changed.fbs"));
    EXPECT_THAT(run_suite({"--tolerance", "1"}).out, HasSubstr("2 of 4 cases passed"));
}

TEST_F(Suite, TheShardsTogetherRunEachCaseOnce) {
    std::filesystem::remove(trace);
    const std::vector<std::string> names = {"a.fbs", "b.fbs", "c.fbs", "d.fbs"};
    for (const std::string& name : names) {
        write_file(folder / name, "");
    }
    std::map<std::string, int> runs;
    for (const char* shard : {"1/3", "2/3", "3/3"}) {
        const std::string out = run_suite({"--shard", shard}).out;
        for (const std::string& name : names) {
            runs[name] += out.find("FAIL  " + name) != std::string::npos ? 1 : 0;
        }
    }
    EXPECT_THAT(runs, testing::Each(testing::Pair(testing::_, 1)));
    for (const char* shard : {"0/3", "4/3", "1/0", "1", "1/2x"}) {
        expect_one_error_line(run_suite({"--shard", shard}), 2, "--shard");
    }
}

TEST_F(Suite, AnEmptySuiteIsNoPass) {
    std::filesystem::remove(trace);
    expect_one_error_line(run_suite(), 2, "holds no trace");
}

TEST_F(Suite, ACaseNamedLikeMarkupStaysText) {
    std::filesystem::remove(trace);
    write_file(folder / "<b a=\"&\">\x1b.fbs", "");
    EXPECT_THAT(run_suite({"--junit", folder / "results.xml"}).out, Not(HasSubstr("\x1b")));
    EXPECT_THAT(read_file(folder / "results.xml"),
                AllOf(HasSubstr(R"(name="&#60;b a=&#34;&#38;&#34;&#62;\x1b.fbs")"),
                      HasSubstr("failures=\"1\""), Not(HasSubstr("<b"))));
}

} // namespace
} // namespace barrier
