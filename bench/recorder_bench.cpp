// Commands a second on one thread, from the first call to the bytes in the file.
#include <benchmark/benchmark.h>

#include "capture/recorder/litefx.h"
#include "platform/scratch_folder.h"
#include "traces/scenes/props.h"

namespace barrier {
namespace {

constexpr std::uint32_t passes = 20;
constexpr std::uint32_t draws = 500;

// Each frame has new push constants for every draw, so that no command list repeats, and a new
// material for every fourth. Only draws are counted, and not the calls that set their state.
void record_frames(benchmark::State& state) {
    const platform::ScratchFolder scratch;
    const std::filesystem::path path = scratch / "trace.fbs";
    litefx::Recorder recorder(path);
    const ImageId color = recorder.create_image(scenes::color_target("color"));
    const PipelineId pipeline = recorder.create_pipeline(
        scenes::Pillars::pipeline("shadowed", scenes::shaders::shadowed_frag));
    const BufferId mesh = recorder.create_buffer(
        {.size = 4096, .usage = BufferUsage::VertexBuffer | BufferUsage::IndexBuffer});
    const SamplerId sampler = recorder.create_sampler(scenes::shadow_sampler);
    std::vector<ResourceSet> materials(64);
    litefx::CommandBuffer setup = recorder.begin();
    for (ResourceSet& material : materials) {
        const ImageId map = recorder.create_image(scenes::depth_target("map"));
        setup.begin_pass({.depth = {map}}).end_pass();
        material = recorder.create_set({sampled(map, sampler)});
    }
    recorder.submit(setup);

    std::uint32_t object = 0;
    for ([[maybe_unused]] const auto iteration : state) {
        litefx::CommandBuffer commands = recorder.begin("frame");
        commands.use(pipeline).bind_vertices(0, mesh).bind_indices(mesh, IndexType::Uint16);
        for (std::uint32_t pass = 0; pass < passes; ++pass) {
            commands.begin_pass({"pass", {{color}}});
            for (std::uint32_t draw = 0; draw < draws; ++draw) {
                commands.bind(0, materials[draw / 4 % materials.size()]);
                commands.push_constants(++object).draw_indexed(36);
            }
            commands.end_pass();
        }
        recorder.submit(commands);
    }
    recorder.finish();
    state.SetItemsProcessed(state.iterations() * passes * draws);
}

BENCHMARK(record_frames)->Unit(benchmark::kMillisecond);

} // namespace
} // namespace barrier
