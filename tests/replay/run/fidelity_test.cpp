// What a replay could get wrong without a sign: shared memory, draw indices, views and polls.
#include <filesystem>

#include "replay/diff/diff.h"
#include "replay/trim/trim.h"
#include "tests/replay/run/script.h"
#include "tests/support/run.h"
#include "tests/support/sample_trace.h"
#include "tests/support/temp_folder.h"

namespace barrier::replay {
namespace {

const Words by_index_code = {
#include "by_index.vert.inc"
};
const Words one_color_code = {
#include "flat.frag.inc"
};

class Fidelity : public Validated {
protected:
    ImageId twin(std::uint32_t layers = 1) {
        return script.image(
            {.layers = layers, .flags = ImageCreate::Alias, .heap = heap, .heap_size = 1024});
    }

    ImageId linear_image() {
        return script.image({.initial_layout = Layout::Preinitialized,
                             .heap = heap,
                             .heap_size = 128,
                             .linear = true});
    }

    BufferId whole_heap() { return script.trace.define(Buffer{.size = 4096, .heap = heap}); }

    static ClearImage clear(ImageId image, ClearValue value, ImageRange range = first_color,
                            Layout layout = Layout::General) {
        return {image, layout, value, {range}};
    }

    void expect_refusal(const std::string& cause) const {
        EXPECT_THAT([&] { std::ignore = script.replay(); },
                    ThrowsMessage<Unavailable>(HasSubstr(cause)));
    }

    /// Keeps one submission, which must be clean and give the same outputs as in the whole trace.
    void expect_sound_cut(std::uint64_t submission) {
        const std::string whole = sample::write(folder / "whole.fbs", script.records());
        const std::filesystem::path cut = folder / "cut.fbs";
        EXPECT_THAT(
            trim(whole, cut, {TrimUnit::Submissions, submission, submission}, {}).changed_outputs,
            IsEmpty());
        const RunResult check = run_tool({"check", cut, "--strict"});
        EXPECT_EQ(check.status, 0) << check.out;
        const RunResult again = run_tool({"replay", cut, "--validate"});
        EXPECT_EQ(again.status, 0) << again.out;
    }

    Script script;
    HeapId heap = script.trace.define(Heap{.size = 4096});
    TempFolder folder;
};

TEST_F(Fidelity, TwinsShareContentsAndLayoutsAlsoAfterTheWriterHasDied) {
    const ImageId first = twin();
    const ImageId second = twin();
    const CommandListId list =
        script.list({transition(first, Layout::Undefined, Layout::TransferDst),
                     clear(first, clear_red, first_color, Layout::TransferDst)});
    script.submit({.lists = {list}});
    script.wait();
    script.trace.write(Retire{{object_id(list), object_id(first)}});
    script.run({transition(second, Layout::TransferDst, Layout::TransferSrc)});
    script.output(second);

    EXPECT_THAT(script.replay_cleanly().words(), Each(red));
    expect_sound_cut(2);
}

TEST_F(Fidelity, ATwinFromAfterACutGetsTheContentsAndLayoutsFromBeforeIt) {
    const ImageId first = twin(2);
    constexpr ImageRange both{Aspect::Color, 0, 1, 0, 2};
    constexpr ImageRange last{Aspect::Color, 0, 1, 1, 1};
    script.run({transition(first, Layout::Undefined, Layout::General, both),
                clear(first, clear_green, both),
                transition(first, Layout::General, Layout::TransferDst, last)});
    script.wait();
    const ImageId second = twin(2);
    script.run({transition(second, Layout::TransferDst, Layout::General, last)});
    script.output(second, {Aspect::Color, 0, 0, 2});

    EXPECT_THAT(script.replay_cleanly().words(), Each(green));
    expect_sound_cut(2);
}

TEST_F(Fidelity, ALinearImageCannotReadWhatABufferWrote) {
    const ImageId image = linear_image();
    script.run({FillBuffer{whole_heap(), {0, 128}, red},
                transition(image, Layout::Preinitialized, Layout::General)});
    script.output(image);
    expect_refusal("linear image");
}

TEST_F(Fidelity, ABufferCannotReadWhatALinearImageWroteButAllElse) {
    const BufferId buffer = whole_heap();
    const ImageId image = linear_image();
    script.trace.write(
        HostImageWrite{image, color_layer, {}, {2, 2, 1}, script.blob({1, 2, 3, 4})});
    script.trace.write(HostWrite{buffer, {{128, 4}}, script.blob({5})});
    script.output(image);
    script.trace.write(Output{.buffer = buffer, .ranges = {{128, 4}}});
    const Replayed apart = script.replay_cleanly();
    EXPECT_THAT(apart.words(0), ElementsAre(1, 2, 3, 4));
    EXPECT_THAT(apart.words(1), ElementsAre(5));

    script.output(buffer, 1);
    expect_refusal("linear image");
}

TEST_F(Fidelity, ImagesThatMayShareADisjointPlaneAreRefused) {
    const Image plane{.flags = ImageCreate::Alias | ImageCreate::Disjoint};
    script.image(plane);
    script.image(plane);
    expect_refusal("disjoint plane");
}

TEST_F(Fidelity, EachDrawOfAMultiDrawSeesItsIndex) {
    const ImageId image = script.image(
        {.usage = ImageUsage::ColorAttachment, .initial_layout = Layout::ColorAttachment});
    const ImageViewId view = script.trace.share(
        ImageView{.image = image, .format = Format::R8G8B8A8Unorm, .range = first_color});
    const PipelineId pipeline = script.trace.share(Pipeline{
        .layout = script.trace.share(PipelineLayout{.constants = {{ShaderStage::Fragment, 0, 4}}}),
        .shaders = {
            {ShaderStage::Vertex, script.trace.share(Shader{.spirv = by_index_code}), "main"},
            {ShaderStage::Fragment, script.trace.share(Shader{.spirv = one_color_code}), "main"}}});
    const auto draw = [&](std::uint32_t index, std::uint32_t color, bool indexed) {
        return Draw{
            .bindings = {.pipeline = pipeline, .constants = bytes_of({color})},
            .state = script.trace.share(RenderState{.topology = PrimitiveTopology::PointList}),
            .dynamic = script.trace.share(
                DynamicState{.viewports = {{0, 0, 2, 2, 0, 1}}, .scissors = {{0, 0, 2, 2}}}),
            .geometry = script.trace.share(Geometry{.indices = {script.buffer_of({0}), 0, 4},
                                                    .index_type = IndexType::Uint32}),
            .indexed = indexed,
            .count = 1,
            .draw_index = index};
    };
    const Draw first = draw(1, green, false);
    Draw last = first;
    last.draw_index = 3;
    script.run({BeginPass{.area = {0, 0, 2, 2},
                          .colors = {{view, Layout::ColorAttachment, LoadOp::Clear}}},
                first, last, draw(2, red, true), EndPass{}});
    script.output(image);

    EXPECT_THAT(script.replay_cleanly().words(), ElementsAre(0, green, red, green));
}

TEST_F(Fidelity, InMultiviewALoadSparesTheViewsOfEarlierSubpasses) {
    const ImageId image = script.image({.extent = {1, 1, 1},
                                        .layers = 3,
                                        .usage = ImageUsage::ColorAttachment,
                                        .initial_layout = Layout::ColorAttachment});
    const ImageViewId view = script.trace.share(ImageView{.image = image,
                                                          .type = ImageViewType::Type2DArray,
                                                          .format = Format::R8G8B8A8Unorm,
                                                          .range = {Aspect::Color, 0, 1, 0, 3}});
    Attachment first{view, Layout::ColorAttachment, LoadOp::Clear, StoreOp::Store, clear_red};
    Attachment second = first;
    first.later_views = second.earlier_views = 0b010;
    second.clear = clear_green;
    script.run({BeginPass{.area = {0, 0, 1, 1}, .view_mask = 0b011, .colors = {first}}, EndPass{},
                BeginPass{.area = {0, 0, 1, 1}, .view_mask = 0b110, .colors = {second}},
                EndPass{}});
    script.output(image, {Aspect::Color, 0, 0, 3});

    EXPECT_THAT(script.replay_cleanly().words(), ElementsAre(red, red, green));
}

TEST_F(Fidelity, APassLeavesAloneTheLayersOfItsViewThatItDoesNotRender) {
    const ImageId image =
        script.image({.extent = {1, 1, 1}, .layers = 2, .usage = ImageUsage::ColorAttachment});
    constexpr ImageRange both{Aspect::Color, 0, 1, 0, 2};
    const ImageViewId view = script.trace.share(ImageView{.image = image,
                                                          .type = ImageViewType::Type2DArray,
                                                          .format = Format::R8G8B8A8Unorm,
                                                          .range = both});
    script.run({transition(image, Layout::Undefined, Layout::TransferDst, both),
                clear(image, clear_green, both, Layout::TransferDst),
                transition(image, Layout::TransferDst, Layout::ColorAttachment),
                BeginPass{.area = {0, 0, 1, 1},
                          .colors = {{view, Layout::ColorAttachment, LoadOp::Clear, StoreOp::Store,
                                      clear_red}}},
                EndPass{}, Barrier{{everything}}});
    script.output(image, {Aspect::Color, 0, 0, 2});

    EXPECT_THAT(script.replay_cleanly().words(), ElementsAre(red, green));
}

TEST_F(Fidelity, APollWaitsForTheSetAndNotForWhatFollowsIt) {
    const EventId copied = script.trace.define(Event{});
    const EventId go_on = script.trace.define(Event{});
    const BufferId source = script.buffer_of({1});
    const BufferId target = script.buffer(1);
    // Without the wait, the host would be done long before the copy begins.
    const BufferId ballast = script.buffer(1 << 23);
    script.run({FillBuffer{ballast, {0, 4 << 23}, 1}, CopyBuffer{source, target, {{0, 0, 4}}},
                SetEvent{copied, Stage::AllTransfer},
                WaitEvent{{go_on}, {{{Stage::Host, Access::None, Stage::AllTransfer}}}}});
    script.trace.write(HostWait{.events = {copied}});
    script.trace.write(HostWrite{source, {{0, 4}}, script.blob({2})});
    script.trace.write(HostSetEvent{go_on, true});
    script.output(target, 1);

    const Replayed result = script.replay({});
    EXPECT_THAT(result.words(), ElementsAre(1));
    EXPECT_THAT(result.stuck, IsEmpty());
}

TEST_F(Fidelity, APollThatCannotSucceedDoesNotHang) {
    const EventId never = script.trace.define(Event{.name = "never"});
    const EventId behind = script.trace.define(Event{});
    const EventId briefly = script.trace.define(Event{});
    script.trace.write(HostWait{.events = {never}});
    script.run({SetEvent{briefly, Stage::AllTransfer}, Barrier{{everything}},
                ResetEvent{briefly, Stage::AllTransfer}});
    script.trace.write(HostWait{.events = {briefly}});
    script.run({WaitEvent{{never}, {{{Stage::Host, Access::None, Stage::AllTransfer}}}},
                SetEvent{behind, Stage::AllTransfer}});
    script.trace.write(HostWait{.events = {behind}});

    EXPECT_THAT(script.replay({}).stuck, ElementsAre(HasSubstr("\"never\"")));
}

TEST_F(Fidelity, ACutMayFallBetweenASetAndItsPoll) {
    const EventId event = script.trace.define(Event{});
    const BufferId result = script.buffer(1);
    script.run({SetEvent{event, Stage::AllTransfer}});
    script.run({FillBuffer{result, {0, 4}, 1}, Barrier{{everything}}});
    script.trace.write(HostWait{.events = {event}});
    script.output(result, 1);
    expect_sound_cut(2);
}

TEST_F(Fidelity, AnOpaqueFrameIsWrittenOpaqueAndMatchesOneWithTheAlphaAsDrawn) {
    std::vector<std::string> traces;
    for (const bool opaque : {false, true}) {
        Script shown;
        const ImageId image = shown.image({.presentable = true, .opaque = opaque});
        shown.trace.write(Acquire{image});
        shown.trace.write(HostWait{.acquired = {image}});
        shown.run({transition(image, Layout::Undefined, Layout::General),
                   clear(image, {0x3f800000, 0, 0, 0}),
                   transition(image, Layout::General, Layout::Present)});
        shown.wait();
        shown.trace.write(Present{shown.queue, image});
        const OutputData frame = shown.replay({}).data.at(0);
        EXPECT_EQ(frame.bytes, bytes_of(Words(4, 0xff)));
        const std::string name = opaque ? "opaque" : "as-drawn";
        const OutputContent file = read_output(write_output(folder / name, frame));
        EXPECT_EQ(std::get<Picture>(file).bytes, bytes_of(Words(4, opaque ? red : 0xff)));
        traces.push_back(sample::write(folder / (name + ".fbs"), shown.records()));
    }
    EXPECT_TRUE(diff(folder / "as-drawn", traces[1], {}).equal());
    EXPECT_FALSE(diff(folder / "as-drawn", folder / "opaque", {}).equal());

    std::filesystem::remove(traces[0]);
    std::filesystem::rename(folder / "as-drawn", traces[1] + ".goldens");
    const RunResult suite = run_tool({"suite", folder.path()});
    EXPECT_EQ(suite.status, 0) << suite.out;
    EXPECT_THAT(suite.out, HasSubstr("opaque.fbs"));
}

} // namespace
} // namespace barrier::replay
