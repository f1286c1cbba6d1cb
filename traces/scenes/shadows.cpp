// Pillars in water, in Evergine's state-only barriers. A shadow map is drawn and then sampled, and
// the water pass tests against the depth buffer while it samples it.
#include "capture/recorder/evergine.h"
#include "traces/scenes/props.h"

namespace barrier::scenes {

void shadows(const Destination& destination) {
    using evergine::TextureBarrier;
    using enum evergine::TextureState;

    evergine::Recorder recorder(destination);
    const Pillars pillars(recorder);
    const ImageId map = recorder.create_image(depth_target("shadow map", {512, 512}));
    const ImageId depth = recorder.create_image(depth_target("depth"));
    const ImageId color = recorder.create_image(color_target("color", Format::R8G8B8A8Unorm));
    const SamplerId nearest = recorder.create_sampler({});

    evergine::CommandBuffer commands = recorder.begin("frame");
    commands.barrier(TextureBarrier(map, DepthWrite));
    commands.begin_pass({.name = "shadow map", .depth = {map}});
    commands.use(recorder.create_pipeline(Pillars::pipeline("depth only")));
    pillars.draw(commands, 0);
    commands.end_pass();

    const std::vector<TextureBarrier> opaque = {
        {map, PixelShaderResource}, {color, RenderTarget}, {depth, DepthWrite}};
    commands.barrier(opaque);
    commands.begin_pass({"opaque", {{.image = color, .clear = {0.93F, 0.78F, 0.66F, 1}}}, {depth}});
    commands.use(recorder.create_pipeline(Pillars::pipeline("shadowed", shaders::shadowed_frag)));
    commands.bind(0, recorder.create_set({sampled(map, recorder.create_sampler(shadow_sampler))}));
    pillars.draw(commands);
    commands.end_pass();

    // The water is blended onto a copy of the colour, in the image that is presented.
    const ImageId screen = recorder.create_image(swapchain_image());
    const std::vector<TextureBarrier> copy = {{color, CopySrc}, {screen, CopyDst}};
    commands.barrier(copy).copy(color, screen);

    const std::vector<TextureBarrier> blended = {{depth, DepthRead | PixelShaderResource},
                                                 {screen, RenderTarget}};
    commands.barrier(blended);
    commands.begin_pass({"water", {{screen, LoadOp::Load}}, read_only(depth)});
    commands.use(recorder.create_pipeline(water()))
        .bind(0, recorder.create_set({sampled(depth, nearest)}));
    commands.draw(4).end_pass();

    commands.barrier(TextureBarrier(screen, PresentSrc));
    recorder.present(screen, recorder.submit(commands));
    recorder.finish();
}

} // namespace barrier::scenes
