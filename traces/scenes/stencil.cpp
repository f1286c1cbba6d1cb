// Pillars with the overlaps picked out in gold, in LiteFX's explicit barriers. The first pass uses
// the stencil and discards it, and the second keeps the depth and starts the stencil anew.
#include "capture/recorder/litefx.h"
#include "traces/scenes/props.h"

namespace barrier::scenes {

void stencil(const Destination& destination) {
    using litefx::ImageLayout;
    using litefx::PipelineStage;
    using litefx::ResourceAccess;

    litefx::Recorder recorder(destination);
    const Pillars pillars(recorder);
    Image description = depth_target("depth and stencil");
    description.format = Format::D32SfloatS8Uint;
    const ImageId depth = recorder.create_image(description);
    const ImageId screen = recorder.create_image(swapchain_image());

    // Counts the surfaces at each pixel, hidden or not.
    PipelineDescription count = Pillars::pipeline("count", shaders::tinted_frag);
    count.state.stencil_test = true;
    count.state.stencil_front =
        count.state.stencil_back = {StencilOp::Keep, StencilOp::IncrementAndClamp,
                                    StencilOp::IncrementAndClamp, CompareOp::Always};
    // Counts the hidden ones again, and draws the visible one where enough of them came before it.
    PipelineDescription gild = count;
    gild.name = "gild";
    gild.state.stencil_front = gild.state.stencil_back = {
        StencilOp::IncrementAndClamp, StencilOp::Keep, StencilOp::Keep, CompareOp::LessOrEqual};

    litefx::CommandBuffer commands = recorder.begin("frame");
    commands.begin_pass({"slate", {{.image = screen, .clear = {0.1F, 0.12F, 0.18F, 1}}}, {depth}});
    commands.use(recorder.create_pipeline(count))
        .push_constants(Color{0.1F, 0.15F, 0.25F, 0.9F}, 16);
    pillars.draw(commands);
    commands.end_pass();

    // Plane 1 is the stencil. Leaving Undefined drops it, and the depth stays as it is.
    commands.barrier(commands.makeBarrier(PipelineStage::DepthStencil, PipelineStage::DepthStencil)
                         .transition(depth, 0, 1, 0, 1, 1, ResourceAccess::None,
                                     ResourceAccess::DepthStencil, ImageLayout::Undefined,
                                     ImageLayout::DepthWrite));

    commands.begin_pass({"gold", {{screen, LoadOp::Load}}, {depth, LoadOp::Load}});
    commands.use(recorder.create_pipeline(gild)).push_constants(Color{2, 0.9F, 0.1F, 1}, 16);
    commands.set_stencil({0xff, 0xff, 3});
    pillars.draw(commands);
    commands.end_pass();

    commands.barrier(
        commands.makeBarrier(PipelineStage::RenderTarget, PipelineStage::None)
            .transition(screen, ResourceAccess::None, ResourceAccess::None, ImageLayout::Present));
    recorder.present(screen, recorder.submit(commands));
    recorder.mark_output(depth, "depth");
    recorder.finish();
}

} // namespace barrier::scenes
