// What an engine's backend calls besides passes, draws, dispatches and copies.
#include <cstring>

#include "capture/recorder/d3d12.h"
#include "capture/recorder/evergine.h"
#include "capture/recorder/litefx.h"
#include "tests/capture/recorder/studio.h"
#include "traces/shaders.h"

namespace barrier::studio::engine_calls_test {

template <class Op> std::vector<Op> all_in(const std::vector<Record>& records) {
    std::vector<Op> found;
    TraceReader reader(records);
    while (const Record* record = reader.next()) {
        if (const auto* submission = std::get_if<Submission>(record)) {
            for_each_command(reader.objects(), *submission, [&](const Command& command) {
                if (const auto* op = std::get_if<Op>(&command.op)) {
                    found.push_back(*op);
                }
            });
        }
    }
    return found;
}

template <class R> struct Engine : Studio<R> {
    PipelineId drawing() {
        return this->recorder.create_pipeline({.vertex = {scenes::shaders::fullscreen_vert}});
    }
    void cover(CommandBuffer& into) {
        into.use(drawing()).set_viewport({0, 0, 8, 8, 0, 1}).set_scissor({0, 0, 8, 8}).draw(3);
    }
};

struct EngineCalls : testing::Test, Engine<Recorder> {};

TEST_F(EngineCalls, ClearsAndDiscardsGetTheBarriersOfTheirUse) {
    const ImageId color = image();
    const ImageId depth = recorder.create_image(depth_stencil_image());
    const BufferId counts = buffer();
    commands.discard(color).clear(color, {1, 0, 0, 1}).clear_depth(depth, 1);
    peek(color);
    commands.clear_storage(color, {}, {1, 1, 2, 2}).clear_storage(counts, {});
    peek(color);
    count(counts);
    commands.fill(color, {});
    peek(color);
    expect_silent();
}

TEST(EngineClears, NeedTheStateOfATargetOrOfUnorderedAccess) {
    using enum evergine::TextureState;
    const auto hazards_in = [](evergine::TextureState state, bool as_storage) {
        Engine<evergine::Recorder> engine;
        const ImageId color = engine.image();
        engine.commands.barrier({color, state});
        as_storage ? engine.commands.clear_storage(color, {}) : engine.commands.clear(color, {});
        return engine.hazards();
    };
    EXPECT_THAT(hazards_in(RenderTarget, false), IsEmpty());
    EXPECT_THAT(hazards_in(UnorderedAccess, true), IsEmpty());
    EXPECT_THAT(hazards_in(CopyDst, false), testing::Contains(LayoutMismatch));
    EXPECT_THAT(hazards_in(RenderTarget, true), testing::Contains(LayoutMismatch));
}

TEST_F(EngineCalls, DrawsWithTargetsShareAPassUntilOtherWorkComes) {
    const ImageId color = image();
    commands.clear(color, {}).set_targets({color});
    cover(commands);
    cover(commands);
    peek(color);
    cover(commands);
    expect_silent();
    EXPECT_THAT(all_in<Draw>(sink.records), SizeIs(3));
    EXPECT_THAT(all_in<BeginPass>(sink.records).size(), testing::AnyOf(2, 3));
}

TEST_F(EngineCalls, APassGoesOnInTheNextCommandBuffer) {
    const PassDescription pass{.colors = {{image()}}};
    cover(commands.begin_pass(pass));
    commands.suspend_pass();
    EXPECT_THROW(recorder.submit(commands), BadInput);
    CommandBuffer rest = recorder.begin();
    cover(rest.resume_pass(pass));
    rest.end_pass();
    recorder.submit({&commands, &rest});
    EXPECT_THAT(causes_in(sink.records), IsEmpty());
    EXPECT_THAT(all_in<Draw>(sink.records), SizeIs(2));
}

TEST_F(EngineCalls, ASecondaryBufferDrawsIntoThePassThatExecutesIt) {
    CommandBuffer bundle = recorder.begin();
    bundle.inherit_pass().use(drawing()).draw(3);
    EXPECT_THROW(commands.execute(bundle), BadInput);
    commands.begin_pass({.colors = {{image()}}}).execute(bundle).execute(bundle).end_pass();
    expect_silent();
    EXPECT_THAT(all_in<Draw>(sink.records), SizeIs(2));
}

TEST_F(EngineCalls, QueriesNeedNoResetAndTheirCopyIsATransfer) {
    const QueryPoolId stamps =
        recorder.create_query_pool({.type = QueryType::Timestamp, .count = 2});
    const BufferId times = buffer();
    for (int frame = 0; frame < 2; ++frame) {
        commands.write_timestamp(stamps, 0).write_timestamp(stamps, 1);
        commands.copy_query_results(stamps, 0, 2, times);
        count(times);
    }
    EXPECT_THROW(commands.write_timestamp(stamps, 2), BadInput);
    expect_silent();
}

TEST_F(EngineCalls, ANullDescriptorTouchesNothing) {
    load(null_descriptor());
    run(paint_code, {null_descriptor()});
    expect_silent();
    EXPECT_THAT(all_in<Dispatch>(sink.records), SizeIs(2));
}

TEST(EngineTimelines, AWaitMayComeBeforeItsSignal) {
    const auto hazards_with = [](std::uint64_t awaited) {
        Engine<litefx::Recorder> engine;
        const BufferId data = engine.buffer();
        const SemaphoreId fence = engine.recorder.create_timeline();
        const QueueId compute = engine.recorder.queue(QueueKind::Compute);
        engine.recorder.wait(engine.recorder.queue(QueueKind::Graphics), fence, awaited);
        engine.count(data);
        engine.submit(QueueKind::Compute);
        engine.count(data);
        engine.submit();
        engine.recorder.signal(compute, fence, 1);
        return engine.hazards();
    };
    EXPECT_THAT(hazards_with(1), IsEmpty());
    EXPECT_THAT(hazards_with(0), Not(IsEmpty()));
}

TEST_F(EngineCalls, RegistersFindTheirBindingsThroughTheCompilersShifts) {
    const BufferId source = buffer();
    const BufferId target = result();
    commands
        .use(recorder.create_pipeline({.compute = {load_code}, .register_shifts = {{9, 0, 1, 9}}}))
        .bind(0, recorder.create_set({storage(target).in_register(0)}));
    EXPECT_THROW(commands.dispatch(1), BadInput);
    commands.bind(3, recorder.create_set({structured(source).in_register(0)})).dispatch(1);
    expect_silent();
}

TEST_F(EngineCalls, ErrorsCanGoToACallback) {
    std::vector<std::string> messages;
    recorder.on_error([&](const std::string& message) { messages.push_back(message); });
    commands.dispatch(1);
    EXPECT_EQ(recorder.create_image({}), ImageId::None);
    EXPECT_THAT(messages,
                ElementsAre(HasSubstr("engine_calls_test.cpp"), HasSubstr("engine_calls")));
    paint(image());
    expect_silent();
}

TEST(EngineForms, LiteFxsPointersAndSubresourcesCompileAsTheyStand) {
    using namespace litefx;
    Engine<litefx::Recorder> engine;
    auto& commandBuffer = engine.commands;
    const ImageId image = engine.image(2);
    auto barrier = commandBuffer->makeBarrier(PipelineStage::None, PipelineStage::Compute);
    barrier->transition(*image, ResourceAccess::None, ResourceAccess::ShaderReadWrite,
                        ImageLayout::Undefined, ImageLayout::ReadWrite);
    commandBuffer->barrier(*barrier);
    engine.paint(ImageSlice(image).mip(1));
    commandBuffer->barrier(
        engine.recorder.buildBarrier()
            .waitFor(PipelineStage::Compute)
            .toContinueWith(PipelineStage::Compute)
            .blockAccessTo(*image, ResourceAccess::ShaderRead)
            .subresource(1, 1)
            .transitionLayout(ImageLayout::ReadWrite, ImageLayout::ShaderResource)
            .whenFinishedWith(ResourceAccess::ShaderReadWrite));
    engine.peek(ImageSlice(image).mip(1));
    EXPECT_EQ(engine.calls().back().dependencies.at(0).range.first_mip, 1);
    EXPECT_THAT(engine.causes(), IsEmpty());
}

TEST(EngineForms, EverginesBatchInBracesIsOneCall) {
    using namespace evergine;
    Engine<evergine::Recorder> engine;
    engine.commands.barrier(
        {{engine.image(), TextureState::CopyDst}, {engine.image(), TextureState::RenderTarget}});
    const std::vector<barrier::Barrier> calls = engine.calls();
    ASSERT_THAT(calls, SizeIs(1));
    EXPECT_THAT(calls.front().dependencies, SizeIs(2));
}

} // namespace barrier::studio::engine_calls_test
