// Warnings and --strict, in each of the forms that `check` writes.
#include <nlohmann/json.hpp>

#include "tests/cli/fixture.h"
#include "tests/support/scenario/scenario.h"

namespace barrier {
namespace {

class Warnings : public testing::Test {
protected:
    /// The second pass samples the target of the first, behind a barrier by region or none.
    void write_passes(bool with_barrier) {
        Scenario frame;
        const Part first = frame.image("first", Layout::General);
        frame.render({{first}});
        with_barrier ? frame.barrier_by_region(dependency(color_write, fragment_sample))
                     : frame.add(InsertLabel{"no barrier"});
        frame.render({{frame.image("second", Layout::General)}}, {samples(first)});
        sample::write(trace, frame.records());
    }

    void write_readback(bool with_barrier) {
        Scenario frame;
        const Part result = frame.buffer("result", {.host_visible = true});
        frame.fill(result);
        if (with_barrier) {
            frame.barrier(transfer_write, host_reading);
        }
        frame.wait_idle();
        frame.host_read(result);
        sample::write(trace, frame.records());
    }

    TempFolder folder;
    std::string trace = folder / "trace.fbs";
    std::string baseline = folder / "accepted.txt";
};

TEST_F(Warnings, AreListedAndFailOnlyAStrictCheck) {
    write_passes(true);
    const RunResult plain = run_tool({"check", trace});
    EXPECT_EQ(plain.status, 0);
    EXPECT_THAT(plain.out, AllOf(HasSubstr(R"(warning: read-after-write on "first")"),
                                 HasSubstr("0 hazards, 1 warning, ")));
    EXPECT_EQ(run_tool({"check", trace, "--strict"}).status, 1);
}

TEST_F(Warnings, HaveTheirOwnListInJsonAndTheirLevelInSarif) {
    write_passes(true);
    const auto json = nlohmann::json::parse(
        run_tool({"check", trace, "--json", "--sarif", folder / "out.sarif"}).out);
    EXPECT_EQ(json["hazards"].size(), 0U);
    EXPECT_EQ(json["warnings"][0]["kind"], "read-after-write");
    const auto result =
        nlohmann::json::parse(read_file(folder / "out.sarif"))["runs"][0]["results"][0];
    EXPECT_EQ(result["ruleId"], "read-after-write");
    EXPECT_EQ(result["level"], "warning");
}

TEST_F(Warnings, ABaselineAcceptsOneButNotTheHazardThatItMayBecome) {
    write_passes(true);
    run_tool({"check", trace, "--baseline", baseline, "--update-baseline"});
    EXPECT_EQ(run_tool({"check", trace, "--baseline", baseline, "--strict"}).status, 0);
    write_passes(false);
    EXPECT_EQ(run_tool({"check", trace, "--baseline", baseline}).status, 1);
}

TEST_F(Warnings, AStrictCheckAlsoFailsOnWhatIsNotAnalyzed) {
    write_readback(false);
    EXPECT_EQ(run_tool({"check", trace}).status, 0);
    EXPECT_EQ(run_tool({"check", trace, "--strict"}).status, 1);
    write_readback(true);
    EXPECT_EQ(run_tool({"check", trace, "--strict"}).status, 0);
}

} // namespace
} // namespace barrier
