#include "replay/trim/finding.h"
#include "tests/replay/trim/trimming.h"
#include "tests/support/run.h"

namespace barrier::replay {
namespace {

class TrimToFinding : public Trimming {
protected:
    FindingTrimResult cut(std::uint64_t number = 1) {
        return trim_to_finding(
            whole, [&] { return TraceReader(whole); }, number, trimmed);
    }

    FindingTrimResult cut(Scenario& scene) {
        sample::write(whole, scene.records());
        return cut();
    }
};

TEST_F(TrimToFinding, KeepsTheTwoCommandsAndTheBarrierThatFallsShort) {
    Scenario scene;
    const Part lights = scene.buffer("lights");
    const Part other = scene.buffer("other");
    for (int frame = 1; frame <= 30; ++frame) {
        scene.fill(other);
        scene.barrier(everything, everything);
        scene.fill(lights);
        scene.barrier(frame == 25 ? lights.at(0, 4) : lights, everything, everything);
        scene.dispatch({reads(lights)});
        scene.dispatch({reads(other)});
        scene.host_wait(scene.submit());
    }
    const FindingTrimResult result = cut(scene);
    EXPECT_EQ(result.commands, 3U);
    EXPECT_EQ(result.submissions, 1U);
    EXPECT_THAT(kept_names<Buffer>(), ElementsAre("lights"));
    EXPECT_THAT(kept<Blob>(), IsEmpty());
    ASSERT_EQ(hazards_of(trimmed).size(), 1U);
    EXPECT_THAT(hazards_of(trimmed)[0].cause, HasSubstr("covers bytes 0-3 only"));
}

TEST_F(TrimToFinding, LeavesOutWhatMadeTheOtherInputs) {
    Scenario scene;
    const Part lights = scene.buffer("lights");
    const Part counts = scene.unwritten_buffer("counts");
    const Part sky = scene.image("sky", Layout::Undefined);
    scene.transition(sky, everything, everything, Layout::Undefined, Layout::TransferDst);
    scene.clear(sky);
    scene.fill(counts);
    scene.transition(sky, everything, everything, Layout::TransferDst, Layout::ShaderReadOnly);
    scene.barrier(everything, everything);
    scene.fill(lights);
    scene.dispatch({reads(lights), reads(counts), samples(sky)});
    const FindingTrimResult result = cut(scene);
    EXPECT_EQ(result.commands, 2U);
    EXPECT_EQ(result.other_hazards, 0U);
    EXPECT_EQ(run_tool({"replay", trimmed}).status, 0);
}

TEST_F(TrimToFinding, ReachesBackAsFarAsTheEarlierCommand) {
    Scenario scene;
    const Part lights = scene.buffer("lights", {.concurrent = true});
    const Part other = scene.buffer("other");
    scene.switch_to(scene.queue(QueueKind::Compute));
    scene.fill(lights);
    scene.switch_to(scene.main_queue());
    for (int frame = 0; frame < 40; ++frame) {
        scene.fill(other);
        scene.host_wait(scene.submit());
    }
    scene.dispatch({reads(lights)});
    const FindingTrimResult result = cut(scene);
    EXPECT_EQ(result.commands, 2U);
    EXPECT_EQ(result.submissions, 2U);
}

TEST_F(TrimToFinding, KeepsAWaitThatNothingSignals) {
    Scenario scene;
    scene.fill(scene.buffer("lights"));
    scene.host_wait(scene.submit());
    scene.fill(scene.buffer("other"));
    scene.submit({.waits = {{scene.timeline(), 5}}});
    const FindingTrimResult result = cut(scene);
    EXPECT_EQ(result.hazard.kind, sync::HazardKind::Deadlock);
    EXPECT_EQ(result.commands, 0U);
    EXPECT_EQ(hazards_of(trimmed).size(), 1U);
}

TEST_F(TrimToFinding, EveryHazardOfARandomProgramComesOutSmallAndWithItsCause) {
    std::size_t cuts = 0;
    for (std::uint32_t seed = 0; seed < program_count(21); ++seed) {
        SCOPED_TRACE(seed);
        sample::write(whole, generate_program(seed, {.barriers = Barriers::Faulty}));
        const std::vector<sync::Hazard> all = hazards_of(whole);
        for (std::size_t index = 0; index < all.size(); ++index, ++cuts) {
            EXPECT_LE(cut(index + 1).commands, 16U) << index;
            const std::vector<sync::Hazard> left = hazards_of(trimmed);
            EXPECT_TRUE(std::any_of(left.begin(), left.end(), [&](const sync::Hazard& each) {
                return each.cause == all[index].cause &&
                       each.later.stack == all[index].later.stack &&
                       each.earlier.stack == all[index].earlier.stack;
            })) << index;
        }
    }
    EXPECT_GT(cuts, 10U);
}

TEST_F(TrimToFinding, TheCommandLineWritesTextAndRefusesAHazardThatIsNotThere) {
    Scenario scene;
    const Part lights = scene.buffer("lights");
    scene.fill(lights);
    scene.fill(lights);
    sample::write(whole, scene.records());
    const std::filesystem::path text = folder / "hazard.json";
    EXPECT_EQ(run_tool({"trim", whole, "--finding", "1", "-o", text}).out,
              "kept 2 commands in 1 submission for the write-after-write on \"lights\"\n");
    EXPECT_THAT(read_file(text), HasSubstr("\"op_type\": \"FillBuffer\""));
    EXPECT_THAT(run_tool({"trim", whole, "--finding", "2", "-o", trimmed}).err,
                HasSubstr("there is no hazard 2; the trace has 1"));
    EXPECT_EQ(run_tool({"trim", whole, "--finding", "1", "--frames", "1", "-o", trimmed}).status,
              2);
    EXPECT_FALSE(std::filesystem::exists(trimmed));
}

} // namespace
} // namespace barrier::replay
