#include "tests/cli/fixture.h"

namespace barrier {
namespace {

/// Four frames. Each adds 1 to "lights", and shows the canvas's mip 1, which only the first writes.
std::vector<Record> counting_trace() {
    using namespace sample;
    constexpr CommandListId first{first_free_id};
    constexpr CommandListId later{first_free_id + 1};
    const Barrier full{{{Stage::AllCommands, Access::MemoryWrite, Stage::AllCommands,
                         Access::MemoryRead | Access::MemoryWrite}}};
    const auto transition = [&](std::uint32_t mip, Layout from, Layout to) {
        Barrier barrier = full;
        barrier.dependencies[0].image = canvas;
        barrier.dependencies[0].range = {Aspect::Color, mip, 1, 0, 1};
        barrier.dependencies[0].old_layout = from;
        barrier.dependencies[0].new_layout = to;
        return barrier;
    };
    const ImageLayers small{Aspect::Color, 1, 0, 1};
    std::vector<Record> records = objects();
    std::get<Image>(records[4]).usage |= ImageUsage::TransferDst;
    records.emplace_back(CommandList{
        first,
        "",
        {{FillBuffer{lights, {0, 256}, 10}},
         {transition(0, Layout::Undefined, Layout::ColorAttachment)},
         {transition(1, Layout::Undefined, Layout::TransferDst)},
         {ClearImage{canvas, Layout::TransferDst, {0x3f800000}, {{Aspect::Color, 1, 1, 0, 1}}}},
         {transition(1, Layout::TransferDst, Layout::TransferSrc)}}});
    records.emplace_back(CommandList{
        later,
        "",
        {{full},
         {dispatch()},
         {CopyImageToBuffer{
             canvas, Layout::TransferSrc, staging, {{0, 0, 0, small, {}, {8, 4, 1}}}}}}});
    for (std::uint64_t frame = 1; frame <= 4; ++frame) {
        records.emplace_back(Submission{queue,
                                        frame,
                                        {{timeline, frame - 1}},
                                        frame == 1 ? std::vector{first, later} : std::vector{later},
                                        {{timeline, frame}}});
        records.emplace_back(HostWait{{{queue, frame}}});
        records.emplace_back(Output{.buffer = lights, .ranges = {{0, 8}}});
        records.emplace_back(Output{.buffer = staging, .ranges = {{0, 4}}});
    }
    records.emplace_back(End{});
    return records;
}

class Trim : public testing::Test {
protected:
    RunResult run_trim(const std::string& frames) {
        return run_tool({"trim", trace, "--frames", frames, "-o", trimmed});
    }

    TempFolder folder;
    std::string trace = sample::write(folder / "whole.fbs", counting_trace());
    std::string trimmed = folder / "trimmed.fbs";
};

TEST_F(Trim, KeptFramesStartFromWhatEarlierOnesLeft) {
    // 256 bound bytes of "lights" and mip 1; nothing of "staging", which is overwritten.
    ASSERT_EQ(run_trim("3-4").out, "kept 2 frames, with 384 bytes from earlier ones\n");
    const RunResult replayed = run_tool({"replay", trimmed, "--validate", "-o", folder / "out"});
    EXPECT_EQ(replayed.status, 0) << replayed.out;
    using Bytes = std::vector<std::uint8_t>;
    const auto output = [&](const char* name) {
        return std::get<Bytes>(replay::read_output(folder / "out" / name));
    };
    EXPECT_EQ(output("lights.bin"), bytes_of(std::vector{13, 13}));
    EXPECT_EQ(output("lights-0002.bin"), bytes_of(std::vector{14, 14}));
    EXPECT_THAT(output("staging.bin"), ElementsAre(255, 0, 0, 0));
    EXPECT_THAT(run_tool({"info", trimmed, "--json"}).out,
                AllOf(HasSubstr("\"frames\": 2,"), HasSubstr("\"barrier_calls\": 2,")));
    EXPECT_EQ(run_tool({"check", trimmed}).status, 0);
}

TEST_F(Trim, LeavesOutObjectsThatTheFramesDontUse) {
    ASSERT_EQ(run_trim("2").status, 0);
    EXPECT_THAT(run_tool({"dump", trimmed, "--all"}).out,
                AllOf(HasSubstr("count.comp"), Not(HasSubstr("corner.vert"))));
}

TEST_F(Trim, FromTheFirstFrameNeedsNoDeviceAndMayReplaceItsInput) {
    const std::string absent = folder / "absent.json";
    EXPECT_EQ(run_tool({"trim", trace, "--frames", "1-2", "-o", trace},
                       {"VK_ICD_FILENAMES=" + absent, "VK_DRIVER_FILES=" + absent})
                  .status,
              0);
    EXPECT_THAT(run_tool({"info", trace, "--json"}).out, HasSubstr("\"frames\": 2,"));
}

TEST_F(Trim, AnImageAcquiredAndASemaphoreSignalledBeforeTheCutStillServe) {
    using namespace sample;
    constexpr SemaphoreId ready{first_free_id};
    constexpr CommandListId list{first_free_id + 1};
    const auto screen = [](std::uint32_t index) { return ImageId{first_free_id + 2 + index}; };
    std::vector<Record> records = {TraceInfo{}, Queue{queue}, Semaphore{ready}};
    Barrier to_present;
    for (const std::uint32_t index : {0, 1}) {
        records.emplace_back(Image{.id = screen(index),
                                   .format = Format::R8G8B8A8Unorm,
                                   .extent = {2, 2, 1},
                                   .usage = ImageUsage::ColorAttachment,
                                   .presentable = true});
        to_present.dependencies.push_back({.src_stages = Stage::AllCommands,
                                           .image = screen(index),
                                           .range = {Aspect::Color, 0, 1, 0, 1},
                                           .new_layout = Layout::Present});
        records.insert(records.end(),
                       {Acquire{screen(index)}, HostWait{.acquired = {screen(index)}}});
    }
    records.insert(records.end(),
                   {CommandList{list, "", {{to_present}}},
                    Submission{queue, 1, {}, {list}, {{ready}}}, HostWait{{{queue, 1}}},
                    Present{queue, screen(0)}, Present{queue, screen(1), {ready}}, End{}});
    sample::write(trace, records);
    ASSERT_EQ(run_trim("2-2").status, 0);
    EXPECT_THAT(run_tool({"info", trimmed, "--json"}).out,
                AllOf(HasSubstr("\"frames\": 1,"), HasSubstr("\"stuck\": 0,")));
    EXPECT_EQ(run_tool({"check", trimmed}).status, 0);
}

TEST_F(Trim, RefusesFramesThatDontExistAndWritesNothing) {
    expect_one_error_line(run_trim("4-5"), 2, "there is no frame 5; the trace has 4");
    for (const char* frames : {"0-1", "3-2", "x", "1-", "1-2-3"}) {
        expect_one_error_line(run_trim(frames), 2, "--frames");
    }
    EXPECT_FALSE(std::filesystem::exists(trimmed));
}

} // namespace
} // namespace barrier
