// The trace's barriers as Vulkan's.
#pragma once

#include "backends/vulkan/device/device.h"

namespace barrier::backends::vulkan {

struct Scope {
    VkPipelineStageFlags2 stages = 0;
    VkAccessFlags2 access = 0;
    auto operator<=>(const Scope&) const = default; // NOLINT(modernize-use-nullptr)
};

inline constexpr Scope no_work{VK_PIPELINE_STAGE_2_TOP_OF_PIPE_BIT};
inline constexpr Scope all_writes{VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
                                  VK_ACCESS_2_MEMORY_WRITE_BIT};
inline constexpr Scope all_accesses{VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT |
                                        VK_PIPELINE_STAGE_2_HOST_BIT,
                                    VK_ACCESS_2_MEMORY_READ_BIT | VK_ACCESS_2_MEMORY_WRITE_BIT};
inline constexpr Scope host_reads{VK_PIPELINE_STAGE_2_HOST_BIT, VK_ACCESS_2_HOST_READ_BIT};

struct Owners {
    std::uint32_t from = VK_QUEUE_FAMILY_IGNORED;
    std::uint32_t to = VK_QUEUE_FAMILY_IGNORED;
    [[nodiscard]] bool change() const { return from != to; }
};

/// The contents of one barrier command.
class BarrierCall {
public:
    BarrierCall& memory(Scope src, Scope dst);
    BarrierCall& buffer(Scope src, Scope dst, VkBuffer buffer, ByteRange bytes, Owners owners = {});
    BarrierCall& image(Scope src, Scope dst, VkImage image, ImageRange range, VkImageLayout from,
                       VkImageLayout to, Owners owners = {});

    [[nodiscard]] VkDependencyInfo info() const;
    /// Records nothing if the call is empty.
    void record(VkCommandBuffer commands) const;
    /// As vkCmdWaitEvents, for events that were set without a barrier in these stages.
    void record_wait(VkCommandBuffer commands, std::span<const VkEvent> events,
                     VkPipelineStageFlags set_stages, VkPipelineStageFlags2 supported) const;

    VkDependencyFlags flags = 0;

private:
    std::vector<VkMemoryBarrier2> memory_;
    std::vector<VkBufferMemoryBarrier2> buffers_;
    std::vector<VkImageMemoryBarrier2> images_;
};

/// Fits the trace's masks to what one queue of the device has.
class ScopeFilter {
public:
    ScopeFilter(const Device& device, QueueKind queue);

    /// Neither is ever without stages. `as_written` keeps an access that no stage of the mask can
    /// make, so that validation sees the program's mistake.
    [[nodiscard]] Scope source(Stage stages, Access access = {}, bool as_written = false) const;
    [[nodiscard]] Scope destination(Stage stages, Access access = {},
                                    bool as_written = false) const;

    /// The source of a barrier that changes a layout.
    [[nodiscard]] Scope before_transition(Scope source) const;

    [[nodiscard]] VkPipelineStageFlags2 supported() const { return raw(supported_); }

private:
    [[nodiscard]] Scope fit(Stage stages, Access access, bool as_written, Stage if_empty) const;
    void widen_for_rays(Stage& stages, Access& access) const;

    Stage supported_;
    bool old_layer_;
    bool ray_queries_;
};

/// The nearest mask from before synchronization2.
VkPipelineStageFlags legacy_stages(VkPipelineStageFlags2 stages, VkPipelineStageFlags2 supported);

} // namespace barrier::backends::vulkan
