#include "capture/recorder/litefx.h"
#include "tests/capture/recorder/studio.h"

namespace barrier::studio::litefx_test {

using S = litefx::PipelineStage;
using A = litefx::ResourceAccess;
using L = litefx::ImageLayout;
using Sync = litefx::Barrier;

struct LiteFx : testing::Test, Studio<litefx::Recorder> {
    void change(ImageId target, L from, L to) {
        commands.barrier(Sync(S::All, S::All).transition(target, A::Common, A::Common, from, to));
    }
    /// An image with contents, in that layout, from an earlier submission.
    ImageId image_in(L layout, QueueKind next = QueueKind::Graphics) {
        const ImageId made = image();
        pass(made);
        change(made, L::Common, layout);
        recorder.wait(submit(next));
        return made;
    }
};

TEST_F(LiteFx, RecordingCopiesTheBarrierWhichCanBeRecordedAgain) {
    Sync sync = recorder.makeBarrier(S::Compute, S::Compute);
    commands.barrier(sync.transition(buffer(), A::ShaderReadWrite, A::ShaderRead));
    commands.barrier(sync.wait(A::ShaderReadWrite, A::ShaderRead));
    const auto recorded = calls();
    ASSERT_THAT(recorded, SizeIs(2));
    EXPECT_THAT(recorded[0].dependencies, SizeIs(1));
    EXPECT_THAT(recorded[1].dependencies, SizeIs(2));
}

TEST_F(LiteFx, TheBuilderMakesTheSameBarrier) {
    const ImageId target = image();
    const BufferId data = buffer();
    commands.barrier(Sync(S::Compute, S::Fragment)
                         .transition(target, A::None, A::ShaderRead, L::Undefined, L::ReadOnly)
                         .transition(target, A::None, A::ShaderRead, L::ShaderResource)
                         .transition(data, A::ShaderReadWrite, A::UniformBuffer)
                         .wait(A::Common, A::ShaderRead));
    commands.barrier(recorder.buildBarrier()
                         .waitFor(S::Compute)
                         .toContinueWith(S::Fragment)
                         .blockAccessTo(target, A::ShaderRead)
                         .transitionLayout(L::Undefined, L::ReadOnly)
                         .whenFinishedWith(A::None)
                         .blockAccessTo(target, A::ShaderRead)
                         .transitionLayout(L::ShaderResource)
                         .whenFinishedWith(A::None)
                         .blockAccessTo(data, A::UniformBuffer)
                         .untilFinishedWith(A::ShaderReadWrite)
                         .blockAccessTo(A::ShaderRead)
                         .untilFinishedWith(A::Common));
    const auto recorded = calls();
    EXPECT_EQ(recorded.at(0), recorded.at(1));
}

TEST_F(LiteFx, EveryStageAccessAndLayoutHasAMapping) {
    for (std::uint32_t bit = 1; bit <= 20; ++bit) {
        commands.barrier(Sync(S::All, S{1U << bit})
                             .transition(image(), A::None, A{1U << (1 + bit % 16)}, L::Undefined,
                                         L{1 + bit % 12}));
    }
    for (const Barrier& call : calls()) {
        const Dependency& dependency = call.dependencies.at(0);
        EXPECT_TRUE(any(dependency.dst_stages) && any(dependency.dst_access) &&
                    dependency.new_layout != Layout::Undefined);
    }
}

TEST_F(LiteFx, ABarrierWithNothingInItOrdersNothing) {
    const BufferId data = buffer();
    commands.copy(data, buffer());
    commands.barrier(Sync(S::All, S::All));
    commands.fill(data, 0);
    EXPECT_THAT(hazards(), ElementsAre(WriteAfterRead));
}

TEST_F(LiteFx, StageNoneStandsAloneAndNeedsAccessNone) {
    commands.barrier(Sync(S::Compute | S::Transfer, S::None).wait(A::None, A::None));
    EXPECT_EQ(fault(), "");
    commands.barrier(Sync(S::None | S::Compute, S::All).wait(A::None, A::None));
    EXPECT_THAT(fault(), HasSubstr("combined"));
    commands.barrier(Sync(S::None, S::All).wait(A::ShaderRead, A::None));
    EXPECT_THAT(fault(), HasSubstr("needs the access None"));
}

TEST_F(LiteFx, AWritableBindingNeedsReadWriteEvenIfOnlyRead) {
    run(inspect_code, {storage(image_in(L::ReadWrite)), storage(buffer())});
    EXPECT_THAT(hazards(), IsEmpty());
    run(inspect_code, {storage(image_in(L::ShaderResource)), storage(buffer())});
    EXPECT_THAT(hazards(), ElementsAre(LayoutMismatch));
}

TEST_F(LiteFx, WithOneLayoutTheLayoutBeforeIsCommonWhichANewImageIsNotIn) {
    commands.barrier(
        Sync(S::None, S::Compute).transition(image(), A::None, A::ShaderReadWrite, L::ReadWrite));
    EXPECT_EQ(calls().at(0).dependencies.at(0).old_layout, Layout::Common);
    EXPECT_THAT(hazards(), ElementsAre(LayoutMismatch));
}

TEST_F(LiteFx, ARangeCoversOnePlaneAndNoRangeCoversAll) {
    const ImageId depth = recorder.create_image(depth_stencil_image());
    commands.barrier(
        Sync(S::None, S::All).transition(depth, A::None, A::None, L::Undefined, L::Common));
    commands.barrier(
        Sync(S::All, S::All).transition(depth, 0, 1, 0, 1, 1, A::None, A::None, L::DepthWrite));
    const auto recorded = calls();
    EXPECT_EQ(recorded.at(0).dependencies.at(0).range.aspects, Aspect::Depth | Aspect::Stencil);
    EXPECT_EQ(recorded.at(1).dependencies.at(0).range.aspects, Aspect::Stencil);
}

TEST_F(LiteFx, MipsInDifferentLayoutsThatAllPermitItCanBeSampledTogether) {
    const ImageId target = image(2);
    pass(ImageSlice(target).mip(0));
    pass(ImageSlice(target).mip(1));
    commands.barrier(
        Sync(S::All, S::Compute)
            .transition(target, 1, 1, 0, 1, 0, A::None, A::ShaderRead, L::ShaderResource));
    peek(target);
    commands.barrier(Sync(S::Compute, S::None)
                         .transition(target, 0, 1, 0, 1, 0, A::None, A::None, L::CopySource));
    EXPECT_THAT(hazards(), IsEmpty());
}

TEST_F(LiteFx, ABufferTransitionCoversTheWholeBufferWhateverTheElement) {
    commands.barrier(Sync(S::All, S::All).transition(buffer(), 3, A::Common, A::Common));
    EXPECT_EQ(calls().at(0).dependencies.at(0).bytes, (ByteRange{0, 256}));
}

TEST_F(LiteFx, AGlobalBarrierChangesNoLayout) {
    const ImageId target = image_in(L::ReadWrite);
    commands.barrier(Sync(S::All, S::All).wait(A::Common, A::ShaderRead));
    peek(target);
    EXPECT_THAT(hazards(), ElementsAre(LayoutMismatch));
}

TEST_F(LiteFx, LeavingUndefinedDiscardsTheContents) {
    const ImageId target = image_in(L::Common);
    change(target, L::Undefined, L::ShaderResource);
    peek(target);
    EXPECT_THAT(hazards(), ElementsAre(UndefinedContents));
}

TEST_F(LiteFx, AnImageThatIsLeftOutsideCommonIsAdviceAndNoHazard) {
    image_in(L::ShaderResource);
    EXPECT_THAT(hazards(), IsEmpty());
    EXPECT_THAT(findings_of(sink.records).waste,
                Contains(testing::Field(&sync::Waste::kind, sync::WasteKind::IdleLayout)));
}

TEST_F(LiteFx, OnlyALaterUseInASubmissionNeedsABarrier) {
    const BufferId data = buffer();
    count(data);
    submit();
    count(data);
    EXPECT_THAT(hazards(), IsEmpty());
    count(data);
    count(data);
    EXPECT_THAT(hazards(), Not(IsEmpty()));
}

TEST_F(LiteFx, PassesMakeTheirOwnTransitionsAndLeaveCommon) {
    const ImageId first = image_in(L::ReadWrite);
    const ImageId second = image();
    paint(first);
    pass(first);
    pass(first, LoadOp::Load);
    commands.begin_pass({.colors = {{second}}, .inputs = {first}});
    commands.use(
        recorder.create_pipeline(scenes::fullscreen("show", scenes::shaders::tonemap_frag)));
    commands.bind(0, recorder.create_set({sampled(first, sampler)})).draw(3).end_pass();
    change(first, L::Common, L::CopySource);
    change(second, L::Common, L::CopySource);
    EXPECT_THAT(hazards(), IsEmpty());
}

TEST_F(LiteFx, APassExpectsALoadedTargetInCommon) {
    pass(image_in(L::RenderTarget), LoadOp::Load);
    EXPECT_THAT(hazards(), ElementsAre(LayoutMismatch));
}

TEST_F(LiteFx, MipGenerationStartsAndEndsInCommon) {
    const ImageId target = image(3);
    change(target, L::Undefined, L::Common);
    pass(target);
    commands.generate_mips(target);
    change(target, L::Common, L::ShaderResource);
    peek(target);
    EXPECT_THAT(hazards(), IsEmpty());
    commands.generate_mips(target);
    EXPECT_THAT(hazards(), Contains(LayoutMismatch));
}

TEST_F(LiteFx, CopiesTakeCommonOrTheCopyLayoutAndAMoveOnlyCommon) {
    const ImageId common = image_in(L::Common);
    const ImageId source = image_in(L::CopySource);
    commands.copy(source, common);
    submit();
    commands.move(common, image());
    EXPECT_THAT(hazards(), IsEmpty());
    commands.move(source, image());
    EXPECT_THAT(hazards(), ElementsAre(LayoutMismatch));
}

TEST_F(LiteFx, AcrossQueuesAFenceIsAllThatIsNeeded) {
    const BufferId data = buffer();
    count(data);
    const Fence written = submit(QueueKind::Compute);
    count(data);
    submit(QueueKind::Graphics, {written});
    EXPECT_THAT(hazards(), IsEmpty());
    count(data);
    EXPECT_THAT(hazards(), Not(IsEmpty()));
}

TEST_F(LiteFx, ImagesDecayToCommonOnATransferQueue) {
    const ImageId target = image_in(L::CopyDestination, QueueKind::Transfer);
    commands.copy(buffer(), target);
    recorder.wait(submit());
    peek(target);
    EXPECT_THAT(hazards(), IsEmpty());
}

TEST_F(LiteFx, TransferAndComputeQueuesLackLayouts) {
    change(image(), L::Undefined, L::CopyDestination);
    EXPECT_EQ(fault(QueueKind::Compute), "");
    EXPECT_THAT(fault(QueueKind::Transfer), HasSubstr("doesn't have"));
    for (const L layout : {L::RenderTarget, L::DepthRead, L::DepthWrite, L::ResolveSource,
                           L::ResolveDestination, L::Present}) {
        change(image(), L::Undefined, layout);
        EXPECT_THAT(fault(QueueKind::Compute), HasSubstr("doesn't have"));
    }
}

TEST_F(LiteFx, CommonDoesNotPermitStorageThoughGeneralWould) {
    paint(image_in(L::Common));
    EXPECT_THAT(hazards(), ElementsAre(LayoutMismatch));
}

TEST_F(LiteFx, AFixIsGivenInTheDialectsWords) {
    const BufferId data = buffer();
    count(data);
    commands.copy(data, buffer());
    submit();
    EXPECT_THAT(joined(findings_of(sink.records).hazards.at(0).code),
                testing::AllOf(HasSubstr("ShaderReadWrite"), HasSubstr("TransferRead")));
}

TEST_F(LiteFx, TheBindingDecidesWhichAccessCoversABuffersRead) {
    for (const bool writable : {false, true}) {
        for (const A after : {A::ShaderRead, A::ShaderReadWrite}) {
            Studio<litefx::Recorder> studio;
            const BufferId data = studio.buffer();
            studio.commands.fill(data, 1);
            studio.commands.barrier(
                Sync(S::Transfer, S::Compute).transition(data, A::TransferWrite, after));
            studio.load(writable ? storage(data) : structured(data));
            if (writable == (after == A::ShaderReadWrite)) {
                studio.expect_silent();
                continue;
            }
            const std::vector<sync::Hazard> found = studio.findings().hazards;
            ASSERT_THAT(found, SizeIs(1));
            EXPECT_EQ(found[0].kind, ReadAfterWrite);
            EXPECT_THAT(joined(found[0].code),
                        HasSubstr("ShaderRead | ResourceAccess::ShaderReadWrite)"));
            EXPECT_THAT(causes_in(studio.optimized({.fix = true})), IsEmpty());
        }
    }
}

TEST_F(LiteFx, AdviceKeepsShaderReadWriteForAWritableBinding) {
    const BufferId data = buffer();
    commands.fill(data, 1);
    commands.barrier(Sync(S::All, S::All).wait(A::Common, A::Common));
    load(storage(data));
    const std::vector<sync::Waste> waste = findings().waste;
    ASSERT_THAT(waste, SizeIs(1));
    EXPECT_THAT(joined(waste[0].code), HasSubstr("ShaderReadWrite"));
}

TEST_F(LiteFx, TwoReadsThroughWritableBindingsAreNoHazard) {
    const BufferId data = buffer();
    load(storage(data));
    load(storage(data));
    expect_silent();
    EXPECT_THAT(findings().unanalyzed, IsEmpty());
}

TEST_F(LiteFx, TheStageTransferDoesNotCoverAResolve) {
    for (const S stage : {S::Transfer, S::Resolve}) {
        Studio<litefx::Recorder> studio;
        Image many = color_image();
        many.samples = 4;
        many.usage = ImageUsage::ColorAttachment | ImageUsage::TransferSrc;
        const ImageId from = studio.recorder.create_image(many);
        const ImageId to = studio.image();
        studio.pass(from);
        studio.commands.barrier(
            Sync(S::All, stage)
                .transition(from, A::Common, A::Common, L::ResolveSource)
                .transition(to, A::None, A::Common, L::Undefined, L::ResolveDestination));
        studio.commands.resolve(from, to);
        if (stage == S::Resolve) {
            studio.expect_silent();
        } else {
            EXPECT_THAT(studio.hazards(), Contains(ReadAfterWrite));
        }
    }
}

TEST_F(LiteFx, TheAccessesOfTransferAndResolveDoNotStandInForEachOther) {
    const auto fault_of = [&](S stage, A access, L layout) {
        commands.barrier(
            Sync(S::None, stage).transition(image(), A::None, access, L::Undefined, layout));
        return fault();
    };
    EXPECT_EQ(fault_of(S::Resolve, A::ResolveWrite, L::ResolveDestination), "");
    EXPECT_EQ(fault_of(S::All, A::TransferWrite, L::CopyDestination), "");
    EXPECT_THAT(fault_of(S::Transfer, A::ResolveWrite, L::ResolveDestination), HasSubstr("stage"));
    EXPECT_THAT(fault_of(S::Resolve, A::TransferWrite, L::CopyDestination), HasSubstr("stage"));
    EXPECT_THAT(fault_of(S::All, A::TransferRead, L::ResolveSource), HasSubstr("doesn't permit"));
    EXPECT_THAT(fault_of(S::All, A::ResolveRead, L::Common), HasSubstr("doesn't permit"));
}

TEST_F(LiteFx, AdviceNarrowsABarrierAndLeavesImagesInCommon) {
    const ImageId target = image();
    const BufferId data = buffer();
    change(target, L::Undefined, L::ReadWrite);
    paint(target);
    commands.fill(data, 1);
    change(target, L::ReadWrite, L::Common);
    commands.barrier(Sync(S::All, S::All).transition(data, A::Common, A::Common));
    peek(target);
    count(data);
    submit();
    std::string code;
    for (const sync::Change& change : examined(sink.records).advice.changes) {
        for (const sync::Edit& edit : change.edits) {
            code += joined(edit.code);
        }
    }
    EXPECT_THAT(code, HasSubstr("makeBarrier(PipelineStage::Transfer, PipelineStage::Compute)"));
    EXPECT_THAT(code, testing::Not(HasSubstr("ImageLayout::")));
}

} // namespace barrier::studio::litefx_test
