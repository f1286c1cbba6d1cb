// The program's objects, by their handles.
#pragma once

#include <map>
#include <memory>
#include <unordered_map>
#include <unordered_set>

#include "capture/layer/memory/host_memory.h"
#include "capture/layer/state/command_buffer.h"
#include "capture/layer/state/state.h"
#include "capture/layer/state/timeline.h"

namespace barrier::layer {

struct ResourceTables {
    Handles<VkDeviceMemory, Heap> heaps;
    /// Buffers and images have no id until they have memory.
    Handles<VkBuffer, Buffer> buffers;
    Handles<VkImage, Image> images;
    std::unordered_set<VkImage> copied_by_host;
    Handles<VkAccelerationStructureKHR, StructureState> structures;
    Handles<VkBufferView, BufferViewState> buffer_views;
    Handles<VkImageView, ViewState> views;
    Handles<VkSampler, SamplerId> samplers;
    Handles<VkSamplerYcbcrConversion, ColorConversion> conversions;
};

struct DescriptorTables {
    Handles<VkDescriptorSetLayout, std::shared_ptr<SetLayoutState>> layouts;
    Handles<VkDescriptorSet, std::shared_ptr<SetState>> sets;
    std::unordered_map<VkDescriptorPool, std::unordered_set<VkDescriptorSet>> pools;
    Handles<VkDescriptorUpdateTemplate, TemplateState> templates;
};

/// A descriptor buffer holds bytes that only the driver can read. They are known by the calls that
/// gave them to the program.
struct DescriptorBufferTables {
    /// What the device has written to one.
    struct Written {
        std::vector<std::uint8_t> bytes;
        RangeMap<Ticket> copied;
        RangeSet unknown;
    };

    /// Empty if the program has no descriptor buffers.
    std::map<DescriptorType, std::size_t> sizes;
    /// An array of combined images and samplers lies there as two.
    bool splits_arrays = false;
    /// Drivers leave out of the bytes what they have no use for, so several may share them.
    std::unordered_map<std::string, std::vector<Descriptor>> by_bytes;
    std::unordered_map<const void*, Descriptor> by_destination;
    std::uint64_t version = 1;
    std::size_t next_pruning = 4096;
    std::unordered_map<BufferId, Written> written;
    /// Large sets, which are read anew only where they change.
    std::map<std::pair<BufferId, std::uint64_t>, std::weak_ptr<SetState>> tables;
};

struct PipelineTables {
    Handles<VkShaderModule, std::shared_ptr<Shareable<Shader>>> shaders;
    Handles<VkPipelineLayout, std::shared_ptr<const PipelineLayoutState>> layouts;
    Handles<VkPipeline, std::shared_ptr<PipelineState>> states;
    Handles<VkRenderPass, std::shared_ptr<const RenderPassState>> render_passes;
    Handles<VkFramebuffer, FramebufferState> framebuffers;
    /// Each is kept as a pipeline of one stage.
    Handles<ShaderObject, std::shared_ptr<PipelineState>> shader_objects;
    std::map<ShaderObjects, std::shared_ptr<PipelineState>> of_shader_objects;
};

struct CommandTables {
    Handles<VkCommandBuffer, CommandBuffer> buffers;
    std::unordered_map<VkCommandPool, std::unordered_set<VkCommandBuffer>> pools;
    Handles<VkEvent, EventId> events;
    Handles<VkQueryPool, QueryPoolState> query_pools;
};

struct QueueTables {
    Handles<VkQueue, QueueId> ids;
    std::map<QueueId, QueueState> states;
    Handles<VkFence, FenceState> fences;
    Handles<VkSemaphore, SemaphoreState> semaphores;
    /// The signals that have gone into sync files, by their descriptors.
    std::map<int, SemaphoreState> exported;
    /// To retire once the submission or the present that last names them is written.
    std::vector<SemaphoreId> spent;
    Handles<VkSwapchainKHR, SwapchainState> swapchains;
    /// The queue that stands for the host's own work on images, and its last submission.
    QueuePoint of_host;
};

} // namespace barrier::layer
