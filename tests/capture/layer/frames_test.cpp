// Which frames a trace has, what ends them, and which of their results count.
#include "tests/capture/layer/captured.h"

namespace barrier {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

template <class T> std::vector<std::uint64_t> hashes_of(const Records& trace) {
    std::vector<std::uint64_t> hashes;
    for (const T& output : trace.all<T>()) {
        hashes.push_back(output.hash);
    }
    return hashes;
}

std::vector<std::uint64_t> frames_between(const std::vector<std::uint64_t>& all, int first,
                                          int last) {
    return {all.begin() + first - 1, all.begin() + last};
}

TEST(LateStart, GivesTheResultsOfThoseFramesOfAWholeCapture) {
    const Captured late("thirty-frames", {"--frames", "20-23"});
    ASSERT_EQ(late.run.status, 0) << late.run.err;
    EXPECT_EQ(late.read().info.first_frame, 20U);
    EXPECT_TRUE(late.read().complete);
    EXPECT_EQ(hashes_of<Output>(late.read()),
              frames_between(hashes_of<Output>(Captured("thirty-frames").read()), 20, 23));
    late.expect_faithful(4);
    EXPECT_EQ(run_tool({"check", late.path, "--strict"}).status, 0);
}

TEST(LateStart, KeepsTheProgramsFrameNumbersInFindingsAndThroughATrim) {
    const Captured late("thirty-frames", {"--frames", "20-23"}, {"RACY=1"});
    EXPECT_THAT(run_tool({"check", late.path}).out, HasSubstr("4 times, first in frame 20"));
    EXPECT_THAT(run_tool({"check", late.path, "--frames", "22-23"}).out,
                HasSubstr("2 times, first in frame 22"));
    EXPECT_THAT(run_tool({"check", late.path, "--frames", "2"}).err,
                HasSubstr("the trace starts at frame 20"));
    const std::string trimmed = late.folder / "trimmed.fbs";
    EXPECT_EQ(run_tool({"trim", late.path, "--frames", "21-22", "-o", trimmed}).status, 0);
    EXPECT_THAT(run_tool({"check", trimmed}).out, HasSubstr("2 times, first in frame 21"));
}

TEST(LateStart, CountsPresentsAndReplaysToTheSamePictures) {
    const Captured late("resizes", {"--frames", "6-9", "--hash-frames"}, imitation);
    const Captured whole("resizes", {"--hash-frames"}, imitation);
    EXPECT_EQ(hashes_of<Present>(late.read()),
              frames_between(hashes_of<Present>(whole.read()), 6, 9));
    EXPECT_THAT(run_tool({"replay", late.path}).out, HasSubstr("4 of 4 readbacks"));
    EXPECT_EQ(run_tool({"check", late.path}).status, 0);
}

TEST(LateStart, LeavesNoTraceWhereTheProgramEndsRightBeforeIt) {
    const Captured late("resizes", {"--frames", "11-12"}, imitation);
    EXPECT_EQ(late.run.status, 3);
    EXPECT_THAT(late.run.err, HasSubstr("ended after 10 frames"));
    EXPECT_FALSE(std::filesystem::exists(late.path));
}

TEST(LateStart, WithoutContentsStillDefinesWhatEarlierFramesLeft) {
    const Captured late("thirty-frames", {"--frames", "20-21", "--no-contents"});
    EXPECT_THAT(late.read().all<Blob>(), IsEmpty());
    EXPECT_EQ(run_tool({"check", late.path, "--strict"}).status, 0);
}

TEST(LateStart, BeginsWithTheFrameAfterTheSignal) {
    const Captured late("triggers-itself", {"--trigger", "--frames", "3"});
    ASSERT_EQ(late.run.status, 0) << late.run.err;
    EXPECT_EQ(late.read().info.first_frame, 11U);
    late.expect_faithful(3);
}

TEST(LateStart, WritesNothingAndDoesNotGrowWhileItWaits) {
    const Captured late("prints-growth", {"--frames", "9000-9001"});
    EXPECT_EQ(late.run.status, 3);
    EXPECT_THAT(late.run.err, HasSubstr("ended after 2200 frames, before the recording began"));
    EXPECT_TRUE(std::filesystem::is_empty(std::filesystem::path(late.path).parent_path()));
    EXPECT_LT(std::stol(late.run.out), 16'000) << "bytes in 2,000 frames";
}

TEST(Capture, EndsTheProgramAndItsWrapperOnceTheTraceIsWhole) {
    const Captured direct("never-ends", {"--frames", "5-6", "--exit"});
    EXPECT_EQ(direct.run.status, 0) << direct.run.err;
    direct.expect_faithful(2);
    const RunResult wrapped =
        run_tool({"capture", "-o", direct.path, "--frames", "3", "--exit", "--", "sh", "-c",
                  R"("$0" never-ends; exec sleep 1000)", SCENARIOS});
    EXPECT_EQ(wrapped.status, 0) << wrapped.err;
    direct.expect_faithful(3);
}

TEST(Capture, RefusesFramesThatItCannotRecord) {
    for (const std::vector<std::string>& options :
         std::vector<std::vector<std::string>>{{"--frames", "0"},
                                               {"--frames", "5-4"},
                                               {"--frames", "0-4"},
                                               {"--frames", "x"},
                                               {"--exit"},
                                               {"--trigger", "--frames", "2-3"},
                                               {"--frame-end", "label:"}}) {
        const Captured refused("rounds", options);
        EXPECT_EQ(refused.run.status, 2) << options.back();
        EXPECT_THAT(refused.run.err, HasSubstr(options.front()));
    }
}

TEST(Capture, EndsFramesAtABoundaryALabelOrAReadbackAndKeepsTheirResults) {
    const auto whole = hashes_of<Output>(Captured("waits-thrice").read());
    for (const std::string end : {"", "label:done", "label:submitted", "readbacks"}) {
        for (const auto& [frames, first] : {std::pair("2", 1), std::pair("3-4", 3)}) {
            SCOPED_TRACE(end + ' ' + frames);
            const Captured captured =
                end.empty() ? Captured("marks-boundaries", {"--frames", frames})
                            : Captured("waits-thrice", {"--frames", frames, "--frame-end", end});
            ASSERT_EQ(captured.run.status, 0) << captured.run.err;
            EXPECT_EQ(hashes_of<Output>(captured.read()), frames_between(whole, first, first + 1));
            EXPECT_THAT(captured.read().all<HostWait>(), SizeIs(6));
            const std::string optimized = captured.folder / "optimized.fbs";
            EXPECT_EQ(run_tool({"optimize", captured.path, "-o", optimized}).status, 0);
            EXPECT_THAT(run_tool({"info", optimized, "--json"}).out, HasSubstr("\"frames\": 2,"));
        }
    }
}

TEST(Capture, SaysHowToCountTheFramesOfAProgramThatCouldPresentAndDoesNot) {
    EXPECT_THAT(Captured("waits-thrice", {"--frames", "4-6"}).run.err, HasSubstr("--frame-end"));
    Captured("waits-thrice", {"--frames", "4-6", "--frame-end", "waits"}).expect_faithful(1);
}

TEST(Layer, TakesNoUploadIntoAMappedBlockForAnOutputUnlessTheProgramShowsInterest) {
    const Records trace = Captured("maps-a-block").read();
    std::vector<std::uint64_t> offsets;
    for (const Output& output : trace.all<Output>()) {
        for (const Buffer& buffer : trace.all<Buffer>()) {
            offsets.insert(offsets.end(), buffer.id == output.buffer ? 1 : 0, buffer.heap_offset);
        }
    }
    EXPECT_THAT(offsets, ElementsAre(1024, 3072, 2048));
}

} // namespace
} // namespace barrier
