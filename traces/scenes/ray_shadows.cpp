// Two frames of pillars and their ray-traced shadows, in LiteFX's explicit barriers. One cube is
// built and compacted. Each frame a dispatch writes its instances, from which the top level is
// built at first and updated later.
#include "capture/recorder/litefx.h"
#include "traces/scenes/props.h"

namespace barrier::scenes {
namespace {

constexpr std::uint32_t instance_count = 1 + 9 * 9;

StructureId new_structure(Recorder& recorder, const std::string& name, bool top_level) {
    const BufferId storage = recorder.create_buffer(
        {.name = name, .size = 1 << 16, .usage = BufferUsage::AccelerationStructureStorage});
    return recorder.create_structure({.name = name, .top_level = top_level, .storage = {storage}});
}

/// The ground and the pillars have the same hit shader, and other materials in their records.
ShaderTables sunlight_tables(Recorder& recorder, PipelineId pipeline) {
    struct ShaderRecord {
        GroupHandle handle;
        std::array<float, 8> material;
    };
    constexpr std::uint64_t stride = sizeof(ShaderRecord);
    const ShaderRecord records[] = {{recorder.group_handle(pipeline, 0)},
                                    {recorder.group_handle(pipeline, 1)},
                                    {recorder.group_handle(pipeline, 2), {0.55F, 0}},
                                    {recorder.group_handle(pipeline, 2), {0.08F, 0.8F}}};
    const BufferId table = recorder.create_buffer(
        {.name = "shader table", .usage = BufferUsage::ShaderBindingTable}, records);
    return {.generation = {table, 0, stride},
            .miss = {{table, stride, stride}, stride},
            .hit = {{table, 2 * stride}, stride}};
}

} // namespace

void ray_shadows(const Destination& destination) {
    using litefx::ImageLayout;
    using litefx::PipelineStage;
    using litefx::ResourceAccess;
    constexpr BufferUsage build_input = BufferUsage::AccelerationStructureBuildInputReadOnly;
    constexpr PipelineStage build = PipelineStage::AccelerationStructureBuild;
    constexpr ResourceAccess built = ResourceAccess::AccelerationStructureWrite;
    constexpr ResourceAccess traversed = ResourceAccess::AccelerationStructureRead;

    litefx::Recorder recorder(destination);
    const Pillars pillars(recorder, build_input);
    const StructureId loose_cube = new_structure(recorder, "loose cube", false);
    const StructureId cube = new_structure(recorder, "cube", false);
    const StructureId world = new_structure(recorder, "world", true);
    const BufferId scratch = recorder.create_buffer(
        {.name = "scratch",
         .size = 1 << 16,
         .usage = BufferUsage::StorageBuffer | BufferUsage::ShaderDeviceAddress});
    const BufferId instances =
        recorder.create_buffer({.name = "instances",
                                .size = instance_count * 64,
                                .usage = BufferUsage::StorageBuffer | build_input});
    const ImageId picture = recorder.create_image(compute_target("picture", Format::R8G8B8A8Unorm));
    const ImageId screen = recorder.create_image(swapchain_image());
    const PipelineId place = recorder.create_pipeline({"place", {shaders::place_comp}});
    const PipelineId sunlight =
        recorder.create_pipeline({.name = "sunlight",
                                  .ray_groups = {{.generation = {shaders::sunlight_rgen}},
                                                 {.miss = {shaders::sunlight_rmiss}},
                                                 {.closest_hit = {shaders::sunlight_rchit}}}});
    const ShaderTables tables = sunlight_tables(recorder, sunlight);

    for (const bool first : {true, false}) {
        litefx::CommandBuffer commands = recorder.begin("frame");
        if (first) {
            commands.build({.dst = loose_cube,
                            .flags = BuildFlags::AllowCompaction,
                            .inputs = {pillars.triangles()},
                            .scratch = {scratch}});
            commands.barrier(commands.makeBarrier(build, PipelineStage::AccelerationStructureCopy)
                                 .wait(built, traversed));
            commands.compact(loose_cube, cube);
        }
        commands.use(place).bind(0, recorder.create_set({storage(instances)}));
        commands.push_constants(recorder.address(cube)).push_constants(first ? 2.5F : 6.0F, 8);
        commands.dispatch(1);

        // The build also writes the scratch space again.
        commands.barrier(
            commands.makeBarrier(PipelineStage::Compute | build, build)
                .transition(instances, ResourceAccess::ShaderReadWrite, ResourceAccess::ShaderRead)
                .wait(built, traversed | built));
        commands.build({.dst = world,
                        .src = first ? StructureId::None : world,
                        .flags = BuildFlags::AllowUpdate,
                        .inputs = {{Primitive::Instances, instance_count, {instances}}},
                        .scratch = {scratch},
                        .instanced = {cube}});

        commands.barrier(commands.makeBarrier(build, PipelineStage::Raytracing)
                             .wait(built, traversed)
                             .transition(picture, ResourceAccess::None,
                                         ResourceAccess::ShaderReadWrite, ImageLayout::Undefined,
                                         ImageLayout::ReadWrite));
        commands.use(sunlight).bind(
            0, recorder.create_set({acceleration_structure(world), storage(picture)}));
        commands.trace_rays(tables, screen_size.width, screen_size.height);

        commands.barrier(
            commands.makeBarrier(PipelineStage::Raytracing, PipelineStage::Transfer)
                .transition(picture, ResourceAccess::ShaderReadWrite, ResourceAccess::TransferRead,
                            ImageLayout::ReadWrite, ImageLayout::CopySource)
                .transition(screen, ResourceAccess::None, ResourceAccess::TransferWrite,
                            ImageLayout::Undefined, ImageLayout::CopyDestination));
        commands.copy(picture, screen);
        commands.barrier(commands.makeBarrier(PipelineStage::Transfer, PipelineStage::None)
                             .transition(screen, ResourceAccess::TransferWrite,
                                         ResourceAccess::None, ImageLayout::CopyDestination,
                                         ImageLayout::Present));
        recorder.present(screen, recorder.submit(commands));
    }
    recorder.finish();
}

} // namespace barrier::scenes
