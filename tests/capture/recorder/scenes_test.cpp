#include <map>

#include "capture/recorder/evergine.h"
#include "capture/recorder/litefx.h"
#include "platform/process.h"
#include "replay/run/replay.h"
#include "tests/capture/recorder/studio.h"
#include "tests/support/temp_folder.h"
#include "traces/scenes/enhanced.h"

namespace barrier::studio::scenes_test {

using Outputs = std::map<std::string, std::uint64_t>;

/// Replays with validation, and checks that neither it nor the checker finds anything.
template <class Source> Outputs clean_outputs(const Source& source) {
    TraceReader checked(source);
    for (const sync::Hazard& hazard : sync::find_hazards(checked).findings.hazards) {
        ADD_FAILURE() << sync::kind_name(hazard.kind) << " on " << hazard.resource << ": "
                      << hazard.cause;
    }
    TraceReader replayed(source);
    const replay::ReplayResult result =
        replay::replay(replayed, {.validate = true}, [](const replay::OutputData&) {});
    for (const backends::ValidationMessage& message : result.messages) {
        ADD_FAILURE() << message.text;
    }
    Outputs outputs;
    for (const replay::ReplayedOutput& output : result.outputs) {
        outputs[output.name] = output.hash;
    }
    EXPECT_THAT(outputs, Not(IsEmpty()));
    return outputs;
}

struct Scenes : testing::Test {
    // A validation layer that doesn't work reports nothing too.
    void SetUp() override {
        Studio<litefx::Recorder> wrong;
        const BufferId data = wrong.buffer();
        wrong.commands.fill(data, 1).copy(data, wrong.buffer());
        wrong.submit();
        TraceReader reader(wrong.sink.records);
        ASSERT_THAT(replay::replay(reader, {.validate = true}, {}).messages, Not(IsEmpty()));
    }

    static std::filesystem::path committed(const std::string& name) {
        return std::filesystem::path(TRACES_FOLDER) / (name + ".fbs");
    }
};

struct EveryScene : Scenes, testing::WithParamInterface<scenes::Scene> {};

TEST_P(EveryScene, IsCleanAndItsCommittedTraceBehavesAsItsSource) {
    MemorySink fresh;
    GetParam().record(fresh);
    EXPECT_EQ(clean_outputs(committed(GetParam().name)), clean_outputs(fresh.records))
        << "build the target update-traces";
    std::vector<Record> stored;
    const auto source = open_records(committed(GetParam().name));
    while (auto record = source->next()) {
        stored.push_back(std::move(*record));
    }
    const auto masks = [](const std::vector<Record>& records) {
        std::vector<Barrier> calls = barriers_in(records, BarrierOrigin::Call);
        // Compilers differ on the line of a call, and so on how many ids the call sites take.
        for (Barrier& call : calls) {
            for (Dependency& dependency : call.dependencies) {
                dependency.buffer = {};
                dependency.image = {};
            }
        }
        return calls;
    };
    EXPECT_TRUE(masks(stored) == masks(fresh.records)) << "build the target update-traces";
}

INSTANTIATE_TEST_SUITE_P(Suite, EveryScene,
                         testing::ValuesIn(scenes::all().begin(), scenes::all().end()),
                         [](const auto& scene) {
                             std::string name = scene.param.name;
                             std::replace(name.begin(), name.end(), '-', '_');
                             return name;
                         });

TEST_F(Scenes, CautiousAndTunedTwinsComputeTheSame) {
    for (const std::string twin : {"chains", "frame"}) {
        EXPECT_EQ(clean_outputs(committed(twin + "-cautious")),
                  clean_outputs(committed(twin + "-tuned")));
    }
}

/// Two frames in which a dispatch paints an image and a pass shows it. `barrier` is called before
/// the dispatch (0), before the pass (1) and after it (2).
template <class R, class F> Outputs paint_and_show(F&& barrier, Layout start = Layout::Undefined) {
    Studio<R> studio;
    Image canvas_image = color_image();
    Image screen_image = scenes::swapchain_image();
    canvas_image.initial_layout = screen_image.initial_layout = start;
    const ImageId canvas = studio.recorder.create_image(canvas_image);
    const ImageId screen = studio.recorder.create_image(screen_image);
    for (int frame = 0; frame < 2; ++frame) {
        barrier(studio, 0, canvas, screen);
        studio.paint(canvas);
        barrier(studio, 1, canvas, screen);
        studio.commands.begin_pass({"show", {{screen}}});
        studio.commands.use(studio.recorder.create_pipeline(
            scenes::fullscreen("show", scenes::shaders::tonemap_frag)));
        studio.commands.bind(0, studio.recorder.create_set({sampled(canvas, studio.sampler)}))
            .draw(3)
            .end_pass();
        barrier(studio, 2, canvas, screen);
        studio.recorder.present(screen, studio.submit());
    }
    studio.recorder.mark_output(canvas);
    studio.recorder.finish();
    return clean_outputs(studio.sink.records);
}

void in_litefx(Studio<litefx::Recorder>& studio, int point, ImageId canvas, ImageId screen) {
    using S = litefx::PipelineStage;
    using A = litefx::ResourceAccess;
    using L = litefx::ImageLayout;
    const litefx::Barrier barriers[] = {
        litefx::Barrier(S::None, S::Compute)
            .transition(canvas, A::None, A::ShaderReadWrite, L::Undefined, L::ReadWrite),
        litefx::Barrier(S::Compute, S::Fragment)
            .transition(canvas, A::ShaderReadWrite, A::ShaderRead, L::ReadWrite, L::Common),
        litefx::Barrier(S::RenderTarget, S::None).transition(screen, A::None, A::None, L::Present)};
    studio.commands.barrier(barriers[point]);
}

void in_evergine(Studio<evergine::Recorder>& studio, int point, ImageId canvas, ImageId screen) {
    using enum evergine::TextureState;
    const std::vector<evergine::TextureBarrier> barriers[] = {
        {{canvas, UnorderedAccess}},
        {{canvas, PixelShaderResource}, {screen, RenderTarget}},
        {{screen, PresentSrc}}};
    studio.commands.barrier(barriers[point]);
}

void in_enhanced(Studio<d3d12::Recorder>& studio, int point, ImageId canvas, ImageId screen) {
    using namespace scenes::side;
    const auto change = [&](ImageId image, scenes::Side before, scenes::Side after) {
        return texture_barrier(studio.recorder.tie(image), before, after);
    };
    const std::vector<D3D12_TEXTURE_BARRIER> barriers[] = {
        {change(canvas, fresh, compute_write)},
        {change(canvas, compute_write, pixel_read), change(screen, present, target)},
        {change(screen, target, present)}};
    scenes::record(studio.commands, barriers[point]);
}

void in_legacy(Studio<d3d12::Recorder>& studio, int point, ImageId canvas, ImageId screen) {
    constexpr D3D12_RESOURCE_STATES canvas_states[] = {
        D3D12_RESOURCE_STATE_COMMON, D3D12_RESOURCE_STATE_UNORDERED_ACCESS,
        D3D12_RESOURCE_STATE_PIXEL_SHADER_RESOURCE, D3D12_RESOURCE_STATE_COMMON};
    constexpr D3D12_RESOURCE_STATES screen_states[] = {
        D3D12_RESOURCE_STATE_PRESENT, D3D12_RESOURCE_STATE_PRESENT,
        D3D12_RESOURCE_STATE_RENDER_TARGET, D3D12_RESOURCE_STATE_PRESENT};
    const D3D12_RESOURCE_BARRIER barriers[] = {
        {.Transition = {studio.recorder.tie(canvas), 0, canvas_states[point],
                        canvas_states[point + 1]}},
        {.Transition = {studio.recorder.tie(screen), 0, screen_states[point],
                        screen_states[point + 1]}}};
    studio.commands.ResourceBarrier(point == 0 ? 1 : 2, barriers);
}

TEST_F(Scenes, OneSceneGivesTheSameOutputsInEveryDialectAndWithNoBarriers) {
    const Outputs expected = paint_and_show<litefx::Recorder>(in_litefx);
    EXPECT_THAT(expected, SizeIs(3));
    EXPECT_EQ(paint_and_show<evergine::Recorder>(in_evergine), expected);
    EXPECT_EQ(paint_and_show<d3d12::Recorder>(in_enhanced, Layout::Common), expected);
    EXPECT_EQ(paint_and_show<d3d12::Recorder>(in_legacy, Layout::Common), expected);
    EXPECT_EQ(paint_and_show<Recorder>([](auto&&...) {}), expected);
}

TEST_F(Scenes, TheOrderThatEverginesEngineGivesSatisfiesTheValidationLayer) {
    using enum evergine::TextureState;
    Studio<evergine::Recorder> studio;
    const ImageId color = studio.image();
    const ImageId copied = studio.image();
    const ImageId depth = studio.recorder.create_image(depth_stencil_image());
    studio.commands.barrier(std::vector<evergine::TextureBarrier>{
        {color, RenderTarget}, {copied, CopyDst}, {depth, DepthWrite}});
    for (int turn = 0; turn < 2; ++turn) {
        studio.commands.begin_pass({.colors = {{color}}, .depth = {depth}}).end_pass();
        studio.commands.copy(studio.buffer(), copied);
    }
    studio.submit();
    studio.recorder.mark_output(color);
    studio.recorder.finish();
    EXPECT_THAT(clean_outputs(studio.sink.records), SizeIs(1));
}

TEST_F(Scenes, ANotedBreachAddsNothingToAReplay) {
    Studio<evergine::Recorder> studio;
    const ImageId texture = studio.image(2);
    using enum evergine::TextureState;
    studio.commands.barrier(evergine::TextureBarrier(texture, UnorderedAccess));
    studio.count(studio.buffer());
    studio.commands.barrier(evergine::TextureBarrier(texture, CopyDst, 0, 1));
    studio.paint(ImageSlice(texture).mip(1));
    EXPECT_THAT(studio.causes(), SizeIs(2));
    TraceReader reader(studio.sink.records);
    EXPECT_THAT(replay::replay(reader, {.validate = true}, {}).messages, IsEmpty());
}

TEST_F(Scenes, WithNoBarriersIndependentWorkSharesOneDerivedBarrier) {
    Studio<Recorder> studio;
    const BufferId counters[] = {studio.buffer(), studio.buffer()};
    for (int step = 0; step < 4; ++step) {
        studio.count(counters[step % 2]);
    }
    EXPECT_THAT(studio.calls(), SizeIs(1));
    EXPECT_THAT(studio.hazards(), IsEmpty());
}

TEST_F(Scenes, WithNoBarriersUploadsMipsAndQueuesAreSynchronized) {
    Studio<Recorder> studio;
    const ImageId texture = studio.image(3);
    studio.submit(QueueKind::Transfer);
    studio.commands.upload(texture, std::vector<std::uint32_t>(64, 0xff2080ff));
    const Fence uploaded = studio.submit();
    studio.commands.generate_mips(texture);
    studio.peek(texture);
    studio.submit(QueueKind::Graphics, {uploaded});
    studio.recorder.mark_output(ImageSlice(texture).mip(2));
    studio.recorder.finish();
    EXPECT_THAT(clean_outputs(studio.sink.records), SizeIs(1));
}

TEST_F(Scenes, TheManualsExampleWritesACleanTrace) {
    const TempFolder folder;
    ASSERT_EQ(
        platform::run_to_end({.command = {FIRST_TRACE_PROGRAM}, .folder = folder.path()}).status,
        0);
    EXPECT_THAT(clean_outputs(folder / "first.fbs"), SizeIs(1));
}

} // namespace barrier::studio::scenes_test
