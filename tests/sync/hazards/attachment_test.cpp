// What a pass touches beyond the obvious: its inputs, its views, and the other of depth and
// stencil.
#include "tests/sync/optimized.h"

namespace barrier::sync {
namespace {

/// A clear, a pass that only reads the image as an input attachment, and another clear.
std::vector<Record> input_between_clears(Scope before, Scope after,
                                         StoreOp store = StoreOp::Store) {
    Scenario frame;
    const Part input = frame.image("input", Layout::General);
    frame.clear(input);
    frame.barrier(clear_write, before);
    frame.begin_pass({{frame.image("lit", Layout::General)}}, 0, {input});
    frame.last<BeginPass>().inputs[0].load = LoadOp::Load;
    frame.last<BeginPass>().inputs[0].store = store;
    frame.draw({loads_input(input)});
    frame.end_pass();
    frame.barrier(after, clear_write);
    frame.clear(input);
    return frame.records();
}

TEST(CheckAttachment, AnInputIsLoadedAndStoredLikeAnyOther) {
    const Scope shader_only = only(Stage::FragmentShader);
    EXPECT_EQ(verdict(input_between_clears(everything, everything)), clean);
    EXPECT_EQ(verdict(input_between_clears(fragment_input, everything)), "read-after-write input");
    EXPECT_EQ(verdict(input_between_clears(everything, shader_only)), "write-after-write input");
    EXPECT_EQ(verdict(input_between_clears(everything, only(Stage::ColorAttachmentOutput),
                                           StoreOp::None)),
              clean);
}

TEST(CheckAttachment, NarrowedBarriersStillCoverTheLoadAndTheStoreOfAnInput) {
    const Optimized optimized(input_between_clears(everything, everything));
    EXPECT_TRUE(optimized.has(clear_write, color_read | fragment_input));
    EXPECT_TRUE(optimized.has(color_write, clear_write));
}

TEST(CheckAttachment, APassLeavesTheLayersOutsideItsFramebuffer) {
    const auto read_second_layer = [](std::uint32_t layers) {
        Scenario frame;
        const Part array = frame.image("array", Layout::General, {.layers = 2});
        frame.begin_pass({{array}});
        frame.last<BeginPass>().layers = layers;
        frame.end_pass();
        frame.dispatch({samples(array.layer(1))});
        return verdict(frame);
    };
    EXPECT_EQ(read_second_layer(1), clean);
    EXPECT_EQ(read_second_layer(2), "read-after-write array");
}

TEST(CheckAttachment, WithMultiviewEachViewIsLoadedInTheFirstSubpassThatHasIt) {
    const auto load_after_clear_of = [](std::uint32_t layer) {
        Scenario frame;
        const Part eyes = frame.image("eyes", Layout::General, {.layers = 2});
        frame.clear(eyes.layer(layer));
        frame.subpass_dependency(dependency(clear_write, color_read | color_write), -1, 0);
        frame.begin_pass({{eyes, LoadOp::Load, StoreOp::Continue}}, 0);
        frame.last<BeginPass>().view_mask = 0b01;
        frame.end_pass();
        frame.begin_pass({{eyes, LoadOp::Load, StoreOp::None}}, 1);
        frame.last<BeginPass>().view_mask = 0b11;
        frame.last<BeginPass>().colors[0].earlier_views = 0b01;
        frame.end_pass();
        return verdict(frame);
    };
    EXPECT_EQ(load_after_clear_of(0), clean);
    EXPECT_EQ(load_after_clear_of(1), "read-after-write eyes");
}

/// An upload of stencil, a pass on depth alone, and a download of stencil.
std::vector<Record> depth_pass_between_stencil_copies(bool with_barriers) {
    Scenario frame;
    const Part both = frame.image("both", Layout::General, {.format = Format::D32SfloatS8Uint});
    const auto part = [&] {
        return with_barriers ? frame.barrier(everything, everything) : Place{};
    };
    frame.copy(frame.buffer("in"), both.aspect(Aspect::Stencil));
    part();
    frame.render({{both.aspect(Aspect::Depth)}});
    part();
    frame.copy(both.aspect(Aspect::Stencil), frame.buffer("out"));
    return frame.records();
}

TEST(CheckAttachment, APassOnDepthMayWriteStencilBack) {
    EXPECT_THAT(verdict(depth_pass_between_stencil_copies(false)),
                testing::HasSubstr("warning: write-after-write both"));
    EXPECT_EQ(verdict(depth_pass_between_stencil_copies(true)), clean);
    const Optimized optimized(depth_pass_between_stencil_copies(true));
    EXPECT_TRUE(optimized.has(copy_write, only(Stage::EarlyFragmentTests)));
    EXPECT_TRUE(optimized.has(only(Stage::LateFragmentTests), only(Stage::Copy)));
}

TEST(CheckAttachment, OnlyAStencilOperationThatCanRunWrites) {
    const auto copy_after_draw = [](StencilOps ops, std::uint32_t write_mask = 0xff) {
        Scenario frame;
        const Part mask = frame.image("mask", Layout::General, {.format = Format::S8Uint});
        frame.begin_pass({});
        frame.last<BeginPass>().stencil = {
            frame.share(
                ImageView{.image = mask.image, .format = Format::S8Uint, .range = mask.range}),
            Layout::General, LoadOp::Load, StoreOp::None};
        frame.draw();
        frame.last<Draw>().state = frame.share(
            RenderState{.stencil_test = true, .stencil_front = ops, .stencil_back = ops});
        frame.last<Draw>().dynamic =
            frame.share(DynamicState{.stencil_front = {.write_mask = write_mask},
                                     .stencil_back = {.write_mask = write_mask}});
        frame.end_pass();
        frame.copy(mask, frame.buffer("out"));
        return verdict(frame);
    };
    constexpr StencilOp keep = StencilOp::Keep;
    constexpr StencilOp replace = StencilOp::Replace;
    EXPECT_EQ(copy_after_draw({replace, keep, replace, CompareOp::Always}), clean);
    EXPECT_EQ(copy_after_draw({keep, replace, replace, CompareOp::Never}), clean);
    EXPECT_EQ(copy_after_draw({keep, replace, keep, CompareOp::Always}, 0), clean);
    // Without a store, what a pass wrote is also undefined.
    const std::string wrote = "read-after-write mask, undefined-contents mask";
    EXPECT_EQ(copy_after_draw({keep, replace, keep, CompareOp::Always}), wrote);
    EXPECT_EQ(copy_after_draw({replace, keep, keep, CompareOp::Equal}), wrote);
}

std::vector<Record> load_after_discard(Scope visible_to) {
    Scenario frame;
    const Part target = frame.image("target", Layout::Undefined);
    frame.transition(target, no_scope, visible_to, Layout::Undefined, Layout::ColorAttachment);
    frame.render({{target, LoadOp::Load}});
    return frame.records();
}

TEST(CheckAttachment, ALoadOfUndefinedContentsIsLegalButMustSeeItsTransition) {
    EXPECT_EQ(verdict(load_after_discard(color_read | color_write)),
              "warning: undefined-contents target");
    EXPECT_EQ(hazards(load_after_discard(color_write)), "read-after-write target");
    EXPECT_TRUE(
        Optimized(load_after_discard(color_write), {.fix = true}).has(no_scope, color_read));
}

TEST(CheckAttachment, DepthIsResolvedInTheColorOutputStageToo) {
    const auto sample_after = [](Scope from) {
        Scenario frame;
        const Part many =
            frame.image("many", Layout::Undefined, {.format = Format::D32Sfloat, .samples = 4});
        const Part resolved =
            frame.image("resolved", Layout::General, {.format = Format::D32Sfloat});
        frame.transition(many, no_scope, everything, Layout::Undefined,
                         Layout::DepthStencilAttachment);
        frame.render({{many, LoadOp::Clear, StoreOp::DontCare, resolved}});
        frame.barrier(from, compute_sample);
        frame.dispatch({samples(resolved)});
        return verdict(frame);
    };
    EXPECT_EQ(sample_after(color_write), clean);
    EXPECT_EQ(sample_after(depth_write), "read-after-write resolved");
}

/// The pass has view 1 alone, and the clear before it is of layer 0.
std::vector<Record> other_view_after_clear(bool with_barrier) {
    Scenario frame;
    const Part eyes = frame.image("eyes", Layout::General, {.layers = 2});
    frame.clear(eyes.layer(0));
    if (with_barrier) {
        frame.barrier(everything, everything);
    }
    frame.begin_pass({{eyes, LoadOp::Load}}, 0);
    frame.last<BeginPass>().view_mask = 0b10;
    frame.draw();
    frame.end_pass();
    return frame.records();
}

// The Khronos layer takes the pass to load both.
TEST(CheckAttachment, AnUnrenderedViewIsNoHazardButKeepsItsBarrier) {
    EXPECT_EQ(verdict(other_view_after_clear(false)), clean);
    EXPECT_TRUE(Optimized(other_view_after_clear(true)).has(clear_write, color_read));
}

} // namespace
} // namespace barrier::sync
