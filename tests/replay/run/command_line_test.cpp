#include "backends/backend.h"
#include "format/file/chunk_file.h"
#include "replay/run/measure.h"
#include "tests/replay/run/script.h"
#include "tests/support/run.h"
#include "tests/support/temp_folder.h"

namespace barrier::replay {
namespace {

class ReplayCommand : public testing::Test {
protected:
    /// A trace that gives one frame and one buffer, with a hazard.
    void SetUp() override {
        Script script;
        const BufferId source = script.buffer(1);
        const BufferId target = script.buffer(1, "result");
        script.run(
            {FillBuffer{source, {0, 4}, 0x64636261}, CopyBuffer{source, target, {{0, 0, 4}}}});
        script.trace.write(
            Present{script.queue, script.image({.initial_layout = Layout::Present})});
        script.output(target, 1);
        save(script);
    }

    void save(const Script& script) const {
        const auto sink = create_chunk_file(trace);
        for (const Record& record : script.records()) {
            sink->write(record);
        }
    }

    void expect_unavailable(const RunResult& run, const std::string& hint) {
        EXPECT_EQ(run.status, 3);
        EXPECT_THAT(run.err, HasSubstr(hint));
        EXPECT_EQ(run.out, "");
    }

    TempFolder folder;
    std::string trace = folder / "trace.fbs";
};

TEST_F(ReplayCommand, WritesItsOutputsAndReportsThemAsJson) {
    const RunResult run = run_tool({"replay", trace, "-o", folder / "out", "--serialize", "--time",
                                    "--repeat", "2", "--json"});
    EXPECT_EQ(run.status, 0) << run.err;
    EXPECT_EQ(read_file(folder / "out/result.bin"), "abcd");
    EXPECT_THAT(read_file(folder / "out/frame-0001.png"), HasSubstr("PNG"));
    for (const char* key : {"\"backend\": \"vulkan\"", "\"device\"", "\"outputs\"", "\"gpu_ms\"",
                            "\"unstable\": null"}) {
        EXPECT_THAT(run.out, HasSubstr(key));
    }
}

TEST_F(ReplayCommand, OptimizeMeasuresThreeFormsOfTheTraceAndComparesTheirOutputs) {
    const RunResult run = run_tool(
        {"optimize", trace, "-o", folder / "tuned.fbs", "--fix", "--measure", "--repeat", "2"});
    EXPECT_EQ(run.status, 0) << run.err;
    for (const char* line :
         {"of 2 runs\n", "  before ", "  after ", "  stripped ", "are equal\n"}) {
        EXPECT_THAT(run.out, HasSubstr(line));
    }
}

TEST(Measuring, AGainShowsThoughTheClocksDriftByMore) {
    std::vector<double> times[] = {{10, 10, 20, 30, 30}, {9, 9, 18, 27, 27}};
    replay::remove_drift(times);
    const replay::Measurement measured{.before = replay::spread_of(times[0]),
                                       .after = replay::spread_of(times[1])};
    EXPECT_DOUBLE_EQ(measured.before.median, 20);
    EXPECT_DOUBLE_EQ(measured.after.median, 18);
    EXPECT_FALSE(measured.within_noise());
}

TEST_F(ReplayCommand, AValidationMessageIsAFindingWithItsId) {
    const RunResult run = run_tool({"replay", trace, "--validate", "--json"});
    EXPECT_EQ(run.status, 1);
    EXPECT_THAT(run.out, testing::StartsWith("{"));
    EXPECT_THAT(run.out, HasSubstr("\"id\": \"SYNC-HAZARD-READ-AFTER-WRITE\""));
}

TEST_F(ReplayCommand, ShufflingFindsABarrierThatIsMissingBetweenSubmissions) {
    Script script;
    const BufferId source = script.buffer(1);
    const BufferId target = script.buffer(1, "result");
    script.run({FillBuffer{source, {0, 4}, 1}});
    script.run({CopyBuffer{source, target, {{0, 0, 4}}}});
    script.output(target, 1);
    save(script);

    const RunResult run = run_tool({"replay", trace, "--shuffle", "1", "--repeat", "8"});
    EXPECT_EQ(run.status, 1);
    EXPECT_THAT(run.out, HasSubstr("result is the first output that is not stable"));
}

TEST_F(ReplayCommand, WhatThisMachineLacksIsNamedWithStatus3) {
    const std::string nowhere = folder / "nothing.json";
    const std::vector<std::string> no_driver{"VK_ICD_FILENAMES=" + nowhere,
                                             "VK_DRIVER_FILES=" + nowhere};
    expect_unavailable(run_tool({"replay", trace}, no_driver), "mesa-vulkan-drivers");
    expect_unavailable(run_tool({"devices"}, no_driver), "mesa-vulkan-drivers");
    expect_unavailable(run_tool({"replay", trace, "--validate"}, {"VK_LAYER_PATH=" + nowhere}),
                       "vulkan-validationlayers");
    expect_unavailable(run_tool({"replay", trace, "--device", "abacus"}), "\"abacus\"");
    expect_unavailable(run_tool({"replay", trace, "--backend", "d3d12"}, no_driver), "Direct3D 12");
}

TEST_F(ReplayCommand, ADeviceIsChosenByAPartOfItsListedName) {
    const std::string name = backends::list_devices().front().name;
    EXPECT_THAT(run_tool({"devices"}).out, HasSubstr(name));
    EXPECT_THAT(run_tool({"replay", trace, "--device", name.substr(1, 5)}).out, HasSubstr(name));
}

} // namespace
} // namespace barrier::replay
