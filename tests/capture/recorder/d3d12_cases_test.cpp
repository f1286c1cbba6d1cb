// Faults that D3D12 programs really have, and the rules on a sequence of barriers.
#include "tests/capture/recorder/studio.h"
#include "traces/scenes/enhanced.h"

namespace barrier::studio::d3d12_cases_test {

namespace side = scenes::side;
using scenes::Side;
using testing::UnorderedElementsAre;

struct Native : Studio<d3d12::Recorder> {
    /// Until a trace has shown a legacy barrier, the states of its buffers are not judged.
    void use_legacy_barriers() { order_storage(buffer()); }

    void order_storage(BufferId data) {
        const D3D12_RESOURCE_BARRIER entry{.Type = D3D12_RESOURCE_BARRIER_TYPE_UAV,
                                           .UAV = {recorder.tie(data)}};
        commands.ResourceBarrier(1, &entry);
    }
    void transition(BufferId data, D3D12_RESOURCE_STATES before, D3D12_RESOURCE_STATES after) {
        const D3D12_RESOURCE_BARRIER entry{.Transition = {recorder.tie(data), 0, before, after}};
        commands.ResourceBarrier(1, &entry);
    }
    void change(ImageId texture, Side before, Side after) {
        scenes::record(commands, {scenes::texture_barrier(recorder.tie(texture), before, after)});
    }
    void read(BufferId data) { commands.copy(data, buffer()); }
};

std::vector<sync::HazardKind> copy_then_read(std::optional<D3D12_RESOURCE_STATES> before,
                                             bool apart) {
    Native studio;
    studio.use_legacy_barriers();
    const BufferId data = studio.buffer();
    studio.commands.copy(studio.buffer(), data);
    if (apart) {
        studio.submit();
    }
    if (before) {
        studio.transition(data, *before, D3D12_RESOURCE_STATE_COPY_SOURCE);
    }
    studio.read(data);
    return studio.hazards();
}

TEST(D3d12Cases, ACopyPromotesABufferUntilItsSubmissionEnds) {
    EXPECT_THAT(copy_then_read(D3D12_RESOURCE_STATE_COMMON, false), ElementsAre(LayoutMismatch));
    EXPECT_THAT(copy_then_read(D3D12_RESOURCE_STATE_COPY_DEST, false), IsEmpty());
    EXPECT_THAT(copy_then_read(D3D12_RESOURCE_STATE_COMMON, true), IsEmpty());
    EXPECT_THAT(copy_then_read(std::nullopt, true), IsEmpty());
    EXPECT_THAT(copy_then_read(std::nullopt, false),
                UnorderedElementsAre(LayoutMismatch, ReadAfterWrite));
}

TEST(D3d12Cases, DependentDispatchesInOneStateNeedAUavBarrier) {
    for (const bool ordered : {false, true}) {
        Native studio;
        studio.use_legacy_barriers();
        const BufferId counter = studio.buffer();
        studio.count(counter);
        if (ordered) {
            studio.order_storage(counter);
        }
        studio.count(counter);
        const std::vector<sync::HazardKind> found = studio.hazards();
        EXPECT_EQ(found.empty(), ordered);
        EXPECT_EQ(std::count(found.begin(), found.end(), ReadAfterWrite), ordered ? 0 : 1);
    }
}

TEST(D3d12Cases, AResolveNeedsBarriersOnBothItsTextures) {
    for (const bool with_barriers : {false, true}) {
        Native studio;
        Image many = color_image();
        many.name = "samples";
        many.samples = 4;
        many.usage = ImageUsage::ColorAttachment | ImageUsage::TransferSrc;
        const ImageId from = studio.recorder.create_image(many, D3D12_BARRIER_LAYOUT_RENDER_TARGET);
        const ImageId to =
            studio.recorder.create_image(color_image(), D3D12_BARRIER_LAYOUT_RENDER_TARGET);
        studio.pass(from);
        if (with_barriers) {
            studio.change(from, side::target, side::resolve_source);
            studio.change(to,
                          {D3D12_BARRIER_SYNC_NONE, D3D12_BARRIER_ACCESS_NO_ACCESS,
                           D3D12_BARRIER_LAYOUT_RENDER_TARGET},
                          side::resolve_dest);
        }
        studio.commands.resolve(from, to);
        const std::vector<sync::HazardKind> found = studio.hazards();
        EXPECT_EQ(std::count(found.begin(), found.end(), ReadAfterWrite), with_barriers ? 0 : 1);
        EXPECT_EQ(std::count(found.begin(), found.end(), LayoutMismatch), with_barriers ? 0 : 2);
    }
}

TEST(D3d12Cases, SyncNoneMayNotFollowAnotherBarrierOfTheSubmission) {
    for (const bool apart : {false, true}) {
        Native studio;
        const ImageId texture = studio.image();
        studio.change(texture, side::fresh, side::target);
        if (apart) {
            studio.submit();
        }
        studio.change(texture, side::fresh, side::compute_write);
        EXPECT_EQ(studio.hazards(), std::vector(apart ? 0 : 1, InvalidBarrier));
    }
}

TEST(D3d12Cases, ASyncBeforeContainsTheSyncAfterThatCameBeforeIt) {
    Native studio;
    const ImageId texture = studio.image();
    Side any_shader = side::compute_write;
    any_shader.sync = D3D12_BARRIER_SYNC_ALL_SHADING;
    studio.change(texture, side::fresh, any_shader);
    studio.paint(texture);
    studio.change(texture, side::compute_write, side::compute_read);
    EXPECT_THAT(studio.hazards(), ElementsAre(InvalidBarrier));
}

TEST(D3d12Cases, ABarrierOrdersOnlyTheResourceThatItNames) {
    Native studio;
    const ImageId texture =
        studio.recorder.create_image(color_image(), D3D12_RESOURCE_STATE_UNORDERED_ACCESS);
    studio.run(inspect_code, {storage(texture), storage(studio.buffer())});
    studio.order_storage(studio.buffer());
    studio.paint(texture);
    EXPECT_THAT(studio.hazards(), ElementsAre(WriteAfterRead));
}

TEST(D3d12Cases, ASyncMustMakeItsAccessAndALayoutPermitIt) {
    Native studio;
    const auto fault_of = [&](Side after) {
        studio.change(studio.image(), side::fresh, after);
        return studio.fault();
    };
    EXPECT_THAT(fault_of({D3D12_BARRIER_SYNC_COPY, side::target.access, side::target.layout}),
                HasSubstr("doesn't make the access RENDER_TARGET"));
    EXPECT_THAT(fault_of({side::target.sync, side::target.access, side::pixel_read.layout}),
                HasSubstr("doesn't permit"));
    EXPECT_EQ(fault_of(side::pixel_read), "");
    EXPECT_THAT(studio.fault(QueueKind::Compute), HasSubstr("queue doesn't have"));
}

} // namespace barrier::studio::d3d12_cases_test
