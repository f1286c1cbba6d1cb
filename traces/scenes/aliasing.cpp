// A sunset through a tilted lens, in Direct3D 12's enhanced barriers. Five transient images take
// turns in the two halves of one heap.
#include "traces/scenes/enhanced.h"
#include "traces/scenes/props.h"

namespace barrier::scenes {

void aliasing(const Destination& destination) {
    constexpr std::uint64_t half = 2U << 20U;
    d3d12::Recorder recorder(destination);
    const HeapId heap = recorder.create_heap({.name = "transients", .size = 2 * half});
    const auto place = [&](Image image, std::uint64_t offset) {
        image.heap = heap;
        image.heap_offset = offset;
        return recorder.create_image(image);
    };
    const ImageId screen = recorder.create_image(swapchain_image(), D3D12_BARRIER_LAYOUT_PRESENT);
    const SamplerId sampler = recorder.create_sampler(linear_clamp);

    d3d12::CommandList list = recorder.begin("frame");
    ImageId source = place(color_target("sunset"), 0);
    Side written = side::target;
    record(list, {texture_barrier(recorder.tie(source), side::fresh, written)});
    list.begin_pass({"sunset", {{source, LoadOp::DontCare}}});
    list.use(recorder.create_pipeline(fullscreen("sunset", shaders::sunset_frag)))
        .draw(3)
        .end_pass();

    list.use(recorder.create_pipeline({"blur", {shaders::blur_comp}}));
    for (std::uint32_t step = 1; step <= 4; ++step) {
        const ImageId target =
            place(compute_target("blur " + std::to_string(step)), step % 2 * half);
        // The dispatch before has only read the image that had this memory, so waiting is enough.
        Side unused = side::fresh;
        unused.sync = step == 1 ? D3D12_BARRIER_SYNC_NONE : D3D12_BARRIER_SYNC_COMPUTE_SHADING;
        record(list, {texture_barrier(recorder.tie(source), written, side::compute_read),
                      texture_barrier(recorder.tie(target), unused, side::compute_write)});
        const float stride = step <= 2 ? 1 : 2.5F;
        list.bind(0, recorder.create_set({sampled(source, sampler), storage(target)}));
        list.push_constants(step % 2 == 1 ? std::array{stride, 0.F, 1.F}
                                          : std::array{0.F, stride, 1.F});
        list.dispatch(groups(screen_size.width), groups(screen_size.height));
        source = target;
        written = side::compute_write;
    }

    record(list, {texture_barrier(recorder.tie(source), written, side::pixel_read),
                  texture_barrier(recorder.tie(screen), side::present, side::target)});
    list.begin_pass({"tonemap", {{screen, LoadOp::DontCare}}});
    list.use(recorder.create_pipeline(fullscreen("tonemap", shaders::tonemap_frag)));
    list.bind(0, recorder.create_set({sampled(source, sampler)})).draw(3).end_pass();

    record(list, {texture_barrier(recorder.tie(screen), side::target, side::present)});
    recorder.present(screen, recorder.submit(list));
    recorder.finish();
}

} // namespace barrier::scenes
