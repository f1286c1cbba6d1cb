// A fractal in the colours of fire, in LiteFX's explicit barriers. The transfer queue uploads a
// gradient while the compute queue draws, and the graphics queue waits for the fences of both.
#include "capture/recorder/litefx.h"
#include "traces/scenes/props.h"

namespace barrier::scenes {

void async(const Destination& destination) {
    using litefx::ImageLayout;
    using litefx::PipelineStage;
    using litefx::ResourceAccess;

    litefx::Recorder recorder(destination);
    const ImageId gradient =
        recorder.create_image({.name = "gradient",
                               .format = Format::R8G8B8A8Unorm,
                               .extent = {6, 1},
                               .usage = ImageUsage::TransferDst | ImageUsage::Sampled});
    const ImageId fractal = recorder.create_image(compute_target("fractal", Format::R8G8B8A8Unorm));
    const ImageId screen = recorder.create_image(swapchain_image());
    const SamplerId sampler = recorder.create_sampler(linear_clamp);

    // A transfer queue knows only Common.
    constexpr std::uint32_t fire[] = {0xff100408, 0xff500a40, 0xff2820b0,
                                      0xff1080f0, 0xff60e0ff, 0xffffffff};
    litefx::CommandBuffer upload = recorder.begin("upload", recorder.queue(QueueKind::Transfer));
    upload.barrier(upload.makeBarrier(PipelineStage::None, PipelineStage::Transfer)
                       .transition(gradient, ResourceAccess::None, ResourceAccess::TransferWrite,
                                   ImageLayout::Undefined, ImageLayout::Common));
    upload.upload(gradient, fire);
    const Fence uploaded = recorder.submit(upload);

    litefx::CommandBuffer compute = recorder.begin("fractal", recorder.queue(QueueKind::Compute));
    compute.barrier(compute.makeBarrier(PipelineStage::None, PipelineStage::Compute)
                        .transition(fractal, ResourceAccess::None, ResourceAccess::ShaderReadWrite,
                                    ImageLayout::Undefined, ImageLayout::ReadWrite));
    compute.use(recorder.create_pipeline({"fractal", {shaders::fractal_comp}}));
    compute.bind(0, recorder.create_set({storage(fractal)}))
        .push_constants(std::array{-0.835F, -0.2321F});
    compute.dispatch(groups(screen_size.width), groups(screen_size.height));
    compute.barrier(compute.makeBarrier(PipelineStage::Compute, PipelineStage::None)
                        .transition(fractal, ResourceAccess::ShaderReadWrite, ResourceAccess::None,
                                    ImageLayout::ReadWrite, ImageLayout::Common));
    const Fence computed = recorder.submit(compute);

    // The fences make both images visible, and Common permits sampling, so no barrier is needed.
    litefx::CommandBuffer graphics = recorder.begin("frame");
    graphics.begin_pass({"recolor", {{screen, LoadOp::DontCare}}});
    graphics.use(recorder.create_pipeline(fullscreen("recolor", shaders::recolor_frag)));
    graphics.bind(0, recorder.create_set({sampled(fractal, sampler), sampled(gradient, sampler)}));
    graphics.draw(3).end_pass();
    graphics.barrier(
        graphics.makeBarrier(PipelineStage::RenderTarget, PipelineStage::None)
            .transition(screen, ResourceAccess::None, ResourceAccess::None, ImageLayout::Present));
    recorder.present(screen, recorder.submit(graphics, {uploaded, computed}));
    recorder.finish();
}

} // namespace barrier::scenes
