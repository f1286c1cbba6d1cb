#pragma once

#include <unordered_set>

#include "capture/common/call_sites.h"
#include "capture/common/trace_file.h"
#include "capture/layer/hooks.h"
#include "capture/layer/state/command_buffer.h"
#include "capture/layer/state/recent_lists.h"
#include "capture/layer/state/spare_bindings.h"
#include "capture/layer/state/tables.h"
#include "capture/layer/state/timeline.h"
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
    void end_frame(bool by_present);
    void unsupported(const std::string& call);

    /// Reports the first part of a hidden extension that one of Vulkan's structures has.
    template <class T> const T& noting_hidden(const T& info) {
        if (const char* part = has_hidden_extensions ? hidden_part(info) : nullptr) {
            unsupported(part);
        }
        return info;
    }

    CallSiteId site() { return call_sites.stack(caller); }

    /// Whether a submission's commands are only skimmed, as the trace has not started. Only what
    /// they touch can tell where a readback ends a frame.
    [[nodiscard]] bool skims() {
        return file.prelude() != nullptr && settings.frame_end.kind != FrameEnd::Readbacks;
    }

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
    SpareBindings spare_bindings;
    HostMemory host_memory{builder, settings.contents && !settings.starts_late(),
                           settings.frame_end.kind == FrameEnd::Readbacks, settings.keeps_overlap};
    std::vector<VkQueueFamilyProperties> families;

    platform::Caller caller;
    bool has_addresses;
    bool has_feedback;
    /// Since maintenance9, many resources keep their contents between queue families untold.
    bool has_implicit_transfers;
    /// The program enabled an extension that a trace can't express.
    bool has_hidden_extensions = false;
    bool has_frame_boundaries = false;
    /// Some has been submitted since the program last marked the end of a frame.
    bool has_unmarked_work = false;
    /// How many buffers and structures have been given an address so far.
    std::uint64_t addressed_objects = 0;
    Ticket last_ticket = 0;
    std::unordered_set<std::string> unsupported_since_submit;

    ResourceTables resources;
    DescriptorTables descriptors;
    DescriptorBufferTables descriptor_buffers;
    PipelineTables pipelines;
    CommandTables commands;
    QueueTables queues;
};

/// The set as it is now, without the descriptors whose resources are gone.
BindGroupId snapshot(Capture& capture, SetState& set);

void learn_descriptor_sizes(Capture& capture,
                            const VkPhysicalDeviceDescriptorBufferPropertiesEXT& properties,
                            bool is_robust);
/// Whether a command is a transfer into a descriptor buffer. It is then the last of its piece.
bool uploads_descriptors(const Capture& capture, const Operation& operation);
/// Give these two the pieces and the uses of a submission, in order.
void follow_descriptor_upload(Capture& capture, const Piece& piece);
void follow_descriptor_use(Capture& capture, const sync::Use& use);

/// Records what the host has written to memory that unfinished work reads.
void record_writes_in_flight(Capture& capture);

/// Takes a queue's wait, and returns the semaphore to name. None: the trace has no such wait, since
/// only something outside it can signal that.
SemaphoreId take_wait(Capture& capture, VkSemaphore handle, std::uint64_t value);
/// Takes a signal by a queue or an acquire.
SemaphoreState& take_signal(Capture& capture, VkSemaphore handle);
void retire_spent_semaphores(Capture& capture);

/// Says in the trace that the semaphore's signals have come, and takes no readback for that.
void record_seen_signal(Capture& capture, const SemaphoreState& semaphore);

/// Whether some work in flight can't finish until the program does more.
bool work_needs_the_program(Capture& capture);

/// Whether a chain of structures says that the call ends a frame.
bool ends_frame_by_boundary(Capture& capture, const void* chain);

/// Makes what the queue has been given the last of its frame.
void mark_end_of_frame(Capture& capture, VkQueue queue);

/// Whether a late start can copy from such an image.
inline bool can_be_fetched(ImageUsage usage, std::uint32_t samples) {
    return samples == 1 && !any(usage & ImageUsage::TransientAttachment);
}

/// Starts a late trace, if its first frame comes next. Hold the device's `submit_mutex`, and no
/// other of its locks.
void start_if_due(Device& device);

/// Defines the structure if this is its first use. None for a null handle.
StructureId structure_id(Capture& capture, VkAccelerationStructureKHR handle);

/// The range of a buffer that starts at a device address, cut at the buffer's end. It has no buffer
/// if the address or the size is 0, and is nothing if no buffer has the address.
std::optional<BufferRange> range_at(const Capture& capture, VkDeviceAddress address,
                                    std::uint64_t size);

void add_stage(Capture& capture, PipelineState& state, const VkPipelineShaderStageCreateInfo& info);

/// Takes what the chain of a pipeline or of one of its stages asks for.
void read_robustness(Robustness& robustness, const void* chain);

/// The layout of shaders or libraries that is made of these sets and push constants.
std::shared_ptr<const PipelineLayoutState>
read_pipeline_layout(Capture& capture, std::span<const VkDescriptorSetLayout> sets,
                     std::span<const VkPushConstantRange> constants);

/// Adds the shaders of a library or a shader object, and the sets that they have.
void link_shaders(PipelineState& state, const PipelineState& library);

/// Retires the pipeline, with those that were derived from it.
void retire_pipeline(Capture& capture, const PipelineState& state);

/// Defines the pipeline if this is its first use.
PipelineId pipeline_id(Capture& capture, PipelineState& state);

} // namespace barrier::layer
