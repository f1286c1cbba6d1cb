// The rules of Direct3D 12's legacy barriers.
#include "tests/capture/recorder/studio.h"
#include "traces/scenes/enhanced.h"

namespace barrier::studio::d3d12_legacy_test {

constexpr auto common = D3D12_RESOURCE_STATE_COMMON;
constexpr auto unordered = D3D12_RESOURCE_STATE_UNORDERED_ACCESS;
constexpr auto non_pixel = D3D12_RESOURCE_STATE_NON_PIXEL_SHADER_RESOURCE;
constexpr auto pixel = D3D12_RESOURCE_STATE_PIXEL_SHADER_RESOURCE;
constexpr auto target = D3D12_RESOURCE_STATE_RENDER_TARGET;
constexpr auto copy_dest = D3D12_RESOURCE_STATE_COPY_DEST;
constexpr auto copy_source = D3D12_RESOURCE_STATE_COPY_SOURCE;
constexpr auto begin_only = D3D12_RESOURCE_BARRIER_FLAG_BEGIN_ONLY;
constexpr auto end_only = D3D12_RESOURCE_BARRIER_FLAG_END_ONLY;

struct Program : Studio<d3d12::Recorder> {
    ImageId texture_in(D3D12_RESOURCE_STATES state, HeapId heap = {}) {
        Image description = color_image();
        description.heap = heap;
        return recorder.create_image(description, state);
    }
    HeapId new_heap() { return recorder.create_heap({.size = 65536}); }

    template <class I>
    D3D12_RESOURCE_BARRIER transition(I id, D3D12_RESOURCE_STATES before,
                                      D3D12_RESOURCE_STATES after,
                                      D3D12_RESOURCE_BARRIER_FLAGS flags = {}) {
        return {.Flags = flags,
                .Transition = {recorder.tie(id), D3D12_RESOURCE_BARRIER_ALL_SUBRESOURCES, before,
                               after}};
    }
    /// With no texture, for any.
    D3D12_RESOURCE_BARRIER aliasing(ImageId after = {}) {
        return {.Type = D3D12_RESOURCE_BARRIER_TYPE_ALIASING,
                .Aliasing = {nullptr, after != ImageId::None ? recorder.tie(after) : nullptr}};
    }
    void call(const std::vector<D3D12_RESOURCE_BARRIER>& entries) {
        commands.ResourceBarrier(static_cast<UINT>(entries.size()), entries.data());
    }
};

struct D3d12Legacy : testing::Test, Program {};

TEST_F(D3d12Legacy, ATransitionToTheSameStateIsInvalid) {
    for (const auto state : {unordered, pixel, common}) {
        Program program;
        program.call({program.transition(program.texture_in(state), state, state)});
        EXPECT_THAT(program.hazards(), ElementsAre(InvalidBarrier));
    }
    call({transition(buffer(), unordered, unordered)});
    EXPECT_THAT(findings().hazards.at(0).fix, HasSubstr("TYPE_UAV"));
}

TEST_F(D3d12Legacy, AStateIsOneWriteOrAMixOfReadsThatTheQueueHas) {
    call({transition(image(), common, pixel | copy_source)});
    EXPECT_EQ(fault(), "");
    EXPECT_THAT(fault(QueueKind::Compute), HasSubstr("doesn't have"));
    call({transition(image(), common, pixel | copy_dest)});
    EXPECT_THAT(fault(), HasSubstr("combined"));
}

TEST_F(D3d12Legacy, TheStateBeforeMustMatch) {
    call({transition(texture_in(pixel), non_pixel, target)});
    EXPECT_THAT(hazards(), ElementsAre(LayoutMismatch));
}

TEST_F(D3d12Legacy, PromotedReadsAddUpAndCommonStandsForAnyOfThem) {
    const ImageId texture = texture_in(common);
    call({transition(texture, copy_source, target)});
    pass(texture);
    call({transition(texture, target, common)});
    peek(texture);
    commands.copy(texture, result());
    call({transition(texture, non_pixel | copy_source, copy_dest)});
    commands.copy(buffer(), texture);
    expect_silent();
}

TEST_F(D3d12Legacy, TheBindingDecidesTheStateThatABufferNeeds) {
    for (const auto state : {unordered, non_pixel}) {
        for (const bool writable : {false, true}) {
            Program program;
            const BufferId data = program.buffer();
            program.call({program.transition(data, common, state)});
            program.load(writable ? storage(data) : structured(data));
            EXPECT_EQ(program.hazards(),
                      std::vector(writable == (state == unordered) ? 0 : 1, LayoutMismatch));
        }
    }
}

TEST_F(D3d12Legacy, ATextureEntersACopyQueueInCommon) {
    for (const bool promoted : {false, true}) {
        Program program;
        const ImageId texture = program.texture_in(promoted ? common : copy_dest);
        program.commands.copy(program.buffer(), texture);
        program.recorder.wait(program.submit(QueueKind::Transfer));
        program.commands.copy(program.buffer(), texture);
        EXPECT_THAT(program.causes(), ElementsAre(HasSubstr("in D3D12_RESOURCE_STATE_COPY_DEST")));
    }
    const ImageId texture = texture_in(copy_source);
    submit(QueueKind::Transfer);
    call({transition(texture, copy_source, copy_dest)});
    commands.copy(buffer(), texture);
    EXPECT_THAT(causes(), ElementsAre(HasSubstr("must come in COMMON")));
}

TEST_F(D3d12Legacy, ACopyQueueMayChangeStatesAndAllOfThemDecay) {
    const ImageId texture = texture_in(common);
    for (int upload = 0; upload < 2; ++upload) {
        recorder.wait(submit(QueueKind::Transfer));
        call({transition(texture, common, copy_dest)});
        commands.copy(buffer(), texture);
        call({transition(texture, copy_dest, copy_source)});
        recorder.wait(submit());
        peek(texture);
    }
    expect_silent();
}

TEST_F(D3d12Legacy, CopiesIntoOneResourceNeedNoBarrier) {
    for (const bool has_barriers : {false, true}) {
        Program program;
        const BufferId from = program.buffer();
        const BufferId to = program.buffer();
        program.commands.copy(BufferSlice{from, 0, 4}, BufferSlice{to, 0, 4});
        program.commands.copy(BufferSlice{from, 4, 4}, BufferSlice{to, 4, 4}).copy(from, to);
        if (has_barriers) {
            program.call({program.transition(to, copy_dest, copy_source)});
        }
        program.expect_silent();
    }
}

TEST_F(D3d12Legacy, ABackBufferThatACopyPromotedIsNotReadyToPresent) {
    const ImageId screen = recorder.create_image(scenes::swapchain_image(), common);
    const BufferId texels = recorder.create_buffer(
        {.usage = BufferUsage::TransferSrc},
        std::vector<std::uint32_t>(scenes::screen_size.width * scenes::screen_size.height));
    commands.copy(texels, screen);
    recorder.present(screen, submit());
    EXPECT_THAT(hazards(), ElementsAre(LayoutMismatch));
}

TEST_F(D3d12Legacy, TheHalvesOfASplitBarrierMatchWithNoUseBetween) {
    const ImageId texture = texture_in(pixel);
    call({transition(texture, pixel, target, begin_only)});
    call({transition(texture, pixel, unordered, end_only)});
    EXPECT_THAT(causes(), ElementsAre(HasSubstr("matching second")));

    Program program;
    const BufferId data = program.buffer();
    program.call({program.transition(data, copy_source, non_pixel, begin_only)});
    program.commands.copy(data, program.result());
    program.call({program.transition(data, copy_source, non_pixel, end_only)});
    EXPECT_THAT(program.causes(), ElementsAre(HasSubstr("between the halves")));
}

TEST_F(D3d12Legacy, AResourceChangesItsModelOnlyThroughCommon) {
    using scenes::side::compute_write;
    const scenes::Side rest{D3D12_BARRIER_SYNC_ALL, D3D12_BARRIER_ACCESS_COMMON,
                            D3D12_BARRIER_LAYOUT_COMMON};
    const ImageId texture = texture_in(unordered);
    const auto enhanced = [&](scenes::Side before, scenes::Side after) {
        scenes::record(commands, {scenes::texture_barrier(recorder.tie(texture), before, after)});
    };
    call({transition(texture, unordered, common)});
    enhanced(rest, compute_write);
    paint(texture);
    enhanced(compute_write, rest);
    call({transition(texture, common, unordered)});
    expect_silent();
    enhanced(compute_write, compute_write);
    EXPECT_THAT(causes(), ElementsAre(HasSubstr("only in COMMON")));

    Program program;
    const BufferId data = program.buffer();
    program.call({program.transition(data, common, unordered)});
    scenes::record_buffers(program.commands, {scenes::buffer_barrier(program.recorder.tie(data),
                                                                     compute_write, rest)});
    EXPECT_THAT(program.causes(), ElementsAre(HasSubstr("only in COMMON")));
}

TEST_F(D3d12Legacy, AnAliasingBarrierActivatesItsTextureAndStaysAsTheProgramsOwnCall) {
    const HeapId heap = new_heap();
    const ImageId first = texture_in(target, heap);
    const ImageId second = texture_in(pixel, heap);
    call({aliasing(first)});
    pass(first);
    call({aliasing(second)});
    call({transition(second, pixel, target)});
    pass(second);
    expect_silent();
    EXPECT_THAT(barriers_in(sink.records, BarrierOrigin::Engine), IsEmpty());
    const std::vector<Barrier> written = calls();
    ASSERT_THAT(written, SizeIs(3));
    EXPECT_EQ(written[1].dependencies.back().old_layout, Layout::Undefined);
    EXPECT_EQ(written[2].dependencies.back().new_layout, Layout::ColorAttachment);
    EXPECT_THAT(barriers_in(optimized(), BarrierOrigin::Call),
                testing::IsSupersetOf({written[0], written[1]}));
}

TEST_F(D3d12Legacy, AliasingBarriersAndTransitionsMayShareACall) {
    for (const bool names_it : {false, true}) {
        Program program;
        const HeapId heap = program.new_heap();
        const ImageId textures[] = {program.texture_in(non_pixel, heap),
                                    program.texture_in(non_pixel, heap)};
        for (int turn = 0; turn < 4; ++turn) {
            const ImageId texture = textures[turn % 2];
            program.call({program.aliasing(names_it ? texture : ImageId::None),
                          program.transition(texture, non_pixel, unordered)});
            program.paint(texture);
            program.call({program.transition(texture, unordered, non_pixel)});
            program.peek(texture);
        }
        program.expect_silent();
    }
}

TEST_F(D3d12Legacy, AnAliasingBarrierForAnotherTextureDoesNotActivateThisOne) {
    const HeapId heap = new_heap();
    const ImageId first = texture_in(unordered, heap);
    const ImageId second = texture_in(unordered, heap);
    paint(first);
    call({aliasing(texture_in(unordered, new_heap()))});
    paint(second);
    EXPECT_THAT(findings().hazards,
                ElementsAre(testing::Field(&sync::Hazard::fix, HasSubstr("Aliasing"))));
}

TEST_F(D3d12Legacy, TheFixForAMissingAliasingBarrierIsOne) {
    for (const bool last_read : {false, true}) {
        Program program;
        const HeapId heap = program.new_heap();
        const ImageId first = program.texture_in(target, heap);
        const ImageId second = program.texture_in(target, heap);
        program.call({program.aliasing(first)});
        program.pass(first);
        if (last_read) {
            program.call({program.transition(first, target, non_pixel)});
            program.peek(first);
        }
        program.pass(second);
        const std::vector<sync::Hazard> found = program.findings().hazards;
        ASSERT_EQ(found.size(), 1U);
        EXPECT_THAT(joined(found[0].code), HasSubstr("::Aliasing("));
        EXPECT_THAT(causes_in(program.optimized({.fix = true})), IsEmpty());
    }
}

TEST_F(D3d12Legacy, ABuffersStatesStayRightWhereSomeOfItsBarriersMustStayAsWritten) {
    const BufferId data = buffer();
    call({transition(data, common, copy_source, begin_only)});
    call({transition(data, common, copy_source, end_only)});
    commands.copy(data, result());
    call({transition(data, copy_source, non_pixel)});
    load(structured(data));
    submit();
    commands.fill(data, 1);
    call({aliasing()});
    call({transition(data, copy_dest, non_pixel)});
    load(structured(data));
    expect_silent();
}

TEST_F(D3d12Legacy, AnActivatedTargetHasNoContentsToLoad) {
    const HeapId heap = new_heap();
    const ImageId first = texture_in(target, heap);
    const ImageId second = texture_in(target, heap);
    pass(first);
    call({aliasing(second)});
    pass(second, LoadOp::Load);
    EXPECT_THAT(causes(), ElementsAre(HasSubstr("nothing has written it")));
}

} // namespace barrier::studio::d3d12_legacy_test
