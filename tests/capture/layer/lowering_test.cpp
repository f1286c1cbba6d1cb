// What the layer makes of a program's calls.
#include "tests/capture/layer/captured.h"

namespace barrier {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

struct Readbacks {
    const char* scenario;
    int count;
};

class CorrectProgram : public testing::TestWithParam<Readbacks> {};

TEST_P(CorrectProgram, HasNoHazardAndReplaysToTheBytesThatItReadBack) {
    const Captured captured(GetParam().scenario);
    ASSERT_EQ(captured.run.status, 0) << captured.run.err;
    EXPECT_EQ(captured.run.err, "");
    EXPECT_TRUE(captured.read().complete);
    captured.expect_faithful(GetParam().count);
}

INSTANTIATE_TEST_SUITE_P(
    Layer, CorrectProgram,
    testing::Values(Readbacks{"flushes-only-one", 2}, Readbacks{"maps-only-briefly", 1},
                    Readbacks{"edits-a-readback", 2}, Readbacks{"reuses-memory", 2},
                    Readbacks{"aliases", 2}, Readbacks{"linear-images", 1},
                    Readbacks{"resubmits", 5}, Readbacks{"event-and-secondary", 2},
                    Readbacks{"wait-before-signal", 1}, Readbacks{"threads", 80},
                    Readbacks{"long-list", 1}, Readbacks{"every-kind-of-input", 1},
                    Readbacks{"subpasses", 1}, Readbacks{"tessellates", 1},
                    Readbacks{"suspends-and-resumes", 1}, Readbacks{"texels-and-queries", 2}),
    [](const auto& tested) {
        std::string name = tested.param.scenario;
        std::replace(name.begin(), name.end(), '-', '_');
        return name;
    });

TEST(Layer, RecordsOnlyTheHostsBytesInABufferThatTheDeviceFilled) {
    const auto writes = Captured("edits-a-readback").read().all<HostWrite>();
    ASSERT_THAT(writes, SizeIs(1));
    EXPECT_THAT(writes[0].ranges, ElementsAre(ByteRange{4, 4}, ByteRange{12, 4}));
}

TEST(Layer, DoesNotTakeADeviceWriteThroughAnAliasForTheHosts) {
    EXPECT_THAT(Captured("aliases").read().all<HostWrite>(), IsEmpty());
}

TEST(Layer, TellsTheHostsWritesFromAShadersInOneBoundRange) {
    const Captured captured("shares-a-buffer");
    std::vector<std::uint64_t> offsets;
    for (const HostWrite& write : captured.read().all<HostWrite>()) {
        offsets.push_back(write.ranges.at(0).offset);
    }
    EXPECT_THAT(offsets, ElementsAre(0, 8, 12, 16, 20));
    EXPECT_THAT(run_tool({"replay", captured.path}).out, HasSubstr("4 of 4 readbacks"));
}

TEST(Layer, TellsThemApartInMemoryThatIsMappedWhileTheShaderIsInFlight) {
    const Captured captured("maps-in-flight");
    ASSERT_EQ(captured.run.status, 0) << captured.run.err;
    std::vector<ByteRange> written;
    for (const HostWrite& write : captured.read().all<HostWrite>()) {
        written.insert(written.end(), write.ranges.begin(), write.ranges.end());
    }
    EXPECT_THAT(written,
                ElementsAre(ByteRange{8, 1}, ByteRange{12, 1}, ByteRange{16, 1}, ByteRange{20, 1}));
    EXPECT_THAT(run_tool({"replay", captured.path}).out, HasSubstr("1 of 1 readback"));
}

TEST(Layer, WaitsForAShaderOnlyWhereTheHostCanWriteBesideIt) {
    std::vector<std::string> environment = imitation;
    environment.emplace_back("IMITATION_SHOWS_EMPTY_SUBMITS=1");
    EXPECT_EQ(Captured("shares-a-buffer", {}, environment).run.out, "....");
    EXPECT_EQ(Captured("maps-in-flight", {}, environment).run.out, "....");
    EXPECT_EQ(Captured("shares-a-buffer", {"--keep-overlap"}, environment).run.out, "");
    EXPECT_EQ(Captured("maps-in-flight", {"--keep-overlap"}, environment).run.out, "");
    const Captured unmapped("maps-after-waiting", {}, environment);
    EXPECT_EQ(unmapped.run.out, "");
    unmapped.expect_faithful(4);
}

TEST(Layer, StoresLongRunsOfZerosOnce) {
    const Captured captured("mostly-zeros");
    std::size_t stored = 0;
    for (const Blob& blob : captured.read().all<Blob>()) {
        stored += blob.bytes.size();
    }
    EXPECT_LT(stored, 700'000U);
    captured.expect_faithful(2);
}

TEST(Layer, PutsAWriteToBytesInFlightBeforeTheWaitSoThatCheckFindsIt) {
    const Captured captured("overwrites-in-flight");
    EXPECT_THAT(captured.read().all<HostWrite>().back().ranges, ElementsAre(ByteRange{8, 4}));
    const RunResult check = run_tool({"check", captured.path});
    EXPECT_EQ(check.status, 1);
    EXPECT_THAT(check.out, HasSubstr("write-after-read"));
}

TEST(Layer, StoresAResubmittedListOnceAndEachWaitOnlyWhenItIsNews) {
    const Records trace = Captured("resubmits").read();
    EXPECT_THAT(trace.all<CommandList>(), SizeIs(1));
    EXPECT_THAT(trace.all<Submission>(), SizeIs(5));
    EXPECT_THAT(trace.all<HostWait>(), SizeIs(5));
}

TEST(Layer, SplitsALongCommandBuffer) {
    const Records trace = Captured("long-list").read();
    EXPECT_THAT(trace.all<CommandList>(), SizeIs(3));
    EXPECT_THAT(trace.commands<FillBuffer>(), SizeIs(2500));
}

TEST(Layer, SpellsOutARenderPassesDependenciesAndLayoutChanges) {
    const auto barriers = Captured("subpasses").read().commands<Barrier>();
    ASSERT_THAT(barriers, SizeIs(4));
    EXPECT_EQ(barriers[2].origin, BarrierOrigin::RenderPass);
    EXPECT_EQ(barriers[3].origin, BarrierOrigin::Call);

    ASSERT_THAT(barriers[0].dependencies, SizeIs(1));
    const Dependency& implicit = barriers[0].dependencies[0];
    EXPECT_EQ(implicit.src_stages, Stage::None);
    EXPECT_EQ(implicit.dst_stages, Stage::AllCommands);
    EXPECT_EQ(implicit.new_layout, Layout::ColorAttachment);

    ASSERT_THAT(barriers[1].dependencies, SizeIs(3));
    const Dependency& to_input = barriers[1].dependencies[1];
    EXPECT_EQ(to_input.src_access, Access::ColorAttachmentWrite);
    EXPECT_EQ(to_input.dst_access, Access::InputAttachmentRead);
    EXPECT_EQ(to_input.new_layout, Layout::ShaderReadOnly);
    EXPECT_EQ(to_input.src_subpass, 0);

    ASSERT_THAT(barriers[2].dependencies, SizeIs(3));
    const Dependency& leaving = barriers[2].dependencies[2];
    EXPECT_EQ(leaving.src_stages, Stage::ColorAttachmentOutput);
    EXPECT_EQ(leaving.dst_stages, Stage::AllTransfer);
    EXPECT_EQ(leaving.dst_subpass, -1);
}

TEST(Layer, GivesBarriersFromOneWrapperTheStacksOfTheirCallers) {
    const Records trace = Captured("wait-before-signal").read();
    const auto commands = trace.all<CommandList>().at(0).commands;
    std::vector<CallSite> sites = trace.all<CallSite>();
    std::erase_if(sites, [&](const CallSite& site) {
        return site.id != commands.front().site && site.id != commands.back().site;
    });
    ASSERT_THAT(sites, SizeIs(2));
    EXPECT_THAT(sites[0].frames.at(0).module, testing::EndsWith("layer_scenarios"));
    EXPECT_EQ(sites[0].frames.at(0), sites[1].frames.at(0));
    EXPECT_NE(sites[0].frames.at(1), sites[1].frames.at(1));
}

TEST(Layer, GivesDispatchesFromOneWrapperTheStacksOfTheirCallers) {
    const Records trace = Captured("every-kind-of-input").read();
    const auto commands = trace.all<CommandList>().at(0).commands;
    ASSERT_TRUE(std::holds_alternative<Dispatch>(commands.at(0).op));
    EXPECT_THAT(trace.all<CallSite>(),
                testing::Contains(testing::AllOf(testing::Field(&CallSite::id, commands[0].site),
                                                 testing::Field(&CallSite::frames, SizeIs(6)))));
}

TEST(Layer, NamesTheProgramAndNotTheLoaderThatStartedIt) {
    const TempFolder folder;
    ASSERT_EQ(
        run_tool({"capture", "-o", folder / "t.fbs", "--", "ld.so", SCENARIOS, "rounds"}).status,
        0);
    EXPECT_THAT(Records(folder / "t.fbs").all<CallSite>().at(0).frames.at(0).module,
                testing::EndsWith("/layer_scenarios"));
}

TEST(Layer, HidesWhatItDoesNotModelAndSaysSo) {
    const Captured captured("uses-if-offered");
    EXPECT_EQ(captured.run.err, "");
    EXPECT_THAT(captured.read().info.hidden,
                testing::Contains("VK_EXT_multisampled_render_to_single_sampled"));
    EXPECT_THAT(captured.read().commands<Unsupported>(), IsEmpty());
}

TEST(Capture, NamesWhatIsHiddenAndTheWayRoundWhenTheProgramFails) {
    const Captured captured("needs-what-is-hidden");
    EXPECT_EQ(captured.run.status, 1);
    EXPECT_THAT(captured.run.err,
                testing::ContainsRegex("--no-hide.*VK_EXT_multisampled_render_to_single"));
}

TEST(Layer, AsksForOffsetsThatEveryDeviceTakes) {
    EXPECT_EQ(Captured("prints-alignments").run.out, "256 256 256 256");
    EXPECT_EQ(Captured("prints-alignments", {"--no-hide"}).run.out,
              run_program({SCENARIOS, "prints-alignments"}).out);
}

TEST(Layer, WithoutHidingReportsAnExtensionOnlyWhereItIsUsed) {
    const Records idle = Captured("enables-if-offered", {"--no-hide"}).read();
    EXPECT_THAT(idle.info.hidden, IsEmpty());
    EXPECT_THAT(idle.info.extensions, SizeIs(1));
    EXPECT_THAT(idle.all<Unsupported>(), IsEmpty());
    EXPECT_THAT(idle.commands<Unsupported>(), IsEmpty());
    EXPECT_THAT(Captured("uses-if-offered", {"--no-hide"}).read().commands<Unsupported>(),
                ElementsAre(Unsupported{"VkMultisampledRenderToSingleSampledInfoEXT"}));
}

TEST(Layer, WithoutContentsKeepsTheWritesButNotTheirBytes) {
    const Records trace = Captured("rounds", {"--no-contents"}).read();
    EXPECT_FALSE(trace.info.contents);
    EXPECT_THAT(trace.all<HostWrite>(), SizeIs(40));
    EXPECT_THAT(trace.all<Blob>(), IsEmpty());
}

} // namespace
} // namespace barrier
