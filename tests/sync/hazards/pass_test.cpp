// Attachments, their loads, stores and resolves, and subpasses.
#include "tests/sync/verdicts.h"

namespace barrier::sync {
namespace {

TEST(CheckPass, TwoPassesOnOneAttachmentNeedABarrier) {
    const auto second_pass = [](LoadOp load, Scope to) {
        Scenario frame;
        const Part color = frame.image("color", Layout::ColorAttachment);
        frame.render({{color}});
        if (to != no_scope) {
            frame.barrier(color.in(Layout::ColorAttachment), color_write, to);
        }
        frame.render({{color, load}});
        return hazards(frame);
    };
    EXPECT_THAT(second_pass(LoadOp::Load, no_scope), testing::StartsWith("read-after-write color"));
    EXPECT_EQ(second_pass(LoadOp::Clear, no_scope), "write-after-write color");
    EXPECT_EQ(second_pass(LoadOp::DontCare, no_scope), "write-after-write color");
    EXPECT_EQ(second_pass(LoadOp::Load, color_write), "read-after-write color");
    EXPECT_EQ(second_pass(LoadOp::Load, color_read | color_write), clean);
    EXPECT_EQ(second_pass(LoadOp::Clear, color_write), clean);
}

TEST(CheckPass, DrawsOfOnePassKeepTheirOrderOnAttachmentsButNotInStorage) {
    const auto two_draws = [](bool storage) {
        Scenario frame;
        const Part data = frame.buffer("data");
        frame.begin_pass({{frame.image("color", Layout::ColorAttachment)},
                          {frame.image("depth", Layout::DepthStencilAttachment,
                                       {.format = Format::D32Sfloat})}});
        frame.draw({storage ? writes(data) : reads(data)});
        frame.draw({reads(data)});
        frame.end_pass();
        return hazards(frame);
    };
    EXPECT_EQ(two_draws(false), clean);
    EXPECT_EQ(two_draws(true), "read-after-write data");
}

TEST(CheckPass, AStoreWritesEvenAReadOnlyDepthAttachment) {
    const auto transition_after = [](StoreOp store, Scope from) {
        Scenario frame;
        const Part depth =
            frame.image("depth", Layout::DepthStencilReadOnly, {.format = Format::D32Sfloat});
        frame.render({{depth.in(Layout::DepthStencilReadOnly), LoadOp::Load, store}});
        frame.transition(depth, from, depth_read | depth_write, Layout::DepthStencilReadOnly,
                         Layout::DepthStencilAttachment);
        return hazards(frame);
    };
    EXPECT_EQ(transition_after(StoreOp::DontCare, only(fragment_tests)), "write-after-write depth");
    EXPECT_EQ(transition_after(StoreOp::Store, only(fragment_tests)), "write-after-write depth");
    EXPECT_EQ(transition_after(StoreOp::DontCare, depth_write), clean);
    EXPECT_EQ(transition_after(StoreOp::None, only(fragment_tests)), clean);
}

TEST(CheckPass, DepthIsLoadedEarlyAndStoredLate) {
    const auto reuse = [](Stage from, Stage to) {
        Scenario frame;
        const Part depth =
            frame.image("depth", Layout::DepthStencilAttachment, {.format = Format::D32Sfloat});
        frame.render({{depth}});
        frame.barrier({from, depth_write.access}, {to, depth_read.access | depth_write.access});
        frame.render({{depth}});
        return hazards(frame);
    };
    EXPECT_EQ(reuse(Stage::LateFragmentTests, Stage::EarlyFragmentTests), clean);
    EXPECT_EQ(reuse(Stage::EarlyFragmentTests, fragment_tests), "write-after-write depth");
    EXPECT_EQ(reuse(fragment_tests, Stage::LateFragmentTests), "write-after-write depth");
}

TEST(CheckPass, APassResolvesInTheColorOutputStage) {
    const auto sample_after = [](Scope from) {
        Scenario frame;
        const Part many = frame.image("many", Layout::Undefined, {.samples = 4});
        const Part resolved = frame.image("resolved", Layout::General);
        frame.transition(many, no_scope, color_write, Layout::Undefined, Layout::ColorAttachment);
        frame.render({{many, LoadOp::Clear, StoreOp::DontCare, resolved}});
        frame.barrier(from, compute_sample);
        frame.dispatch({samples(resolved)});
        return hazards(frame);
    };
    EXPECT_EQ(sample_after(color_write), clean);
    EXPECT_EQ(sample_after({Stage::Resolve, Access::TransferWrite}), "read-after-write resolved");
}

TEST(CheckPass, AResolveCommandNeedsItsOwnBarriersAndLayouts) {
    const auto resolve = [](bool with_barrier) {
        Scenario frame(Contract::Isolated);
        const Part many = frame.image("many", Layout::Undefined, {.samples = 4});
        const Part resolved = frame.image("resolved", Layout::ColorAttachment);
        frame.transition(many, no_scope, color_write, Layout::Undefined, Layout::ColorAttachment);
        frame.render({{many}});
        if (with_barrier) {
            frame.barrier({dependency(many, color_write, {Stage::Resolve, Access::TransferRead},
                                      Layout::ColorAttachment, Layout::ResolveSrc),
                           dependency(resolved, no_scope, {Stage::Resolve, Access::TransferWrite},
                                      Layout::ColorAttachment, Layout::ResolveDst)});
        }
        frame.resolve(many.in(Layout::ResolveSrc), resolved.in(Layout::ResolveDst));
        return hazards(frame);
    };
    EXPECT_EQ(resolve(false),
              "layout-mismatch many, layout-mismatch resolved, read-after-write many");
    EXPECT_EQ(resolve(true), clean);
}

TEST(CheckPass, AnInputAttachmentNeedsADependencyFromTheSubpassThatWroteIt) {
    const auto deferred = [](std::int32_t linked_from, Scope to) {
        Scenario frame;
        const Part albedo = frame.image("albedo", Layout::General);
        frame.begin_pass({{albedo, LoadOp::Clear, StoreOp::Continue}}, 0);
        frame.draw();
        frame.end_pass();
        frame.begin_pass({{frame.image("unrelated", Layout::General)}}, 1);
        frame.draw();
        frame.end_pass();
        frame.barrier({between_subpasses(dependency(color_write, to), linked_from, 2)},
                      BarrierOrigin::RenderPass);
        frame.begin_pass({{frame.image("lit", Layout::General)}}, 2, {albedo});
        frame.draw({loads_input(albedo)});
        frame.end_pass();
        return hazards(frame);
    };
    EXPECT_EQ(deferred(0, fragment_input), clean);
    EXPECT_EQ(deferred(0, fragment_sample), "read-after-write albedo");
    EXPECT_EQ(deferred(1, fragment_input), "read-after-write albedo");
}

TEST(CheckPass, SubpassesOnOneAttachmentAreUnorderedWithoutADependency) {
    const auto continued = [](bool linked) {
        Scenario frame;
        const Part color = frame.image("color", Layout::ColorAttachment);
        frame.begin_pass({{color, LoadOp::Clear, StoreOp::Continue}}, 0);
        frame.draw();
        frame.end_pass();
        if (linked) {
            frame.barrier({between_subpasses(dependency(color_write, color_write), 0, 1)},
                          BarrierOrigin::RenderPass);
        }
        frame.begin_pass({{color, LoadOp::Continue}}, 1);
        frame.draw();
        frame.end_pass();
        return hazards(frame);
    };
    EXPECT_EQ(continued(true), clean);
    EXPECT_EQ(continued(false), "write-after-write color");
}

TEST(CheckPass, AResumedPassKeepsTheOrderOfItsDraws) {
    Scenario frame;
    const Part color = frame.image("color", Layout::ColorAttachment);
    frame.render({{color, LoadOp::Clear, StoreOp::Continue}});
    frame.next_list();
    frame.render({{color, LoadOp::Continue}});
    EXPECT_EQ(hazards(frame), clean);
}

TEST(CheckPass, ARenderPassesDependenciesReachOnlyItsOwnSubpass) {
    const auto around = [](bool entering) {
        Scenario frame;
        const Part data = frame.buffer("data");
        const Part color = frame.image("color", Layout::ColorAttachment);
        const Dependency masks = dependency(fragment_write, fragment_read);
        frame.render({}, {writes(data)});
        if (entering) {
            frame.barrier({between_subpasses(masks, -1, 0)}, BarrierOrigin::RenderPass);
        }
        frame.begin_pass({{color}}, 0);
        frame.draw({entering ? reads(data) : ignores(data)});
        frame.end_pass();
        if (!entering) {
            frame.barrier({between_subpasses(masks, 0, -1)}, BarrierOrigin::RenderPass);
        }
        const Place outside = frame.render({}, {reads(data)});
        EXPECT_EQ(only_hazard(frame).later.place, outside);
    };
    around(true);
    around(false);
}

TEST(CheckPass, TheImplicitDependenciesOrderNothingOutsideThePass) {
    const auto frame_with = [](Scope entry_from, Scope exit_to) {
        Scenario frame;
        const Part color = frame.image("color", Layout::ShaderReadOnly);
        frame.dispatch({samples(color)});
        frame.barrier({between_subpasses(dependency(color, entry_from,
                                                    {Stage::AllCommands, color_write.access},
                                                    Layout::Undefined, Layout::ColorAttachment),
                                         -1, 0)},
                      BarrierOrigin::RenderPass);
        frame.begin_pass({{color}}, 0);
        frame.end_pass();
        frame.barrier(
            {between_subpasses(dependency(color, {Stage::AllCommands, color_write.access}, exit_to,
                                          Layout::ColorAttachment, Layout::ShaderReadOnly),
                               0, -1)},
            BarrierOrigin::RenderPass);
        frame.dispatch({samples(color)});
        return hazards(frame);
    };
    EXPECT_EQ(frame_with(only(Stage::ComputeShader), compute_sample), clean);
    EXPECT_EQ(frame_with(no_scope, compute_sample), "write-after-read color");
    EXPECT_EQ(frame_with(only(Stage::ComputeShader), no_scope), "read-after-write color");
}

TEST(CheckPass, ABarrierInAPassOrdersItsDrawsButMayNotChangeALayout) {
    const auto feedback = [](Layout after) {
        Scenario frame;
        const Part color = frame.image("color", Layout::General);
        frame.begin_pass({{color}}, 0, {color});
        frame.draw();
        frame.add(Barrier{.dependencies = {dependency(color, color_write, fragment_input,
                                                      Layout::General, after)},
                          .flags = DependencyFlags::ByRegion});
        frame.draw({loads_input(color)});
        frame.end_pass();
        return hazards(frame);
    };
    EXPECT_EQ(feedback(Layout::General), clean);
    EXPECT_THAT(feedback(Layout::ShaderReadOnly), testing::HasSubstr("invalid-barrier color"));
}

} // namespace
} // namespace barrier::sync
