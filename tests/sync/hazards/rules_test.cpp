// Rules on barriers and events themselves, and on what a layout permits.
#include "tests/sync/verdicts.h"

namespace barrier::sync {
namespace {

TEST(CheckRules, AResetMustFollowTheWaitForItsEvent) {
    const auto reset_at = [](Stage stages) {
        Scenario frame;
        const EventId ready = frame.event("ready");
        const Dependency masks = dependency(transfer_write, compute_read);
        frame.set_event(ready, masks);
        frame.wait_event(ready, masks);
        frame.add(ResetEvent{ready, stages});
        return hazards(frame);
    };
    EXPECT_EQ(reset_at(Stage::ComputeShader), clean);
    EXPECT_EQ(reset_at(Stage::AllCommands), clean);
    EXPECT_EQ(reset_at(Stage::AllTransfer), "write-after-read ready");
}

TEST(CheckRules, ASetMustFollowTheResetOfItsEvent) {
    const auto set_again = [](bool with_barrier) {
        Scenario frame;
        const EventId ready = frame.event("ready");
        frame.set_event(ready, dependency(transfer_write, compute_read));
        frame.barrier(everything, everything);
        frame.add(ResetEvent{ready, Stage::ComputeShader});
        if (with_barrier) {
            frame.barrier(only(Stage::ComputeShader), only(Stage::AllTransfer));
        }
        frame.set_event(ready, dependency(transfer_write, compute_read));
        return hazards(frame);
    };
    EXPECT_EQ(set_again(true), clean);
    EXPECT_EQ(set_again(false), "write-after-write ready");
}

TEST(CheckRules, AnEventThatTheHostHasSeenFinishCanBeUsedAgain) {
    Scenario frame;
    const EventId ready = frame.event("ready");
    const Dependency masks = dependency(transfer_write, compute_read);
    frame.set_event(ready, masks);
    frame.wait_event(ready, masks);
    frame.wait_idle();
    frame.add(ResetEvent{ready, Stage::AllTransfer});
    EXPECT_EQ(hazards(frame), clean);
}

TEST(CheckRules, ALayoutMustPermitTheAccessThatIsMadeInIt) {
    Scenario frame;
    const Part texture = frame.image("texture", Layout::ShaderReadOnly);
    frame.copy(texture.in(Layout::ShaderReadOnly), frame.buffer("copy"));
    const Hazard hazard = only_hazard(frame);
    EXPECT_EQ(hazard.kind, HazardKind::LayoutMismatch);
    EXPECT_THAT(hazard.cause, testing::HasSubstr("doesn't permit"));
}

TEST(CheckRules, ABarrierMayNameOnlyTheStagesOfItsQueue) {
    Scenario frame;
    frame.switch_to(frame.queue(QueueKind::Compute, 2));
    frame.barrier(compute_write, fragment_sample);
    EXPECT_THAT(only_hazard(frame).cause, testing::HasSubstr("doesn't have the stage Fragment"));
}

TEST(CheckRules, InAPassABarrierFromFragmentsMayNotGoBackToVertices) {
    Scenario frame;
    frame.begin_pass({});
    frame.barrier(fragment_write, vertex_read);
    frame.end_pass();
    EXPECT_EQ(only_hazard(frame).kind, HazardKind::InvalidBarrier);
}

TEST(CheckRules, ASetMayNotOvertakeTheResetOfAnEventThatWasClear) {
    const auto reset_then_set = [](bool ordered) {
        Scenario frame;
        const EventId ready = frame.event("ready");
        frame.add(ResetEvent{ready, Stage::FragmentShader});
        if (ordered) {
            frame.barrier(everything, everything);
        }
        frame.set_event(ready, dependency(transfer_write, copy_read));
        frame.wait_event(ready, dependency(transfer_write, copy_read));
        return frame.records();
    };
    EXPECT_EQ(verdict(reset_then_set(true)), clean);
    EXPECT_EQ(verdict(reset_then_set(false)), "write-after-write ready");
}

TEST(CheckRules, AnEventDoesNotReachAnotherQueue) {
    Scenario frame;
    const Part data = frame.buffer("data");
    const EventId ready = frame.event("ready");
    frame.fill(data);
    frame.set_event(ready, dependency(transfer_write, compute_read));
    frame.switch_to(frame.queue());
    frame.wait_event(ready, dependency(transfer_write, compute_read));
    frame.dispatch({reads(data)});
    EXPECT_THAT(hazards(frame), testing::AllOf(testing::HasSubstr("invalid-barrier ready"),
                                               testing::HasSubstr("read-after-write data")));
}

TEST(CheckRules, NoImageCanGoIntoTheUndefinedLayout) {
    Scenario frame;
    frame.transition(frame.image("image", Layout::General), everything, everything, Layout::General,
                     Layout::Undefined);
    EXPECT_EQ(hazards(frame), "invalid-barrier image");
}

} // namespace
} // namespace barrier::sync
