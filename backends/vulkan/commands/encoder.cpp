#include "backends/vulkan/commands/encoder.h"

#include <algorithm>
#include <cstring>

#include <fmt/core.h>

#include "backends/vulkan/pipelines/graphics_state.h"
#include "format/commands.h"
#include "format/error.h"

namespace barrier::backends::vulkan {

Encoder::Encoder(DeviceState& state, const Queue& queue, bool for_reuse)
    : state_(state), queue_(queue), device_queue_(state.device.queues[state.queues.assign(queue)]),
      scopes_(state.device, device_queue_.kind), recording_{state.queues.begin_commands(
                                                     state.queues.assign(queue), for_reuse)},
      commands_(recording_.commands->handle) {}

Recording Encoder::encode(std::span<const Command* const> commands) {
    const bool isolated = state_.contract == Contract::Isolated;
    if (isolated) {
        BarrierCall().memory(all_writes, all_accesses).record(commands_);
    }
    if (state_.timer) {
        recording_.reusable = false;
        state_.timer->begin_submission(commands_, queue_.id, device_queue_);
    }
    for (rest_ = commands; !rest_.empty();) {
        const Command& command = *rest_.front();
        rest_ = rest_.subspan(1);
        const Condition* condition = condition_of(command.op);
        if (condition != nullptr) {
            begin_condition(*condition);
        }
        std::visit([this](const auto& operation) { this->add(operation); }, command.op);
        if (condition != nullptr) {
            vkCmdEndConditionalRenderingEXT(commands_);
        }
    }
    if (pass_ != nullptr) {
        throw BadInput("a submission ends inside a pass");
    }
    if (state_.timer) {
        state_.timer->end_submission();
    }
    if (recording_.may_miss) {
        BarrierCall()
            .buffer(all_writes, host_reads, state_.pipelines.addresses.buffer().handle,
                    {0, sizeof(AddressTable::Contents::missed)})
            .record(commands_);
    }
    if (isolated) {
        BarrierCall().memory(all_writes, host_reads).record(commands_);
    }
    check(vkEndCommandBuffer(commands_), "record a submission");
    return std::move(recording_);
}

void Encoder::require_queue(QueueKind kind, std::string_view work) const {
    if (device_queue_.kind > kind) {
        state_.device.lacks(fmt::format("{} on a {} queue", work, to_string(queue_.kind)));
    }
}

std::uint32_t Encoder::views() const {
    return pass_ != nullptr ? std::max(std::popcount(pass_->shape->view_mask), 1) : 1;
}

void Encoder::add(const BeginLabel& label) {
    if (state_.timer) {
        state_.timer->begin_label(label.name, views());
    }
}

void Encoder::add(const EndLabel& /*label*/) {
    if (state_.timer) {
        state_.timer->end_label(views());
    }
}

/// A render pass of one subpass clears all its views, so where an earlier subpass has drawn some,
/// the others are cleared by a pass of their own.
void Encoder::clear_new_views(const BeginPass& pass) {
    const auto clear = [&](const Attachment& attachment, auto place) {
        const std::uint32_t new_views = pass.view_mask & ~attachment.earlier_views;
        if (attachment.load == LoadOp::Clear && new_views != pass.view_mask && new_views != 0) {
            BeginPass own{.area = pass.area, .view_mask = new_views};
            place(own) = {attachment.view, attachment.layout, LoadOp::Clear, StoreOp::Continue,
                          attachment.clear};
            const auto later = std::exchange(rest_, {});
            begin_pass(own);
            add(EndPass{});
            rest_ = later;
        }
    };
    for (const Attachment& color : pass.colors) {
        clear(color, [](BeginPass& own) -> Attachment& { return own.colors.emplace_back(); });
    }
    clear(pass.depth, [](BeginPass& own) -> Attachment& { return own.depth; });
    clear(pass.stencil, [](BeginPass& own) -> Attachment& { return own.stencil; });
}

void Encoder::add(const BeginPass& pass) {
    require_queue(QueueKind::Graphics, "a pass");
    clear_new_views(pass);
    begin_pass(pass);
}

void Encoder::begin_pass(const BeginPass& pass) {
    PassPlan plan = plan_pass(pass, state_.device, state_.resources, state_.objects);
    for (const Command* later : rest_) {
        if (std::holds_alternative<EndPass>(later->op)) {
            break;
        }
        if (const auto* barrier = std::get_if<Barrier>(&later->op)) {
            const auto dependencies = in_pass(*barrier, pass.view_mask);
            plan.shape.self_dependencies.insert(dependencies.begin(), dependencies.end());
        }
    }
    pass_ = &state_.pipelines.pass(plan.shape);
    const VkFramebufferCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
        .renderPass = pass_->handle,
        .attachmentCount = count_of(plan.views),
        .pAttachments = plan.views.data(),
        .width = std::max(static_cast<std::uint32_t>(pass.area.x) + pass.area.width, 1U),
        .height = std::max(static_cast<std::uint32_t>(pass.area.y) + pass.area.height, 1U),
        .layers = pass.view_mask != 0 ? 1 : std::max(pass.layers, 1U)};
    auto framebuffer = state_.device.create(vkCreateFramebuffer, info, vkDestroyFramebuffer,
                                            "create a framebuffer");
    const VkRenderPassBeginInfo begin{.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                      .renderPass = pass_->handle,
                                      .framebuffer = framebuffer,
                                      .renderArea = to_vk(pass.area),
                                      .clearValueCount = count_of(plan.clears),
                                      .pClearValues = plan.clears.data()};
    keep(recording_.commands->keep_alive, std::move(framebuffer));
    plan.before.record(commands_);
    vkCmdBeginRenderPass(commands_, &begin, VK_SUBPASS_CONTENTS_INLINE);
    after_pass_ = std::move(plan.after);
    recording_.reusable = recording_.reusable && !plan.reads_layouts;
    if (pass.view_mask != 0) {
        // A multiview pass leaves all bound state undefined.
        graphics_ = compute_ = rays_ = pushed_ = {};
        dynamic_.reset();
        geometry_ = {};
    }
}

void Encoder::add(const EndPass& /*end*/) {
    add(EndFeedback{});
    vkCmdEndRenderPass(commands_);
    after_pass_.record(commands_);
    pass_ = nullptr;
}

void Encoder::bind_groups(VkPipelineBindPoint point, VkPipelineLayout layout,
                          const Bindings& bindings, const Bindings* before) {
    const bool same_offsets =
        before != nullptr && before->dynamic_offsets == bindings.dynamic_offsets;
    if (same_offsets && before->groups == bindings.groups) {
        return;
    }
    std::span<const std::uint32_t> offsets = bindings.dynamic_offsets;
    for (std::uint32_t set = 0; set < bindings.groups.size(); ++set) {
        const BindGroupId id = bindings.groups[set];
        if (id == BindGroupId::None) {
            continue;
        }
        const DeviceGroup& group = state_.descriptors.group(id);
        recording_.reusable = recording_.reusable && group.structures.empty() && !group.large;
        const std::uint32_t count = count_of(group.dynamic_alignments);
        if (count > offsets.size()) {
            throw BadInput("a command has too few dynamic offsets for its bind groups");
        }
        for (std::uint32_t index = 0; index < count; ++index) {
            state_.descriptors.require_aligned(offsets[index], group.dynamic_alignments[index]);
        }
        const bool bound = before != nullptr && set < before->groups.size() &&
                           before->groups[set] == id && count == 0;
        if (!bound) {
            vkCmdBindDescriptorSets(commands_, point, layout, set, 1, &group.set, count,
                                    offsets.data());
        }
        offsets = offsets.subspan(count);
    }
}

void Encoder::bind(VkPipelineBindPoint point, const DevicePipeline& pipeline,
                   const Bindings& bindings) {
    for (std::uint64_t sets = pipeline.used_sets; sets != 0; sets &= sets - 1) {
        const auto set = static_cast<std::size_t>(std::countr_zero(sets));
        if (set >= bindings.groups.size() || bindings.groups[set] == BindGroupId::None) {
            throw BadInput(fmt::format("pipeline \"{}\" uses set {}, where no group is bound",
                                       state_.objects.name(bindings.pipeline), set));
        }
    }
    if (pipeline.translates && !std::exchange(recording_.translates, true)) {
        state_.publish_addresses();
        recording_.may_miss = true;
        recording_.reusable = false;
    }
    BindPoint& bound = point == VK_PIPELINE_BIND_POINT_GRAPHICS  ? graphics_
                       : point == VK_PIPELINE_BIND_POINT_COMPUTE ? compute_
                                                                 : rays_;
    const DevicePipelineLayout* layout = bound.layout;
    if (&pipeline != bound.pipeline) {
        vkCmdBindPipeline(commands_, point, pipeline.handle);
        layout = &state_.pipelines.layout(state_.objects.get(bindings.pipeline).layout);
    }
    bind_groups(point, layout->handle, bindings, layout == bound.layout ? bound.bindings : nullptr);
    bound = {&pipeline, layout, &bindings};
    if (layout->constants.empty() ||
        (layout == pushed_.layout && bindings.constants == pushed_.bindings->constants)) {
        return;
    }
    pushed_ = bound;
    const std::uint32_t size = layout->constants.back().offset + layout->constants.back().size;
    std::vector<std::uint8_t> padded;
    if (bindings.constants.size() < size) {
        padded = bindings.constants;
        padded.resize(size);
    }
    const std::uint8_t* bytes = padded.empty() ? bindings.constants.data() : padded.data();
    for (const VkPushConstantRange& piece : layout->constants) {
        vkCmdPushConstants(commands_, layout->handle, piece.stageFlags, piece.offset, piece.size,
                           bytes + piece.offset);
    }
}

void Encoder::bind(const Geometry& geometry) {
    const std::uint32_t count =
        std::min(count_of(geometry.vertices), state_.device.limits.maxVertexInputBindings);
    for (std::uint32_t binding = 0; binding < count; ++binding) {
        const BufferRange& range = geometry.vertices[binding];
        const bool present = range.buffer != BufferId::None;
        if (present || state_.device.features.has("nullDescriptor")) {
            VkBuffer handle = present ? buffer(range.buffer) : VK_NULL_HANDLE;
            const VkDeviceSize offset = present ? range.offset : 0;
            vkCmdBindVertexBuffers(commands_, binding, 1, &handle, &offset);
        }
    }
    if (geometry.indices.buffer != BufferId::None) {
        state_.device.require("indexTypeUint8", geometry.index_type == IndexType::Uint8);
        vkCmdBindIndexBuffer(commands_, buffer(geometry.indices.buffer), geometry.indices.offset,
                             static_cast<VkIndexType>(geometry.index_type));
    }
}

void Encoder::draw_indirect(const Draw& draw) {
    const Indirect& indirect = draw.indirect;
    const auto packed = static_cast<std::uint32_t>(
        draw.indexed ? sizeof(VkDrawIndexedIndirectCommand) : sizeof(VkDrawIndirectCommand));
    const std::uint32_t stride = indirect.stride != 0 ? indirect.stride : packed;
    VkBuffer arguments = buffer(indirect.buffer);
    if (indirect.count_buffer != BufferId::None) {
        state_.device.require("drawIndirectCount");
        (draw.indexed ? vkCmdDrawIndexedIndirectCount : vkCmdDrawIndirectCount)(
            commands_, arguments, indirect.offset, buffer(indirect.count_buffer),
            indirect.count_offset, indirect.count, stride);
        return;
    }
    state_.device.require("multiDrawIndirect", indirect.count > 1);
    (draw.indexed ? vkCmdDrawIndexedIndirect : vkCmdDrawIndirect)(
        commands_, arguments, indirect.offset, indirect.count, stride);
}

/// Every device counts the draws of an indirect one, so empty draws make up the index. Takes along
/// the rest of the multi-draw.
void Encoder::draw_with_index(const Draw& first) {
    constexpr std::uint32_t most_draws = 1 << 24;
    std::vector<const Draw*> draws{&first};
    const auto continues = [&](Draw next) {
        const bool later = next.draw_index > draws.back()->draw_index;
        next.count = first.count;
        next.first = first.first;
        next.vertex_offset = first.vertex_offset;
        next.draw_index = first.draw_index;
        return later && next == first;
    };
    for (; !rest_.empty(); rest_ = rest_.subspan(1)) {
        const auto* next = std::get_if<Draw>(&rest_.front()->op);
        if (next == nullptr || !continues(*next)) {
            break;
        }
        draws.push_back(next);
    }
    const Device& device = state_.device;
    const std::uint32_t last = draws.back()->draw_index;
    device.require("multiDrawIndirect");
    device.require("drawIndirectFirstInstance", first.first_instance != 0);
    if (last >= std::min(device.limits.maxDrawIndirectCount, most_draws)) {
        device.lacks(fmt::format("a draw with the index {}", last));
    }
    constexpr std::uint32_t stride = sizeof(VkDrawIndexedIndirectCommand);
    const std::size_t size = std::size_t{last + 1} * stride;
    const auto arguments = state_.memory.staging_buffer(size, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT);
    recording_.commands->keep_alive.push_back(arguments);
    std::memset(arguments->memory.mapped(), 0, size);
    for (const Draw* draw : draws) {
        const std::uint32_t words[] = {
            draw->count, draw->instances, draw->first,
            draw->indexed ? static_cast<std::uint32_t>(draw->vertex_offset) : draw->first_instance,
            draw->first_instance};
        std::memcpy(arguments->memory.mapped() + std::size_t{draw->draw_index} * stride, words,
                    stride);
    }
    (first.indexed ? vkCmdDrawIndexedIndirect : vkCmdDrawIndirect)(commands_, arguments->handle, 0,
                                                                   last + 1, stride);
}

void Encoder::draw_meshes(const Draw& draw, const Pipeline& pipeline) {
    const Indirect& indirect = draw.indirect;
    const std::uint32_t stride =
        indirect.stride != 0 ? indirect.stride : sizeof(VkDrawMeshTasksIndirectCommandEXT);
    if (indirect.count_buffer != BufferId::None) {
        state_.device.require("drawIndirectCount");
        vkCmdDrawMeshTasksIndirectCountEXT(commands_, buffer(indirect.buffer), indirect.offset,
                                           buffer(indirect.count_buffer), indirect.count_offset,
                                           indirect.count, stride);
        return;
    }
    if (indirect.buffer != BufferId::None) {
        state_.device.require("multiDrawIndirect", indirect.count > 1);
        vkCmdDrawMeshTasksIndirectEXT(commands_, buffer(indirect.buffer), indirect.offset,
                                      indirect.count, stride);
        return;
    }
    const VkPhysicalDeviceMeshShaderPropertiesEXT& limits = state_.device.meshes;
    const bool tasks =
        std::any_of(pipeline.shaders.begin(), pipeline.shaders.end(),
                    [](const auto& shader) { return shader.stage == ShaderStage::Task; });
    const std::uint32_t* most = tasks ? limits.maxTaskWorkGroupCount : limits.maxMeshWorkGroupCount;
    const auto [x, y, z] = draw.groups;
    if (x > most[0] || y > most[1] || z > most[2] ||
        static_cast<double>(x) * y * z >
            (tasks ? limits.maxTaskWorkGroupTotalCount : limits.maxMeshWorkGroupTotalCount)) {
        state_.device.lacks(fmt::format("a draw of {}x{}x{} groups", x, y, z));
    }
    vkCmdDrawMeshTasksEXT(commands_, x, y, z);
}

void Encoder::add(const Draw& draw) {
    if (pass_ == nullptr) {
        throw BadInput("a draw is outside any pass");
    }
    bind(VK_PIPELINE_BIND_POINT_GRAPHICS,
         state_.pipelines.graphics(draw.bindings.pipeline, draw.state, *pass_), draw.bindings);
    const bool rasterizes = graphics_.pipeline->rasterizes;
    if (dynamic_ != std::pair(draw.dynamic, rasterizes)) {
        dynamic_ = {draw.dynamic, rasterizes};
        static const DynamicState plain;
        set_dynamic_state(commands_, state_.device,
                          draw.dynamic != DynamicStateId::None ? state_.objects.get(draw.dynamic)
                                                               : plain,
                          rasterizes);
    }
    if (graphics_.pipeline->meshes) {
        draw_meshes(draw, state_.objects.get(draw.bindings.pipeline));
        return;
    }
    if (draw.geometry != geometry_ && draw.geometry != GeometryId::None) {
        geometry_ = draw.geometry;
        bind(state_.objects.get(draw.geometry));
    }
    start_feedback();
    if (draw.indirect.vertex_bytes != 0) {
        draw_from_feedback(draw);
    } else if (draw.indirect.buffer != BufferId::None) {
        draw_indirect(draw);
    } else if (draw.draw_index != 0 && graphics_.pipeline->reads_draw_index) {
        draw_with_index(draw);
    } else if (draw.indexed) {
        vkCmdDrawIndexed(commands_, draw.count, draw.instances, draw.first, draw.vertex_offset,
                         draw.first_instance);
    } else {
        vkCmdDraw(commands_, draw.count, draw.instances, draw.first, draw.first_instance);
    }
}

void Encoder::add(const ClearAttachments& clear) {
    std::vector<VkClearAttachment> attachments;
    std::vector<VkClearRect> rects;
    attachments.reserve(clear.attachments.size());
    rects.reserve(clear.rects.size());
    for (const AttachmentClear& each : clear.attachments) {
        const Aspect attached = Aspect::Color | pass_->shape->depth_aspects;
        if (any(each.aspects & attached)) {
            attachments.push_back(
                {raw(each.aspects & attached), each.color_index, to_vk(each.value)});
        }
    }
    for (const ClearRect& each : clear.rects) {
        rects.push_back({to_vk(each.rect), each.first_layer, each.layers});
    }
    if (!attachments.empty() && !rects.empty()) {
        vkCmdClearAttachments(commands_, count_of(attachments), attachments.data(), count_of(rects),
                              rects.data());
    }
}

void Encoder::add(const Dispatch& dispatch) {
    require_queue(QueueKind::Compute, "a dispatch");
    const Offset3& first = dispatch.first_group;
    bind(VK_PIPELINE_BIND_POINT_COMPUTE,
         state_.pipelines.compute(dispatch.bindings.pipeline, first != Offset3{}),
         dispatch.bindings);
    if (dispatch.indirect.buffer != BufferId::None) {
        vkCmdDispatchIndirect(commands_, buffer(dispatch.indirect.buffer),
                              dispatch.indirect.offset);
        return;
    }
    const auto [x, y, z] = dispatch.groups;
    const std::uint32_t* most = state_.device.limits.maxComputeWorkGroupCount;
    if (x > most[0] || y > most[1] || z > most[2]) {
        state_.device.lacks(fmt::format("a dispatch of {}x{}x{} groups", x, y, z));
    }
    if (first == Offset3{}) {
        vkCmdDispatch(commands_, x, y, z);
    } else {
        vkCmdDispatchBase(commands_, first.x, first.y, first.z, x, y, z);
    }
}

} // namespace barrier::backends::vulkan
