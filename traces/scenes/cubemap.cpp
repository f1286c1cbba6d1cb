// Mirror balls, in Evergine's state-only barriers. A cubemap is drawn face by face, and gets its
// mips from the engine.
#include "capture/recorder/evergine.h"
#include "traces/scenes/props.h"

namespace barrier::scenes {

void cubemap(const Destination& destination) {
    using evergine::TextureBarrier;
    using enum evergine::TextureState;

    evergine::Recorder recorder(destination);
    Image description = color_target("sky", hdr, {128, 128});
    description.mips = 6;
    description.layers = 6;
    description.flags = ImageCreate::CubeCompatible;
    const ImageId sky = recorder.create_image(description);
    const ImageId screen = recorder.create_image(swapchain_image());

    evergine::CommandBuffer commands = recorder.begin("frame");
    commands.use(recorder.create_pipeline(fullscreen("cube face", shaders::cube_face_frag)));
    for (std::uint32_t face = 0; face < 6; ++face) {
        commands.barrier(TextureBarrier(sky, RenderTarget, 0, 1, face, 1));
        commands.begin_pass(
            {"face " + std::to_string(face), {{ImageSlice(sky).layer(face), LoadOp::DontCare}}});
        commands.push_constants(face).draw(3).end_pass();
    }
    commands.generate_mips(sky);

    const ResourceSet set =
        recorder.create_set({sampled(sky, recorder.create_sampler(linear_clamp))});
    evergine::BarrierLists needed = evergine::collectBarriers(set);
    needed.textures.emplace_back(screen, RenderTarget);
    commands.barrier(needed.buffers, needed.textures);
    commands.begin_pass({"mirrors", {{screen, LoadOp::DontCare}}});
    commands.use(recorder.create_pipeline(fullscreen("mirrors", shaders::mirrors_frag)));
    commands.bind(0, set).draw(3).end_pass();

    commands.barrier(TextureBarrier(screen, PresentSrc));
    recorder.present(screen, recorder.submit(commands));
    recorder.finish();
}

} // namespace barrier::scenes
