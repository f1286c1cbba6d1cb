// How far a barrier inside a pass and a subpass dependency reach, and what may stand in a pass.
#include "tests/sync/optimized.h"

#include <functional>

namespace barrier::sync {
namespace {

TEST(CheckSubpass, ABarrierInAPassDoesNotReachThePassBefore) {
    const auto sample_earlier_target = [](bool between_passes) {
        Scenario frame;
        const Part first = frame.image("first", Layout::General);
        frame.render({{first}});
        if (between_passes) {
            frame.barrier(color_write, fragment_sample);
        }
        frame.begin_pass({{frame.image("second", Layout::General)}}, 0);
        frame.barrier_by_region(dependency(color_write, fragment_sample));
        frame.draw({samples(first)});
        frame.end_pass();
        return frame.records();
    };
    EXPECT_EQ(verdict(sample_earlier_target(false)), "read-after-write first");
    EXPECT_EQ(verdict(sample_earlier_target(true)), clean);
    EXPECT_EQ(Optimized(sample_earlier_target(true)).outline, "[d]|[|d]");
}

TEST(CheckSubpass, ABarrierInAPassDoesNotReachThePassAfter) {
    Scenario frame;
    const Part data = frame.buffer("data");
    frame.begin_pass({}, 0);
    frame.draw({writes(data)});
    frame.barrier_by_region(dependency(fragment_write, fragment_read));
    frame.end_pass();
    frame.render({}, {reads(data)});
    EXPECT_EQ(verdict(frame), "read-after-write data");
}

TEST(CheckSubpass, DrawsThatReadTheirOwnTargetNeedABarrierByRegion) {
    const auto feedback = [](bool with_barrier, DependencyFlags flags) {
        Scenario frame;
        const Part color = frame.image("color", Layout::General);
        frame.begin_pass({{color}}, 0, {color});
        frame.draw();
        if (with_barrier) {
            frame.add(
                Barrier{.dependencies = {dependency(color_write, fragment_input)}, .flags = flags});
        }
        frame.draw({loads_input(color)});
        frame.end_pass();
        return verdict(frame);
    };
    EXPECT_EQ(feedback(true, DependencyFlags::ByRegion), clean);
    EXPECT_EQ(feedback(false, {}), "read-after-write color");
    EXPECT_THAT(feedback(true, {}), testing::StartsWith("invalid-barrier"));
}

TEST(CheckSubpass, ByRegionOrdersOnlyTheSamePixel) {
    const auto second_pass = [](bool by_region, bool samples_it) {
        Scenario frame;
        const Part first = frame.image("first", Layout::General);
        const Dependency masks =
            dependency(color_write, fragment_sample | color_read | color_write);
        frame.render({{first}});
        by_region ? frame.barrier_by_region(masks) : frame.barrier({masks});
        samples_it ? frame.render({{frame.image("second", Layout::General)}}, {samples(first)})
                   : frame.render({{first, LoadOp::Load}});
        return verdict(frame);
    };
    EXPECT_EQ(second_pass(false, true), clean);
    EXPECT_EQ(second_pass(true, false), clean);
    EXPECT_EQ(second_pass(true, true), "warning: read-after-write first");
}

TEST(CheckSubpass, ADependencyByRegionDoesNotReplaceAFullBarrier) {
    Scenario frame;
    const Part first = frame.image("first", Layout::General);
    frame.render({{first}});
    frame.barrier(color_write, fragment_sample);
    Dependency entry = dependency(color_write, fragment_sample);
    entry.by_region = true;
    frame.subpass_dependency(entry, -1, 0);
    frame.begin_pass({{frame.image("second", Layout::General)}}, 0);
    frame.draw({samples(first)});
    frame.end_pass();
    EXPECT_EQ(Optimized(frame).outline, "[d]||[d]");
}

TEST(CheckSubpass, ADependencyFromOutsideDoesNotOrderAnEarlierSubpass) {
    const auto read_in_second = [](std::int32_t from) {
        Scenario frame;
        const Part data = frame.buffer("data");
        frame.begin_pass({}, 0);
        frame.draw({writes(data)});
        frame.end_pass();
        frame.subpass_dependency(dependency(fragment_write, fragment_read), from, 1);
        frame.begin_pass({}, 1);
        frame.draw({reads(data)});
        frame.end_pass();
        return verdict(frame);
    };
    EXPECT_EQ(read_in_second(0), clean);
    EXPECT_EQ(read_in_second(-1), "read-after-write data");
}

TEST(CheckSubpass, AStoreFollowsWhatAnEarlierSubpassWrote) {
    Scenario frame;
    const Part color = frame.image("color", Layout::General);
    frame.begin_pass({{color, LoadOp::DontCare, StoreOp::Continue}}, 0);
    frame.draw();
    frame.end_pass();
    frame.subpass_dependency(dependency(color_write, color_read), 0, 1);
    frame.begin_pass({{color, LoadOp::Continue}}, 1);
    frame.end_pass();
    EXPECT_EQ(verdict(frame), clean);
}

TEST(CheckSubpass, NothingMayStandBetweenASuspendedPassAndItsResumption) {
    const auto suspended = [](const std::function<void(Scenario&)>& between) {
        Scenario frame;
        const Part color = frame.image("color", Layout::ColorAttachment);
        frame.render({{color, LoadOp::Clear, StoreOp::Continue}});
        between(frame);
        frame.render({{color, LoadOp::Continue}});
        return hazards(frame);
    };
    const auto interrupted = testing::HasSubstr("interrupted-pass");
    EXPECT_EQ(suspended([](Scenario& frame) { frame.add(InsertLabel{"here"}); }), clean);
    EXPECT_THAT(suspended([](Scenario& frame) { frame.fill(frame.buffer("data")); }), interrupted);
    EXPECT_THAT(suspended([](Scenario& frame) { frame.barrier(everything, everything); }),
                interrupted);
    EXPECT_THAT(suspended([](Scenario& frame) { frame.submit(); }), interrupted);
}

TEST(CheckSubpass, AColorWriteFollowsAnEarlierDrawsReadOfThatInput) {
    Scenario frame;
    const Part color = frame.image("color", Layout::General);
    frame.begin_pass({{color}}, 0, {color});
    frame.draw({loads_input(color)});
    frame.draw();
    frame.end_pass();
    EXPECT_EQ(verdict(frame), clean);
}

TEST(CheckSubpass, ATransitionBetweenTwoIsVisibleOnlyThroughTheDependenciesIntoEach) {
    const auto third_reads = [](std::int32_t from, Scope to) {
        Scenario frame;
        const Part albedo = frame.image("albedo", Layout::ColorAttachment);
        frame.begin_pass({{albedo, LoadOp::Clear, StoreOp::Continue}}, 0);
        frame.draw();
        frame.end_pass();
        frame.barrier(
            {between_subpasses(dependency(color_write, fragment_input), 0, 1),
             between_subpasses(dependency(albedo, color_write, fragment_input,
                                          Layout::ColorAttachment, Layout::ShaderReadOnly),
                               0, 1)},
            BarrierOrigin::RenderPass);
        frame.begin_pass({}, 1, {albedo});
        frame.draw({loads_input(albedo)});
        frame.end_pass();
        frame.subpass_dependency(dependency(color_write, to), from, 2);
        frame.begin_pass({}, 2, {albedo});
        frame.draw({loads_input(albedo)});
        frame.end_pass();
        return verdict(frame);
    };
    EXPECT_EQ(third_reads(0, fragment_input), clean);
    EXPECT_EQ(third_reads(1, fragment_input), clean);
    EXPECT_EQ(third_reads(0, color_write), "read-after-write albedo");
}

TEST(CheckSubpass, ATransitionBetweenTwoMustBeVisibleToTheDrawsAfterIt) {
    const auto draw_after = [](Scope to) {
        Scenario frame;
        const Part color = frame.image("color", Layout::General);
        frame.begin_pass({{color, LoadOp::Clear, StoreOp::Continue}}, 0);
        frame.end_pass();
        frame.subpass_dependency(
            dependency(color, color_write, to, Layout::General, Layout::ColorAttachment), 0, 1);
        frame.begin_pass({{color.in(Layout::ColorAttachment), LoadOp::Continue}}, 1);
        frame.draw();
        frame.end_pass();
        return verdict(frame);
    };
    EXPECT_EQ(draw_after(color_write), clean);
    EXPECT_EQ(draw_after(only(Stage::ColorAttachmentOutput)), "write-after-write color");
}

} // namespace
} // namespace barrier::sync
