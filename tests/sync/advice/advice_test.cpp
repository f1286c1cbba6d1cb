// What the optimizer tells a programmer to do.
#include "tests/sync/optimized.h"

namespace barrier::sync {
namespace {

std::vector<Advice> advice_of_kind(const Optimized& optimized, AdviceKind kind) {
    std::vector<Advice> advice = optimized.result.advice;
    std::erase_if(advice, [&](const Advice& piece) { return piece.kind != kind; });
    return advice;
}

/// As if one function issued all the barriers, and its callers were unknown.
std::vector<Record> through_one_wrapper(std::vector<Record> records) {
    CallSiteId wrapper{};
    for (Record& record : records) {
        auto* list = std::get_if<CommandList>(&record);
        for (std::size_t index = 0; list != nullptr && index < list->commands.size(); ++index) {
            if (Command& command = list->commands[index];
                std::holds_alternative<Barrier>(command.op)) {
                command.site = wrapper = wrapper == CallSiteId::None ? command.site : wrapper;
            }
        }
    }
    return records;
}

TEST(Advice, AWrappersRunsAreToldApartByTheWorkAroundThem) {
    Scenario frame;
    const Part shadows = frame.buffer("shadows");
    const auto step = [&](const std::string& name, const std::vector<Act>& acts) {
        frame.add(BeginLabel{name});
        frame.dispatch(acts);
        frame.add(EndLabel{});
        frame.barrier(everything, everything);
    };
    step("cast", {writes(shadows)});
    step("light", {reads(shadows), writes(frame.buffer("lit"))});
    step("sky", {writes(frame.buffer("sky"))});
    const Optimized optimized(through_one_wrapper(frame.records()));

    const std::vector<Advice> deleted = advice_of_kind(optimized, AdviceKind::Delete);
    ASSERT_THAT(deleted, testing::SizeIs(1));
    EXPECT_EQ(deleted[0].calls_saved, 2U);
    EXPECT_THAT(deleted[0].text, testing::HasSubstr("except where other advice names this site"));
    const std::vector<Advice> kept = advice_of_kind(optimized, AdviceKind::Replace);
    ASSERT_THAT(kept, testing::SizeIs(1));
    EXPECT_THAT(kept[0].text, testing::StartsWith("after \"cast\" and before \"light\": "));
    EXPECT_THAT(kept[0].code.at(0), testing::HasSubstr("VK_ACCESS_2_SHADER_STORAGE_READ_BIT"));
}

TEST(Advice, ASiteThatOnlySomeOfItsLikeRunsNeedIsKept) {
    Scenario frame;
    const Part data[] = {frame.buffer("data"), frame.buffer("data")};
    for (const int index : {0, 0, 1, 1}) {
        frame.dispatch({updates(data[index])});
        frame.barrier(everything, everything);
    }
    const Optimized optimized(through_one_wrapper(frame.records()));
    ASSERT_EQ(optimized.result.after.barrier_calls, 2U);
    const std::vector<Advice> kept = advice_of_kind(optimized, AdviceKind::Replace);
    ASSERT_THAT(kept, testing::SizeIs(1));
    EXPECT_THAT(kept[0].text, testing::HasSubstr("1 of its 3 runs need no barrier"));
}

TEST(Advice, ABarrierThatOnlyReusedMemoryNeedsIsNamedWithTheBytesThatWouldRemoveIt) {
    Scenario frame;
    const Part scratch = frame.buffer("scratch", {.size = 512});
    for (int round = 0; round < 2; ++round) {
        frame.dispatch({writes(scratch)});
        frame.barrier(everything, everything);
        frame.dispatch({reads(scratch), writes(frame.buffer("result"))});
        frame.barrier(everything, everything);
    }
    const std::vector<Advice> gains = advice_of_kind(Optimized(frame), AdviceKind::Scratch);
    ASSERT_THAT(gains, testing::SizeIs(1));
    EXPECT_EQ(gains[0].scratch_bytes, 512U);
    EXPECT_THAT(gains[0].text, testing::HasSubstr("\"scratch\""));
}

TEST(Advice, AnImageThatIsOnlyReadInTwoLayoutsKeepsOneThatServesBoth) {
    Scenario frame;
    const Part picture = frame.image("picture", Layout::TransferDst);
    frame.clear(picture);
    frame.transition(picture, copy_write | transfer_write, compute_sample, Layout::TransferDst,
                     Layout::ShaderReadOnly);
    frame.dispatch({samples(picture)});
    frame.transition(picture, only(Stage::ComputeShader), copy_read, Layout::ShaderReadOnly,
                     Layout::TransferSrc);
    frame.copy(picture, frame.buffer("saved"));
    frame.transition(picture, only(Stage::Copy), transfer_write, Layout::TransferSrc,
                     Layout::TransferDst);
    frame.clear(picture);
    const Optimized optimized(frame);
    EXPECT_EQ(optimized.outline, "T|DT|T");
    EXPECT_EQ(hazards(optimized.records), clean);
    EXPECT_THAT(advice_of_kind(optimized, AdviceKind::Layout), testing::SizeIs(1));
}

} // namespace
} // namespace barrier::sync
