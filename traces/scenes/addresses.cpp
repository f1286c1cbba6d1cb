// A chain of five steps that bind nothing, in LiteFX's explicit barriers. Their device addresses
// come from push constants, then from a buffer that the host filled, and last from one that a
// shader filled.
#include "capture/recorder/litefx.h"
#include "traces/scenes/props.h"

namespace barrier::scenes {

void addresses(const Destination& destination) {
    using litefx::PipelineStage;
    using litefx::ResourceAccess;
    constexpr std::uint32_t threads = 4096;
    constexpr BufferUsage usage = BufferUsage::StorageBuffer | BufferUsage::ShaderDeviceAddress;

    litefx::Recorder recorder(destination);
    std::vector<BufferId> values;
    std::vector<std::uint64_t> at;
    for (int step = 0; step <= 5; ++step) {
        values.push_back(recorder.create_buffer(
            {.name = "values " + std::to_string(step), .size = threads * 4, .usage = usage}));
        at.push_back(recorder.address(values.back()));
    }
    recorder.write(values.front(), std::array<std::uint32_t, threads>{});
    const BufferId links = recorder.create_buffer({.name = "links", .usage = usage},
                                                  std::array{at[2], at[3], at[3], at[4]});
    const std::uint64_t stored[] = {recorder.address(links), recorder.address({links, 16})};
    const std::uint64_t computed = recorder.address(
        recorder.create_buffer({.name = "computed link", .size = 16, .usage = usage}));

    const PipelineId link = recorder.create_pipeline({"link", {shaders::link_comp}});
    const PipelineId follow = recorder.create_pipeline({"follow", {shaders::follow_comp}});
    const litefx::Barrier written =
        litefx::Barrier(PipelineStage::Compute, PipelineStage::Compute)
            .wait(ResourceAccess::ShaderReadWrite, ResourceAccess::ShaderReadWrite);

    litefx::CommandBuffer commands = recorder.begin("chain");
    commands.use(link).push_constants(std::array{at[0], at[1]}).dispatch(threads / 64);
    commands.barrier(written);
    commands.push_constants(std::array{at[1], at[2]}).dispatch(threads / 64);
    commands.barrier(written);
    commands.use(follow).push_constants(stored[0]).dispatch(threads / 64);
    commands.use(recorder.create_pipeline({"relink", {shaders::relink_comp}}));
    commands.push_constants(std::array{stored[1], computed, at[5]}).dispatch(1);
    commands.barrier(written);
    commands.use(follow).push_constants(stored[1]).dispatch(threads / 64);
    commands.barrier(written);
    commands.push_constants(computed).dispatch(threads / 64);

    recorder.submit(commands);
    recorder.mark_output(values.back(), "result");
    recorder.finish();
}

} // namespace barrier::scenes
