// The loads, stores and layout changes that the layer spells out for a render pass.
#include "format/commands.h"
#include "tests/capture/layer/captured.h"

namespace barrier {
namespace {

using testing::ElementsAre;
using testing::SizeIs;

using LayerRun = std::pair<std::uint32_t, std::uint32_t>;

/// The first layer and the count of each automatic transition to a layout.
std::vector<LayerRun> layers_changed_to(const Records& trace, Layout layout) {
    std::vector<LayerRun> runs;
    for (const Barrier& barrier : trace.commands<Barrier>()) {
        for (const Dependency& each : barrier.dependencies) {
            if (barrier.origin == BarrierOrigin::RenderPass && is_transition(each) &&
                each.new_layout == layout) {
                runs.emplace_back(each.range.first_layer, each.range.layers);
            }
        }
    }
    return runs;
}

std::vector<bool> by_region_between_subpasses(const Records& trace) {
    std::vector<bool> flags;
    for (const Barrier& barrier : trace.commands<Barrier>()) {
        for (const Dependency& each : barrier.dependencies) {
            if (each.src_subpass == 0 && each.dst_subpass == 1 && each.image == ImageId::None) {
                flags.push_back(each.by_region);
            }
        }
    }
    return flags;
}

Records faithful_trace_of(const std::string& scenario) {
    const Captured captured(scenario);
    EXPECT_EQ(captured.run.status, 0) << captured.run.err;
    captured.expect_faithful(1);
    return captured.read();
}

TEST(LayerPasses, AnAttachmentThatIsOnlyAnInputHasItsLoadAndStore) {
    const auto passes = faithful_trace_of("only-reads-its-attachment").commands<BeginPass>();
    EXPECT_EQ(passes.at(0).inputs.at(0).load, LoadOp::Load);
    EXPECT_EQ(passes.at(0).inputs.at(0).store, StoreOp::Store);
}

TEST(LayerPasses, TheStoreStandsInTheLastSubpassAlsoIfThatOnlyReads) {
    const Records trace = faithful_trace_of("writes-then-reads-its-attachment");
    const auto passes = trace.commands<BeginPass>();
    ASSERT_THAT(passes, SizeIs(2));
    EXPECT_EQ(passes[0].colors.at(0).load, LoadOp::Clear);
    EXPECT_EQ(passes[0].colors.at(0).store, StoreOp::Continue);
    EXPECT_EQ(passes[1].inputs.at(0).load, LoadOp::Continue);
    EXPECT_EQ(passes[1].inputs.at(0).store, StoreOp::Store);
    EXPECT_THAT(by_region_between_subpasses(trace), ElementsAre(true));
}

TEST(LayerPasses, EachViewHasItsOwnLoadStoreAndTransitions) {
    const Records trace = faithful_trace_of("overlapping-views");
    const auto passes = trace.commands<BeginPass>();
    ASSERT_THAT(passes, SizeIs(2));
    const auto operations = [](const Attachment& each) {
        return std::tuple(each.load, each.earlier_views, each.store, each.later_views);
    };
    EXPECT_EQ(operations(passes[0].colors.at(0)),
              std::tuple(LoadOp::Clear, 0U, StoreOp::Store, 0b10U));
    EXPECT_EQ(operations(passes[1].colors.at(0)),
              std::tuple(LoadOp::Clear, 0b10U, StoreOp::Store, 0U));
    for (const Layout layout : {Layout::ColorAttachment, Layout::General}) {
        EXPECT_THAT(layers_changed_to(trace, layout), ElementsAre(LayerRun{0, 2}, LayerRun{3, 1}));
    }
    EXPECT_THAT(by_region_between_subpasses(trace), ElementsAre(false));
}

TEST(LayerPasses, TransitionsCoverOnlyTheFramebuffersLayers) {
    const Records trace = faithful_trace_of("fewer-layers-than-the-view");
    for (const Layout layout : {Layout::ColorAttachment, Layout::General}) {
        EXPECT_THAT(layers_changed_to(trace, layout), ElementsAre(LayerRun{0, 2}));
    }
}

TEST(LayerPasses, InASubpassDependencyAllCommandsLeavesOutTransfers) {
    const RunResult check = run_tool({"check", Captured("depends-on-all-commands").path});
    EXPECT_EQ(check.status, 1);
    EXPECT_THAT(check.out, testing::HasSubstr("the transition's source is AllGraphics"));
}

TEST(LayerPasses, EachDrawOfAMultiDrawHasItsIndex) {
    std::vector<std::uint32_t> indices;
    for (const Draw& draw : faithful_trace_of("multi-draw").commands<Draw>()) {
        indices.push_back(draw.draw_index);
    }
    EXPECT_THAT(indices, ElementsAre(0, 0, 1, 2, 0, 1));
}

} // namespace
} // namespace barrier
