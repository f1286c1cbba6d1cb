// Two frames of pillars that pick their materials from a sparsely bound table, in Evergine's
// state-only barriers. Dispatches bake the materials through a table too, at an index that is a
// push constant. The second frame puts a new material in the ground's place.
#include "capture/recorder/evergine.h"
#include "traces/scenes/props.h"

namespace barrier::scenes {

void bindless(const Destination& destination) {
    using evergine::TextureBarrier;
    using enum evergine::TextureState;
    constexpr std::uint32_t count = 8;
    constexpr Extent3 size{32, 32};

    evergine::Recorder recorder(destination);
    const Pillars pillars(recorder);
    const SamplerId repeat =
        recorder.create_sampler({.mag_filter = Filter::Linear, .min_filter = Filter::Linear});
    std::vector<ImageId> materials;
    std::vector<Binding> canvases;
    for (std::uint32_t index = 0; index <= count; ++index) {
        materials.push_back(recorder.create_image(
            compute_target("material " + std::to_string(index), Format::R8G8B8A8Unorm, size)));
        canvases.push_back(storage(materials.back()).at(0, index));
    }
    const ResourceSet all_canvases = recorder.create_set(canvases);
    const PipelineId bake = recorder.create_pipeline({"bake", {shaders::bake_comp}});
    const PipelineId shade =
        recorder.create_pipeline(Pillars::pipeline("materials", shaders::materials_frag));

    ResourceSet table = recorder.create_set({});
    for (const auto& [first, end] : {std::pair(0U, count), std::pair(count, count + 1)}) {
        const ImageId screen = recorder.create_image(swapchain_image());
        const ImageId depth = recorder.create_image(depth_target("depth"));
        std::vector<TextureBarrier> to_bake;
        std::vector<TextureBarrier> to_draw = {{screen, RenderTarget}, {depth, DepthWrite}};
        std::vector<Binding> changes;
        for (std::uint32_t index = first; index < end; ++index) {
            to_bake.emplace_back(materials[index], UnorderedAccess);
            to_draw.emplace_back(materials[index], PixelShaderResource);
            changes.push_back(sampled(materials[index], repeat).at(0, index % count * 100));
        }
        table = recorder.update_set(table, changes);

        evergine::CommandBuffer commands = recorder.begin("frame");
        commands.barrier(to_bake).use(bake).bind(0, all_canvases);
        for (std::uint32_t index = first; index < end; ++index) {
            commands.push_constants(std::array{index, index + 3});
            commands.dispatch(groups(size.width), groups(size.height));
        }
        commands.barrier(to_draw);
        commands.begin_pass(
            {"pillars", {{.image = screen, .clear = {0.93F, 0.78F, 0.66F, 1}}}, {depth}});
        pillars.draw(commands.use(shade).bind(0, table));
        commands.end_pass();
        commands.barrier(TextureBarrier(screen, PresentSrc));
        recorder.present(screen, recorder.submit(commands));
    }
    recorder.finish();
}

} // namespace barrier::scenes
