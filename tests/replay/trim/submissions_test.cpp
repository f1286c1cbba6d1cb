#include "replay/trim/trim.h"
#include "tests/replay/trim/trimming.h"

namespace barrier::replay {
namespace {

class TrimToSubmissions : public Trimming {
protected:
    TrimResult cut(std::uint64_t first, std::uint64_t last) {
        return trim(whole, trimmed, {TrimUnit::Submissions, first, last}, {});
    }
};

TEST_F(TrimToSubmissions, KeepsTheWaitsAndOutputsThatFollowThem) {
    sample::write(whole, sample::trace());
    EXPECT_THAT(cut(2, 2).changed_outputs, IsEmpty());
    ASSERT_EQ(kept<Submission>().size(), 1U);
    EXPECT_EQ(kept<Submission>()[0].serial, 2U);
    EXPECT_EQ(kept<Output>().size(), 2U);
    EXPECT_THAT([&] { cut(2, 3); },
                testing::ThrowsMessage<BadInput>(HasSubstr("no submission 3; the trace has 2")));
}

TEST_F(TrimToSubmissions, LeavesOutHostWritesThatNothingUses) {
    Scenario scene;
    const Part lights = scene.buffer("lights");
    scene.buffer("unused");
    scene.dispatch({updates(lights)});
    sample::write(whole, scene.records());
    cut(1, 1);
    EXPECT_THAT(kept_names<Buffer>(), ElementsAre("lights"));
    EXPECT_EQ(kept<Blob>().size(), 1U);
}

TEST_F(TrimToSubmissions, KeepsAHostWriteThatReachesItsUserThroughSharedMemory) {
    Scenario scene;
    const HeapId heap = scene.heap(4096);
    scene.buffer("written", {.size = 1024, .heap = heap});
    scene.dispatch({reads(scene.unwritten_buffer("read", {.size = 1024, .heap = heap}))});
    sample::write(whole, scene.records());
    cut(1, 1);
    EXPECT_THAT(kept_names<Buffer>(), ElementsAre("written", "read"));
}

TEST_F(TrimToSubmissions, CutsBetweenTheHalvesOfAnOwnershipTransfer) {
    Scenario scene;
    const Part sky = scene.image("sky", Layout::TransferDst);
    const Part result = scene.buffer("result");
    const SemaphoreId done = scene.semaphore();
    const Dependency transfer = between_families(
        dependency(sky, everything, everything, Layout::TransferDst, Layout::ShaderReadOnly), 1, 2);
    scene.clear(sky);
    scene.barrier({transfer});
    scene.submit({.signals = {{done}}});
    scene.switch_to(scene.queue(QueueKind::Compute, 2));
    scene.barrier({transfer});
    scene.dispatch({samples(sky), writes(result)});
    scene.submit({.waits = {{done}}});
    scene.show({result});
    ASSERT_THAT(hazards_of(sample::write(whole, scene.records())), IsEmpty());
    const TrimResult trimming = cut(2, 2);
    EXPECT_GT(trimming.restored_bytes, 0U);
    EXPECT_THAT(trimming.changed_outputs, IsEmpty());
    EXPECT_THAT(hazards_of(trimmed), IsEmpty());
}

TEST_F(TrimToSubmissions, AnEmptyQueryStandsInForAnEarlierOneThatACopyWaitsFor) {
    Scenario scene;
    const QueryPoolId pool = scene.query_pool(QueryType::Timestamp, 2);
    const BufferId times = scene.buffer("times").buffer;
    scene.add(ResetQueries{pool, 0, 2});
    scene.add(WriteTimestamp{pool, 1, Stage::AllCommands});
    scene.submit();
    scene.add(WriteTimestamp{pool, 0, Stage::AllCommands});
    scene.add(CopyQueryResults{pool, 0, 2, times, {0, 8}, 4, QueryResult::Wait});
    scene.wait_idle();
    sample::write(whole, scene.records());
    cut(2, 2);
    EXPECT_THAT(kept<CommandList>().back().commands,
                ElementsAre(Command{WriteTimestamp{pool, 1, Stage::AllCommands}}));
    TraceReader reader(trimmed);
    EXPECT_THAT(replay(reader, {}, {}).stuck, IsEmpty());
}

TEST_F(TrimToSubmissions, MultisampledContentsStopACutOnlyIfTheyShow) {
    const auto record = [&](bool draws_over) {
        Scenario scene;
        const Part samples = scene.image("samples", Layout::Undefined, {.samples = 4});
        const Part shown = scene.image("shown", Layout::ColorAttachment);
        scene.transition(samples, everything, everything, Layout::Undefined,
                         Layout::ColorAttachment);
        scene.render({{samples}});
        scene.host_wait(scene.submit());
        scene.begin_pass({{samples, LoadOp::Load, StoreOp::Store, shown}});
        if (draws_over) {
            scene.add(ClearAttachments{{{Aspect::Color}}, {{{0, 0, 8, 8}, 0, 1}}});
        }
        scene.end_pass();
        scene.show({shown});
        sample::write(whole, scene.records());
    };
    record(true);
    EXPECT_THAT(cut(2, 2).changed_outputs, IsEmpty());
    record(false);
    EXPECT_THAT([&] { cut(2, 2); },
                testing::ThrowsMessage<BadInput>(HasSubstr("\"samples\" is multisampled")));
}

TEST_F(TrimToSubmissions, TheFrameInWhichAProgramCrashedCanBeKept) {
    std::vector<Record> records = sample::trace();
    records.resize(records.size() - 4);
    trim(sample::write(whole, records), trimmed, {TrimUnit::Frames, 2, 2}, {});
    EXPECT_EQ(kept<Submission>().size(), 1U);
}

TEST_F(TrimToSubmissions, TheEndOfARandomProgramGivesTheSameOutputsAndNoHazard) {
    std::size_t cuts = 0;
    for (std::uint32_t seed = 0; seed < program_count(12); ++seed) {
        SCOPED_TRACE(seed);
        const std::vector<Record> records = generate_program(seed);
        const std::uint64_t count = std::count_if(records.begin(), records.end(), [](auto& record) {
            return std::holds_alternative<Submission>(record);
        });
        if (count > 1) {
            sample::write(whole, records);
            EXPECT_THAT(cut(2 + seed % (count - 1), count).changed_outputs, IsEmpty());
            EXPECT_FALSE(kept<Output>().empty());
            for (const sync::Hazard& hazard : hazards_of(trimmed)) {
                ADD_FAILURE() << sync::kind_name(hazard.kind) << ": " << hazard.cause;
            }
            ++cuts;
        }
    }
    EXPECT_GT(cuts, 5U);
}

} // namespace
} // namespace barrier::replay
