// What stands around printed code in a user's program, for each dialect.
//
// An independent judge: it must not use sync/dialects to read what the code has done.
#pragma once

#include <map>

#include <vulkan/vulkan.h>

#include "capture/recorder/d3d12.h"
#include "capture/recorder/evergine.h"
#include "capture/recorder/litefx.h"
#include "format/io/trace_reader.h"
#include "tests/printed_code/samples.h"

// It needs d3d12.h before it.
#include <directx/d3dx12.h>

namespace barrier::printed {

/// One for each of samples(). It runs that sample's code, and gives the call that it made.
std::vector<Barrier (*)(const Sample&)> compiled();

/// A Recorder with a stand-in for each resource that the code names.
template <class R> struct Engine {
    ImageId image(const Record& original) {
        Image copy = std::get<Image>(original);
        copy.heap = {};
        copy.heap_offset = copy.heap_size = 0;
        copy.presentable = false;
        copy.initial_layout = Layout::Undefined;
        const ImageId id = static_cast<Recorder&>(recorder).create_image(copy);
        images[id] = std::get<Image>(original).id;
        return id;
    }

    BufferId buffer(const Record& original) {
        const auto& shape = std::get<Buffer>(original);
        const BufferId id = recorder.create_buffer({.size = shape.size, .usage = shape.usage});
        buffers[id] = shape.id;
        return id;
    }

    Barrier recorded() {
        recorder.submit(list);
        Barrier all;
        TraceReader trace(sink.records);
        while (const Record* record = trace.next()) {
            const auto* recorded = std::get_if<CommandList>(record);
            for (const Command& command :
                 recorded != nullptr ? recorded->commands : std::vector<Command>()) {
                const auto* call = std::get_if<Barrier>(&command.op);
                if (call != nullptr && call->origin == BarrierOrigin::Call) {
                    std::ranges::copy(call->dependencies, std::back_inserter(all.dependencies));
                }
            }
        }
        for (Dependency& entry : all.dependencies) {
            entry.image = images[entry.image];
            entry.buffer = buffers[entry.buffer];
        }
        return all;
    }

    MemorySink sink;
    R recorder{sink};
    decltype(recorder.begin()) list = recorder.begin();
    std::map<ImageId, ImageId> images;
    std::map<BufferId, BufferId> buffers;
};

struct LiteFx : Engine<litefx::Recorder> {
    litefx::CommandBuffer& commands = list;
    litefx::ImageLayout old_layout{}, new_layout{};
    std::uint32_t level = 0, levels = 1, layer = 0, layers = 1;
};

struct Evergine : Engine<evergine::Recorder> {
    evergine::CommandBuffer& commands = list;
};

struct Legacy : Engine<d3d12::Recorder> {
    ID3D12Resource* image(const Record& original) { return recorder.tie(Engine::image(original)); }
    ID3D12Resource* buffer(const Record& original) {
        return recorder.tie(Engine::buffer(original));
    }

    d3d12::CommandList* commands = &list;
    UINT subresource = 0;
};

struct Enhanced : Legacy {
    D3D12_BARRIER_LAYOUT old_layout{}, new_layout{};
    D3D12_BARRIER_SUBRESOURCE_RANGE range{};
};

/// Takes Vulkan's two calls in place of a driver.
struct Vulkan {
    // NOLINTBEGIN(performance-no-int-to-ptr): a handle holds the id
    static VkImage image(const Record& original) {
        return reinterpret_cast<VkImage>(std::uintptr_t{raw(std::get<Image>(original).id)});
    }
    static VkBuffer buffer(const Record& original) {
        return reinterpret_cast<VkBuffer>(std::uintptr_t{raw(std::get<Buffer>(original).id)});
    }
    // NOLINTEND(performance-no-int-to-ptr)

    // NOLINTBEGIN(readability-identifier-naming): the names are Vulkan's
    void vkCmdPipelineBarrier2(VkCommandBuffer /*commands*/, const VkDependencyInfo* info) {
        take(std::span(info->pMemoryBarriers, info->memoryBarrierCount));
        take(std::span(info->pBufferMemoryBarriers, info->bufferMemoryBarrierCount));
        take(std::span(info->pImageMemoryBarriers, info->imageMemoryBarrierCount));
    }

    void vkCmdPipelineBarrier(VkCommandBuffer /*commands*/, VkPipelineStageFlags from,
                              VkPipelineStageFlags to, VkDependencyFlags /*flags*/,
                              std::uint32_t global_count, const VkMemoryBarrier* globals,
                              std::uint32_t buffer_count, const VkBufferMemoryBarrier* buffers,
                              std::uint32_t image_count, const VkImageMemoryBarrier* images) {
        take(std::span(globals, global_count));
        take(std::span(buffers, buffer_count));
        take(std::span(images, image_count));
        for (Dependency& entry : call.dependencies) {
            entry.src_stages = Stage{from};
            entry.dst_stages = Stage{to};
        }
    }
    // NOLINTEND(readability-identifier-naming)

    template <class Structure> void take(std::span<const Structure> structures) {
        for (const Structure& each : structures) {
            Dependency& entry = call.dependencies.emplace_back();
            entry.src_access = Access{each.srcAccessMask};
            entry.dst_access = Access{each.dstAccessMask};
            if constexpr (requires { each.srcStageMask; }) {
                entry.src_stages = Stage{each.srcStageMask};
                entry.dst_stages = Stage{each.dstStageMask};
            }
            if constexpr (requires { each.buffer; }) {
                entry.buffer = static_cast<BufferId>(reinterpret_cast<std::uintptr_t>(each.buffer));
            }
            if constexpr (requires { each.image; }) {
                const VkImageSubresourceRange& part = each.subresourceRange;
                entry.image = static_cast<ImageId>(reinterpret_cast<std::uintptr_t>(each.image));
                entry.range = {static_cast<Aspect>(part.aspectMask), part.baseMipLevel,
                               part.levelCount, part.baseArrayLayer, part.layerCount};
                entry.old_layout = layouts.at(each.oldLayout);
                entry.new_layout = layouts.at(each.newLayout);
            }
        }
    }

    [[nodiscard]] Barrier recorded() const { return call; }

    static inline const std::map<VkImageLayout, Layout> layouts{
        {VK_IMAGE_LAYOUT_UNDEFINED, Layout::Undefined},
        {VK_IMAGE_LAYOUT_GENERAL, Layout::General},
        {VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL, Layout::ColorAttachment},
        {VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL, Layout::DepthStencilAttachment},
        {VK_IMAGE_LAYOUT_DEPTH_STENCIL_READ_ONLY_OPTIMAL, Layout::DepthStencilReadOnly},
        {VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL, Layout::ShaderReadOnly},
        {VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, Layout::TransferSrc},
        {VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, Layout::TransferDst},
        {VK_IMAGE_LAYOUT_PRESENT_SRC_KHR, Layout::Present}};

    Barrier call;
    VkCommandBuffer commands{};
    VkImageLayout old_layout{}, new_layout{};
    VkImageSubresourceRange range{};
    VkDeviceSize offset = 0, size = 0;
};

} // namespace barrier::printed
