#include "backends/vulkan/resources/barriers.h"

namespace barrier::backends::vulkan {
namespace {

constexpr Stage transfer_stages =
    Stage::AllTransfer | Stage::Copy | Stage::Blit | Stage::Resolve | Stage::Clear;
constexpr Stage input_stages = Stage::VertexInput | Stage::IndexInput | Stage::VertexAttributeInput;
constexpr Stage tessellation_stages =
    Stage::TessellationControlShader | Stage::TessellationEvaluationShader;
constexpr Stage pre_raster_stages = Stage::PreRasterizationShaders | Stage::VertexShader |
                                    tessellation_stages | Stage::GeometryShader |
                                    Stage::TaskShader | Stage::MeshShader;
constexpr Stage test_stages = Stage::EarlyFragmentTests | Stage::LateFragmentTests;
constexpr Stage shader_stages =
    pre_raster_stages | Stage::FragmentShader | Stage::ComputeShader | Stage::RayTracingShader;
constexpr Stage build_stages = Stage::AccelerationStructureBuild | Stage::AccelerationStructureCopy;
constexpr Stage graphics_stages =
    Stage::AllGraphics | Stage::DrawIndirect | input_stages | pre_raster_stages |
    Stage::FragmentShader | test_stages | Stage::ColorAttachmentOutput | Stage::TransformFeedback |
    Stage::ConditionalRendering | Stage::FragmentShadingRateAttachment;

struct AccessRow {
    Access accesses;
    Stage stages;
};
/// An access with no row belongs to an extension that replay doesn't enable.
constexpr AccessRow access_rows[] = {
    {Access::IndirectCommandRead, Stage::DrawIndirect},
    {Access::IndirectCommandRead | Access::ShaderRead | Access::TransferRead,
     Stage::AccelerationStructureBuild},
    {Access::AccelerationStructureRead, shader_stages | build_stages},
    {Access::AccelerationStructureWrite, build_stages},
    {Access::ShaderBindingTableRead, Stage::RayTracingShader},
    {Access::IndexRead, Stage::VertexInput | Stage::IndexInput},
    {Access::VertexAttributeRead, Stage::VertexInput | Stage::VertexAttributeInput},
    {Access::UniformRead | Access::ShaderRead | Access::ShaderWrite | Access::ShaderSampledRead |
         Access::ShaderStorageRead | Access::ShaderStorageWrite,
     shader_stages},
    {Access::InputAttachmentRead, Stage::FragmentShader},
    {Access::ColorAttachmentRead | Access::ColorAttachmentWrite, Stage::ColorAttachmentOutput},
    {Access::DepthStencilAttachmentRead | Access::DepthStencilAttachmentWrite, test_stages},
    {Access::TransferRead, transfer_stages & ~Stage::Clear},
    {Access::TransferWrite, transfer_stages},
    {Access::ConditionalRenderingRead, Stage::ConditionalRendering},
    {Access::FragmentShadingRateAttachmentRead, Stage::FragmentShadingRateAttachment},
    {Access::TransformFeedbackWrite | Access::TransformFeedbackCounterWrite,
     Stage::TransformFeedback},
    {Access::TransformFeedbackCounterRead, Stage::TransformFeedback | Stage::DrawIndirect},
    {Access::HostRead | Access::HostWrite, Stage::Host},
    {Access::MemoryRead | Access::MemoryWrite, ~(Stage::TopOfPipe | Stage::BottomOfPipe)},
};

struct StageNeed {
    Stage stages;
    std::string_view feature;
};
constexpr StageNeed stage_needs[] = {
    {Stage::GeometryShader, "geometryShader"},
    {tessellation_stages, "tessellationShader"},
    {Stage::TaskShader, "taskShader"},
    {Stage::MeshShader, "meshShader"},
    {Stage::TransformFeedback, "transformFeedback"},
    {Stage::ConditionalRendering, "conditionalRendering"},
    {Stage::FragmentShadingRateAttachment, "attachmentFragmentShadingRate"},
    {Stage::RayTracingShader, "rayTracingPipeline"},
    {Stage::AccelerationStructureBuild, "accelerationStructure"},
    {Stage::AccelerationStructureCopy, "rayTracingMaintenance1"},
};

VkAccessFlags legacy_access(VkAccessFlags2 access) {
    const auto ours = static_cast<Access>(access);
    const bool reads = any(ours & (Access::ShaderSampledRead | Access::ShaderStorageRead |
                                   Access::ShaderBindingTableRead));
    const bool writes = any(ours & Access::ShaderStorageWrite);
    return static_cast<VkAccessFlags>(access | (reads ? VK_ACCESS_2_SHADER_READ_BIT : 0) |
                                      (writes ? VK_ACCESS_2_SHADER_WRITE_BIT : 0));
}

} // namespace

VkPipelineStageFlags legacy_stages(VkPipelineStageFlags2 stages, VkPipelineStageFlags2 supported) {
    auto ours = static_cast<Stage>(stages);
    ours |= any(ours & transfer_stages) ? Stage::AllTransfer : Stage::None;
    ours |= any(ours & input_stages) ? Stage::VertexInput : Stage::None;
    ours |= any(ours & Stage::PreRasterizationShaders) ? pre_raster_stages : Stage::None;
    if (any(ours & build_stages)) {
        ours = (ours & ~build_stages) | Stage::AccelerationStructureBuild;
    }
    return static_cast<VkPipelineStageFlags>(raw(ours) & supported);
}

ScopeFilter::ScopeFilter(const Device& device, QueueKind queue)
    : supported_(Stage::TopOfPipe | Stage::BottomOfPipe | Stage::AllCommands | Stage::Host |
                 transfer_stages),
      old_layer_(device.instance.has_old_layer()), ray_queries_(device.features.has("rayQuery")) {
    if (queue != QueueKind::Transfer) {
        supported_ |= Stage::ComputeShader | Stage::DrawIndirect | Stage::RayTracingShader |
                      build_stages | Stage::ConditionalRendering;
    }
    if (queue == QueueKind::Graphics) {
        supported_ |= graphics_stages;
    }
    for (const StageNeed& row : stage_needs) {
        supported_ &= device.features.has(row.feature) ? ~Stage::None : ~row.stages;
    }
}

/// Puts wider flags in place of those of ray tracing that the device can't be given.
void ScopeFilter::widen_for_rays(Stage& stages, Access& access) const {
    if (!any(supported_ & Stage::AccelerationStructureBuild)) {
        access &= ~(Access::AccelerationStructureRead | Access::AccelerationStructureWrite |
                    Access::ShaderBindingTableRead);
        return;
    }
    const bool has_copy_stage = any(supported_ & Stage::AccelerationStructureCopy);
    if (any(stages & (has_copy_stage ? Stage::AccelerationStructureBuild : build_stages))) {
        stages |= build_stages;
    }
    if (!has_copy_stage && any(access & Access::ShaderBindingTableRead)) {
        access = (access & ~Access::ShaderBindingTableRead) | Access::ShaderRead;
    }
    if (!ray_queries_ && any(access & Access::AccelerationStructureRead) &&
        any(stages & (shader_stages | Stage::AllGraphics) & ~Stage::RayTracingShader)) {
        access = (access & ~Access::AccelerationStructureRead) | Access::MemoryRead;
    }
}

Scope ScopeFilter::fit(Stage stages, Access access, bool as_written, Stage if_empty) const {
    widen_for_rays(stages, access);
    const Stage kept = stages & supported_;
    Stage reached = kept;
    reached |= any(kept & Stage::AllCommands) ? supported_ & ~Stage::Host : Stage::None;
    reached |= any(kept & Stage::AllGraphics) ? graphics_stages & supported_ : Stage::None;
    Access possible = Access::None;
    for (const AccessRow& row : access_rows) {
        if (any(row.stages & reached) || (as_written && kept == stages)) {
            possible |= row.accesses;
        }
    }
    if (!any(supported_ & Stage::TransformFeedback)) {
        possible &= ~(Access::TransformFeedbackWrite | Access::TransformFeedbackCounterRead |
                      Access::TransformFeedbackCounterWrite);
    }
    if (!any(supported_ & Stage::ConditionalRendering)) {
        possible &= ~Access::ConditionalRenderingRead;
    }
    if (!any(supported_ & Stage::FragmentShadingRateAttachment)) {
        possible &= ~Access::FragmentShadingRateAttachmentRead;
    }
    // Old layers take fills and buffer updates for copies.
    const Stage widened = old_layer_ && any(kept & Stage::Clear) ? kept | Stage::Copy : kept;
    return {raw(any(kept) ? widened : if_empty), raw(access & possible)};
}

// Old layers accept a transition after a write that is already available only if its source names
// an access to which that write is visible. Neither reads nor the host order more of the device's
// work.
Scope ScopeFilter::before_transition(Scope source) const {
    if (!old_layer_) {
        return source;
    }
    return {source.stages | VK_PIPELINE_STAGE_2_HOST_BIT,
            source.access | VK_ACCESS_2_HOST_WRITE_BIT | VK_ACCESS_2_MEMORY_READ_BIT};
}

// These ends of the pipe mean the same as NONE, but older validation layers chain only them with
// ALL_COMMANDS.
Scope ScopeFilter::source(Stage stages, Access access, bool as_written) const {
    return fit(stages, access, as_written, Stage::TopOfPipe);
}

Scope ScopeFilter::destination(Stage stages, Access access, bool as_written) const {
    return fit(stages, access, as_written, Stage::BottomOfPipe);
}

BarrierCall& BarrierCall::memory(Scope src, Scope dst) {
    memory_.push_back({VK_STRUCTURE_TYPE_MEMORY_BARRIER_2, nullptr, src.stages, src.access,
                       dst.stages, dst.access});
    return *this;
}

BarrierCall& BarrierCall::buffer(Scope src, Scope dst, VkBuffer buffer, ByteRange bytes,
                                 Owners owners) {
    buffers_.push_back({VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER_2, nullptr, src.stages, src.access,
                        dst.stages, dst.access, owners.from, owners.to, buffer, bytes.offset,
                        bytes.size});
    return *this;
}

BarrierCall& BarrierCall::image(Scope src, Scope dst, VkImage image, ImageRange range,
                                VkImageLayout from, VkImageLayout to, Owners owners) {
    // The planes of an image share one allocation here, and so one layout.
    if (!any(range.aspects & (Aspect::Depth | Aspect::Stencil))) {
        range.aspects = Aspect::Color;
    }
    images_.push_back({VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER_2, nullptr, src.stages, src.access,
                       dst.stages, dst.access, from, to, owners.from, owners.to, image,
                       to_vk(range)});
    return *this;
}

VkDependencyInfo BarrierCall::info() const {
    return {.sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
            .dependencyFlags = flags,
            .memoryBarrierCount = count_of(memory_),
            .pMemoryBarriers = memory_.data(),
            .bufferMemoryBarrierCount = count_of(buffers_),
            .pBufferMemoryBarriers = buffers_.data(),
            .imageMemoryBarrierCount = count_of(images_),
            .pImageMemoryBarriers = images_.data()};
}

void BarrierCall::record(VkCommandBuffer commands) const {
    if (!memory_.empty() || !buffers_.empty() || !images_.empty()) {
        const VkDependencyInfo dependencies = info();
        vkCmdPipelineBarrier2(commands, &dependencies);
    }
}

void BarrierCall::record_wait(VkCommandBuffer commands, std::span<const VkEvent> events,
                              VkPipelineStageFlags set_stages,
                              VkPipelineStageFlags2 supported) const {
    VkPipelineStageFlags2 dst_stages = VK_PIPELINE_STAGE_2_BOTTOM_OF_PIPE_BIT;
    std::vector<VkMemoryBarrier> memory;
    std::vector<VkBufferMemoryBarrier> buffers;
    std::vector<VkImageMemoryBarrier> images;
    for (const VkMemoryBarrier2& each : memory_) {
        dst_stages |= each.dstStageMask;
        memory.push_back({VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
                          legacy_access(each.srcAccessMask), legacy_access(each.dstAccessMask)});
    }
    for (const VkBufferMemoryBarrier2& each : buffers_) {
        dst_stages |= each.dstStageMask;
        buffers.push_back({VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER, nullptr,
                           legacy_access(each.srcAccessMask), legacy_access(each.dstAccessMask),
                           VK_QUEUE_FAMILY_IGNORED, VK_QUEUE_FAMILY_IGNORED, each.buffer,
                           each.offset, each.size});
    }
    for (const VkImageMemoryBarrier2& each : images_) {
        dst_stages |= each.dstStageMask;
        images.push_back({VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER, nullptr,
                          legacy_access(each.srcAccessMask), legacy_access(each.dstAccessMask),
                          each.oldLayout, each.newLayout, VK_QUEUE_FAMILY_IGNORED,
                          VK_QUEUE_FAMILY_IGNORED, each.image, each.subresourceRange});
    }
    vkCmdWaitEvents(commands, count_of(events), events.data(), set_stages,
                    legacy_stages(dst_stages, supported), count_of(memory), memory.data(),
                    count_of(buffers), buffers.data(), count_of(images), images.data());
}

} // namespace barrier::backends::vulkan
