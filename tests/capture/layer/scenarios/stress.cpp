// Loads for bench/capture_bench.py.
#include "tests/capture/layer/scenarios/gpu.h"

namespace scenarios {
namespace {

void million_commands(const Gpu& gpu) {
    const Buffer filled = gpu.buffer();
    for (std::uint32_t round = 0; round < 100; ++round) {
        VkCommandBuffer recorded = gpu.record([&](VkCommandBuffer commands) {
            for (std::uint32_t i = 0; i < 10000; ++i) {
                if (i % 100 == 99) {
                    full_barrier(commands);
                } else {
                    vkCmdFillBuffer(commands, filled.handle, i % 100 * 4, 4, round + i);
                }
            }
        });
        gpu.wait(gpu.submit(recorded));
        must(vkResetCommandBuffer(recorded, 0));
    }
}

/// A gigabyte is mapped, and each submission changes a word of the part that it reads.
template <VkDeviceSize Read, std::uint32_t Rounds> void gigabyte_mapped(const Gpu& gpu) {
    constexpr VkDeviceSize gigabyte = 1 << 30;
    const Buffer from = gpu.buffer_in(gpu.allocate(gigabyte), 0, gigabyte);
    const Buffer to = gpu.buffer_in(gpu.allocate(Read), 0, Read);
    std::uint32_t* words = gpu.map(from.memory);
    for (std::uint32_t round = 0; round < Rounds; ++round) {
        const VkBufferCopy part{round * Read * 5 % gigabyte, 0, Read};
        words[part.srcOffset / 4 + round] = round;
        gpu.run([&](VkCommandBuffer commands) {
            vkCmdCopyBuffer(commands, from.handle, to.handle, 1, &part);
        });
    }
}

/// GFXReconstruct follows a pointer that Vulkan ignores.
template <void (*Load)(const Gpu&)> void without_garbage(const Gpu& gpu) {
    Gpu tidy = gpu;
    tidy.begins_with_garbage = false;
    Load(tidy);
}

} // namespace

Scenarios stress_scenarios() {
    return {{"million-commands", {without_garbage<million_commands>}},
            {"megabyte-of-gigabyte", {without_garbage<gigabyte_mapped<1 << 20, 200>>}},
            {"whole-gigabyte", {without_garbage<gigabyte_mapped<1 << 30, 5>>}}};
}

} // namespace scenarios
