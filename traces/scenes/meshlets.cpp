// A field of pillars that the GPU culls, in Direct3D 12's enhanced barriers. A dispatch lists the
// clusters in view and counts them, a task shader culls the pillars of each, and a mesh shader
// makes their faces.
#include "traces/scenes/enhanced.h"
#include "traces/scenes/props.h"

namespace barrier::scenes {

void meshlets(const Destination& destination) {
    constexpr std::uint32_t clusters = 64;
    constexpr std::uint32_t draw_bytes = 16;
    constexpr BufferUsage usage =
        BufferUsage::StorageBuffer | BufferUsage::IndirectBuffer | BufferUsage::TransferDst;
    constexpr Side cleared{D3D12_BARRIER_SYNC_COPY, D3D12_BARRIER_ACCESS_COPY_DEST};
    constexpr Side counted{D3D12_BARRIER_SYNC_EXECUTE_INDIRECT,
                           D3D12_BARRIER_ACCESS_INDIRECT_ARGUMENT};
    const Side drawn{counted.sync | D3D12_BARRIER_SYNC_VERTEX_SHADING,
                     counted.access | D3D12_BARRIER_ACCESS_SHADER_RESOURCE};

    d3d12::Recorder recorder(destination);
    const BufferId count =
        recorder.create_buffer({.name = "draw count", .size = 4, .usage = usage});
    const BufferId draws =
        recorder.create_buffer({.name = "draws", .size = clusters * draw_bytes, .usage = usage});
    const ImageId screen = recorder.create_image(swapchain_image(), D3D12_BARRIER_LAYOUT_PRESENT);
    const ImageId depth =
        recorder.create_image(depth_target("depth"), D3D12_BARRIER_LAYOUT_DEPTH_STENCIL_WRITE);

    d3d12::CommandList list = recorder.begin("frame");
    list.fill(count, 0);
    record_buffers(list, {buffer_barrier(recorder.tie(count), cleared, side::compute_write)});
    list.use(recorder.create_pipeline({"cull", {shaders::cull_comp}}));
    list.bind(0, recorder.create_set({storage(count), storage(draws)})).dispatch(clusters / 64);

    record_buffers(list, {buffer_barrier(recorder.tie(count), side::compute_write, counted),
                          buffer_barrier(recorder.tie(draws), side::compute_write, drawn)});
    record(list, {texture_barrier(recorder.tie(screen), side::present, side::target)});
    list.begin_pass({"field", {{.image = screen, .clear = {0.2F, 0.17F, 0.2F, 1}}}, {depth}});
    list.use(recorder.create_pipeline(
        {.name = "field",
         .task = {shaders::field_task},
         .mesh = {shaders::field_mesh},
         .fragment = {shaders::field_frag},
         .state = {.depth_test = true, .depth_write = true, .depth_compare = CompareOp::Less}}));
    list.bind(0, recorder.create_set({structured(draws)}));
    list.draw_meshes_indirect(
        {.buffer = draws, .count = clusters, .stride = draw_bytes, .count_buffer = count});
    list.end_pass();
    record(list, {texture_barrier(recorder.tie(screen), side::target, side::present)});

    recorder.present(screen, recorder.submit(list));
    recorder.mark_output(count);
    recorder.finish();
}

} // namespace barrier::scenes
