// Two frames of a fractal, in Direct3D 12's legacy barriers. A dispatch writes a texture, which is
// copied to the presented image.
#include "capture/recorder/d3d12.h"
#include "traces/scenes/props.h"

namespace barrier::scenes {
namespace {

D3D12_RESOURCE_BARRIER transition(ID3D12Resource* resource, D3D12_RESOURCE_STATES before,
                                  D3D12_RESOURCE_STATES after) {
    return {.Type = D3D12_RESOURCE_BARRIER_TYPE_TRANSITION,
            .Transition = {resource, D3D12_RESOURCE_BARRIER_ALL_SUBRESOURCES, before, after}};
}

} // namespace

void compute_present(const Destination& destination) {
    d3d12::Recorder recorder(destination);
    const ImageId fractal = recorder.create_image(compute_target("fractal", Format::R8G8B8A8Unorm),
                                                  D3D12_RESOURCE_STATE_UNORDERED_ACCESS);
    const ImageId screen = recorder.create_image(swapchain_image(), D3D12_RESOURCE_STATE_PRESENT);
    ID3D12Resource* const texture = recorder.tie(fractal);
    ID3D12Resource* const back_buffer = recorder.tie(screen);
    const PipelineId pipeline = recorder.create_pipeline({"fractal", {shaders::fractal_comp}});
    const ResourceSet set = recorder.create_set({storage(fractal)});

    for (const std::array<float, 2> seed : {std::array{-0.79F, 0.15F}, std::array{-0.4F, 0.6F}}) {
        d3d12::CommandList list = recorder.begin("frame");
        list.use(pipeline).bind(0, set).push_constants(seed);
        list.dispatch(groups(screen_size.width), groups(screen_size.height));

        // The copy promotes the back buffer from PRESENT, which is COMMON, to COPY_DEST.
        const D3D12_RESOURCE_BARRIER written = transition(
            texture, D3D12_RESOURCE_STATE_UNORDERED_ACCESS, D3D12_RESOURCE_STATE_COPY_SOURCE);
        list.ResourceBarrier(1, &written).copy(fractal, screen);

        const D3D12_RESOURCE_BARRIER copied[] = {
            transition(texture, D3D12_RESOURCE_STATE_COPY_SOURCE,
                       D3D12_RESOURCE_STATE_UNORDERED_ACCESS),
            transition(back_buffer, D3D12_RESOURCE_STATE_COPY_DEST, D3D12_RESOURCE_STATE_PRESENT)};
        list.ResourceBarrier(2, copied);
        recorder.present(screen, recorder.submit(list));
    }
    recorder.finish();
}

} // namespace barrier::scenes
