// What a programmer is told to change.
#include "tests/sync/optimized.h"

namespace barrier::sync {
namespace {

std::vector<Pattern> patterns_of_kind(const std::vector<Record>& records, PatternKind kind) {
    std::vector<Pattern> patterns = examined(records).advice.patterns;
    std::erase_if(patterns, [&](const Pattern& pattern) { return pattern.kind != kind; });
    return patterns;
}

/// As if one line issued all the barriers.
std::vector<Record> from_one_site(std::vector<Record> records) {
    CallSiteId site{};
    for (Record& record : records) {
        auto* list = std::get_if<CommandList>(&record);
        for (std::size_t index = 0; list != nullptr && index < list->commands.size(); ++index) {
            if (Command& command = list->commands[index];
                std::holds_alternative<Barrier>(command.op)) {
                command.site = site = site == CallSiteId::None ? command.site : site;
            }
        }
    }
    return records;
}

TEST(Advice, ASiteThatOnlySomeRunsNeedIsNarrowedAndNotDeleted) {
    Scenario frame;
    const Part data[] = {frame.buffer("data"), frame.buffer("data")};
    for (const int index : {0, 0, 1, 1}) {
        frame.dispatch({updates(data[index])});
        frame.barrier(everything, everything);
    }
    const std::vector<Change> changes = examined(from_one_site(frame.records())).advice.changes;
    ASSERT_THAT(changes, testing::SizeIs(1));
    ASSERT_THAT(changes[0].edits, testing::SizeIs(1));
    EXPECT_EQ(changes[0].edits[0].action, EditAction::Replace);
    EXPECT_EQ(changes[0].edits[0].runs, 4U);
    EXPECT_THAT(joined(changes[0].edits[0].code), testing::HasSubstr("COMPUTE_SHADER_BIT"));
}

TEST(Advice, ALoopOverMipsIsAPattern) {
    Scenario frame;
    const Part image = frame.image("image", Layout::TransferDst, {.mips = 4});
    frame.clear(image);
    for (std::uint32_t mip = 0; mip < 4; ++mip) {
        frame.transition(image.mip(mip), transfer_write, compute_sample, Layout::TransferDst,
                         Layout::ShaderReadOnly);
    }
    frame.dispatch({samples(image)});
    const std::vector<Record> records = from_one_site(frame.records());
    EXPECT_THAT(findings(records).waste,
                testing::Contains(testing::Field(&Waste::kind, WasteKind::SubresourceLoop)));
    EXPECT_EQ(patterns_of_kind(records, PatternKind::Loop).at(0).barrier_calls_saved, 3U);
}

TEST(Advice, AnUploadKeepsItsBarrierThoughNoFrameOfTheTraceUsesIt) {
    Scenario frame;
    const Part texture = frame.image("texture", Layout::TransferDst);
    const Part mesh = frame.buffer("mesh");
    frame.clear(texture);
    frame.transition(texture, clear_write, fragment_sample, Layout::TransferDst,
                     Layout::ShaderReadOnly);
    frame.fill(mesh);
    frame.barrier(mesh, clear_write, attribute_read);
    for (int count = 0; count < 2; ++count) {
        frame.fill(frame.buffer("other"));
        frame.wait_idle();
    }
    const Examination result = examined(frame.records());
    const std::string changed =
        listing(applied(frame.records(), result.wrappers, result.advice.changes));
    EXPECT_THAT(changed, testing::AllOf(testing::HasSubstr("FragmentShader (ShaderSampledRead)"),
                                        testing::HasSubstr("(VertexAttributeRead)")));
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
    const std::vector<Pattern> gains = patterns_of_kind(frame.records(), PatternKind::Scratch);
    ASSERT_THAT(gains, testing::SizeIs(1));
    EXPECT_EQ(gains[0].scratch_bytes, 512U);
    EXPECT_THAT(gains[0].title, testing::HasSubstr("\"scratch\""));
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
    EXPECT_THAT(patterns_of_kind(frame.records(), PatternKind::Layout), testing::SizeIs(1));
}

} // namespace
} // namespace barrier::sync
