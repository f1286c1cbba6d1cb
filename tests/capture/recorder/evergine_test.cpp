#include "capture/recorder/evergine.h"
#include "tests/capture/recorder/studio.h"

namespace barrier::studio::evergine_test {

using B = evergine::BufferState;
using T = evergine::TextureState;
using evergine::BufferBarrier;
using evergine::TextureBarrier;

struct Evergine : testing::Test, Studio<evergine::Recorder> {
    ImageId painted() {
        const ImageId made = image();
        commands.barrier(TextureBarrier(made, T::UnorderedAccess));
        paint(made);
        return made;
    }
};

TEST_F(Evergine, ReadStatesCombineAndAWriteStateDoesNot) {
    const ImageId both = painted();
    commands.barrier(TextureBarrier(both, T::PixelShaderResource | T::NonPixelShaderResource));
    peek(both);
    EXPECT_THAT(hazards(), IsEmpty());
    commands.barrier(TextureBarrier(both, T::PixelShaderResource | T::RenderTarget));
    EXPECT_THAT(fault(), HasSubstr("combined"));
}

TEST_F(Evergine, ThePixelStateDoesNotServeADispatch) {
    const ImageId texture = painted();
    commands.barrier(TextureBarrier(texture, T::PixelShaderResource));
    peek(texture);
    EXPECT_THAT(hazards(), Not(IsEmpty()));
}

TEST_F(Evergine, EachOfTheFiveOverloadsIsOneCall) {
    const auto buffers = [&] {
        return std::vector<BufferBarrier>{{buffer(), B::CopyDst}, {buffer(), B::CopySrc}};
    };
    const auto textures = [&] {
        return std::vector<TextureBarrier>{{image(), T::CopyDst}, {image(), T::CopySrc}};
    };
    commands.barrier(buffers()[0])
        .barrier(textures()[0])
        .barrier(buffers())
        .barrier(textures())
        .barrier(buffers(), textures());
    std::vector<std::size_t> sizes;
    for (const Barrier& call : calls()) {
        sizes.push_back(call.dependencies.size());
    }
    EXPECT_THAT(sizes, ElementsAre(1, 1, 2, 2, 4));
}

TEST_F(Evergine, TheConstructorCoversTheWholeTextureAndACountOfZeroNothing) {
    commands.barrier(TextureBarrier(image(3, 2), T::CopyDst));
    EXPECT_EQ(calls().at(0).dependencies.at(0).range, (ImageRange{Aspect::Color, 0, 3, 0, 2}));
    TextureBarrier slip(image(), T::CopyDst);
    slip.numLayers = 0;
    commands.barrier(slip);
    EXPECT_THAT(hazards(), ElementsAre(InvalidBarrier));
}

TEST_F(Evergine, ARangeIsTakenExactlySoTheRestGetsNoStateFromIt) {
    const ImageId texture = image(2);
    commands.barrier(TextureBarrier(texture, T::UnorderedAccess, 0, 1));
    paint(ImageSlice(texture).mip(1));
    EXPECT_THAT(hazards(), ElementsAre(LayoutMismatch));
}

TEST_F(Evergine, StatesTakeEffectInTheOrderOfSubmissionAndNotOfRecording) {
    const ImageId texture = image();
    evergine::CommandBuffer later = recorder.begin();
    later.barrier(TextureBarrier(texture, T::CopySrc)).copy(texture, result());
    commands.barrier(TextureBarrier(texture, T::UnorderedAccess));
    paint(texture);
    submit();
    recorder.submit(later);
    EXPECT_THAT(hazards(), IsEmpty());
    EXPECT_EQ(calls().at(1).dependencies.at(0).native_old_layout, raw(T::UnorderedAccess));
}

TEST_F(Evergine, TheLaterOfTwoStatesInOneCallWins) {
    const ImageId texture = image();
    commands.barrier(
        std::vector<TextureBarrier>{{texture, T::CopyDst}, {texture, T::UnorderedAccess}});
    paint(texture);
    EXPECT_THAT(hazards(), IsEmpty());
}

TEST_F(Evergine, ABarrierInsideAPassIsRecordedThereAndIsInvalid) {
    const ImageId target = image();
    commands.barrier(TextureBarrier(target, T::RenderTarget)).begin_pass({.colors = {{target}}});
    commands.barrier(TextureBarrier(image(), T::CopyDst)).end_pass();
    EXPECT_THAT(calls(), SizeIs(2));
    EXPECT_THAT(hazards(), ElementsAre(InvalidBarrier));
}

TEST_F(Evergine, ASetKnowsTheStatesOfItsResources) {
    const BufferId constants = buffer();
    const BufferId data = buffer();
    const ImageId texture = image(2);
    const auto lists = evergine::collectBarriers(
        recorder.create_set({uniform(constants), structured(constants), storage(data),
                             sampled(ImageSlice(texture).mip(1), sampler)}));
    EXPECT_THAT(lists.buffers,
                ElementsAre(BufferBarrier(constants, B::UniformBuffer | B::ShaderResource),
                            BufferBarrier(data, B::UnorderedAccess)));
    EXPECT_THAT(lists.textures,
                ElementsAre(TextureBarrier(
                    texture, T::PixelShaderResource | T::NonPixelShaderResource, 1, 1, 0, 1)));
}

TEST_F(Evergine, OnlyTheUnorderedAccessBarrierOrdersTwoSuchUses) {
    const ImageId texture = painted();
    const BufferId data = buffer();
    commands.barrier(BufferBarrier(data, B::UnorderedAccess));
    count(data);
    commands.resourceBarrierUnorderedAccessView(texture).resourceBarrierUnorderedAccessView(data);
    paint(texture);
    count(data);
    EXPECT_THAT(hazards(), IsEmpty());
    commands.barrier(TextureBarrier(texture, T::UnorderedAccess));
    paint(texture);
    EXPECT_THAT(hazards(), ElementsAre(WriteAfterWrite));
}

TEST_F(Evergine, ACallThatIsSkippedLeavesNoTrace) {
    const ImageId texture = painted();
    commands.barrier(TextureBarrier(texture, T::UnorderedAccess));
    EXPECT_THAT(calls(), SizeIs(1));
    EXPECT_THAT(findings().waste, IsEmpty());
}

TEST_F(Evergine, APassResolvesIntoResolveDstInEveryFrame) {
    Image description = scenes::color_target("samples", Format::R8G8B8A8Unorm, {8, 8});
    description.samples = 4;
    const ImageId samples = recorder.create_image(description);
    const ImageId resolved = image();
    commands.barrier(
        std::vector<TextureBarrier>{{samples, T::RenderTarget}, {resolved, T::ResolveDst}});
    for (int frame = 0; frame < 2; ++frame) {
        commands.begin_pass({.colors = {{.image = samples, .resolve = resolved}}}).end_pass();
        submit();
    }
    commands.barrier(TextureBarrier(resolved, T::NonPixelShaderResource));
    peek(resolved);
    expect_silent();
}

TEST_F(Evergine, TargetsInAnUnchangedStateAreOrderedFromPassToPassAndFrameToFrame) {
    const ImageId color = image();
    const ImageId depth = recorder.create_image(depth_stencil_image());
    for (int frame = 0; frame < 2; ++frame) {
        commands.barrier(
            std::vector<TextureBarrier>{{color, T::RenderTarget}, {depth, T::DepthWrite}});
        commands
            .begin_pass(
                {.colors = {{color}}, .depth = {.image = depth, .stencil_store = StoreOp::Store}})
            .end_pass();
        commands.begin_pass({.colors = {{color, LoadOp::Load}}, .depth = read_only(depth)})
            .end_pass();
        submit();
    }
    expect_silent();
    EXPECT_THAT(calls(), SizeIs(1));
}

TEST_F(Evergine, CopiesIntoOneResourceInAnUnchangedStateAreOrdered) {
    const BufferId data = buffer();
    const ImageId texture = image();
    commands.barrier(BufferBarrier(data, B::CopyDst)).barrier(TextureBarrier(texture, T::CopyDst));
    for (int frame = 0; frame < 2; ++frame) {
        commands.copy(buffer(), data).fill(data, 1).copy(buffer(), texture).copy(buffer(), texture);
        submit();
    }
    expect_silent();
}

TEST_F(Evergine, TheEnginesOrderDoesNotReachAnotherQueue) {
    const BufferId data = buffer();
    commands.barrier(BufferBarrier(data, B::CopyDst)).copy(buffer(), data);
    submit(QueueKind::Transfer);
    commands.copy(buffer(), data);
    EXPECT_THAT(hazards(), ElementsAre(WriteAfterWrite));
}

TEST_F(Evergine, ABufferInTheWrongStateIsReportedAtItsUseWithTheStateToName) {
    const BufferId data = buffer();
    commands.barrier(BufferBarrier(data, B::CopyDst));
    load(structured(data));
    const std::vector<sync::Hazard> found = findings().hazards;
    ASSERT_THAT(found, SizeIs(1));
    EXPECT_EQ(found[0].kind, LayoutMismatch);
    EXPECT_EQ(found[0].later.what, "dispatch");
    EXPECT_EQ(found[0].fix,
              "commands.barrier(BufferBarrier(data_buffer, BufferState::ShaderResource));");
    EXPECT_EQ(causes_in(optimized()), causes());
}

TEST_F(Evergine, TheBindingDecidesTheStateThatABufferNeeds) {
    const BufferId data = buffer();
    commands.barrier(BufferBarrier(data, B::ShaderResource | B::CopySrc));
    load(structured(data));
    commands.copy(data, result());
    expect_silent();
    load(storage(data));
    EXPECT_THAT(causes(), ElementsAre(HasSubstr("needs UnorderedAccess")));
}

TEST_F(Evergine, ABufferWithNoStateYetMayBeReadAndWritingItIsAWarning) {
    load(structured(buffer()));
    expect_silent();
    count(buffer());
    const sync::Findings found = findings();
    EXPECT_THAT(found.hazards, IsEmpty());
    ASSERT_THAT(found.warnings, SizeIs(1));
    EXPECT_THAT(found.warnings[0].cause, HasSubstr("in the state None"));
}

TEST_F(Evergine, ABarrierThatOnlyGivesABufferItsStateIsNoWaste) {
    const BufferId data = buffer();
    commands.barrier(BufferBarrier(data, B::UnorderedAccess));
    count(data);
    EXPECT_THAT(findings().waste, IsEmpty());
    EXPECT_EQ(barriers_in(optimized(), BarrierOrigin::Call), calls());
}

TEST_F(Evergine, CountingOnTheStateOfAMipThatABarrierLeftOutIsAWarning) {
    const ImageId texture = image(2);
    commands.barrier(TextureBarrier(texture, T::UnorderedAccess));
    paint(ImageSlice(texture).mip(0));
    commands.barrier(TextureBarrier(texture, T::NonPixelShaderResource, 0, 1));
    paint(ImageSlice(texture).mip(1));
    const sync::Findings found = findings();
    EXPECT_THAT(found.hazards, IsEmpty());
    ASSERT_THAT(found.warnings, SizeIs(1));
    EXPECT_THAT(found.warnings[0].fix, HasSubstr("UnorderedAccess"));
}

TEST_F(Evergine, RangesThatAreNamedTogetherOrEndInOneStateDrawNoWarning) {
    const ImageId texture = image(3);
    commands.barrier(TextureBarrier(texture, T::UnorderedAccess));
    for (std::uint32_t mip = 0; mip < 3; ++mip) {
        if (mip != 0) {
            commands.barrier(TextureBarrier(texture, T::NonPixelShaderResource, mip - 1, 1));
            commands.barrier(TextureBarrier(texture, T::UnorderedAccess, mip, 1));
            peek(ImageSlice(texture).mip(mip - 1));
        }
        paint(ImageSlice(texture).mip(mip));
    }
    commands.barrier(TextureBarrier(texture, T::NonPixelShaderResource, 2, 1));
    peek(texture);
    expect_silent();
}

} // namespace barrier::studio::evergine_test
