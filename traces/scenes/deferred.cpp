// Pillars among coloured lamps, in Direct3D 12's enhanced barriers. A G-buffer is drawn with four
// samples, resolved, and lit.
#include "traces/scenes/enhanced.h"
#include "traces/scenes/props.h"

namespace barrier::scenes {

void deferred(const Destination& destination) {
    d3d12::Recorder recorder(destination);
    const Pillars pillars(recorder);
    const SamplerId sampler = recorder.create_sampler(linear_clamp);
    const auto multisampled = [&](Image image) {
        image.samples = 4;
        image.usage &= ImageUsage::ColorAttachment | ImageUsage::DepthStencilAttachment |
                       ImageUsage::TransferSrc;
        return recorder.create_image(image);
    };
    const ImageId depth = multisampled(depth_target("depth"));
    const ImageId light = recorder.create_image(color_target("light"));
    const ImageId screen = recorder.create_image(swapchain_image(), D3D12_BARRIER_LAYOUT_PRESENT);

    PassDescription gbuffer{.name = "G-buffer", .depth = {depth, LoadOp::Clear, StoreOp::DontCare}};
    std::vector<Binding> resolved;
    std::vector start{texture_barrier(recorder.tie(depth), side::fresh, side::depth)};
    std::vector<D3D12_TEXTURE_BARRIER> drawn;
    std::vector lighting{texture_barrier(recorder.tie(light), side::fresh, side::target)};
    for (const char* name : {"albedo", "normal", "position"}) {
        const ImageId samples = multisampled(color_target(std::string(name) + " samples"));
        const ImageId average = recorder.create_image(color_target(name));
        gbuffer.colors.push_back({samples});
        resolved.push_back(sampled(average, sampler));
        start.push_back(texture_barrier(recorder.tie(samples), side::fresh, side::target));
        drawn.push_back(texture_barrier(recorder.tie(samples), side::target, side::resolve_source));
        drawn.push_back(texture_barrier(recorder.tie(average), side::fresh, side::resolve_dest));
        lighting.push_back(
            texture_barrier(recorder.tie(average), side::resolve_dest, side::pixel_read));
    }

    d3d12::CommandList list = recorder.begin("frame");
    record(list, start);
    list.begin_pass(gbuffer).use(
        recorder.create_pipeline(Pillars::pipeline("G-buffer", shaders::gbuffer_frag, 4)));
    pillars.draw(list);
    list.end_pass();

    record(list, drawn);
    for (std::size_t index = 0; index < resolved.size(); ++index) {
        list.resolve(gbuffer.colors[index].image, resolved[index].image);
    }

    record(list, lighting);
    list.begin_pass({"lamps", {{light, LoadOp::DontCare}}});
    list.use(recorder.create_pipeline(fullscreen("lamps", shaders::lamps_frag)));
    list.bind(0, recorder.create_set(resolved)).draw(3).end_pass();

    record(list, {texture_barrier(recorder.tie(light), side::target, side::pixel_read),
                  texture_barrier(recorder.tie(screen), side::present, side::target)});
    list.begin_pass({"tonemap", {{screen, LoadOp::DontCare}}});
    list.use(recorder.create_pipeline(fullscreen("tonemap", shaders::tonemap_frag)));
    list.bind(0, recorder.create_set({sampled(light, sampler)})).draw(3).end_pass();

    record(list, {texture_barrier(recorder.tie(screen), side::target, side::present)});
    recorder.present(screen, recorder.submit(list));
    recorder.finish();
}

} // namespace barrier::scenes
