// The rules of Direct3D 12's enhanced barriers.
#include "tests/capture/recorder/studio.h"
#include "traces/scenes/enhanced.h"

namespace barrier::studio::d3d12_enhanced_test {

namespace side = scenes::side;
using scenes::Side;

constexpr auto common = D3D12_BARRIER_LAYOUT_COMMON;
constexpr auto no_access = D3D12_BARRIER_ACCESS_NO_ACCESS;
constexpr Side copy_write{D3D12_BARRIER_SYNC_COPY, D3D12_BARRIER_ACCESS_COPY_DEST,
                          D3D12_BARRIER_LAYOUT_COPY_DEST};
constexpr Side copy_read{D3D12_BARRIER_SYNC_COPY, D3D12_BARRIER_ACCESS_COPY_SOURCE,
                         D3D12_BARRIER_LAYOUT_COPY_SOURCE};

constexpr Side in(Side whole, D3D12_BARRIER_LAYOUT layout) {
    return {whole.sync, whole.access, layout};
}
constexpr Side idle(D3D12_BARRIER_LAYOUT layout) { return in(side::fresh, layout); }
constexpr Side split(Side whole) { return {D3D12_BARRIER_SYNC_SPLIT, whole.access, whole.layout}; }

struct Program : Studio<d3d12::Recorder> {
    ImageId texture_in(D3D12_BARRIER_LAYOUT layout) {
        return recorder.create_image(color_image(), layout);
    }
    /// With contents from an earlier submission.
    ImageId filled(D3D12_BARRIER_LAYOUT layout, QueueKind next = QueueKind::Graphics) {
        const ImageId texture = texture_in(side::target.layout);
        pass(texture);
        change(texture, side::target, idle(layout));
        recorder.wait(submit(next));
        return texture;
    }
    void change(ImageId texture, Side before, Side after) {
        scenes::record(commands, {scenes::texture_barrier(recorder.tie(texture), before, after)});
    }
    void change(BufferId data, Side before, Side after) {
        scenes::record_buffers(commands,
                               {scenes::buffer_barrier(recorder.tie(data), before, after)});
    }
    void global(Side before, Side after) {
        const D3D12_GLOBAL_BARRIER entry{before.sync, after.sync, before.access, after.access};
        const D3D12_BARRIER_GROUP group{
            .Type = D3D12_BARRIER_TYPE_GLOBAL, .NumBarriers = 1, .pGlobalBarriers = &entry};
        commands.Barrier(1, &group);
    }
};

struct D3d12Enhanced : testing::Test, Program {};

TEST_F(D3d12Enhanced, AFirstAccessNeedsNoBarrierAndAnotherQueueNeedsAFence) {
    const ImageId texture = texture_in(side::compute_write.layout);
    paint(texture);
    submit();
    paint(texture);
    const Fence painted = submit(QueueKind::Compute);
    paint(texture);
    submit(QueueKind::Graphics, {painted});
    expect_silent();
    paint(texture);
    EXPECT_THAT(hazards(), ElementsAre(WriteAfterWrite));
}

TEST_F(D3d12Enhanced, ATextureEntersACopyQueueInCommon) {
    const ImageId handed_over = filled(common, QueueKind::Transfer);
    commands.copy(buffer(), handed_over);
    expect_silent();
    for (const auto layout : {copy_write.layout, D3D12_BARRIER_LAYOUT_DIRECT_QUEUE_COMMON}) {
        Program program;
        const ImageId texture = program.filled(layout, QueueKind::Transfer);
        program.commands.copy(program.buffer(), texture);
        EXPECT_THAT(program.causes(), ElementsAre(HasSubstr("must come in COMMON")));
    }
}

TEST_F(D3d12Enhanced, ACopyQueueChangesNoLayout) {
    change(image(), side::fresh, in(copy_write, common));
    EXPECT_THAT(fault(QueueKind::Transfer), HasSubstr("layout transitions"));
    change(image(), in(copy_write, common), in(copy_read, common));
    EXPECT_EQ(fault(QueueKind::Transfer), "");
}

TEST_F(D3d12Enhanced, AQueueHasOnlyItsOwnLayoutsAndAccessesInBarriers) {
    change(image(), side::fresh, in(copy_read, D3D12_BARRIER_LAYOUT_DIRECT_QUEUE_COPY_SOURCE));
    EXPECT_EQ(fault(), "");
    EXPECT_THAT(fault(QueueKind::Compute), HasSubstr("DIRECT_QUEUE_COPY_SOURCE"));
    change(image(), in(copy_read, D3D12_BARRIER_LAYOUT_COMPUTE_QUEUE_COMMON), copy_write);
    EXPECT_EQ(fault(QueueKind::Compute), "");
    EXPECT_THAT(fault(), HasSubstr("COMPUTE_QUEUE_COMMON"));
    change(buffer(), copy_write, {D3D12_BARRIER_SYNC_ALL, D3D12_BARRIER_ACCESS_INDEX_BUFFER});
    EXPECT_THAT(fault(QueueKind::Compute), HasSubstr("INDEX_BUFFER"));
}

TEST_F(D3d12Enhanced, AQueueUsesOnlyItsOwnLayouts) {
    constexpr auto compute_accessible =
        static_cast<D3D12_BARRIER_LAYOUT>(D3D12_BARRIER_LAYOUT_COMPUTE_QUEUE_COPY_DEST + 2);
    peek(filled(compute_accessible, QueueKind::Compute));
    paint(texture_in(D3D12_BARRIER_LAYOUT_COMPUTE_QUEUE_UNORDERED_ACCESS));
    expect_silent();
    peek(filled(D3D12_BARRIER_LAYOUT_DIRECT_QUEUE_SHADER_RESOURCE, QueueKind::Compute));
    const std::vector<sync::Hazard> found = findings().hazards;
    ASSERT_THAT(found, SizeIs(1));
    EXPECT_THAT(found[0].fix, HasSubstr("D3D12_BARRIER_LAYOUT_SHADER_RESOURCE"));
    Program direct;
    direct.paint(direct.texture_in(D3D12_BARRIER_LAYOUT_COMPUTE_QUEUE_UNORDERED_ACCESS));
    EXPECT_THAT(direct.hazards(), ElementsAre(LayoutMismatch));
}

TEST_F(D3d12Enhanced, TheLayoutBeforeMustBeTheQueuesOwnFormIfTheTextureIsInThat) {
    const ImageId texture = texture_in(D3D12_BARRIER_LAYOUT_DIRECT_QUEUE_COPY_DEST);
    commands.copy(buffer(), texture);
    change(texture, copy_write, copy_read);
    commands.copy(texture, result());
    const std::vector<sync::Hazard> found = findings().hazards;
    ASSERT_THAT(found, SizeIs(1));
    EXPECT_EQ(found[0].kind, LayoutMismatch);
    EXPECT_THAT(found[0].fix, HasSubstr("LAYOUT_DIRECT_QUEUE_COPY_DEST"));
    EXPECT_EQ(causes_in(optimized()), causes());
    EXPECT_THAT(causes_in(optimized({.fix = true})), IsEmpty());
}

TEST_F(D3d12Enhanced, TheLayoutBeforeCountsEvenIfTheBarrierChangesNone) {
    change(texture_in(common), side::compute_write, side::compute_write);
    EXPECT_THAT(hazards(), ElementsAre(LayoutMismatch));
}

TEST_F(D3d12Enhanced, AHandoverFromAQueuesOwnLayoutStays) {
    constexpr auto own = D3D12_BARRIER_LAYOUT_DIRECT_QUEUE_SHADER_RESOURCE;
    const ImageId texture = filled(own);
    change(texture, idle(own), idle(side::compute_read.layout));
    const Barrier handover = calls().back();
    recorder.wait(submit(QueueKind::Compute));
    peek(texture);
    expect_silent();
    EXPECT_THAT(barriers_in(optimized(), BarrierOrigin::Call), Contains(handover));
}

TEST_F(D3d12Enhanced, CopiesIntoOneBufferNeedABarrierEvenIfTheyLieApart) {
    for (const bool ordered : {false, true}) {
        Program program;
        const BufferId from = program.buffer();
        const BufferId to = program.buffer();
        program.commands.copy(BufferSlice{from, 0, 4}, BufferSlice{to, 0, 4});
        program.change(ordered ? to : program.buffer(), copy_write, copy_write);
        program.commands.copy(BufferSlice{from, 4, 4}, BufferSlice{to, 4, 4});
        EXPECT_THAT(program.hazards(), IsEmpty());
        EXPECT_THAT(program.findings().warnings, SizeIs(ordered ? 0 : 1));
        if (ordered) {
            program.expect_silent();
            EXPECT_THAT(barriers_in(program.optimized(), BarrierOrigin::Call), SizeIs(1));
        }
    }
}

TEST_F(D3d12Enhanced, RepeatedWritesNeedABarrierButThoseToDepthDoNot) {
    const ImageId depth = recorder.create_image(depth_stencil_image(), side::depth.layout);
    commands.begin_pass({.depth = {depth}}).end_pass().begin_pass({.depth = {depth}}).end_pass();
    expect_silent();
    const BufferId data = buffer();
    commands.copy(buffer(), data).copy(buffer(), data);
    EXPECT_THAT(hazards(), ElementsAre(WriteAfterWrite));
}

TEST_F(D3d12Enhanced, SyncNoneMayNotFollowAUseOfTheSubmission) {
    const BufferId data = buffer();
    load(structured(data));
    change(data, side::fresh, copy_read);
    EXPECT_THAT(causes(), ElementsAre(HasSubstr("SYNC_NONE")));
}

TEST_F(D3d12Enhanced, NoAccessShutsAResourceOffUntilABarrierOrTheNextSubmission) {
    const Side shut{D3D12_BARRIER_SYNC_COPY, no_access};
    const BufferId data = buffer();
    change(data, copy_read, shut);
    change(data, shut, copy_read);
    commands.copy(data, result());
    change(data, copy_read, shut);
    submit();
    commands.copy(data, result());
    expect_silent();
    change(data, copy_read, shut);
    commands.copy(data, result());
    EXPECT_THAT(causes(), ElementsAre(HasSubstr("NO_ACCESS")));
}

TEST_F(D3d12Enhanced, NoAccessStandsAloneAndCommonIsAnyAccess) {
    const BufferId data = buffer();
    count(data);
    const Side anything{D3D12_BARRIER_SYNC_ALL, D3D12_BARRIER_ACCESS_COMMON};
    change(data, anything, anything);
    commands.copy(data, result());
    expect_silent();
    change(data, {copy_read.sync, copy_read.access | no_access}, copy_write);
    EXPECT_THAT(fault(), HasSubstr("combined"));
}

TEST_F(D3d12Enhanced, UndefinedOnOneSideNeedsNoAccessAndOnBothLeavesTheLayout) {
    const Side unnamed = in(side::compute_write, D3D12_BARRIER_LAYOUT_UNDEFINED);
    const ImageId texture = texture_in(side::compute_write.layout);
    paint(texture);
    change(texture, unnamed, unnamed);
    paint(texture);
    expect_silent();
    change(texture, side::compute_write, unnamed);
    EXPECT_THAT(fault(), HasSubstr("needs NO_ACCESS"));
    change(texture, unnamed, side::compute_write);
    EXPECT_THAT(fault(), HasSubstr("needs NO_ACCESS"));
}

TEST_F(D3d12Enhanced, ADiscardStartsFromUndefinedAndLeavesNoContents) {
    const ImageId texture = filled(common);
    change(texture, side::fresh, side::compute_read);
    peek(texture);
    EXPECT_THAT(hazards(), ElementsAre(UndefinedContents));
    auto entry = scenes::texture_barrier(recorder.tie(texture), side::compute_read, side::target);
    entry.Flags = D3D12_TEXTURE_BARRIER_FLAG_DISCARD;
    scenes::record(commands, {entry});
    EXPECT_THAT(fault(), HasSubstr("DISCARD"));
}

TEST_F(D3d12Enhanced, ABarrierCreditsOnlyTheSyncAndTheAccessThatItNames) {
    const Side arguments{D3D12_BARRIER_SYNC_EXECUTE_INDIRECT,
                         D3D12_BARRIER_ACCESS_INDIRECT_ARGUMENT};
    for (const Side after : {arguments, side::compute_read, side::compute_write}) {
        Program program;
        const BufferId data = program.buffer();
        program.commands.fill(data, 1);
        program.change(data, copy_write, after);
        program.load(storage(data));
        EXPECT_EQ(program.hazards(),
                  std::vector(after == side::compute_write ? 0 : 1, ReadAfterWrite));
    }
}

TEST_F(D3d12Enhanced, TheHalvesOfASplitBarrierMatchAndAreOnAResource) {
    const BufferId data = buffer();
    change(data, side::compute_write, split(side::compute_read));
    change(data, split(side::compute_write), copy_read);
    EXPECT_THAT(causes(), ElementsAre(HasSubstr("split barrier")));
    global(side::compute_write, split(side::compute_read));
    EXPECT_THAT(fault(), HasSubstr("can't be split"));
}

TEST_F(D3d12Enhanced, ASplitBarrierMayEndInALaterSubmission) {
    const ImageId texture = texture_in(side::compute_write.layout);
    paint(texture);
    change(texture, side::compute_write, split(side::compute_read));
    submit();
    change(texture, split(side::compute_write), side::compute_read);
    peek(texture);
    expect_silent();
}

TEST_F(D3d12Enhanced, ABufferBarrierCoversTheWholeBuffer) {
    for (const ByteRange bytes : {ByteRange{0, 256}, ByteRange{0, 16}, ByteRange{16, 240}}) {
        Program program;
        auto entry =
            scenes::buffer_barrier(program.recorder.tie(program.buffer()), copy_write, copy_read);
        entry.Offset = bytes.offset;
        entry.Size = bytes.size;
        scenes::record_buffers(program.commands, {entry});
        EXPECT_EQ(program.hazards(), std::vector(bytes.size == 256 ? 0 : 1, InvalidBarrier));
    }
}

TEST_F(D3d12Enhanced, ABufferMayBeReadBesideAWriteOfOtherBytes) {
    const BufferId data = buffer();
    texture_in(common);
    commands.copy(BufferSlice{data, 0, 4}, BufferSlice{data, 4, 4});
    commands.copy(BufferSlice{data, 8, 4}, BufferSlice{result(), 0, 4});
    expect_silent();
}

TEST_F(D3d12Enhanced, ACountOfZeroSlicesCoversNothing) {
    auto entry = scenes::texture_barrier(recorder.tie(image()), side::fresh, side::target);
    entry.Subresources = {0, 1, 0, 0, 0, 1};
    scenes::record(commands, {entry});
    EXPECT_THAT(causes(), ElementsAre(HasSubstr("covers nothing")));
}

TEST_F(D3d12Enhanced, AGlobalBarrierOrdersEveryResourceAndChangesNoLayout) {
    const ImageId texture = texture_in(side::compute_write.layout);
    paint(texture);
    global(side::compute_write, side::compute_write);
    paint(texture);
    expect_silent();
    global(side::compute_write, side::compute_read);
    peek(texture);
    EXPECT_THAT(hazards(), ElementsAre(LayoutMismatch));
}

TEST_F(D3d12Enhanced, AnAliasStartsFromUndefinedWithASyncThatCoversTheOldUse) {
    for (const bool waits : {false, true}) {
        Program program;
        Image placed = color_image();
        placed.heap = program.recorder.create_heap({.size = 65536});
        const ImageId old = program.recorder.create_image(placed, side::compute_write.layout);
        const ImageId next = program.recorder.create_image(placed, D3D12_BARRIER_LAYOUT_UNDEFINED);
        program.paint(old);
        program.change(old, side::compute_write, side::compute_read);
        program.peek(old);
        const Side done{side::compute_read.sync, no_access, side::fresh.layout};
        program.change(old, side::compute_read, done);
        program.change(next, waits ? done : side::fresh, side::target);
        program.pass(next);
        EXPECT_EQ(program.hazards(), std::vector(waits ? 0 : 1, WriteAfterRead));
    }
}

TEST_F(D3d12Enhanced, APresentNeedsThePlainCommonLayout) {
    for (const auto layout : {common, D3D12_BARRIER_LAYOUT_DIRECT_QUEUE_COMMON}) {
        Program program;
        const ImageId screen = program.recorder.create_image(scenes::swapchain_image(), common);
        program.change(screen, side::present, side::target);
        program.pass(screen);
        program.change(screen, side::target, idle(layout));
        program.recorder.present(screen, program.submit());
        EXPECT_EQ(program.hazards(), std::vector(layout == common ? 0 : 1, LayoutMismatch));
    }
}

TEST_F(D3d12Enhanced, NoLayoutChangesInsideAPass) {
    commands.begin_pass({.colors = {{texture_in(side::target.layout)}}});
    change(image(), side::fresh, side::pixel_read);
    commands.end_pass();
    EXPECT_THAT(causes(), ElementsAre(HasSubstr("inside a pass")));
}

} // namespace barrier::studio::d3d12_enhanced_test
