// Ways in which a program hands bytes to the device and gets them back.
#include <cstring>

#include "tests/layer/scenarios/gpu.h"

namespace scenarios {
namespace {

void flushes_only_one(const Gpu& gpu) {
    VkDeviceMemory memory = gpu.allocate(2 * buffer_bytes);
    const Buffer flushed = gpu.buffer_in(memory, 0);
    const Buffer unflushed = gpu.buffer_in(memory, buffer_bytes);
    std::uint32_t* words = gpu.map(memory);
    std::memset(words, 1, buffer_bytes);
    const VkMappedMemoryRange range{VK_STRUCTURE_TYPE_MAPPED_MEMORY_RANGE, nullptr, memory, 0,
                                    buffer_bytes};
    must(vkFlushMappedMemoryRanges(gpu.device, 1, &range));
    std::memset(words + buffer_bytes / 4, 2, buffer_bytes);
    gpu.run([&](VkCommandBuffer commands) {
        copy(commands, flushed, gpu.buffer());
        copy(commands, unflushed, gpu.buffer());
    });
}

void maps_only_briefly(const Gpu& gpu) {
    const Buffer from = gpu.buffer();
    from.words[3] = 77;
    vkUnmapMemory(gpu.device, from.memory);
    const Buffer to = gpu.buffer_in(gpu.allocate(buffer_bytes), 0);
    gpu.run([&](VkCommandBuffer commands) { copy(commands, from, to); });
    expect(gpu.map(to.memory)[3] == 77, "the copy arrived");
}

void edits_a_readback(const Gpu& gpu) {
    const Buffer filled = gpu.buffer();
    gpu.run([&](VkCommandBuffer commands) {
        vkCmdFillBuffer(commands, filled.handle, 0, VK_WHOLE_SIZE, 0x11111111);
    });
    filled.words[1] = filled.words[3] = 0x22222222;
    gpu.run([&](VkCommandBuffer commands) { copy(commands, filled, gpu.buffer()); });
}

/// The second buffer holds the same bytes without a write: the first one's are still there.
void reuses_memory(const Gpu& gpu) {
    const Buffer first = gpu.buffer();
    std::memset(first.words, 5, buffer_bytes);
    gpu.run([&](VkCommandBuffer commands) { copy(commands, first, gpu.buffer()); });
    vkDestroyBuffer(gpu.device, first.handle, nullptr);
    const Buffer second = gpu.buffer_in(first.memory, 0);
    gpu.run([&](VkCommandBuffer commands) { copy(commands, second, gpu.buffer()); });
}

void aliases(const Gpu& gpu) {
    const Buffer written = gpu.buffer();
    const Buffer read = gpu.buffer_in(written.memory, 0);
    gpu.run([&](VkCommandBuffer commands) {
        vkCmdFillBuffer(commands, written.handle, 0, VK_WHOLE_SIZE, 9);
    });
    gpu.run([&](VkCommandBuffer commands) { copy(commands, read, gpu.buffer()); });
}

void linear_images(const Gpu& gpu) {
    const Image from = gpu.image(VK_IMAGE_TILING_LINEAR);
    const Image to = gpu.image(VK_IMAGE_TILING_LINEAR);
    const VkImageSubresource first{VK_IMAGE_ASPECT_COLOR_BIT};
    VkSubresourceLayout layout;
    vkGetImageSubresourceLayout(gpu.device, from.handle, &first, &layout);
    const auto texel = [&](std::uint32_t i) {
        return (layout.offset + i / image_size * layout.rowPitch) / 4 + i % image_size;
    };
    std::uint32_t* texels = gpu.map(from.memory);
    for (std::uint32_t i = 0; i < image_size * image_size; ++i) {
        texels[texel(i)] = 100 + i;
    }
    gpu.run([&](VkCommandBuffer commands) {
        transition(commands, from, VK_IMAGE_LAYOUT_PREINITIALIZED, VK_IMAGE_LAYOUT_GENERAL);
        transition(commands, to, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
        const VkImageSubresourceLayers layers{VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1};
        const VkImageCopy whole{layers, {}, layers, {}, {image_size, image_size, 1}};
        vkCmdCopyImage(commands, from.handle, VK_IMAGE_LAYOUT_GENERAL, to.handle,
                       VK_IMAGE_LAYOUT_GENERAL, 1, &whole);
    });
    expect(gpu.map(to.memory)[texel(15)] == 115, "the last texel arrived");
}

void overwrites_in_flight(const Gpu& gpu) {
    const Buffer from = gpu.buffer();
    VkFence fence = gpu.submit(gpu.record([&](VkCommandBuffer commands) {
        copy(commands, from, gpu.buffer());
        full_barrier(commands);
    }));
    from.words[2] = ~0U;
    gpu.wait(fence);
}

void resubmits(const Gpu& gpu) {
    const Buffer from = gpu.buffer();
    VkCommandBuffer recorded = gpu.record([&](VkCommandBuffer commands) {
        copy(commands, from, gpu.buffer());
        full_barrier(commands);
    });
    for (std::uint32_t round = 0; round < 5; ++round) {
        from.words[0] = round;
        VkFence fence = gpu.submit(recorded);
        while (vkGetFenceStatus(gpu.device, fence) == VK_NOT_READY) {
        }
        gpu.wait(fence);
        must(vkDeviceWaitIdle(gpu.device));
    }
}

} // namespace

Scenarios memory_scenarios() {
    return {{"flushes-only-one", {flushes_only_one}},
            {"maps-only-briefly", {maps_only_briefly}},
            {"edits-a-readback", {edits_a_readback}},
            {"reuses-memory", {reuses_memory}},
            {"aliases", {aliases}},
            {"linear-images", {linear_images}},
            {"overwrites-in-flight", {overwrites_in_flight}},
            {"resubmits", {resubmits}}};
}

} // namespace scenarios
