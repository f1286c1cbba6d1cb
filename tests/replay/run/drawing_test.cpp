#include "tests/replay/run/script.h"

namespace barrier::replay {
namespace {

const Words place_code = {
#include "place.vert.inc"
};
const Words flat_code = {
#include "flat.frag.inc"
};
const Words invert_code = {
#include "invert.frag.inc"
};

constexpr Format depth_stencil = Format::D32SfloatS8Uint;
constexpr ImageRange depth_range{Aspect::Depth | Aspect::Stencil, 0, 1, 0, 1};
constexpr Rect whole_area{0, 0, 2, 2};

std::uint32_t bits(float value) { return std::bit_cast<std::uint32_t>(value); }

class Drawing : public Validated {
protected:
    struct Target {
        ImageId image;
        ImageViewId view;
    };

    /// A 2x2 attachment, already in its layout.
    Target target(Layout layout = Layout::ColorAttachment, std::uint32_t samples = 1) {
        const bool depth = layout == Layout::DepthStencilAttachment;
        const Format format = depth ? depth_stencil : Format::R8G8B8A8Unorm;
        const ImageId image = script.image(
            {.format = format,
             .samples = samples,
             .usage = ImageUsage::InputAttachment |
                      (depth ? ImageUsage::DepthStencilAttachment : ImageUsage::ColorAttachment),
             .initial_layout = layout});
        return {image,
                script.trace.share(ImageView{
                    .image = image, .format = format, .range = depth ? depth_range : first_color})};
    }

    /// One triangle that covers the scissor.
    Draw fill(std::uint32_t color, float depth = 0, RenderState state = {},
              Rect scissor = whole_area) {
        state.vertex_bindings = {{0, 8}};
        state.vertex_attributes = {{0, 0, Format::R32G32Sfloat, 0}};
        constexpr StencilValues stencil{0xff, 0xff, 3};
        return {.bindings = {.pipeline = pipeline(flat_code, {}),
                             .constants = bytes_of({color, bits(depth)})},
                .state = script.trace.share(state),
                .dynamic = script.trace.share(DynamicState{.viewports = {{0, 0, 2, 2, 0, 1}},
                                                           .scissors = {scissor},
                                                           .stencil_front = stencil,
                                                           .stencil_back = stencil}),
                .geometry = geometry_,
                .count = 3};
    }

    Draw invert(ImageViewId input, Layout layout) {
        const BindGroupLayoutId slots = script.trace.share(BindGroupLayout{
            .bindings = {{0, DescriptorType::InputAttachment, 1, ShaderStage::Fragment}}});
        Draw draw = fill(0);
        draw.bindings.pipeline = pipeline(invert_code, {slots});
        draw.bindings.groups = {script.trace.share(
            BindGroup{.layout = slots, .descriptors = {{.view = input, .layout = layout}}})};
        return draw;
    }

    Script script;

private:
    PipelineId pipeline(const Words& fragment, std::vector<BindGroupLayoutId> groups) {
        const PipelineLayoutId layout = script.trace.share(PipelineLayout{
            .groups = std::move(groups),
            .constants = {{ShaderStage::Vertex, 0, 8}, {ShaderStage::Fragment, 0, 4}}});
        return script.trace.share(Pipeline{
            .layout = layout,
            .shaders = {
                {ShaderStage::Vertex, script.trace.share(Shader{.spirv = place_code}), "main"},
                {ShaderStage::Fragment, script.trace.share(Shader{.spirv = fragment}), "main"}}});
    }

    GeometryId geometry_ = script.trace.share(Geometry{
        .vertices = {{script.buffer_of({bits(-1), bits(-1), bits(3), bits(-1), bits(-1), bits(3)}),
                      0, 24}},
        .indices = {script.buffer_of({0, 0, 1, 2}), 0, 16},
        .index_type = IndexType::Uint32});
};

TEST_F(Drawing, DirectIndexedAndIndirectDrawsAndClearsEachReachTheirTexel) {
    const Target color = target();
    Draw indexed = fill(2, 0, {}, {1, 0, 1, 1});
    indexed.indexed = true;
    indexed.first = 1;
    Draw counted = fill(3, 0, {}, {0, 1, 1, 1});
    counted.indirect = {script.buffer_of({3, 1, 0, 0}), 0, 1, 16, script.buffer_of({1})};
    script.run({BeginPass{.area = whole_area,
                          .colors = {{color.view, Layout::ColorAttachment, LoadOp::Clear}}},
                fill(1, 0, {}, {0, 0, 1, 1}), indexed, counted,
                ClearAttachments{{{Aspect::Color, 0, clear_red}}, {{{1, 1, 1, 1}, 0, 1}}},
                EndPass{}});
    script.output(color.image);

    EXPECT_THAT(script.replay_cleanly().words(), ElementsAre(1, 2, 3, red));
}

TEST_F(Drawing, DepthAndStencilKeepTheirOwnLayoutsAndValues) {
    const Target color = target();
    const Target depth = target(Layout::DepthStencilAttachment);
    const Attachment colors{color.view, Layout::ColorAttachment};
    const Attachment cleared{
        depth.view, Layout::DepthStencilAttachment, LoadOp::Clear, StoreOp::Store, {bits(0.5F), 1}};
    constexpr StencilOps replace{.pass = StencilOp::Replace, .compare = CompareOp::Always};
    const RenderState tested{.depth_test = true,
                             .stencil_test = true,
                             .stencil_front = replace,
                             .stencil_back = replace};
    script.run(
        {BeginPass{.area = whole_area, .depth = cleared, .stencil = cleared}, EndPass{},
         transition(depth.image, Layout::DepthStencilAttachment, Layout::DepthStencilReadOnly,
                    {Aspect::Depth, 0, 1, 0, 1}),
         Barrier{{everything}},
         BeginPass{.area = whole_area,
                   .colors = {colors},
                   .depth = {depth.view, Layout::DepthStencilReadOnly, LoadOp::Load, StoreOp::None},
                   .stencil = {depth.view, Layout::DepthStencilAttachment}},
         fill(green, 0.25F, tested, {0, 0, 2, 1}), fill(red, 0.75F, tested), EndPass{}});
    script.output(color.image);
    script.output(depth.image, {Aspect::Depth, 0, 0, 1});
    script.output(depth.image, {Aspect::Stencil, 0, 0, 1});

    const Replayed result = script.replay_cleanly();
    EXPECT_THAT(result.words(0), ElementsAre(green, green, 0, 0));
    EXPECT_EQ(result.words(1), Words(4, bits(0.5F)));
    EXPECT_THAT(result.data.at(2).bytes, ElementsAre(3, 3, 1, 1));
}

TEST_F(Drawing, APassThatAttachesOnlyDepthLeavesStencilAlone) {
    const Target depth = target(Layout::DepthStencilAttachment);
    const Attachment first{
        depth.view, Layout::DepthStencilAttachment, LoadOp::Clear, StoreOp::Store, {0, 9}};
    const Attachment second{depth.view, Layout::DepthStencilAttachment, LoadOp::Clear};
    script.run({BeginPass{.area = whole_area, .depth = first, .stencil = first}, EndPass{},
                Barrier{{everything}}, BeginPass{.area = whole_area, .depth = second}, EndPass{}});
    script.output(depth.image, {Aspect::Stencil, 0, 0, 1});

    EXPECT_THAT(script.replay_cleanly().data.at(0).bytes, ElementsAre(9, 9, 9, 9));
}

TEST_F(Drawing, SamplesResolveInAPassAndByACommand) {
    const Target samples = target(Layout::General, 4);
    const Target by_pass = target();
    const Target by_command = target(Layout::ResolveDst);
    script.run({BeginPass{.area = whole_area,
                          .colors = {{samples.view,
                                      Layout::General,
                                      LoadOp::Clear,
                                      StoreOp::Store,
                                      {},
                                      by_pass.view,
                                      Layout::ColorAttachment,
                                      ResolveMode::Average}}},
                fill(green, 0, {.samples = 4}), EndPass{},
                transition(samples.image, Layout::General, Layout::ResolveSrc),
                ResolveImage{samples.image,
                             Layout::ResolveSrc,
                             by_command.image,
                             Layout::ResolveDst,
                             {{color_layer, {}, color_layer, {}, {2, 2, 1}}}}});
    script.output(by_pass.image);
    script.output(by_command.image);

    const Replayed result = script.replay_cleanly();
    EXPECT_EQ(result.words(0), Words(4, green));
    EXPECT_EQ(result.words(1), Words(4, green));
}

TEST_F(Drawing, JoinedSubpassesNeedOnlyTheirOwnDependency) {
    const Target first = target();
    const Target second = target();
    const Dependency to_input{.src_stages = Stage::ColorAttachmentOutput,
                              .src_access = Access::ColorAttachmentWrite,
                              .dst_stages = Stage::FragmentShader,
                              .dst_access = Access::InputAttachmentRead,
                              .image = first.image,
                              .range = first_color,
                              .old_layout = Layout::ColorAttachment,
                              .new_layout = Layout::ShaderReadOnly};
    const Dependency back{.src_stages = Stage::FragmentShader,
                          .image = first.image,
                          .range = first_color,
                          .old_layout = Layout::ShaderReadOnly,
                          .new_layout = Layout::ColorAttachment};
    Draw inverted = invert(first.view, Layout::ShaderReadOnly);
    script.run(
        {BeginPass{
             .area = whole_area,
             .colors = {{first.view, Layout::ColorAttachment, LoadOp::Clear, StoreOp::Continue},
                        {second.view, Layout::ColorAttachment, LoadOp::Clear, StoreOp::Continue}},
             .subpass = 0},
         fill(0x01020304, 0, {.blends = {{}, {.write_mask = {}}}}), EndPass{},
         Barrier{{to_input}, Dialect::Vulkan1, BarrierOrigin::RenderPass},
         BeginPass{.area = whole_area,
                   .colors = {{second.view, Layout::ColorAttachment, LoadOp::Continue}},
                   .inputs = {{first.view, Layout::ShaderReadOnly, Aspect::Color}},
                   .subpass = 1},
         inverted, EndPass{}, Barrier{{back}, Dialect::Vulkan1, BarrierOrigin::RenderPass}});
    script.output(second.image);

    EXPECT_EQ(script.replay_cleanly().words(), Words(4, 0xfefdfcfb));
}

TEST_F(Drawing, ABarrierInsideAPassGetsItsSelfDependency) {
    const Target color = target(Layout::General);
    script.run(
        {BeginPass{.area = whole_area,
                   .colors = {{color.view, Layout::General, LoadOp::Clear}},
                   .inputs = {{color.view, Layout::General, Aspect::Color}}},
         fill(0x01020304),
         Barrier{.dependencies = {{Stage::ColorAttachmentOutput, Access::ColorAttachmentWrite,
                                   Stage::FragmentShader, Access::InputAttachmentRead}},
                 .flags = DependencyFlags::ByRegion},
         invert(color.view, Layout::General), EndPass{}});
    script.output(color.image);

    EXPECT_EQ(script.replay_cleanly().words(), Words(4, 0xfefdfcfb));
}

TEST_F(Drawing, ValidationSeesAnAttachmentThatIsReadWithNoBarrier) {
    const Target color = target(Layout::General);
    script.run({BeginPass{.area = whole_area, .colors = {{color.view, Layout::General}}}, fill(red),
                EndPass{},
                CopyImageToBuffer{color.image,
                                  Layout::General,
                                  script.buffer(4),
                                  {{0, 0, 0, color_layer, {}, {2, 2, 1}}}}});

    EXPECT_THAT(script.replay().complaints(), Contains(HasSubstr("READ-AFTER-WRITE")));
}

TEST_F(Drawing, AFeatureThatTheDeviceLacksIsNamedOnlyIfADrawNeedsIt) {
    const BeginPass pass{.area = whole_area, .colors = {{target().view, Layout::ColorAttachment}}};
    const Draw advanced =
        fill(red, 0, {.blends = {{.enabled = true, .color_op = BlendOp::Multiply}}});
    script.run({pass, fill(red), EndPass{}});
    EXPECT_THAT(script.replay().complaints(), IsEmpty());

    script.run({pass, advanced, EndPass{}});
    EXPECT_THAT([&] { (void)script.replay({}); },
                ThrowsMessage<Unavailable>(HasSubstr("VK_EXT_blend_operation_advanced")));
}

TEST_F(Drawing, AnOcclusionQueryCountsSamples) {
    const QueryPoolId pool =
        script.trace.define(QueryPool{.type = QueryType::Occlusion, .count = 1});
    const BufferId result = script.buffer(1);
    script.trace.write(HostResetQueries{pool, 0, 1});
    script.run({ResetQueries{pool, 0, 1},
                BeginPass{.area = whole_area, .colors = {{target().view, Layout::ColorAttachment}}},
                BeginQuery{pool, 0, true}, fill(red), EndQuery{pool, 0}, EndPass{},
                CopyQueryResults{pool, 0, 1, result, {0, 4}, 4, QueryResult::Wait}});
    script.output(result, 1);

    EXPECT_THAT(script.replay_cleanly().words(), ElementsAre(4));
}

} // namespace
} // namespace barrier::replay
