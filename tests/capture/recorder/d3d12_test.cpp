#include "tests/capture/recorder/studio.h"
#include "traces/scenes/enhanced.h"

namespace barrier::studio::d3d12_test {

namespace side = scenes::side;
using scenes::Side;
using scenes::texture_barrier;

constexpr auto common = D3D12_RESOURCE_STATE_COMMON;
constexpr auto unordered = D3D12_RESOURCE_STATE_UNORDERED_ACCESS;
constexpr auto non_pixel = D3D12_RESOURCE_STATE_NON_PIXEL_SHADER_RESOURCE;
constexpr auto pixel = D3D12_RESOURCE_STATE_PIXEL_SHADER_RESOURCE;
constexpr auto copy_dest = D3D12_RESOURCE_STATE_COPY_DEST;

struct D3d12 : testing::Test, Studio<d3d12::Recorder> {
    void change(ImageId texture, Side before, Side after) {
        scenes::record(commands, {texture_barrier(recorder.tie(texture), before, after)});
    }
    D3D12_RESOURCE_BARRIER entry(ImageId texture, D3D12_RESOURCE_STATES before,
                                 D3D12_RESOURCE_STATES after,
                                 D3D12_RESOURCE_BARRIER_FLAGS flags = {},
                                 UINT subresource = D3D12_RESOURCE_BARRIER_ALL_SUBRESOURCES) {
        return {D3D12_RESOURCE_BARRIER_TYPE_TRANSITION,
                flags,
                {{recorder.tie(texture), subresource, before, after}}};
    }
    void legacy(const std::vector<D3D12_RESOURCE_BARRIER>& entries) {
        commands.ResourceBarrier(static_cast<UINT>(entries.size()), entries.data());
    }
    template <class Start> ImageId painted(Start start) {
        const ImageId made = recorder.create_image(color_image(), start);
        paint(made);
        return made;
    }
    ImageId placed(HeapId heap) {
        Image description = color_image();
        description.heap = heap;
        return recorder.create_image(description, unordered);
    }
};

TEST_F(D3d12, GroupsOfAllThreeTypesMakeOneCall) {
    const BufferId data = buffer();
    const D3D12_GLOBAL_BARRIER global{D3D12_BARRIER_SYNC_COPY, D3D12_BARRIER_SYNC_ALL,
                                      D3D12_BARRIER_ACCESS_COPY_DEST, D3D12_BARRIER_ACCESS_COMMON};
    const D3D12_BUFFER_BARRIER on_buffer{D3D12_BARRIER_SYNC_COMPUTE_SHADING,
                                         D3D12_BARRIER_SYNC_EXECUTE_INDIRECT,
                                         D3D12_BARRIER_ACCESS_UNORDERED_ACCESS,
                                         D3D12_BARRIER_ACCESS_INDIRECT_ARGUMENT,
                                         recorder.tie(data),
                                         0,
                                         UINT64_MAX};
    const auto on_texture = texture_barrier(recorder.tie(image()), side::fresh, side::target);
    const D3D12_BARRIER_GROUP groups[] = {
        {.Type = D3D12_BARRIER_TYPE_GLOBAL, .NumBarriers = 1, .pGlobalBarriers = &global},
        {.Type = D3D12_BARRIER_TYPE_BUFFER, .NumBarriers = 1, .pBufferBarriers = &on_buffer},
        {.Type = D3D12_BARRIER_TYPE_TEXTURE, .NumBarriers = 1, .pTextureBarriers = &on_texture}};
    count(data);
    commands.Barrier(3, groups)
        .bind(0, recorder.create_set({storage(buffer())}))
        .dispatch_indirect(data);
    EXPECT_THAT(hazards(), IsEmpty());
    const std::vector<Dependency> recorded = calls().at(0).dependencies;
    EXPECT_EQ(recorded.at(0).dst_access, Access::MemoryRead | Access::MemoryWrite);
    EXPECT_EQ(recorded.at(1).bytes, (ByteRange{0, 256}));
    EXPECT_TRUE(recorded.at(2).discard);
}

TEST_F(D3d12, ARangeAnIndexAndAllEachStayOneRange) {
    std::vector<D3D12_TEXTURE_BARRIER> textures;
    for (const D3D12_BARRIER_SUBRESOURCE_RANGE range :
         {D3D12_BARRIER_SUBRESOURCE_RANGE{1, 2, 1, 3, 0, 1}, {7}, {0xffffffff}}) {
        textures.push_back(texture_barrier(recorder.tie(image(3, 4)), side::fresh, side::target));
        textures.back().Subresources = range;
    }
    textures.push_back(texture_barrier(recorder.tie(recorder.create_image(depth_stencil_image())),
                                       side::fresh, side::depth, 1));
    scenes::record(commands, textures);
    const Barrier call = calls().at(0);
    std::vector<ImageRange> ranges;
    for (const Dependency& dependency : call.dependencies) {
        ranges.push_back(dependency.range);
    }
    EXPECT_THAT(ranges, ElementsAre(ImageRange{Aspect::Color, 1, 2, 1, 3},
                                    ImageRange{Aspect::Color, 1, 1, 2, 1},
                                    ImageRange{Aspect::Color, 0, 3, 0, 4},
                                    ImageRange{Aspect::Stencil, 0, 1, 0, 1}));
}

TEST_F(D3d12, AReadInAnotherStageNeedsNoChangeOfLayout) {
    const ImageId texture = painted(D3D12_BARRIER_LAYOUT_UNORDERED_ACCESS);
    change(texture, side::compute_write, side::pixel_read);
    submit();
    peek(texture);
    EXPECT_THAT(hazards(), IsEmpty());
}

TEST_F(D3d12, ASplitBarrierIsKeptAsTwoHalves) {
    const ImageId texture = painted(D3D12_BARRIER_LAYOUT_UNORDERED_ACCESS);
    const auto split = [](Side whole) {
        return Side{D3D12_BARRIER_SYNC_SPLIT, whole.access, whole.layout};
    };
    change(texture, side::compute_write, split(side::compute_read));
    change(texture, split(side::compute_write), side::compute_read);
    peek(texture);
    EXPECT_THAT(hazards(), IsEmpty());
    EXPECT_EQ(calls().at(0).dependencies.at(0).split, Split::Begin);
    EXPECT_EQ(calls().at(1).dependencies.at(0).split, Split::End);
}

TEST_F(D3d12, SyncNoneNeedsNoAccess) {
    change(image(),
           {D3D12_BARRIER_SYNC_NONE, D3D12_BARRIER_ACCESS_COMMON, D3D12_BARRIER_LAYOUT_COMMON},
           side::target);
    EXPECT_THAT(fault(), HasSubstr("SYNC_NONE"));
}

TEST_F(D3d12, PassesOnOneTargetNeedNoBarrier) {
    const ImageId target = recorder.create_image(color_image(), D3D12_BARRIER_LAYOUT_RENDER_TARGET);
    pass(target);
    pass(target, LoadOp::Load);
    EXPECT_THAT(hazards(), IsEmpty());
}

TEST_F(D3d12, LegacyEntriesOfOneCallApplyInOrder) {
    const ImageId texture = painted(unordered);
    legacy({entry(texture, unordered, pixel), entry(texture, pixel, non_pixel, {}, 0)});
    peek(texture);
    EXPECT_THAT(hazards(), IsEmpty());
    EXPECT_THAT(calls(), SizeIs(1));
}

TEST_F(D3d12, ALegacyTransitionCanBeSplit) {
    const ImageId texture = painted(unordered);
    legacy({entry(texture, unordered, non_pixel, D3D12_RESOURCE_BARRIER_FLAG_BEGIN_ONLY)});
    legacy({entry(texture, unordered, non_pixel, D3D12_RESOURCE_BARRIER_FLAG_END_ONLY)});
    peek(texture);
    EXPECT_THAT(hazards(), IsEmpty());
}

TEST_F(D3d12, AWrongLegacyStateIsReportedThoughItsLayoutIsRight) {
    const ImageId texture = painted(unordered);
    legacy({entry(texture, unordered, pixel)});
    submit();
    peek(texture);
    EXPECT_THAT(hazards(), ElementsAre(LayoutMismatch));
}

TEST_F(D3d12, AUavBarrierOrdersItsResourceOrAll) {
    const ImageId texture = painted(unordered);
    legacy({{.Type = D3D12_RESOURCE_BARRIER_TYPE_UAV, .UAV = {recorder.tie(texture)}}});
    paint(texture);
    legacy({{.Type = D3D12_RESOURCE_BARRIER_TYPE_UAV, .UAV = {}}});
    paint(texture);
    legacy({{.Type = D3D12_RESOURCE_BARRIER_TYPE_UAV, .UAV = {recorder.tie(buffer())}}});
    paint(texture);
    EXPECT_THAT(hazards(), ElementsAre(WriteAfterWrite));
}

TEST_F(D3d12, OverlappingTexturesNeedAnAliasingBarrier) {
    const HeapId heap = recorder.create_heap({.size = 65536});
    const ImageId first = placed(heap);
    const ImageId second = placed(heap);
    paint(first);
    legacy({{.Type = D3D12_RESOURCE_BARRIER_TYPE_ALIASING,
             .Aliasing = {recorder.tie(first), recorder.tie(second)}}});
    paint(second);
    EXPECT_THAT(hazards(), IsEmpty());
    paint(second);
    paint(first);
    EXPECT_THAT(hazards(), Contains(WriteAfterWrite));
}

TEST_F(D3d12, APromotedReadDecaysAndAPromotedCopyDestStays) {
    const ImageId texture = recorder.create_image(color_image(), common);
    commands.copy(buffer(), texture).copy(buffer(), texture);
    legacy({entry(texture, copy_dest, common)});
    peek(texture);
    submit();
    commands.copy(buffer(), texture);
    EXPECT_THAT(hazards(), IsEmpty());
    peek(texture);
    EXPECT_THAT(hazards(), ElementsAre(LayoutMismatch));
}

TEST_F(D3d12, WhatACopyQueueUsedDecays) {
    const ImageId texture = recorder.create_image(color_image(), common);
    submit(QueueKind::Transfer);
    commands.copy(buffer(), texture);
    recorder.wait(submit());
    peek(texture);
    EXPECT_THAT(hazards(), IsEmpty());
}

TEST_F(D3d12, OnlyASimultaneousAccessTextureIsPromotedToUnorderedAccess) {
    paint(recorder.create_image(color_image(), common,
                                D3D12_RESOURCE_FLAG_ALLOW_SIMULTANEOUS_ACCESS));
    EXPECT_THAT(hazards(), IsEmpty());
    painted(common);
    EXPECT_THAT(hazards(), ElementsAre(LayoutMismatch));
}

TEST_F(D3d12, APointerThatIsNotTiedIsAnError) {
    const ImageId texture = image();
    const D3D12_RESOURCE_BARRIER stale = entry(texture, common, pixel);
    recorder.destroy(texture);
    EXPECT_THROW(commands.ResourceBarrier(1, &stale), BadInput);
}

} // namespace barrier::studio::d3d12_test
