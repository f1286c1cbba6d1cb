// Barriers that Vulkan requires although they seem idle, and the forms that it demands of new ones.
#include "tests/sync/optimized.h"

namespace barrier::sync {
namespace {

TEST(OptimizeKeeps, TheOrderOfALinearBlitAndTheTexelsBesideItsBox) {
    const auto outline = [](Filter filter) {
        Scenario frame;
        const Image shape{.format = Format::R8G8B8A8Unorm};
        const Part source = frame.image("source", Layout::General, shape);
        frame.copy(frame.buffer("in"), source);
        BufferImageCopy& right_half = frame.last<CopyBufferToImage>().regions[0];
        right_half.offset.x = 4;
        right_half.extent.width = 4;
        frame.barrier(everything, everything);
        frame.blit(source, frame.image("stretched", Layout::General, shape));
        frame.last<BlitImage>().regions[0].src_to.x = 4;
        frame.last<BlitImage>().filter = filter;
        return Optimized(frame).outline;
    };
    EXPECT_EQ(outline(Filter::Nearest), "TT");
    EXPECT_EQ(outline(Filter::Linear), "T|T");
}

TEST(OptimizeKeeps, AReleaseToAnExternalUserWhateverTheSharingMode) {
    for (const bool concurrent : {false, true}) {
        Scenario frame;
        const Part buffer = frame.buffer("buffer", {.concurrent = concurrent});
        const Part image = frame.image("image", Layout::General, {.concurrent = concurrent});
        frame.fill(buffer);
        frame.clear(image);
        for (const Part& part : {buffer, image}) {
            frame.barrier({between_families(dependency(part, clear_write, no_scope),
                                            concurrent ? 0 : 1, external_family)});
        }
        const Optimized optimized(frame);
        ASSERT_EQ(optimized.outline, "TT||");
        EXPECT_EQ(optimized.barriers[0][0].dst_family, external_family);
        EXPECT_EQ(optimized.barriers[1][0].dst_family, external_family);
    }
}

TEST(OptimizeKeeps, TheVisibilityThatAWaitAtTheTopOfThePipeDoesNotGive) {
    const auto outline = [](Stage wait) {
        Scenario frame;
        const Part data = frame.buffer("data");
        const SemaphoreId done = frame.semaphore();
        frame.fill(data);
        frame.submit({.signals = {{done}}});
        frame.barrier(clear_write, index_read);
        frame.render({}, {indices(data)});
        frame.submit({.waits = {{done, 0, wait}}});
        return Optimized(frame).outline;
    };
    EXPECT_EQ(outline(Stage::AllCommands), "T ; [d]");
    EXPECT_EQ(outline(Stage::TopOfPipe), "T ; |[d]");
}

TEST(OptimizeKeeps, TheSourceOfADiscardThatWaitsForTheLastReaders) {
    Scenario frame;
    const Part image = frame.image("image", Layout::ShaderReadOnly);
    frame.dispatch({samples(image)});
    frame.transition(image, everything, everything, Layout::Undefined, Layout::TransferDst);
    frame.clear(image);
    const Optimized optimized(frame);
    EXPECT_EQ(optimized.outline, "D|T");
    EXPECT_TRUE(optimized.has(only(Stage::ComputeShader), clear_write));
}

TEST(OptimizeKeeps, EveryReaderOnBothSidesOfAWrite) {
    Scenario frame;
    const Part data = frame.buffer("data");
    for (int round = 0; round < 2; ++round) {
        frame.dispatch({uniform(data)});
        frame.render({}, {reads(data)});
        if (round == 0) {
            frame.barrier(everything, everything);
            frame.fill(data);
            frame.barrier(everything, everything);
        }
    }
    const Optimized optimized(frame);
    for (const Scope reader : {compute_uniform, fragment_read}) {
        EXPECT_TRUE(optimized.has(only(reader.stages), only(Stage::Clear)));
        EXPECT_TRUE(optimized.has(clear_write, reader));
    }
}

TEST(OptimizeKeeps, TheWholeRangeOfATransitionOfWhichLittleIsUsed) {
    Scenario frame;
    const Part image = frame.image("image", Layout::TransferDst, {.mips = 3});
    frame.clear(image);
    frame.transition(image, everything, everything, Layout::TransferDst, Layout::ShaderReadOnly);
    frame.dispatch({samples(image.mip(1))});
    const Optimized optimized(frame);
    std::uint32_t mips = 0;
    for (const Dependency& dependency : optimized.barriers.at(0)) {
        mips += dependency.new_layout == Layout::ShaderReadOnly ? dependency.range.mips : 0;
    }
    EXPECT_EQ(mips, 3U);
}

TEST(OptimizeKeeps, EachBarrierInItsOwnSubmission) {
    Scenario frame;
    const Part first = frame.buffer("first");
    const Part second = frame.buffer("second");
    frame.fill(first);
    frame.fill(second);
    frame.barrier(first, transfer_write, compute_read);
    frame.dispatch({reads(first)});
    frame.submit();
    frame.barrier(second, transfer_write, fragment_read);
    frame.render({}, {reads(second)});
    EXPECT_EQ(Optimized(frame).outline, "TT|D ; |[d]");
}

TEST(OptimizeWrites, AChainOfTwoCallsAsOneThatStandsAlone) {
    Scenario frame;
    const Part data = frame.buffer("data");
    frame.dispatch({writes(data)});
    frame.barrier(compute_write, only(Stage::Copy));
    frame.barrier(only(Stage::Copy), fragment_read);
    frame.render({}, {reads(data)});
    const Optimized optimized(frame);
    EXPECT_EQ(optimized.outline, "D|[d]");
    EXPECT_TRUE(optimized.has(compute_write, fragment_read));
}

TEST(OptimizeKeeps, AD3d12BarrierBetweenShadersThatWriteSeparatePartsOfABuffer) {
    const auto outline = [](Dialect dialect) {
        Scenario frame(Contract::Isolated);
        const Part data = frame.buffer("data");
        frame.dispatch({writes(data.at(0, 256))});
        frame.add(Barrier{.dependencies = {dependency(data, compute_write, compute_write)},
                          .dialect = dialect});
        frame.dispatch({writes(data.at(512, 256))});
        return Optimized(frame).outline;
    };
    EXPECT_EQ(outline(Dialect::D3d12Enhanced), "D|D");
    EXPECT_EQ(outline(Dialect::Explicit), "DD");
}

/// The aspects of each call that changes a layout.
std::vector<Aspect> transitioned(const Optimized& optimized) {
    std::vector<Aspect> calls;
    for (const std::vector<Dependency>& call : optimized.barriers) {
        for (const Dependency& dependency : call) {
            if (dependency.image != ImageId::None) {
                calls.push_back(dependency.range.aspects);
            }
        }
    }
    return calls;
}

TEST(OptimizeWrites, PlanesAndDepthWithStencilInOneTransition) {
    const auto expect_together = [](Format format, Aspect first, Aspect second) {
        Scenario frame;
        const Part image = frame.image("image", Layout::Undefined, {.format = format});
        const Part later = frame.buffer("later");
        frame.transition(image, everything, everything, Layout::Undefined, Layout::TransferDst);
        frame.copy(frame.buffer("in"), image.aspect(first));
        frame.fill(later);
        frame.barrier(everything, everything);
        frame.copy(later, image.aspect(second));
        frame.transition(image, everything, everything, Layout::TransferDst, Layout::TransferSrc);
        frame.copy(image.aspect(first), frame.buffer("out"));
        EXPECT_THAT(transitioned(Optimized(frame)),
                    testing::ElementsAre(image.range.aspects, image.range.aspects));
    };
    expect_together(Format::G8B8R83PLANE444Unorm, Aspect::Plane0, Aspect::Plane1);
    expect_together(Format::D32SfloatS8Uint, Aspect::Depth, Aspect::Stencil);
}

// The Khronos layer takes a fill for a copy.
TEST(OptimizeWrites, BothNamesOfAFillsStage) {
    Scenario frame;
    const Part data = frame.buffer("data");
    frame.fill(data);
    frame.barrier(everything, everything);
    frame.dispatch({reads(data)});
    EXPECT_TRUE(Optimized(frame).has(clear_write | copy_write, compute_read));
}

// Between submissions, the Khronos layer holds a write against the last write and not the reads.
TEST(OptimizeWrites, TheAccessOfAWriteAfterAReadIfTheWriteBeforeWasInAnEarlierSubmission) {
    const auto last_destination = [](bool submit_between) {
        Scenario frame;
        const Part data = frame.buffer("data");
        frame.dispatch({writes(data)});
        if (submit_between) {
            frame.submit();
        }
        frame.barrier(everything, everything);
        frame.copy(data, frame.buffer("out"));
        frame.barrier(everything, everything);
        frame.dispatch({writes(data)});
        return destination_of(Optimized(frame).barriers.back().back());
    };
    EXPECT_EQ(last_destination(false), only(Stage::ComputeShader));
    EXPECT_EQ(last_destination(true), compute_write);
}

TEST(OptimizeWrites, ThatAccessAlsoWhereASemaphoreOrdersTheRead) {
    Scenario frame;
    const Part data = frame.buffer("data");
    const SemaphoreId read = frame.semaphore();
    frame.fill(data);
    frame.submit();
    frame.barrier(everything, everything);
    frame.dispatch({reads(data)});
    frame.submit({.signals = {{read, 0, Stage::ComputeShader}}});
    frame.render({}, {writes(data)});
    frame.submit({.waits = {{read, 0, Stage::TopOfPipe}}});
    const Optimized optimized(frame);
    EXPECT_EQ(optimized.outline, "T ; |D ; [d]");
    EXPECT_TRUE(optimized.has(clear_write, fragment_write));
}

// With multiview, the Khronos layer doesn't see the load between the barrier and the draw.
TEST(OptimizeWrites, TheReadOfAnInputBesideItsLoadInAMultiviewPass) {
    const auto names_the_read = [](std::uint32_t view_mask) {
        Scenario frame;
        const Part color = frame.image("color", Layout::General);
        frame.clear(color);
        frame.barrier(everything, everything);
        frame.begin_pass({{color}}, 0, {color});
        frame.last<BeginPass>().view_mask = view_mask;
        frame.draw({loads_input(color)});
        frame.end_pass();
        return Optimized(frame).has(clear_write, fragment_input);
    };
    EXPECT_FALSE(names_the_read(0));
    EXPECT_TRUE(names_the_read(1));
}

TEST(OptimizeWrites, TheWriteOfAMultiviewDrawAfterAWriteOfAnEarlierSubmission) {
    const auto outline = [](std::uint32_t view_mask) {
        Scenario frame;
        const Part color = frame.image("color", Layout::General);
        frame.clear(color);
        frame.submit();
        frame.barrier(everything, everything);
        frame.subpass_dependency(dependency(clear_write, color_read), -1, 0);
        frame.begin_pass({{color, LoadOp::Load}}, 0);
        frame.last<BeginPass>().view_mask = view_mask;
        frame.draw();
        frame.end_pass();
        return Optimized(frame).outline;
    };
    EXPECT_EQ(outline(0), "T ; |[d]");
    EXPECT_EQ(outline(1), "T ; ||[d]");
}

TEST(Optimize, TheBarriersAroundAnEventAreOptimizedLikeAnyOthers) {
    Scenario frame;
    const Part data = frame.buffer("data");
    const EventId filled = frame.event();
    frame.fill(data);
    frame.set_event(filled, dependency(clear_write, compute_read));
    frame.barrier(everything, everything);
    frame.wait_event(filled, dependency(clear_write, compute_read));
    frame.dispatch({reads(data), writes(frame.buffer("result"))});
    const Optimized after(frame);
    EXPECT_EQ(after.result.pinned, 0U);
    EXPECT_EQ(hazards(after.records), clean);
}

void add_chains(Scenario& frame, int count) {
    for (int chain = 0; chain < count; ++chain) {
        const Part data = frame.buffer("data");
        frame.dispatch({updates(data)});
        frame.barrier(everything, everything);
        frame.dispatch({updates(data)});
    }
}

TEST(Reorder, WorkSharesBarriersOnEachSideOfAHazardWhichStays) {
    Scenario frame;
    const Part raced = frame.buffer("raced");
    add_chains(frame, 3);
    frame.fill(raced);
    frame.fill(raced);
    add_chains(frame, 3);
    const Optimized after(frame, {.reorder = true});
    EXPECT_EQ(after.outline, "DDD|DDDTTDDD|DDD");
    EXPECT_EQ(after.result.hazards, 1U);
}

TEST(Reorder, WorkSharesBarriersBetweenAnEventAndItsWait) {
    Scenario frame;
    const Part data = frame.buffer("awaited");
    const EventId event = frame.event();
    frame.dispatch({writes(data)});
    frame.set_event(event, dependency(compute_write, compute_read));
    add_chains(frame, 4);
    frame.wait_event(event, dependency(compute_write, compute_read));
    frame.dispatch({reads(data)});
    const Optimized after(frame, {.reorder = true});
    EXPECT_EQ(after.outline, "DTDDDD|DDDDTD");
    EXPECT_EQ(hazards(after.records), clean);
}

TEST(Reorder, WorkSharesBarriersOnEachSideOfATimestampAndNeverCrossesIt) {
    Scenario frame;
    const QueryPoolId pool = frame.query_pool(QueryType::Timestamp, 1);
    frame.add(ResetQueries{pool, 0, 1});
    add_chains(frame, 2);
    frame.add(WriteTimestamp{.pool = pool});
    add_chains(frame, 2);
    EXPECT_EQ(Optimized(frame, {.reorder = true}).outline, "TDD|DDTDD|DD");
}

// The Khronos layer takes such a draw for a write.
TEST(OptimizeKeeps, TheOrderOfADrawThatMasksEveryChannel) {
    Scenario frame;
    const Part target = frame.image("target", Layout::TransferDst);
    frame.clear(target);
    frame.transition(target, clear_write, color_write, Layout::TransferDst,
                     Layout::ColorAttachment);
    frame.begin_pass({{target, LoadOp::None, StoreOp::None}});
    frame.draw();
    frame.last<Draw>().state = frame.share(RenderState{.blends = {{.write_mask = {}}}});
    frame.end_pass();
    EXPECT_TRUE(Optimized(frame).has(clear_write, color_write));
}

// The Khronos layer follows an event within one submission only.
TEST(OptimizeKeeps, ABarrierBesideAnEventThatSpansSubmissions) {
    Scenario frame;
    const Part data = frame.buffer("data");
    const EventId filled = frame.event();
    frame.fill(data);
    frame.set_event(filled, dependency(clear_write, compute_read));
    frame.submit();
    frame.barrier(everything, everything);
    frame.submit();
    frame.wait_event(filled, dependency(clear_write, compute_read));
    frame.dispatch({reads(data)});
    EXPECT_TRUE(Optimized(frame).has(clear_write, compute_read));
}

TEST(OptimizeKeeps, Direct3DsBarrierBetweenSeparateWritesToASimultaneousAccessTexture) {
    const auto outline = [](Layout layout) {
        Scenario frame(Contract::Isolated);
        const Part atlas =
            frame.image("atlas", layout, {.format = Format::R8G8B8A8Unorm}).in(layout);
        for (const std::int32_t x : {0, 4}) {
            frame.barrier(atlas, copy_write, copy_write);
            frame.last<Barrier>().dialect = Dialect::D3d12Enhanced;
            frame.copy(frame.buffer("in"), atlas);
            frame.last<CopyBufferToImage>().regions[0].offset.x = x;
            frame.last<CopyBufferToImage>().regions[0].extent.width = 4;
        }
        return Optimized(frame).outline;
    };
    EXPECT_EQ(outline(Layout::TransferDst), "TT");
    EXPECT_EQ(outline(Layout::General), "T|T");
}

TEST(OptimizeFix, TransitionsAResolveTargetBeforeItsPass) {
    Scenario frame;
    frame.render({{frame.image("many", Layout::Undefined, {.samples = 4}), LoadOp::Clear,
                   StoreOp::DontCare, frame.image("resolved", Layout::Undefined)}});
    const Optimized fixed(frame, {.fix = true});
    EXPECT_EQ(fixed.outline, "|[d]");
    EXPECT_EQ(verdict(fixed.records), clean);
}

TEST(OptimizeFix, MendsTheTransitionInAWaitForAnEvent) {
    Scenario frame;
    const Part picture = frame.image("picture", Layout::General);
    const EventId cleared = frame.event();
    const Dependency masks = dependency(picture, only(Stage::Clear), only(Stage::Clear),
                                        Layout::General, Layout::TransferDst);
    frame.clear(picture);
    frame.set_event(cleared, masks);
    frame.wait_event(cleared, masks);
    EXPECT_EQ(verdict(frame), "write-after-write picture");
    EXPECT_EQ(verdict(Optimized(frame, {.fix = true}).records), clean);
}

} // namespace
} // namespace barrier::sync
