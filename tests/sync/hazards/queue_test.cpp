// Submissions, queues, semaphores, ownership and presentation, under both contracts.
#include "tests/sync/optimized.h"

namespace barrier::sync {
namespace {

using testing::HasSubstr;

struct Swapchain {
    explicit Swapchain(Scenario& frame)
        : image(frame.image("swapchain", Layout::Undefined, {.presentable = true})),
          acquired(frame.semaphore("acquired")), rendered(frame.semaphore("rendered")) {}

    Part image;
    SemaphoreId acquired;
    SemaphoreId rendered;
};

struct FrameChoices {
    Stage first_source = Stage::ColorAttachmentOutput;
    Layout last_layout = Layout::Present;
    Stage signal = Stage::AllCommands;
    bool present_waits = true;
};

QueuePoint draw_and_present(Scenario& frame, const Swapchain& chain,
                            const FrameChoices& choices = {}) {
    frame.record(Acquire{chain.image.image, chain.acquired});
    frame.transition(chain.image, only(choices.first_source), color_write, Layout::Undefined,
                     Layout::ColorAttachment);
    frame.render({{chain.image}});
    frame.transition(chain.image, color_write, no_scope, Layout::ColorAttachment,
                     choices.last_layout);
    const QueuePoint point =
        frame.submit({.waits = {{chain.acquired, 0, Stage::ColorAttachmentOutput}},
                      .signals = {{chain.rendered, 0, choices.signal}}});
    frame.record(Present{frame.main_queue(), chain.image.image,
                         std::vector<SemaphoreId>(choices.present_waits ? 1 : 0, chain.rendered)});
    return point;
}

std::string one_frame(const FrameChoices& choices) {
    Scenario frame;
    draw_and_present(frame, Swapchain(frame), choices);
    return hazards(frame);
}

TEST(CheckQueue, ASwapchainTransitionMustChainToTheAcquire) {
    EXPECT_EQ(one_frame({}), clean);
    EXPECT_EQ(one_frame({.first_source = Stage::TopOfPipe}), "write-after-read swapchain");
    EXPECT_EQ(one_frame({.first_source = Stage::FragmentShader}), "write-after-read swapchain");
}

TEST(CheckQueue, APresentNeedsItsLayoutAndASemaphoreThatReachesTheTransition) {
    EXPECT_EQ(one_frame({.last_layout = Layout::General}), "layout-mismatch swapchain");
    EXPECT_EQ(one_frame({.present_waits = false}), "read-after-write swapchain");
    EXPECT_EQ(one_frame({.signal = Stage::ColorAttachmentOutput}), "read-after-write swapchain");
}

TEST(CheckQueue, TheAcquiresFenceProtectsAsWellAsItsSemaphore) {
    const auto draw = [](bool waits) {
        Scenario frame;
        const Swapchain chain(frame);
        frame.record(Acquire{chain.image.image});
        if (waits) {
            frame.record(HostWait{.acquired = {chain.image.image}});
        }
        frame.transition(chain.image, no_scope, color_write, Layout::Undefined,
                         Layout::ColorAttachment);
        return hazards(frame);
    };
    EXPECT_EQ(draw(true), clean);
    EXPECT_EQ(draw(false), "write-after-read swapchain");
}

TEST(CheckQueue, APresentsSemaphoreIsFreeOnlyOnceItsImageIsAcquiredAgain) {
    const auto two_images = [](bool shares_semaphore) {
        Scenario frame;
        const Swapchain first(frame);
        Swapchain second(frame);
        second.rendered = shares_semaphore ? first.rendered : second.rendered;
        for (int round = 0; round < 3; ++round) {
            frame.host_wait(draw_and_present(frame, first));
            frame.host_wait(draw_and_present(frame, second));
        }
        return hazards(frame);
    };
    EXPECT_EQ(two_images(false), clean);
    EXPECT_EQ(two_images(true), "semaphore-reuse rendered");
}

TEST(CheckQueue, AnAcquiresSemaphoreIsFreeOnlyOnceItsWaitHasRun) {
    Scenario frame;
    const Swapchain first(frame);
    Swapchain second(frame);
    second.acquired = first.acquired;
    draw_and_present(frame, first);
    draw_and_present(frame, second);
    EXPECT_EQ(hazards(frame), "semaphore-reuse acquired");
}

TEST(CheckQueue, ABinarySemaphoreTakesOneSignalForEachWait) {
    Scenario frame;
    const SemaphoreId done = frame.semaphore("done");
    frame.submit({.signals = {{done}}});
    frame.submit({.signals = {{done}}});
    EXPECT_EQ(hazards(frame), "semaphore-reuse done");
}

TEST(CheckQueue, AWaitThatNothingSignalsIsADeadlock) {
    Scenario frame;
    const SemaphoreId progress = frame.timeline("progress");
    frame.submit({.signals = {{progress, 1}}});
    frame.submit({.waits = {{progress, 2}}});
    EXPECT_EQ(only_hazard(frame).kind, HazardKind::Deadlock);
}

TEST(CheckQueue, ATextureIsUpdatedOnlyAfterTheLastSubmissionHasSampledIt) {
    const auto update = [](Contract contract, Stage source, bool host_waits = false) {
        Scenario frame(contract);
        const Part texture = frame.image("texture", Layout::ShaderReadOnly);
        frame.render({}, {samples(texture)});
        const QueuePoint drawn = frame.submit();
        if (host_waits) {
            frame.host_wait(drawn);
        }
        const Part staging = frame.buffer("staging", {.host_visible = true});
        frame.transition(texture, only(source), transfer_write, Layout::ShaderReadOnly,
                         Layout::TransferDst);
        frame.copy(staging, texture);
        return hazards(frame);
    };
    EXPECT_EQ(update(Contract::Vulkan, Stage::Host), "write-after-read texture");
    EXPECT_EQ(update(Contract::Vulkan, Stage::FragmentShader), clean);
    EXPECT_EQ(update(Contract::Vulkan, Stage::None, true), clean);
    EXPECT_EQ(update(Contract::Isolated, Stage::None), clean);
}

TEST(CheckQueue, OnlyAnIsolatedSubmissionSeesTheOneBeforeIt) {
    const auto across = [](Contract contract, bool submits) {
        Scenario frame(contract);
        const Part data = frame.buffer("data");
        frame.fill(data);
        submits ? void(frame.submit()) : frame.next_list();
        frame.dispatch({reads(data)});
        return hazards(frame);
    };
    EXPECT_EQ(across(Contract::Vulkan, true), "read-after-write data");
    EXPECT_EQ(across(Contract::Isolated, true), clean);
    EXPECT_EQ(across(Contract::Isolated, false), "read-after-write data");
}

TEST(CheckQueue, AHazardThatRepeatsEveryFrameIsOneFinding) {
    Scenario frame;
    frame.dispatch({writes(frame.buffer("data"))});
    frame.submit();
    for (int again = 0; again < 5; ++again) {
        frame.submit_again();
    }
    EXPECT_EQ(only_hazard(frame).count, 5U);
}

TEST(CheckQueue, NamelessResourcesOfOneCauseAreAllNamedInItsFinding) {
    Scenario frame;
    const Part first = frame.buffer("");
    const Part second = frame.buffer("");
    frame.dispatch({writes(first), writes(second)});
    frame.dispatch({reads(first), reads(second)});
    EXPECT_THAT(only_hazard(frame).also_on,
                testing::ElementsAre("buffer " + std::to_string(raw(second.buffer))));
}

TEST(CheckQueue, ASemaphoreIsLimitedByItsStagesUnlessTheContractIsIsolated) {
    const auto hand_over = [](Contract contract, Stage signal, Stage wait) {
        Scenario frame(contract);
        const Part data = frame.buffer("data");
        const SemaphoreId done = frame.semaphore();
        frame.dispatch({writes(data)});
        frame.submit();
        frame.submit({.signals = {{done, 0, signal}}});
        frame.switch_to(frame.queue());
        frame.submit({.waits = {{done, 0, wait}}});
        frame.render({}, {reads(data)});
        return hazards(frame);
    };
    EXPECT_EQ(hand_over(Contract::Vulkan, Stage::ComputeShader, Stage::FragmentShader), clean);
    EXPECT_EQ(hand_over(Contract::Vulkan, Stage::BottomOfPipe, Stage::AllCommands), clean);
    EXPECT_EQ(hand_over(Contract::Vulkan, Stage::AllCommands, Stage::TopOfPipe),
              "read-after-write data");
    EXPECT_EQ(hand_over(Contract::Vulkan, Stage::ComputeShader, Stage::VertexShader), clean);
    EXPECT_EQ(hand_over(Contract::Vulkan, Stage::Copy, Stage::AllCommands),
              "read-after-write data");
    EXPECT_EQ(hand_over(Contract::Vulkan, Stage::AllCommands, Stage::ColorAttachmentOutput),
              "read-after-write data");
    EXPECT_EQ(hand_over(Contract::Isolated, Stage::Copy, Stage::ColorAttachmentOutput), clean);
}

TEST(CheckQueue, ASignalFollowsTheEarlierSignalsOfItsQueue) {
    Scenario frame;
    const Part data = frame.buffer("data");
    const SemaphoreId progress = frame.timeline();
    frame.fill(data);
    frame.submit({.signals = {{progress, 1, Stage::AllTransfer}}});
    frame.submit({.signals = {{progress, 2, Stage::FragmentShader}}});
    frame.switch_to(frame.queue());
    frame.dispatch({reads(data)});
    frame.submit({.waits = {{progress, 2}}});
    EXPECT_EQ(hazards(frame), clean);
}

TEST(CheckQueue, NoBarrierReachesAnotherQueue) {
    for (const Contract contract : {Contract::Vulkan, Contract::Isolated}) {
        Scenario frame(contract);
        const Part data = frame.buffer("data");
        frame.fill(data);
        frame.barrier(everything, everything);
        frame.switch_to(frame.queue());
        frame.barrier(everything, everything);
        frame.dispatch({reads(data)});
        EXPECT_EQ(hazards(frame), "read-after-write data");
    }
}

TEST(CheckQueue, ATimelineWaitCoversTheWorkUpToItsValueEvenIfItIsSubmittedFirst) {
    const auto wait_for = [](std::uint64_t value) {
        Scenario frame;
        const Part data = frame.buffer("data");
        const SemaphoreId progress = frame.timeline();
        frame.dispatch({reads(data)});
        frame.submit({.waits = {{progress, value}}});
        frame.switch_to(frame.queue());
        frame.submit({.signals = {{progress, 1}}});
        frame.fill(data);
        frame.submit({.signals = {{progress, 5}}});
        return hazards(frame);
    };
    EXPECT_EQ(wait_for(5), clean);
    EXPECT_EQ(wait_for(2), clean);
    EXPECT_THAT(wait_for(1), testing::AnyOf("read-after-write data", "write-after-read data"));
}

TEST(CheckQueue, AFenceAlsoCoversWhatItsSubmissionWaitedFor) {
    const auto upload = [](bool host_waits) {
        Scenario frame;
        const Part texture = frame.image("texture", Layout::Undefined);
        const SemaphoreId copied = frame.semaphore();
        const auto handover = [&](Scope from, Scope to) {
            return between_families(
                dependency(texture, from, to, Layout::TransferDst, Layout::ShaderReadOnly), 2, 1);
        };
        frame.switch_to(frame.queue(QueueKind::Transfer, 2));
        frame.transition(texture, no_scope, copy_write, Layout::Undefined, Layout::TransferDst);
        frame.copy(frame.buffer("staging"), texture);
        frame.barrier({handover(copy_write, no_scope)});
        frame.submit({.signals = {{copied}}});
        frame.switch_to(frame.queue());
        frame.barrier({handover(no_scope, {Stage::AllCommands, Access::MemoryRead})});
        const QueuePoint acquired = frame.submit({.waits = {{copied}}});
        if (host_waits) {
            frame.host_wait(acquired);
        }
        frame.switch_to(frame.main_queue());
        frame.render({}, {samples(texture)});
        return hazards(frame);
    };
    EXPECT_EQ(upload(true), clean);
    EXPECT_EQ(upload(false), "read-after-write texture");
}

TEST(CheckQueue, AFenceOnAnotherQueueDoesNotFlushAWriteThatTheSignalLeftOut) {
    const auto signal_at = [](Stage stage) {
        Scenario frame;
        const Part data = frame.buffer("data");
        const SemaphoreId done = frame.semaphore();
        frame.fill(data);
        frame.barrier(only(Stage::AllCommands), only(Stage::ComputeShader));
        frame.submit({.signals = {{.semaphore = done, .stages = stage}}});
        frame.switch_to(frame.queue());
        frame.host_wait(frame.submit({.waits = {{done}}}));
        frame.dispatch({reads(data)});
        return hazards(frame);
    };
    EXPECT_EQ(signal_at(Stage::AllCommands), clean);
    EXPECT_EQ(signal_at(Stage::ComputeShader), "read-after-write data");
}

struct Handover {
    Contract contract = Contract::Vulkan;
    bool concurrent = false;
    bool releases = true;
    bool acquires = true;
    bool semaphore = true;
    bool overwrites = false;
};

std::string hand_to_another_family(const Handover& how) {
    Scenario frame(how.contract);
    const Part data = frame.buffer("data", {.concurrent = how.concurrent});
    const SemaphoreId done = frame.semaphore();
    frame.fill(data);
    if (how.releases) {
        frame.barrier({between_families(dependency(data, transfer_write, no_scope), 1, 2)});
    }
    frame.submit({.signals = {{done}}});
    frame.switch_to(frame.queue(QueueKind::Compute, 2));
    if (how.acquires) {
        frame.barrier({between_families(dependency(data, no_scope, compute_read), 1, 2)});
    }
    how.overwrites ? frame.fill(data) : frame.dispatch({reads(data)});
    frame.submit({.waits = std::vector<SemaphoreOp>(how.semaphore ? 1 : 0, {done})});
    return hazards(frame);
}

TEST(CheckQueue, ExclusiveContentsCrossFamiliesByAReleaseASemaphoreAndAnAcquire) {
    EXPECT_EQ(hand_to_another_family({}), clean);
    EXPECT_EQ(hand_to_another_family({.releases = false, .acquires = false}),
              "queue-ownership data");
    EXPECT_THAT(hand_to_another_family({.releases = false}), HasSubstr("queue-ownership data"));
    EXPECT_THAT(hand_to_another_family({.acquires = false}), HasSubstr("queue-ownership data"));
    EXPECT_NE(hand_to_another_family({.semaphore = false}), clean);
}

TEST(CheckQueue, SharedUnwantedAndIsolatedContentsNeedNoOwnershipTransfer) {
    EXPECT_EQ(hand_to_another_family({.concurrent = true, .releases = false, .acquires = false}),
              clean);
    EXPECT_EQ(hand_to_another_family({.releases = false, .acquires = false, .overwrites = true}),
              clean);
    EXPECT_EQ(hand_to_another_family(
                  {.contract = Contract::Isolated, .releases = false, .acquires = false}),
              clean);
}

TEST(CheckQueue, OnlyAWaitAtAllCommandsIsSureToHoldBackAnAcquireOfOwnership) {
    const auto wait_at = [](Stage stages) {
        Scenario frame;
        const Part moved = frame.buffer("moved");
        const SemaphoreId released = frame.semaphore();
        frame.fill(moved);
        frame.barrier({between_families(dependency(moved, transfer_write, no_scope), 1, 2)});
        frame.submit({.signals = {{released}}});
        frame.switch_to(frame.queue(QueueKind::Transfer, 2));
        frame.barrier({between_families(dependency(moved, no_scope, copy_read), 1, 2)});
        frame.copy(moved, frame.unwritten_buffer("out"));
        frame.submit({.waits = {{released, 0, stages}}});
        return verdict(frame);
    };
    EXPECT_EQ(wait_at(Stage::AllCommands), clean);
    EXPECT_EQ(wait_at(Stage::Copy), "warning: queue-ownership moved");
}

TEST(CheckQueue, ASignalAtTheBottomOfThePipeIsAWarningAndReplacesNoBarrier) {
    const auto hand_over = [](Stage signal, bool with_barrier) {
        Scenario frame;
        const Part data = frame.buffer("data");
        const SemaphoreId done = frame.timeline();
        frame.fill(data);
        frame.submit({.signals = {{done, 1, signal}}});
        if (with_barrier) {
            frame.barrier(transfer_write, compute_read);
        }
        frame.dispatch({reads(data)});
        frame.submit({.waits = {{done, 1}}});
        return frame.records();
    };
    EXPECT_EQ(verdict(hand_over(Stage::AllCommands, false)), clean);
    EXPECT_EQ(verdict(hand_over(Stage::BottomOfPipe, false)), "warning: read-after-write data");
    EXPECT_EQ(Optimized(hand_over(Stage::AllCommands, true)).outline, "T ; D");
    EXPECT_EQ(Optimized(hand_over(Stage::BottomOfPipe, true)).outline, "T ; |D");
}

} // namespace
} // namespace barrier::sync
