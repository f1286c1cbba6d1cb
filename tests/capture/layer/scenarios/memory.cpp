// Ways in which a program hands bytes to the device and gets them back.
#include <cstring>
#include <numeric>

#include "tests/capture/layer/scenarios/gpu.h"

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

/// Long runs of zeros lie beside other bytes, and then replace them.
void mostly_zeros(const Gpu& gpu) {
    constexpr VkDeviceSize size = 1'000'000;
    const Buffer from = gpu.buffer_in(gpu.allocate(size), 0, size);
    const Buffer to = gpu.buffer_in(gpu.allocate(size), 0, size);
    std::uint32_t* words = gpu.map(from.memory);
    std::ignore = gpu.map(to.memory);
    for (const std::size_t start : {50'001, 120'000}) {
        std::memset(words, 0, size);
        std::memset(words + start, 7, 200'000);
        gpu.run([&](VkCommandBuffer commands) {
            const VkBufferCopy whole{0, 0, size};
            vkCmdCopyBuffer(commands, from.handle, to.handle, 1, &whole);
        });
    }
}

/// Compressed blocks pass through the second mip of an image, and a query's result into a buffer.
void texels_and_queries(const Gpu& gpu) {
    const VkImageCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                 .imageType = VK_IMAGE_TYPE_2D,
                                 .format = VK_FORMAT_BC1_RGBA_UNORM_BLOCK,
                                 .extent = {12, 12, 1},
                                 .mipLevels = 2,
                                 .arrayLayers = 1,
                                 .samples = VK_SAMPLE_COUNT_1_BIT,
                                 .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                                          VK_IMAGE_USAGE_TRANSFER_DST_BIT};
    Image image{.memory = gpu.allocate(1 << 16)};
    must(vkCreateImage(gpu.device, &info, nullptr, &image.handle));
    must(vkBindImageMemory(gpu.device, image.handle, image.memory, 0));
    const VkQueryPoolCreateInfo queries{VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, nullptr, 0,
                                        VK_QUERY_TYPE_OCCLUSION, 2};
    VkQueryPool pool{};
    must(vkCreateQueryPool(gpu.device, &queries, nullptr, &pool));
    vkResetQueryPool(gpu.device, pool, 0, 2);
    const Buffer from = gpu.buffer();
    const Buffer to = gpu.buffer();
    const Buffer results = gpu.buffer();
    std::iota(from.words, from.words + 16, 1);
    gpu.run([&](VkCommandBuffer commands) {
        constexpr VkImageLayout general = VK_IMAGE_LAYOUT_GENERAL;
        VkBufferImageCopy blocks{.bufferRowLength = 16,
                                 .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 1, 0, 1},
                                 .imageExtent = {6, 6, 1}};
        transition(commands, image, VK_IMAGE_LAYOUT_UNDEFINED, general);
        vkCmdCopyBufferToImage(commands, from.handle, image.handle, general, 1, &blocks);
        full_barrier(commands);
        blocks.bufferRowLength = 0;
        vkCmdCopyImageToBuffer(commands, image.handle, general, to.handle, 1, &blocks);
        vkCmdBeginQuery(commands, pool, 1, 0);
        vkCmdEndQuery(commands, pool, 1);
        vkCmdCopyQueryPoolResults(commands, pool, 1, 1, results.handle, 8, 8,
                                  VK_QUERY_RESULT_WAIT_BIT | VK_QUERY_RESULT_WITH_AVAILABILITY_BIT);
    });
    expect(to.words[7] == 12 && results.words[3] == 1, "the last block and the query arrived");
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
            {"mostly-zeros", {mostly_zeros}},
            {"texels-and-queries", {texels_and_queries}},
            {"aliases", {aliases}},
            {"linear-images", {linear_images}},
            {"overwrites-in-flight", {overwrites_in_flight}},
            {"resubmits", {resubmits}}};
}

} // namespace scenarios
