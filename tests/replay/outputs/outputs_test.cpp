#include <xxhash.h>

#include "replay/run/repeats.h"
#include "tests/replay/run/script.h"

namespace barrier::replay {
namespace {

std::vector<std::string> names_for(const std::vector<std::string>& given) {
    Script script;
    for (const std::string& name : given) {
        script.output(script.buffer(1, name), 1);
    }
    std::vector<std::string> names;
    for (const ReplayedOutput& output : script.replay({}).outputs) {
        names.push_back(output.name);
    }
    return names;
}

auto opener(const Script& script) {
    return [&script](const auto&... /*options*/) { return TraceReader(script.records()); };
}

TEST(Outputs, NamesStayInTheFolderAndNeverCollide) {
    EXPECT_THAT(names_for({"../up", "", "sum", "SUM", "sum-0002", "frame-0001", "-rf", ""}),
                ElementsAre("___up", "buffer-0001", "sum", "SUM-0002", "sum-0002-0002",
                            "output-frame-0001", "_rf", "buffer-0002"));
    EXPECT_EQ(names_for({std::string(5000, 'x')}).at(0).size(), 100U);
}

TEST(Outputs, ABufferRunsFromItsFirstByteToItsLastAndIsHashedWithoutTheGaps) {
    Script script;
    const BufferId buffer = script.buffer_of({1, 2, 3, 4, 5});
    const Words packed{2, 4};
    const std::uint64_t hash = XXH3_64bits(packed.data(), 8);
    for (const std::uint64_t recorded : {hash, hash + 1, std::uint64_t{0}}) {
        script.trace.write(Output{.buffer = buffer, .ranges = {{4, 4}, {12, 4}}, .hash = recorded});
    }

    const Replayed result = script.replay({});
    EXPECT_THAT(result.words(), ElementsAre(2, 0, 4));
    EXPECT_EQ(result.outputs.at(0).matches_capture, true);
    EXPECT_EQ(result.outputs.at(1).matches_capture, false);
    EXPECT_EQ(result.outputs.at(2).matches_capture, std::nullopt);
}

TEST(Outputs, UnsupportedCallsAreNamedOnce) {
    Script script;
    script.run({Unsupported{"vkCmdTraceRaysKHR"}, Unsupported{"vkCmdTraceRaysKHR"}});
    script.trace.write(Unsupported{"vkQueueBindSparse"});

    EXPECT_THAT(script.replay({}).unsupported,
                ElementsAre("vkCmdTraceRaysKHR", "vkQueueBindSparse"));
}

TEST(Refusal, ATraceWithoutContentsIsBadInput) {
    const Script script({.contents = false});
    EXPECT_THAT([&] { (void)script.replay({}); }, ThrowsMessage<BadInput>(HasSubstr("contents")));
}

TEST(Repeats, ShufflingNamesTheOutputThatLacksABarrier) {
    Script script;
    const BufferId source = script.buffer(2);
    const BufferId safe = script.buffer(1, "safe");
    const BufferId racy = script.buffer(1, "racy");
    script.run({FillBuffer{source, {0, 4}, 1}, Barrier{{transfer_to_transfer}},
                CopyBuffer{source, safe, {{0, 0, 4}}}, FillBuffer{source, {4, 4}, 2},
                CopyBuffer{source, racy, {{4, 0, 4}}}});
    script.output(safe, 1);
    script.output(racy, 1);
    const ReplayOptions shuffled{.shuffle = 1};
    const ReplayOptions serial{.serialize = true};

    const auto found = find_instability(opener(script), shuffled, script.replay(shuffled), 8);
    ASSERT_TRUE(found);
    EXPECT_EQ(found->output, "racy");
    EXPECT_FALSE(find_instability(opener(script), serial, script.replay(serial), 3));
}

TEST(Repeats, TimingCoversEachFrameAndLabelsThatSpanSubmissions) {
    Script script;
    const BufferId buffer = script.buffer(1 << 16);
    const FillBuffer work{buffer, {0, 4 << 16}, 1};
    script.run({BeginLabel{"outer"}, BeginLabel{"inner"}, work, EndLabel{}});
    script.wait();
    script.run({work, EndLabel{}, EndLabel{}});
    script.output(buffer, 1);

    const Timing timing = time_replays(opener(script), {}, 3);
    EXPECT_EQ(timing.runs, 3U);
    ASSERT_EQ(timing.frames.size(), 2U);
    EXPECT_GT(timing.frames[0].median, 0);
    EXPECT_GE(timing.total.median, timing.frames[0].median);
    ASSERT_EQ(timing.labels.size(), 2U);
    EXPECT_GE(timing.labels.at("outer").median, timing.labels.at("inner").median);
}

TEST(Repeats, ASpreadIsTheMedianAndTheQuartiles) {
    const Spread spread = spread_of({100, 1, 3, 2, 4});
    EXPECT_EQ(spread.median, 3);
    EXPECT_EQ(spread.low, 2);
    EXPECT_EQ(spread.high, 4);
    EXPECT_EQ(spread_of({1, 2}).median, 1.5);
}

} // namespace
} // namespace barrier::replay
