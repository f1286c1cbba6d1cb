#include <map>
#include <numeric>

#include <pugixml.hpp>

#include "replay/suite/isolation.h"
#include "tests/cli/fixture.h"

namespace barrier {
namespace {

TEST(Isolation, ACrashAHangAndAnErrorEachCostOnlyTheirOwnJob) {
    std::vector<replay::Job> jobs;
    for (const std::string& name :
         std::vector<std::string>{"crashes", "hangs", "lacks a device", "lacks a trace", "leaves",
                                  std::string(1 << 17, 'x')}) {
        jobs.push_back({replay::CasePlan{name}, std::chrono::seconds(name == "hangs" ? 1 : 3600)});
    }
    std::vector<replay::Outcome> outcomes(jobs.size());
    std::vector<std::string> messages(jobs.size());
    replay::run_isolated({JOB_PROGRAM}, jobs, 2,
                         [&](std::size_t index, const replay::JobResult& result) {
                             outcomes.at(index) = result.outcome;
                             messages.at(index) = result.message;
                         });
    using enum replay::Outcome;
    EXPECT_THAT(outcomes, ElementsAre(Crashed, TimedOut, CantRun, Failed, Crashed, Passed));
    EXPECT_THAT(messages, ElementsAre(HasSubstr("Abort"), HasSubstr("1 s"), "no device", "no trace",
                                      HasSubstr("ended early"), testing::SizeIs(1 << 17)));
}

TEST(Isolation, EveryByteReachesTheJobAndComesBack) {
    std::string bytes(256, '\0');
    std::iota(bytes.begin(), bytes.end(), '\0');
    const replay::Job job{replay::CasePlan{bytes, bytes.substr(1)}, std::chrono::hours(1)};
    replay::JobResult result;
    replay::run_isolated({JOB_PROGRAM}, {job}, 1,
                         [&](std::size_t, replay::JobResult given) { result = std::move(given); });
    EXPECT_EQ(result.message, bytes);
    EXPECT_EQ(result.evidence.differences.at(0).heat_map, bytes.substr(1));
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
    write_file(folder / "<b a=\"&\">\x1b\xff.fbs", "");
    EXPECT_THAT(run_suite({"--junit", folder / "results.xml"}).out, Not(HasSubstr("\x1b")));
    pugi::xml_document junit;
    ASSERT_TRUE(junit.load_file((folder / "results.xml").c_str()));
    const pugi::xml_node suite = junit.child("testsuite");
    EXPECT_STREQ(suite.child("testcase").attribute("name").value(), R"(<b a="&">\x1b\xff.fbs)");
    EXPECT_EQ(suite.attribute("failures").as_int(), 1);
    EXPECT_THAT(read_file(folder / "results.xml"), Not(HasSubstr("<b")));
}

TEST_F(Suite, ItsOwnSubcommandIsHiddenAndRefusesOtherFiles) {
    EXPECT_THAT(run_tool({"--help"}).out, Not(HasSubstr("suite-job")));
    expect_one_error_line(run_tool({"suite-job", trace}), 2, trace + ": not a job of a suite");
}

} // namespace
} // namespace barrier
