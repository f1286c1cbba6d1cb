// Shaders that choose for themselves which memory they touch.
#include <cstring>

#include "tests/capture/layer/scenarios/shading.h"

namespace scenarios {
namespace {

const Code table_code = {
#include "table.comp.inc"
};
const Code list_code = {
#include "list.comp.inc"
};

/// The host writes the next round's input into a buffer while a shader writes elsewhere in it.
void shares_a_buffer(const Gpu& gpu) {
    const OneSet inputs(gpu, {one_buffer});
    const Buffer shared = gpu.buffer();
    inputs.store(gpu, 0, shared);
    VkPipeline add = compute_pipeline(gpu, inputs.layout, add_code);
    for (std::uint32_t round = 1; round <= 4; ++round) {
        VkFence fence = gpu.submit(gpu.record([&](VkCommandBuffer commands) {
            inputs.dispatch(commands, add, round);
            full_barrier(commands);
        }));
        shared.words[round + 1] = round;
        gpu.wait(fence);
    }
    expect(shared.words[0] == 1 + 2 + 3, "each round adds what the host wrote in the one before");
}

/// The same in memory that is mapped only for each access, and first when the shader is in flight.
template <bool WaitsFirst> void maps_a_buffer_briefly(const Gpu& gpu) {
    const OneSet inputs(gpu, {one_buffer});
    const Buffer shared = gpu.buffer_in(gpu.allocate(buffer_bytes), 0);
    inputs.store(gpu, 0, shared);
    gpu.run([&](VkCommandBuffer commands) {
        vkCmdFillBuffer(commands, shared.handle, 0, buffer_bytes, 0);
    });
    VkPipeline add = compute_pipeline(gpu, inputs.layout, add_code);
    for (std::uint32_t round = 1; round <= 4; ++round) {
        VkFence fence = gpu.submit(gpu.record([&](VkCommandBuffer commands) {
            inputs.dispatch(commands, add, round);
            full_barrier(commands);
        }));
        if (WaitsFirst) {
            gpu.wait(fence);
        }
        gpu.map(shared.memory)[round + 1] = round;
        vkUnmapMemory(gpu.device, shared.memory);
        gpu.wait(fence);
    }
    expect(gpu.map(shared.memory)[0] == 1 + 2 + 3,
           "each round adds what the host wrote in the one before");
}

/// One command buffer, submitted again after each change to a table of 100,000 descriptors.
void bindless(const Gpu& gpu) {
    constexpr std::uint32_t size = 100'000;
    const OneSet inputs(
        gpu,
        {one_buffer, {1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, size, VK_SHADER_STAGE_COMPUTE_BIT}},
        true);
    const Buffer result = gpu.buffer();
    const Buffer unused = gpu.buffer();
    inputs.store(gpu, 0, result);
    for (std::uint32_t element = 0; element < size; element += 2) {
        inputs.store(gpu, 1, unused, element);
    }
    VkCommandBuffer recorded = gpu.record([&](VkCommandBuffer commands) {
        inputs.dispatch(commands, compute_pipeline(gpu, inputs.layout, table_code));
        full_barrier(commands);
    });
    for (std::uint32_t round = 1; round <= 10; ++round) {
        const Buffer material = gpu.buffer();
        material.words[0] = round;
        result.words[0] = round * 9001;
        inputs.store(gpu, 1, material, result.words[0]);
        gpu.wait(gpu.submit(recorded));
        expect(result.words[1] == round, "the shader reads the new descriptor");
        // Its descriptor stays in the table.
        vkDestroyBuffer(gpu.device, material.handle, nullptr);
    }
}

/// A shader sums a linked list. The list grows between submissions of one command buffer.
void addresses(const Gpu& gpu) {
    const OneSet unused(gpu, {one_buffer});
    const Buffer head = gpu.buffer();
    const Buffer result = gpu.buffer();
    VkCommandBuffer recorded = gpu.record([&](VkCommandBuffer commands) {
        unused.dispatch(commands, compute_pipeline(gpu, unused.layout, list_code), head.address,
                        result.address + 16);
        full_barrier(commands);
    });
    std::uint32_t* last = head.words;
    for (std::uint32_t round = 1; round <= 3; ++round) {
        const Buffer node = gpu.buffer();
        const VkDeviceAddress inside = node.address + 64;
        std::memcpy(last, &inside, sizeof inside);
        last = node.words + 16;
        head.words[2] = last[2] = round;
        gpu.wait(gpu.submit(recorded));
        expect(result.words[4] == round * (round + 1) / 2, "the sum has every node");
    }
}

} // namespace

Scenarios indirection_scenarios() {
    return {{"shares-a-buffer", {shares_a_buffer}},
            {"maps-in-flight", {maps_a_buffer_briefly<false>}},
            {"maps-after-waiting", {maps_a_buffer_briefly<true>}},
            {"bindless", {bindless}},
            {"addresses", {addresses, {VK_KHR_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME}}}};
}

} // namespace scenarios
