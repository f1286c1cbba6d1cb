#pragma once

#include <unordered_set>

#include "capture/layer/hooks.h"
#include "capture/layer/state/call_sites.h"
#include "capture/layer/state/command_buffer.h"
#include "capture/layer/state/recent_lists.h"
#include "capture/layer/state/tables.h"
#include "capture/layer/state/timeline.h"
#include "capture/layer/state/trace_file.h"
#include "platform/system.h"

namespace barrier::layer {

struct Device;

/// The recording of one device. The hooks, one for each Vulkan command, work on it under its lock.
class Capture {
public:
    Capture(Device& owner, const Settings& chosen, const TraceInfo& info);

    /// Ends the trace. The capture is destroyed when the current call returns.
    void finish();
    /// Call after a present or a wait that may have ended a frame.
    void end_frame();
    void unsupported(const std::string& call);

    CallSiteId site() { return call_sites.caller_only(caller); }

    template <Id I> [[nodiscard]] bool is_alive(I id) const {
        return file.objects().is_nameable(object_id(id));
    }

    template <Id I> void retire(I id) {
        if (id != I::None) {
            builder.retire(id);
        }
    }

    Device& device;
    Settings settings;
    platform::ProcessId process;
    FrameRule frame_rule;
    TraceFile file;
    TraceBuilder builder;
    CallSites call_sites{builder};
    RecentLists recent_lists{builder};
    HostMemory host_memory{builder, settings.contents};
    std::vector<VkQueueFamilyProperties> families;

    const void* caller = nullptr;
    bool has_addresses;
    /// How many buffers and structures have been given an address so far.
    std::uint64_t addressed_objects = 0;
    Ticket last_ticket = 0;
    std::unordered_set<std::string> unsupported_since_submit;

    ResourceTables resources;
    DescriptorTables descriptors;
    PipelineTables pipelines;
    CommandTables commands;
    QueueTables queues;
};

/// The set as it is now, without the descriptors whose resources are gone.
BindGroupId snapshot(Capture& capture, SetState& set);

/// Records what the host has written to memory that unfinished work reads.
void record_writes_in_flight(Capture& capture);

/// Defines the structure if this is its first use. None for a null handle.
StructureId structure_id(Capture& capture, VkAccelerationStructureKHR handle);

/// The range of a buffer that starts at a device address, cut at the buffer's end. It has no buffer
/// if the address or the size is 0, and is nothing if no buffer has the address.
std::optional<BufferRange> range_at(const Capture& capture, VkDeviceAddress address,
                                    std::uint64_t size);

void add_stage(Capture& capture, PipelineState& state, const VkPipelineShaderStageCreateInfo& info);

/// Defines the pipeline if this is its first use.
PipelineId pipeline_id(Capture& capture, PipelineState& state);

} // namespace barrier::layer
