#include "tests/replay/run/script.h"

namespace barrier::replay {
namespace {

class Synchronization : public Validated {
protected:
    explicit Synchronization(Contract contract = Contract::Vulkan) : script({contract}) {}

    void expect_clean_copy() {
        script.output(target, 1);
        EXPECT_THAT(script.replay_cleanly().words(), ElementsAre(7));
    }

    void expect_hazard() {
        EXPECT_THAT(script.replay().complaints(), ElementsAre(HasSubstr("READ-AFTER-WRITE")));
    }

    /// Acquires, clears and presents an image as a careful program does.
    void show(ImageId image, ClearValue color) {
        const SemaphoreId acquired = script.trace.define(Semaphore{});
        const SemaphoreId drawn = script.trace.define(Semaphore{});
        Dependency enter{.src_stages = Stage::Clear,
                         .dst_stages = Stage::Clear,
                         .dst_access = Access::TransferWrite,
                         .image = image,
                         .range = first_color,
                         .new_layout = Layout::TransferDst};
        Dependency leave{.src_stages = Stage::Clear,
                         .src_access = Access::TransferWrite,
                         .image = image,
                         .range = first_color,
                         .old_layout = Layout::TransferDst,
                         .new_layout = Layout::Present};
        script.trace.write(Acquire{image, acquired});
        script.run({Barrier{{enter}}, ClearImage{image, Layout::TransferDst, color, {first_color}},
                    Barrier{{leave}}},
                   {.waits = {{acquired, 0, Stage::Clear}}, .signals = {{drawn}}});
        script.trace.write(Present{script.queue, image, {drawn}});
    }

    Script script;
    const BufferId source = script.buffer(1, "source");
    const BufferId target = script.buffer(1);
    const FillBuffer write{source, {0, 4}, 7};
    const CopyBuffer read{source, target, {{0, 0, 4}}};
    const QueueId other = script.trace.define(Queue{.kind = QueueKind::Compute, .family = 2});
    const SemaphoreId timeline = script.trace.define(Semaphore{.timeline = true});
    const EventId event = script.trace.define(Event{.name = "ready"});
};

class Isolated : public Synchronization {
protected:
    Isolated() : Synchronization(Contract::Isolated) {}
};

TEST_F(Synchronization, AHazardWithinASubmissionIsReportedWithTheBuffersName) {
    script.run({write, read});
    const std::vector<backends::ValidationMessage> messages = script.replay().messages;
    ASSERT_EQ(messages.size(), 1U);
    EXPECT_EQ(messages[0].id, "SYNC-HAZARD-READ-AFTER-WRITE");
    EXPECT_THAT(messages[0].text, HasSubstr("source"));
}

TEST_F(Synchronization, TheReplaysOwnTransfersHideNoHazardAcrossSubmissions) {
    const BufferId finished = script.buffer_of({1});
    const ImageId image = script.image();
    script.run({write});
    script.trace.write(HostImageWrite{image, color_layer, {}, {1, 1, 1}, script.blob({red})});
    script.trace.write(Output{.image = image, .layers = color_layer});
    script.trace.write(Output{.buffer = finished, .ranges = {{0, 4}}});
    script.trace.retire(finished);
    script.trace.write(Present{script.queue, script.image({.initial_layout = Layout::Present})});
    script.run({read});
    expect_hazard();
}

TEST_F(Synchronization, ABarrierOverNothingProtectsNothing) {
    Dependency empty = transfer_to_transfer;
    empty.buffer = source;
    script.run({write, Barrier{{empty}}, read});
    expect_hazard();
}

TEST_F(Synchronization, AHostWaitOrdersSubmissions) {
    script.run({write}, {.signals = {{timeline, 5}}});
    script.trace.write(HostWait{.semaphores = {{timeline, 3}}});
    script.run({read});
    expect_clean_copy();
}

TEST_F(Synchronization, AWaitThatIsSubmittedBeforeItsSignalOrdersTwoQueues) {
    script.run({read}, {.queue = other, .waits = {{timeline, 1}}});
    script.run({write}, {.signals = {{timeline, 1}}});
    expect_clean_copy();
}

TEST_F(Synchronization, OneTimelineValueServesSeveralWaits) {
    script.run({write}, {.signals = {{timeline, 1}}});
    script.run({}, {.waits = {{timeline, 1, Stage::ComputeShader}}});
    script.run({read}, {.queue = other, .waits = {{timeline, 1, Stage::Copy}}});
    expect_clean_copy();
}

TEST_F(Synchronization, AWaitForAnEarlierValueDoesNotCoverLaterWork) {
    script.run({}, {.signals = {{timeline, 1}}});
    script.run({write}, {.signals = {{timeline, 2}}});
    script.run({read}, {.waits = {{timeline, 1}}});
    expect_hazard();
}

TEST_F(Synchronization, AHostSignalReleasesWorkAfterTheHostsWrite) {
    script.run({read}, {.waits = {{timeline, 1}}});
    script.trace.write(HostWrite{source, {{0, 4}}, script.blob({7})});
    script.trace.write(HostSignal{timeline, 1});
    expect_clean_copy();
}

TEST_F(Synchronization, AnOwnershipTransferMakesItsTransitionOnce) {
    const ImageId image = script.image({.initial_layout = Layout::TransferDst});
    Barrier handover = transition(image, Layout::TransferDst, Layout::TransferSrc);
    handover.dependencies[0].src_family = 2;
    handover.dependencies[0].dst_family = 1;
    script.run({ClearImage{image, Layout::TransferDst, clear_red, {first_color}}, handover},
               {.queue = other, .signals = {{timeline, 1}}});
    script.run({handover,
                CopyImageToBuffer{
                    image, Layout::TransferSrc, target, {{0, 0, 0, color_layer, {}, {1, 1, 1}}}}},
               {.waits = {{timeline, 1}}});
    script.output(target, 1);

    EXPECT_THAT(script.replay_cleanly().words(), ElementsAre(red));
}

TEST_F(Synchronization, EventsOfTheFirstGenerationOrderCommands) {
    script.run({write, SetEvent{event, Stage::AllTransfer},
                WaitEvent{{event}, {{transfer_to_transfer}, Dialect::Vulkan1}}, read,
                ResetEvent{event, Stage::AllCommands}});
    expect_clean_copy();
}

TEST_F(Synchronization, EventsOfTheSecondGenerationOrderCommands) {
    const Barrier barrier{{transfer_to_transfer}};
    script.run(
        {write, SetEvent{event, Stage::AllTransfer, barrier}, WaitEvent{{event}, barrier}, read});
    expect_clean_copy();
}

TEST_F(Synchronization, WorkWaitsForAnEventThatTheHostSetsLater) {
    const Barrier from_host{
        {{Stage::Host, Access::HostWrite, Stage::AllTransfer, Access::TransferRead}}};
    script.run({WaitEvent{{event}, from_host}, read});
    script.trace.write(HostWrite{source, {{0, 4}}, script.blob({7})});
    script.trace.write(HostSetEvent{event, true});
    script.trace.write(HostSetEvent{event, false});
    script.output(target, 1);

    const Replayed result = script.replay({});
    EXPECT_THAT(result.stuck, IsEmpty());
    EXPECT_THAT(result.words(), ElementsAre(7));
}

TEST_F(Synchronization, WaitsThatNothingEndsAreReportedAndDoNotHang) {
    const QueryPoolId pool =
        script.trace.define(QueryPool{.type = QueryType::Timestamp, .count = 1});
    script.run({WaitEvent{{event}, {{transfer_to_transfer}}},
                CopyQueryResults{pool, 0, 1, target, {0, 4}, 4, QueryResult::Wait}});
    script.wait();
    script.run({read}, {.waits = {{timeline, 1}}});

    EXPECT_THAT(script.replay({}).stuck,
                ElementsAre(HasSubstr("\"ready\""), HasSubstr("submission 2 of \"main\"")));
}

TEST_F(Synchronization, EachFrameHoldsWhatWasPresentedThoughItsImageIsReused) {
    const ImageId images[] = {script.image({.presentable = true}),
                              script.image({.presentable = true})};
    for (int frame = 0; frame < 70; ++frame) {
        show(images[frame % 2], frame % 3 == 0 ? clear_red : clear_green);
    }

    const Replayed result = script.replay_cleanly();
    ASSERT_EQ(result.data.size(), 70U);
    EXPECT_EQ(result.data.back().name, "frame-0070");
    for (int frame = 0; frame < 70; ++frame) {
        EXPECT_EQ(result.words(frame), Words(4, frame % 3 == 0 ? red : green));
    }
}

TEST_F(Synchronization, ATransitionFollowsOneToPresentThatChangesNoLayoutOnTheDevice) {
    const ImageId image = script.image({.initial_layout = Layout::General});
    Barrier leave = transition(image, Layout::General, Layout::Present);
    leave.dependencies[0].dst_stages = Stage::Copy;
    leave.dependencies[0].dst_access = Access::MemoryRead;
    Barrier enter = transition(image, Layout::Present, Layout::TransferDst);
    enter.dependencies[0].src_stages = Stage::ColorAttachmentOutput;
    enter.dependencies[0].src_access = Access::None;
    script.run({ClearImage{image, Layout::General, clear_red, {first_color}}, leave, enter});
    EXPECT_THAT(script.replay().complaints(), IsEmpty());
}

TEST_F(Isolated, AFenceOrdersTwoQueuesInEveryStageAndTheHostNeedsNoBarrier) {
    script.run({write}, {.signals = {{timeline, 1, Stage::ComputeShader}}});
    script.run({read}, {.queue = other, .waits = {{timeline, 1, Stage::ComputeShader}}});
    expect_clean_copy();
}

TEST_F(Isolated, AnImageStartsInItsLayoutAndServesEveryCopyInCommon) {
    const ImageId image = script.image({.initial_layout = Layout::Common});
    script.run({ClearImage{image, Layout::Common, clear_red, {first_color}}});
    script.run({CopyImageToBuffer{
        image, Layout::Common, target, {{0, 0, 0, color_layer, {}, {1, 1, 1}}}}});
    script.output(target, 1);
    EXPECT_THAT(script.replay_cleanly().words(), ElementsAre(red));
}

TEST_F(Isolated, SubmissionsNeedNoBarrierBetweenThem) {
    script.run({write});
    script.run({read});
    expect_clean_copy();
}

TEST_F(Isolated, CommandsOfOneSubmissionStillDo) {
    script.submit({.lists = {script.list({write}), script.list({read})}});
    expect_hazard();
}

TEST_F(Isolated, ATransitionWithNoSourceAndAPresentWithNoSemaphoreAreSafe) {
    const ImageId image = script.image({.initial_layout = Layout::Common, .presentable = true});
    const Barrier first_use{{{.dst_stages = Stage::AllTransfer,
                              .dst_access = Access::TransferWrite,
                              .image = image,
                              .range = first_color,
                              .old_layout = Layout::Common,
                              .new_layout = Layout::TransferDst}},
                            Dialect::Explicit};
    for (const ClearValue color : {clear_red, clear_green}) {
        script.trace.write(Acquire{image});
        script.run({first_use, ClearImage{image, Layout::TransferDst, color, {first_color}},
                    transition(image, Layout::TransferDst, Layout::Common)});
        script.trace.write(Present{script.queue, image});
    }

    const Replayed result = script.replay_cleanly();
    EXPECT_EQ(result.words(0), Words(4, red));
    EXPECT_EQ(result.words(1), Words(4, green));
}

TEST_F(Isolated, ATransitionWithNoSourceMayFollowAWriteOfAnEarlierSubmissionOnly) {
    const ImageId image = script.image({.initial_layout = Layout::TransferDst});
    const ClearImage clear{image, Layout::TransferDst, clear_red, {first_color}};
    const Barrier discard{{{.dst_stages = Stage::Clear,
                            .dst_access = Access::TransferWrite,
                            .image = image,
                            .range = first_color,
                            .new_layout = Layout::TransferDst}},
                          Dialect::Explicit};
    script.run({clear});
    script.run({discard, clear});
    EXPECT_THAT(script.replay().complaints(), IsEmpty());

    script.run({clear, discard});
    EXPECT_THAT(script.replay().complaints(), ElementsAre(HasSubstr("WRITE-AFTER-WRITE")));
}

TEST_F(Isolated, ASplitBarrierRunsAtItsEndWithoutStagesThatTheDeviceLacks) {
    Dependency half = transfer_to_transfer;
    half.dst_stages |= Stage::RayTracingShader;
    half.dst_access |= Access::AccelerationStructureRead | Access::ShaderSampledRead;
    half.split = Split::Begin;
    const Barrier begin{{half}, Dialect::D3d12Enhanced};
    half.split = Split::End;
    script.run({write, begin, Barrier{{half}, Dialect::D3d12Enhanced}, read});
    expect_clean_copy();
}

} // namespace
} // namespace barrier::replay
