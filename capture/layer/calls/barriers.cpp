// Both generations of barriers and events.
#include "capture/layer/state/capture.h"

namespace barrier::layer {
namespace {

struct LayoutRow {
    VkImageLayout theirs;
    Layout color;
    Layout depth;
    Layout stencil;
};

constexpr LayoutRow for_all_aspects(VkImageLayout theirs, Layout ours) {
    return {theirs, ours, ours, ours};
}

constexpr Layout tested = Layout::DepthStencilReadOnly;
constexpr Layout written = Layout::DepthStencilAttachment;

constexpr LayoutRow layout_rows[] = {
    for_all_aspects(VK_IMAGE_LAYOUT_UNDEFINED, Layout::Undefined),
    for_all_aspects(VK_IMAGE_LAYOUT_GENERAL, Layout::General),
    for_all_aspects(VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL, Layout::ColorAttachment),
    for_all_aspects(VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL, Layout::ShaderReadOnly),
    for_all_aspects(VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, Layout::TransferSrc),
    for_all_aspects(VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, Layout::TransferDst),
    for_all_aspects(VK_IMAGE_LAYOUT_PREINITIALIZED, Layout::Preinitialized),
    for_all_aspects(VK_IMAGE_LAYOUT_PRESENT_SRC_KHR, Layout::Present),
    for_all_aspects(VK_IMAGE_LAYOUT_ATTACHMENT_FEEDBACK_LOOP_OPTIMAL_EXT, Layout::FeedbackLoop),
    for_all_aspects(VK_IMAGE_LAYOUT_FRAGMENT_SHADING_RATE_ATTACHMENT_OPTIMAL_KHR,
                    Layout::ShadingRate),
    for_all_aspects(VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL, written),
    for_all_aspects(VK_IMAGE_LAYOUT_DEPTH_ATTACHMENT_OPTIMAL, written),
    for_all_aspects(VK_IMAGE_LAYOUT_STENCIL_ATTACHMENT_OPTIMAL, written),
    for_all_aspects(VK_IMAGE_LAYOUT_DEPTH_STENCIL_READ_ONLY_OPTIMAL, tested),
    for_all_aspects(VK_IMAGE_LAYOUT_DEPTH_READ_ONLY_OPTIMAL, tested),
    for_all_aspects(VK_IMAGE_LAYOUT_STENCIL_READ_ONLY_OPTIMAL, tested),
    {VK_IMAGE_LAYOUT_DEPTH_READ_ONLY_STENCIL_ATTACHMENT_OPTIMAL, tested, tested, written},
    {VK_IMAGE_LAYOUT_DEPTH_ATTACHMENT_STENCIL_READ_ONLY_OPTIMAL, written, written, tested},
    {VK_IMAGE_LAYOUT_READ_ONLY_OPTIMAL, Layout::ShaderReadOnly, tested, tested},
    {VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL, Layout::ColorAttachment, written, written},
};

struct StagePair {
    VkPipelineStageFlags src = 0;
    VkPipelineStageFlags dst = 0;
};

/// A structure of the first generation takes the stages of its command.
template <class T> Dependency lower_scopes(const T& given, StagePair stages) {
    Dependency dependency{.src_stages = known_flags<Stage>(stages.src),
                          .src_access = known_flags<Access>(given.srcAccessMask),
                          .dst_stages = known_flags<Stage>(stages.dst),
                          .dst_access = known_flags<Access>(given.dstAccessMask)};
    if constexpr (requires { given.srcStageMask; }) {
        dependency.src_stages = known_flags<Stage>(given.srcStageMask);
        dependency.dst_stages = known_flags<Stage>(given.dstStageMask);
    }
    return dependency;
}

void lower_families(Dependency& dependency, std::uint32_t src, std::uint32_t dst, bool concurrent) {
    const auto family = [](std::uint32_t index) {
        return index >= VK_QUEUE_FAMILY_FOREIGN_EXT ? external_family : index + 1;
    };
    const auto is_outside = [&](std::uint32_t index) {
        return index != VK_QUEUE_FAMILY_IGNORED && family(index) == external_family;
    };
    if (is_outside(src) != is_outside(dst)) {
        // This counts whatever the sharing mode, and our side of it need not be named.
        const auto side = [&](std::uint32_t index) {
            return is_outside(index) || (index != VK_QUEUE_FAMILY_IGNORED && !concurrent)
                       ? family(index)
                       : 0;
        };
        dependency.src_family = side(src);
        dependency.dst_family = side(dst);
    } else if (src != dst && src != VK_QUEUE_FAMILY_IGNORED && dst != VK_QUEUE_FAMILY_IGNORED &&
               !concurrent) {
        dependency.src_family = family(src);
        dependency.dst_family = family(dst);
    }
}

template <class T>
void add_image_dependency(Barrier& barrier, const Image& image, const T& given, StagePair stages) {
    Dependency dependency = lower_scopes(given, stages);
    lower_families(dependency, given.srcQueueFamilyIndex, given.dstQueueFamilyIndex,
                   image.concurrent);
    dependency.image = image.id;
    dependency.range = lower(given.subresourceRange, image);
    const auto for_aspects = [&](Aspect aspects) {
        Dependency part = dependency;
        part.range.aspects = aspects;
        part.old_layout = lower(given.oldLayout, aspects);
        part.new_layout = lower(given.newLayout, aspects);
        return part;
    };
    if (dependency.range.aspects == depth_and_stencil) {
        const Dependency depth = for_aspects(Aspect::Depth);
        const Dependency stencil = for_aspects(Aspect::Stencil);
        if (depth.old_layout != stencil.old_layout || depth.new_layout != stencil.new_layout) {
            barrier.dependencies.insert(barrier.dependencies.end(), {depth, stencil});
            return;
        }
    }
    barrier.dependencies.push_back(for_aspects(dependency.range.aspects));
}

template <class Global, class OnBuffer, class OnImage>
Barrier lower_barrier(Capture& capture, StagePair stages, VkDependencyFlags flags,
                      std::span<const Global> globals, std::span<const OnBuffer> buffers,
                      std::span<const OnImage> images) {
    constexpr bool first_generation = std::is_same_v<Global, VkMemoryBarrier>;
    Barrier barrier{.dialect = first_generation ? Dialect::Vulkan1 : Dialect::Vulkan2,
                    .flags = known_flags<DependencyFlags>(flags)};
    barrier.dependencies.reserve(globals.size() + buffers.size() + images.size());
    for (const Global& given : globals) {
        barrier.dependencies.push_back(lower_scopes(given, stages));
    }
    for (const OnBuffer& given : buffers) {
        const Buffer& buffer = capture.resources.buffers.get(given.buffer);
        Dependency& dependency = barrier.dependencies.emplace_back(lower_scopes(given, stages));
        lower_families(dependency, given.srcQueueFamilyIndex, given.dstQueueFamilyIndex,
                       buffer.concurrent);
        dependency.buffer = buffer.id;
        dependency.bytes = {given.offset, resolve_size(buffer, given.offset, given.size)};
    }
    for (const OnImage& given : images) {
        add_image_dependency(barrier, capture.resources.images.get(given.image), given, stages);
    }
    if (first_generation && barrier.dependencies.empty()) {
        barrier.dependencies.push_back(lower_scopes(VkMemoryBarrier{}, stages));
    }
    return barrier;
}

Barrier lower_barrier(Capture& capture, const VkDependencyInfo& info) {
    return lower_barrier(capture, {}, info.dependencyFlags,
                         items(info.pMemoryBarriers, info.memoryBarrierCount),
                         items(info.pBufferMemoryBarriers, info.bufferMemoryBarrierCount),
                         items(info.pImageMemoryBarriers, info.imageMemoryBarrierCount));
}

void add_wait(CommandBuffer& recording, WaitEvent wait) {
    for (const Dependency& dependency : wait.barrier.dependencies) {
        recording.waits_for_host |= any(dependency.src_stages & Stage::Host);
    }
    recording.add(std::move(wait));
}

} // namespace

Layout lower(VkImageLayout layout, Aspect aspects) {
    for (const LayoutRow& row : layout_rows) {
        if (row.theirs == layout) {
            if (any(aspects & Aspect::Depth)) {
                return row.depth;
            }
            return any(aspects & Aspect::Stencil) ? row.stencil : row.color;
        }
    }
    // That of local reads allows as much. The rest belong to hidden extensions, which the trace
    // lists as unsupported when they are used.
    return Layout::General;
}

std::optional<VkImageLayout> vulkan_layout(Layout layout, std::optional<Layout> of_stencil) {
    for (const LayoutRow& row : layout_rows) {
        if (of_stencil ? row.depth == layout && row.stencil == *of_stencil : row.color == layout) {
            return row.theirs;
        }
    }
    return std::nullopt;
}

void cmd_pipeline_barrier(CommandBuffer& recording, VkPipelineStageFlags src,
                          VkPipelineStageFlags dst, VkDependencyFlags flags,
                          std::uint32_t global_count, const VkMemoryBarrier* globals,
                          std::uint32_t buffer_count, const VkBufferMemoryBarrier* buffers,
                          std::uint32_t image_count, const VkImageMemoryBarrier* images) {
    recording.add(lower_barrier(*recording.capture, {src, dst}, flags, items(globals, global_count),
                                items(buffers, buffer_count), items(images, image_count)));
}

void cmd_pipeline_barrier2(CommandBuffer& recording, const VkDependencyInfo* info) {
    recording.add(lower_barrier(*recording.capture, *info));
}

void create_event(Capture& capture, const VkEventCreateInfo* /*info*/, VkEvent* handle) {
    capture.commands.events.add(*handle, capture.builder.define(Event{}));
}

void destroy_event(Capture& capture, VkEvent handle) {
    if (const EventId* id = capture.commands.events.find(handle)) {
        capture.retire(*id);
        capture.commands.events.erase(handle);
    }
}

void set_event(Capture& capture, VkEvent handle) {
    record_writes_in_flight(capture);
    capture.builder.write(HostSetEvent{capture.commands.events.get(handle), true});
}

void reset_event(Capture& capture, VkEvent handle) {
    capture.builder.write(HostSetEvent{capture.commands.events.get(handle), false});
}

/// Only a call that has found the event set comes here.
void get_event_status(Capture& capture, VkEvent handle) {
    const auto& queues = capture.queues.states;
    if (std::all_of(queues.begin(), queues.end(),
                    [](const auto& queue) { return queue.second.in_flight.empty(); })) {
        return;
    }
    record_writes_in_flight(capture);
    capture.builder.write(
        HostWait{.site = capture.site(), .events = {capture.commands.events.get(handle)}});
}

void cmd_set_event(CommandBuffer& recording, VkEvent handle, VkPipelineStageFlags stages) {
    recording.add(SetEvent{recording.capture->commands.events.get(handle),
                           known_flags<Stage>(stages),
                           {.dialect = Dialect::Vulkan1}});
}

void cmd_set_event2(CommandBuffer& recording, VkEvent handle, const VkDependencyInfo* info) {
    SetEvent set{.event = recording.capture->commands.events.get(handle),
                 .barrier = lower_barrier(*recording.capture, *info)};
    for (const Dependency& dependency : set.barrier.dependencies) {
        set.stages |= dependency.src_stages;
    }
    // The flag of an asymmetric event: only its wait has the dependencies, as in Vulkan 1.0.
    constexpr VkDependencyFlags asymmetric = 0x40;
    if ((info->dependencyFlags & asymmetric) != 0) {
        set.barrier.dependencies.clear();
    }
    recording.add(std::move(set));
}

void cmd_reset_event2(CommandBuffer& recording, VkEvent handle, VkPipelineStageFlags2 stages) {
    recording.add(
        ResetEvent{recording.capture->commands.events.get(handle), known_flags<Stage>(stages)});
}

void cmd_reset_event(CommandBuffer& recording, VkEvent handle, VkPipelineStageFlags stages) {
    cmd_reset_event2(recording, handle, stages);
}

void cmd_wait_events(CommandBuffer& recording, std::uint32_t count, const VkEvent* handles,
                     VkPipelineStageFlags src, VkPipelineStageFlags dst, std::uint32_t global_count,
                     const VkMemoryBarrier* globals, std::uint32_t buffer_count,
                     const VkBufferMemoryBarrier* buffers, std::uint32_t image_count,
                     const VkImageMemoryBarrier* images) {
    WaitEvent wait{
        .barrier = lower_barrier(*recording.capture, {src, dst}, 0, items(globals, global_count),
                                 items(buffers, buffer_count), items(images, image_count))};
    for (VkEvent handle : items(handles, count)) {
        wait.events.push_back(recording.capture->commands.events.get(handle));
    }
    add_wait(recording, std::move(wait));
}

void cmd_wait_events2(CommandBuffer& recording, std::uint32_t count, const VkEvent* handles,
                      const VkDependencyInfo* infos) {
    for (std::uint32_t i = 0; i < count; ++i) {
        add_wait(recording, {{recording.capture->commands.events.get(handles[i])},
                             lower_barrier(*recording.capture, infos[i])});
    }
}

} // namespace barrier::layer
