// Replay on the imitated device, which has no depth of 24 bits.
#include "format/commands.h"
#include "format/trace_builder.h"
#include "tests/capture/layer/captured.h"
#include "tests/support/sample_trace.h"

namespace barrier {
namespace {

using testing::HasSubstr;

class MissingDepthFormat : public testing::TestWithParam<Format> {
protected:
    /// The host writes four depths, a pass clears the first, and `last` follows.
    std::string write_trace(const Operation& last) {
        const std::vector<std::uint8_t> depths = {0,    0,    0,    0, 1,    0,    0,    0,
                                                  0x55, 0x34, 0x92, 0, 0xff, 0xff, 0xff, 0};
        const QueueId queue = trace.define(Queue{});
        trace.write(
            HostImageWrite{image, depth, {}, {4, 1, 1}, trace.share(Blob{.bytes = depths})});
        const ImageViewId view = trace.share(
            ImageView{.image = image, .format = GetParam(), .range = {Aspect::Depth, 0, 1, 0, 1}});
        const BeginPass pass{.area = {0, 0, 1, 1},
                             .depth = {view, Layout::General, LoadOp::Clear, {}, {0x3f800000}}};
        const CommandListId list =
            trace.define(CommandList{.commands = {{pass}, {EndPass{}}, {full_barrier()}, {last}}});
        trace.write(Submission{.queue = queue, .serial = 1, .lists = {list}});
        trace.write(HostWait{{{queue, 1}}});
        trace.write(Output{.image = image, .layers = depth});
        sink.records.emplace_back(End{});
        return sample::write(folder / "trace.fbs", sink.records);
    }

    static constexpr ImageLayers depth{Aspect::Depth, 0, 0, 1};
    TempFolder folder;
    MemorySink sink;
    TraceBuilder trace{sink, {}};
    ImageId image = trace.define(Image{.format = GetParam(),
                                       .extent = {4, 1, 1},
                                       .usage = ImageUsage::DepthStencilAttachment,
                                       .initial_layout = Layout::General});
};

TEST_P(MissingDepthFormat, FloatsStandInAndTheOutputKeepsItsFormat) {
    const std::string path = write_trace(InsertLabel{});
    const RunResult native = run_tool({"replay", path, "-o", folder / "native"});
    ASSERT_EQ(native.status, 0) << native.err;
    EXPECT_THAT(native.out, testing::Not(HasSubstr("stands in")));

    const RunResult replaced = run_tool({"replay", path, "-o", folder / "replaced"}, imitation);
    ASSERT_EQ(replaced.status, 0) << replaced.err;
    EXPECT_THAT(replaced.out, HasSubstr("lacks " + to_string(GetParam()) + ", so D32Sfloat"));
    const RunResult diff = run_tool({"diff", folder / "native", folder / "replaced"});
    EXPECT_EQ(diff.status, 0) << diff.out;
}

TEST_P(MissingDepthFormat, ACopyOfDepthsToABufferEndsInExit3) {
    const std::string path =
        write_trace(CopyImageToBuffer{.image = image,
                                      .layout = Layout::General,
                                      .buffer = trace.define(Buffer{.size = 16}),
                                      .regions = {{.layers = depth, .extent = {4, 1, 1}}}});
    const RunResult result = run_tool({"replay", path}, imitation);
    EXPECT_EQ(result.status, 3);
    EXPECT_THAT(result.err, HasSubstr("a copy of depths"));
}

INSTANTIATE_TEST_SUITE_P(OtherDevice, MissingDepthFormat,
                         testing::Values(Format::D24UnormS8Uint, Format::X8D24UnormPack32),
                         [](const auto& tested) { return to_string(tested.param); });

} // namespace
} // namespace barrier
