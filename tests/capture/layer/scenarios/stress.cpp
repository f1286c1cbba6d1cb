// Loads for bench/capture_bench.py.
#include <chrono>
#include <deque>

#include "tests/capture/layer/scenarios/drawing.h"

namespace scenarios {
namespace stress {

constexpr std::uint32_t frames = 200;
constexpr std::uint32_t slots = 3;

/// Each of the frames in flight has a slot, with a command buffer that is recorded anew.
void run_in_flight(const Gpu& gpu,
                   const std::function<void(VkCommandBuffer, std::uint32_t)>& frame) {
    VkCommandBuffer recorded[slots]{};
    VkFence fences[slots]{};
    for (std::uint32_t number = 0; number < frames; ++number) {
        VkCommandBuffer& commands = recorded[number % slots];
        VkFence& fence = fences[number % slots];
        if (fence == VK_NULL_HANDLE) {
            commands = gpu.record([](VkCommandBuffer /*empty*/) {});
        } else {
            gpu.wait(fence);
            vkDestroyFence(gpu.device, fence, nullptr);
        }
        const VkCommandBufferBeginInfo once{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr,
                                            VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
        must(vkBeginCommandBuffer(commands, &once));
        frame(commands, number);
        must(vkEndCommandBuffer(commands));
        fence = gpu.submit(commands);
    }
    must(vkDeviceWaitIdle(gpu.device));
}

/// 400,000 draws and dispatches, each with its binds and constants. No two frames are equal.
void draws_in_flight(const Gpu& gpu) {
    const OneSet sets[] = {{gpu, {one_buffer}}, {gpu, {one_buffer}}};
    for (const OneSet& set : sets) {
        set.store(
            gpu, 0,
            gpu.buffer_in(gpu.allocate(buffer_bytes, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT), 0));
    }
    VkPipelineLayout layout = sets[0].layout;
    VkPipeline add = compute_pipeline(gpu, layout, add_code);
    VkPipeline cover = Drawing(gpu, layout, cover_code, &green_code, 1).create(gpu);
    const Image target = gpu.image();
    run_in_flight(gpu, [&](VkCommandBuffer commands, std::uint32_t frame) {
        for (std::uint32_t pass = 0; pass < 20; ++pass) {
            sets[0].dispatch(commands, add, pass);
            full_barrier(commands);
            begin_rendering(commands, {target});
            vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, cover);
            for (std::uint32_t draw = 0; draw < 99; ++draw) {
                const std::uint32_t constants[4] = {frame, pass, draw};
                vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, layout, 0, 1,
                                        &sets[draw % 2].set, 0, nullptr);
                vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                                   sizeof constants, constants);
                vkCmdDraw(commands, 3, 1, 0, frame + draw);
            }
            vkCmdEndRendering(commands);
        }
    });
}

/// A shader writes each frame's result into mapped memory, while the host works on the next frame.
template <bool StaysMapped> void results_in_flight(const Gpu& gpu) {
    std::deque<OneSet> sets;
    std::vector<Buffer> results;
    while (sets.size() < slots) {
        sets.emplace_back(gpu, std::vector{one_buffer})
            .store(gpu, 0, results.emplace_back(gpu.buffer()));
    }
    VkPipeline add = compute_pipeline(gpu, sets[0].layout, add_code);
    constexpr std::uint32_t steps = 500;
    run_in_flight(gpu, [&](VkCommandBuffer commands, std::uint32_t frame) {
        const Buffer& result = results[frame % slots];
        std::uint32_t* words = StaysMapped || frame < slots ? result.words : gpu.map(result.memory);
        expect(words[0] == frame / slots * steps, "the slot's last frame has run");
        words[1] = 1;
        if (!StaysMapped) {
            vkUnmapMemory(gpu.device, result.memory);
        }
        const auto done = std::chrono::steady_clock::now() + std::chrono::milliseconds(3);
        while (std::chrono::steady_clock::now() < done) {
        }
        for (std::uint32_t step = 0; step < steps; ++step) {
            sets[frame % slots].dispatch(commands, add, 1);
            full_barrier(commands);
        }
    });
}

/// What a capture costs whatever the program does.
void forty_submissions(const Gpu& gpu) {
    for (int round = 0; round < 40; ++round) {
        gpu.run([](VkCommandBuffer /*empty*/) {});
    }
}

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
    tidy.leaves_garbage = false;
    Load(tidy);
}

} // namespace stress

Scenarios stress_scenarios() {
    using namespace stress;
    return {{"draws-in-flight", {without_garbage<draws_in_flight>}},
            {"mapped-results-in-flight", {without_garbage<results_in_flight<true>>}},
            {"unmapped-results-in-flight", {without_garbage<results_in_flight<false>>}},
            {"forty-submissions", {without_garbage<forty_submissions>}},
            {"million-commands", {without_garbage<million_commands>}},
            {"megabyte-of-gigabyte", {without_garbage<gigabyte_mapped<1 << 20, 200>>}},
            {"whole-gigabyte", {without_garbage<gigabyte_mapped<1 << 30, 5>>}}};
}

} // namespace scenarios
