// Two frames of a galaxy, in LiteFX's explicit barriers. A dispatch moves the particles and writes
// the arguments of the indirect draw that shows them.
#include "capture/recorder/litefx.h"
#include "traces/scenes/props.h"

namespace barrier::scenes {

void particles(const Destination& destination) {
    using litefx::PipelineStage;
    using litefx::ResourceAccess;
    constexpr std::uint32_t count = 4096;

    litefx::Recorder recorder(destination);
    const BufferId stars =
        recorder.create_buffer({.name = "particles",
                                .size = count * 16,
                                .usage = BufferUsage::StorageBuffer | BufferUsage::VertexBuffer});
    const BufferId arguments =
        recorder.create_buffer({.name = "draw arguments",
                                .size = 16,
                                .usage = BufferUsage::StorageBuffer | BufferUsage::IndirectBuffer});
    const ImageId screen = recorder.create_image(swapchain_image());
    const PipelineId simulate = recorder.create_pipeline({"simulate", {shaders::particles_comp}});
    const PipelineId show = recorder.create_pipeline(sparks());
    const ResourceSet state = recorder.create_set({storage(stars), storage(arguments)});

    for (std::uint32_t frame = 0; frame < 2; ++frame) {
        // The first use in a submission needs no barrier against the frame before.
        litefx::CommandBuffer commands = recorder.begin("frame");
        commands.use(simulate).bind(0, state).push_constants(frame).dispatch(count / 64);
        commands.barrier(commands.buildBarrier()
                             .waitFor(PipelineStage::Compute)
                             .toContinueWith(PipelineStage::Indirect | PipelineStage::InputAssembly)
                             .blockAccessTo(stars, ResourceAccess::VertexBuffer)
                             .untilFinishedWith(ResourceAccess::ShaderReadWrite)
                             .blockAccessTo(arguments, ResourceAccess::Indirect)
                             .untilFinishedWith(ResourceAccess::ShaderReadWrite));

        commands.begin_pass({"galaxy", {{.image = screen, .clear = {0.01F, 0.01F, 0.05F, 1}}}});
        commands.use(show).bind_vertices(0, stars).draw_indirect({arguments}).end_pass();
        commands.barrier(commands.makeBarrier(PipelineStage::RenderTarget, PipelineStage::None)
                             .transition(screen, ResourceAccess::None, ResourceAccess::None,
                                         litefx::ImageLayout::Present));
        recorder.present(screen, recorder.submit(commands));
    }
    recorder.finish();
}

} // namespace barrier::scenes
