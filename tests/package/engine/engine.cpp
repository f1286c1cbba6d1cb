// engine TRACE fills a buffer and copies it.
#include <cstdio>

#include "capture/recorder/litefx.h"

int main(int argc, char** argv) try {
    using namespace barrier;
    using litefx::PipelineStage;
    using litefx::ResourceAccess;
    litefx::Recorder recorder(argv[argc - 1]);
    const BufferUsage usage = BufferUsage::TransferSrc | BufferUsage::TransferDst;
    const BufferId counts = recorder.create_buffer({.name = "counts", .size = 64, .usage = usage});
    const BufferId result = recorder.create_buffer({.name = "result", .size = 64, .usage = usage});
    litefx::Barrier filled(PipelineStage::Transfer, PipelineStage::Transfer);
    filled.transition(counts, ResourceAccess::TransferWrite, ResourceAccess::TransferRead);

    litefx::CommandBuffer commands = recorder.begin();
    commands.fill(counts, 7);
    commands.barrier(filled);
    commands.copy(counts, result);
    recorder.submit(commands);
    recorder.mark_output(result);
    recorder.finish();
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
