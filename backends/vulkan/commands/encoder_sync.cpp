#include <algorithm>

#include "backends/vulkan/commands/encoder.h"
#include "format/commands.h"
#include "format/formats.h"
#include "sync/dialects/traits.h"

namespace barrier::backends::vulkan {
namespace {

constexpr Stage framebuffer_stages = Stage::FragmentShader | Stage::EarlyFragmentTests |
                                     Stage::LateFragmentTests | Stage::ColorAttachmentOutput;
constexpr Stage outside_pass_stages =
    Stage::AllCommands | Stage::Host | Stage::ComputeShader | Stage::AllTransfer | Stage::Copy |
    Stage::Blit | Stage::Resolve | Stage::Clear | Stage::RayTracingShader |
    Stage::AccelerationStructureBuild | Stage::AccelerationStructureCopy;

Stage pass_stages(Stage stages) {
    return any(stages & (Stage::AllCommands | Stage::AllGraphics)) ? framebuffer_stages
                                                                   : stages & ~outside_pass_stages;
}

} // namespace

/// Fills in the side that the end of a split barrier, or a half of an ownership transfer, leaves
/// open.
Dependency Encoder::in_one_piece(Dependency dependency, Owners owners) const {
    if (dependency.split == Split::End && !any(dependency.src_stages)) {
        dependency.src_stages = Stage::AllCommands;
        dependency.src_access = Access::MemoryWrite;
    }
    // Both halves chain with whatever semaphore lies between them. Where no owner changes on this
    // device, the release alone makes the transition.
    const std::uint32_t from = dependency.src_family;
    if (!transfers_ownership(dependency)) {
        return dependency;
    }
    if (is_release(dependency, queue_.family)) {
        const bool transition = is_transition(dependency);
        dependency.dst_stages = transition ? Stage::AllCommands : Stage::None;
        dependency.dst_access = Access::None;
    } else {
        dependency.src_stages = Stage::AllCommands;
        dependency.src_access = Access::None;
        if (!owners.change() && from != external_family &&
            dependency.old_layout != Layout::Undefined) {
            dependency.old_layout = dependency.new_layout;
        }
    }
    return dependency;
}

BarrierCall Encoder::translate(const Barrier& barrier, Purpose purpose) {
    const bool for_event = purpose != Purpose::Barrier;
    const bool as_written =
        barrier.origin == BarrierOrigin::Call && sync::traits(barrier.dialect).is_vulkan;
    BarrierCall call;
    call.flags = raw(barrier.flags & DependencyFlags::ByRegion);
    for (const Dependency& written : barrier.dependencies) {
        if (written.split == Split::Begin) {
            continue;
        }
        const Owners owners = for_event ? Owners{} : state_.resources.owners(written);
        const Dependency each = in_one_piece(with_shared_accesses(written, barrier), owners);
        const Scope src = scopes_.source(each.src_stages, each.src_access, as_written);
        const Scope dst = scopes_.destination(each.dst_stages, each.dst_access, as_written);
        const ImageRange& range = each.range;
        if (each.buffer != BufferId::None && each.bytes.size != 0) {
            // The structures in such a buffer have storage of their own here.
            if (any(state_.objects.get(each.buffer).usage &
                    BufferUsage::AccelerationStructureStorage)) {
                call.memory(src, dst);
            }
            call.buffer(src, dst, buffer(each.buffer), each.bytes, owners);
        } else if (each.image != ImageId::None && any(range.aspects) && range.mips != 0 &&
                   range.layers != 0) {
            DeviceImage& target = state_.resources.image(each.image);
            const VkImageLayout from = to_vk(each.old_layout);
            const VkImageLayout to = to_vk(each.new_layout);
            // Planes share a layout here, so the first one speaks for all.
            const bool later_plane = !any(range.aspects & ~(Aspect::Plane1 | Aspect::Plane2));
            const bool is_idle = from == to && !owners.change();
            if (is_idle || to == VK_IMAGE_LAYOUT_UNDEFINED || later_plane) {
                // Equal layouts need not be the image's own, but old layers insist that they are.
                const VkImageLayout same = state_.device.instance.has_old_layer()
                                               ? VK_IMAGE_LAYOUT_UNDEFINED
                                               : layout_in_use(each.new_layout);
                // A later transition follows a real one with no chain, and must follow this too.
                const bool ends_chain =
                    is_transition(each) && (!any(each.dst_stages & ~Stage::BottomOfPipe) ||
                                            each.new_layout == Layout::Present);
                call.image(
                    src, ends_chain ? Scope{raw(Stage::AllCommands) | dst.stages, dst.access} : dst,
                    target.handle, range, same, same);
                continue;
            }
            call.image(for_event || owners.change() ? src : scopes_.before_transition(src), dst,
                       target.handle, range, from, to, owners);
            if (purpose != Purpose::SetEvent) {
                target.set_layout(range, to);
                recording_.layout_changes.push_back({&target, range, to});
            }
        } else if (each.buffer == BufferId::None && each.image == ImageId::None) {
            call.memory(src, dst);
        } else {
            call.memory({src.stages}, {dst.stages});
        }
    }
    return call;
}

/// A render pass allows only global barriers that repeat one of its self-dependencies.
std::vector<PassShape::SelfDependency> Encoder::in_pass(const Barrier& barrier,
                                                        std::uint32_t view_mask) const {
    std::vector<PassShape::SelfDependency> dependencies;
    for (const Dependency& each : barrier.dependencies) {
        const Stage src = pass_stages(each.src_stages);
        Stage dst = pass_stages(each.dst_stages);
        VkDependencyFlags flags = view_mask != 0 ? VK_DEPENDENCY_VIEW_LOCAL_BIT : 0;
        if (any(src & framebuffer_stages)) {
            dst = any(dst & framebuffer_stages) ? dst & framebuffer_stages : framebuffer_stages;
            flags |= VK_DEPENDENCY_BY_REGION_BIT;
        }
        if (each.split != Split::Begin) {
            dependencies.push_back({scopes_.source(src, each.src_access),
                                    scopes_.destination(dst, each.dst_access), flags});
        }
    }
    return dependencies;
}

void Encoder::add(const Barrier& barrier) {
    if (pass_ == nullptr) {
        translate(barrier, Purpose::Barrier).record(commands_);
        return;
    }
    for (const PassShape::SelfDependency& each : in_pass(barrier, pass_->shape->view_mask)) {
        BarrierCall call;
        call.flags = each.flags;
        call.memory(each.src, each.dst).record(commands_);
    }
}

void Encoder::add(const SetEvent& set) {
    require_queue(QueueKind::Compute, "an event");
    recording_.reusable = false;
    DeviceEvent& event = state_.event(set.event);
    const VkPipelineStageFlags stages =
        legacy_stages(scopes_.source(set.stages & ~Stage::Host).stages, scopes_.supported());
    const bool with_barrier = !set.barrier.dependencies.empty();
    if (with_barrier) {
        const BarrierCall call = translate(set.barrier, Purpose::SetEvent);
        const VkDependencyInfo info = call.info();
        vkCmdSetEvent2(commands_, event.handle, &info);
    } else {
        vkCmdSetEvent(commands_, event.handle, stages);
    }
    if (!event.set) {
        recording_.sets.emplace_back(&event, recording_.awaited.size());
        event.set = true;
        event.stages = stages;
        event.barrier = with_barrier ? std::optional(set.barrier) : std::nullopt;
    }
}

void Encoder::add(const ResetEvent& reset) {
    require_queue(QueueKind::Compute, "an event");
    recording_.reusable = false;
    DeviceEvent& event = state_.event(reset.event);
    vkCmdResetEvent2(commands_, event.handle, scopes_.source(reset.stages & ~Stage::Host).stages);
    event.reset_on_device = event.reset_on_device || event.set;
    event.set = false;
}

void Encoder::add(const WaitEvent& wait) {
    require_queue(QueueKind::Compute, "an event");
    recording_.reusable = false;
    std::vector<VkEvent> handles;
    VkPipelineStageFlags stages = 0;
    const Barrier* announced = nullptr;
    for (const EventId id : wait.events) {
        DeviceEvent& event = state_.event(id);
        recording_.events.push_back(&event);
        if (!event.set) {
            recording_.awaited.push_back(&event);
        } else if (event.barrier) {
            announced = &*event.barrier;
        }
        handles.push_back(event.handle);
        stages |= event.set ? event.stages : VkPipelineStageFlags{VK_PIPELINE_STAGE_HOST_BIT};
    }
    const BarrierCall call = translate(wait.barrier, Purpose::WaitEvent);
    if (announced == nullptr && !handles.empty()) {
        call.record_wait(commands_, handles, stages, scopes_.supported());
    } else if (handles.size() == 1 && announced->dependencies == wait.barrier.dependencies) {
        const VkDependencyInfo info = call.info();
        vkCmdWaitEvents2(commands_, 1, handles.data(), &info);
    } else if (pass_ == nullptr) {
        // No Vulkan wait matches how these events were set; a barrier does all that one would.
        call.record(commands_);
    }
}

DeviceQueries& Encoder::use_queries(QueryPoolId id) {
    recording_.reusable = false;
    return *recording_.queries.emplace_back(&state_.queries(id));
}

void Encoder::mark_issued(QueryPoolId pool, std::uint32_t query) {
    std::vector<bool>& issued = state_.queries(pool).issued;
    for (std::size_t view = 0; view < views() && query + view < issued.size(); ++view) {
        issued[query + view] = true;
    }
}

void Encoder::add(const ResetQueries& reset) {
    require_queue(QueueKind::Compute, "a query reset");
    DeviceQueries& queries = use_queries(reset.pool);
    vkCmdResetQueryPool(commands_, queries.handle, reset.first, reset.count);
    std::fill_n(queries.issued.begin() + reset.first, reset.count, false);
}

void Encoder::add(const BeginQuery& begin) {
    state_.device.require("occlusionQueryPrecise", begin.precise);
    VkQueryPool pool = use_queries(begin.pool).handle;
    const VkQueryControlFlags flags = begin.precise ? VK_QUERY_CONTROL_PRECISE_BIT : 0;
    if (begin.stream == 0) {
        vkCmdBeginQuery(commands_, pool, begin.query, flags);
    } else {
        vkCmdBeginQueryIndexedEXT(commands_, pool, begin.query, flags, stream(begin.stream));
    }
}

void Encoder::add(const EndQuery& end) {
    VkQueryPool pool = use_queries(end.pool).handle;
    if (end.stream == 0) {
        vkCmdEndQuery(commands_, pool, end.query);
    } else {
        vkCmdEndQueryIndexedEXT(commands_, pool, end.query, stream(end.stream));
    }
    mark_issued(end.pool, end.query);
}

void Encoder::add(const WriteTimestamp& write) {
    const VkPipelineStageFlags2 stage = scopes_.destination(write.stage).stages;
    vkCmdWriteTimestamp2(commands_,
                         std::has_single_bit(stage) ? stage : VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
                         use_queries(write.pool).handle, write.query);
    mark_issued(write.pool, write.query);
}

void Encoder::add(const CopyQueryResults& copy) {
    require_queue(QueueKind::Compute, "a copy of query results");
    const DeviceQueries& queries = use_queries(copy.pool);
    const auto first = queries.issued.begin() + copy.first;
    VkQueryResultFlags flags = raw(copy.flags);
    // A wait for a query that was never issued would never end.
    if (std::find(first, first + copy.count, false) != first + copy.count) {
        flags &= ~VkQueryResultFlags{VK_QUERY_RESULT_WAIT_BIT};
    }
    vkCmdCopyQueryPoolResults(commands_, queries.handle, copy.first, copy.count,
                              buffer(copy.buffer), copy.bytes.offset, copy.stride, flags);
}

} // namespace barrier::backends::vulkan
