// Sixteen independent chains of eight small dispatches, in LiteFX's explicit barriers: once as a
// hurried programmer writes them, and once at their best.
#include "capture/recorder/litefx.h"
#include "traces/scenes/props.h"

namespace barrier::scenes {
namespace {

using litefx::PipelineStage;
using litefx::ResourceAccess;

constexpr std::uint32_t chain_count = 16;
constexpr std::uint32_t step_count = 8;
constexpr std::uint32_t threads = 4096;

/// Each chain goes back and forth between two buffers, and ends in the first.
struct Chains {
    explicit Chains(const Destination& destination)
        : recorder(destination), commands(recorder.begin("chains")) {
        for (std::uint32_t index = 0; index < 2 * chain_count; ++index) {
            const std::string name =
                "chain " + std::to_string(index / 2) + (index % 2 == 0 ? "" : " scratch");
            buffers.push_back(recorder.create_buffer(
                {.name = name, .size = threads * 4, .usage = BufferUsage::StorageBuffer}));
            if (index % 2 == 0) {
                recorder.write(buffers.back(), std::array<std::uint32_t, threads>{});
            }
        }
        commands.use(recorder.create_pipeline({"step", {shaders::chain_comp}}));
    }

    void dispatch(std::uint32_t chain, std::uint32_t step, Site site = Site::here()) {
        commands.bind(0, recorder.create_set({structured(buffers[2 * chain + step % 2]),
                                              storage(buffers[2 * chain + 1 - step % 2])}));
        commands.push_constants(chain * step_count + step).dispatch(threads / 64, 1, 1, site);
    }

    void finish() {
        recorder.wait(recorder.submit(commands));
        for (std::uint32_t chain = 0; chain < chain_count; ++chain) {
            recorder.mark_output(buffers[2 * chain]);
        }
        recorder.finish();
    }

    litefx::Recorder recorder;
    litefx::CommandBuffer commands;
    std::vector<BufferId> buffers;
};

} // namespace

// One chain after the other, with a full barrier after every dispatch.
void chains_cautious(const Destination& destination) {
    Chains chains(destination);
    for (std::uint32_t chain = 0; chain < chain_count; ++chain) {
        for (std::uint32_t step = 0; step < step_count; ++step) {
            chains.dispatch(chain, step);
            chains.commands.barrier(litefx::Barrier(PipelineStage::All, PipelineStage::All)
                                        .wait(ResourceAccess::Common, ResourceAccess::Common));
        }
    }
    chains.finish();
}

// The same step of every chain together, with one narrow barrier between steps.
void chains_tuned(const Destination& destination) {
    Chains chains(destination);
    for (std::uint32_t step = 0; step < step_count; ++step) {
        if (step != 0) {
            chains.commands.barrier(
                litefx::Barrier(PipelineStage::Compute, PipelineStage::Compute)
                    .wait(ResourceAccess::ShaderReadWrite, ResourceAccess::ShaderRead));
        }
        for (std::uint32_t chain = 0; chain < chain_count; ++chain) {
            chains.dispatch(chain, step);
        }
    }
    chains.finish();
}

} // namespace barrier::scenes
