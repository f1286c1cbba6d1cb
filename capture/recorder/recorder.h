// Records a trace with no GPU present. docs/recording.md is the manual.
#pragma once

#include <filesystem>
#include <functional>

#include "capture/recorder/command_buffer.h"
#include "format/error.h"

#include "format/macros/hide.h"

namespace barrier {

class RecordSink;

namespace recording {
class Device;
class Rules;
} // namespace recording

/// Where a trace goes: a file, which is created or replaced, or a sink that outlives the Recorder.
struct Destination {
    Destination(std::filesystem::path file) : path(std::move(file)) {}
    Destination(const std::string& file) : path(file) {}
    Destination(const char* file) : path(file) {}
    Destination(RecordSink& records) : sink(&records) {}

    std::filesystem::path path;
    RecordSink* sink = nullptr;
    /// Without the bytes of writes and uploads, a trace can be checked but not replayed.
    bool contents = true;
};

/// Takes work without barriers, and derives the minimal ones at each submission. To write them
/// yourself, use the Recorder of litefx.h, evergine.h or d3d12.h instead.
///
/// Any thread may call any function. A call that can't be recorded throws BadInput, which names
/// the call site, and leaves the trace whole.
class Recorder {
public:
    explicit Recorder(const Destination& destination);
    Recorder(const Recorder&) = delete;
    Recorder& operator=(const Recorder&) = delete;
    /// Finishes the trace if finish() has not, but can't report a failure to write it.
    virtual ~Recorder();

    /// For callers that must not throw. From now on, a call that can't be recorded gives its
    /// message to this function, on the calling thread, and returns an empty value.
    void on_error(std::function<void(const std::string& message)> report);

    // ---- Objects: the `id` of a description is ignored ----

    HeapId create_heap(Heap heap, Site site = Site::here());
    BufferId create_buffer(Buffer buffer, Site site = Site::here());
    /// A buffer that starts with these bytes. With no size, it has theirs.
    BufferId create_buffer(Buffer buffer, Bytes contents, Site site = Site::here());
    /// In a heap and with no `heap_size`, it takes the size of its packed texels.
    ImageId create_image(Image image, Site site = Site::here());
    SamplerId create_sampler(Sampler sampler, Site site = Site::here());
    PipelineId create_pipeline(const PipelineDescription& pipeline, Site site = Site::here());
    ResourceSet create_set(const std::vector<Binding>& bindings, Site site = Site::here());
    /// A set like `base`, but for these bindings. The trace stores only the parts that differ.
    ResourceSet update_set(const ResourceSet& base, const std::vector<Binding>& changes,
                           Site site = Site::here());
    /// An acceleration structure, which dies with its buffer. A storage size of 0 takes the rest of
    /// that buffer.
    StructureId create_structure(Structure structure, Site site = Site::here());

    QueryPoolId create_query_pool(QueryPool pool, Site site = Site::here());
    /// A counter that queues and the host signal and wait for, as an ID3D12Fence.
    SemaphoreId create_timeline(std::uint64_t value = 0, Site site = Site::here());

    void rename(BufferId buffer, std::string_view name, Site site = Site::here());
    void rename(ImageId image, std::string_view name, Site site = Site::here());

    /// What shaders, instances and shader tables know an object by. A buffer has an address if its
    /// usage calls for one. Where a description gave no `address`, the Recorder has made one up.
    [[nodiscard]] std::uint64_t address(BufferSlice buffer, Site site = Site::here()) const;
    [[nodiscard]] std::uint64_t address(StructureId structure, Site site = Site::here()) const;
    [[nodiscard]] GroupHandle group_handle(PipelineId pipeline, std::uint32_t group,
                                           Site site = Site::here()) const;

    /// Work that was submitted is unaffected. Submitting more that uses the object is an error.
    void destroy(BufferId buffer, Site site = Site::here());
    void destroy(ImageId image, Site site = Site::here());
    void destroy(PipelineId pipeline, Site site = Site::here());
    void destroy(StructureId structure, Site site = Site::here());

    // ---- Work ----

    /// The queue of that kind and index, which exists from when it is first asked for. All queues
    /// share all resources.
    QueueId queue(QueueKind kind, std::uint32_t index = 0, Site site = Site::here());

    /// With no queue, for the first graphics queue.
    [[nodiscard]] CommandBuffer begin(std::string_view name = {}, QueueId queue = QueueId::None,
                                      Site site = Site::here());

    /// The work starts once the fences are reached.
    Fence submit(const CommandBuffer& commands, const std::vector<Fence>& waits = {},
                 Site site = Site::here());
    /// One submission of several command buffers, which are all for the same queue.
    Fence submit(const std::vector<const CommandBuffer*>& buffers,
                 const std::vector<Fence>& waits = {}, Site site = Site::here());

    /// What the queue is given from now on starts once the timeline has that value. The signal may
    /// come later; the work enters the trace then.
    void wait(QueueId queue, SemaphoreId timeline, std::uint64_t value, Site site = Site::here());
    /// After all that the queue has been given.
    void signal(QueueId queue, SemaphoreId timeline, std::uint64_t value, Site site = Site::here());

    // ---- The host ----

    void signal(SemaphoreId timeline, std::uint64_t value, Site site = Site::here());
    void wait(SemaphoreId timeline, std::uint64_t value, Site site = Site::here());
    /// A read through a mapping, which becomes a result of the trace. It waits for nothing. If the
    /// bytes that were seen are given, a replay is compared with them.
    void read(BufferSlice from, std::span<const std::uint8_t> seen = {}, Site site = Site::here());
    /// A write through a mapping. It waits for nothing.
    void write(BufferSlice to, Bytes bytes, Site site = Site::here());
    void wait(Fence fence, Site site = Site::here());
    void wait_idle(Site site = Site::here());

    /// Ends a frame once the fence is reached, on that fence's queue. The image is `presentable`;
    /// the next submission that names it acquires it again.
    void present(ImageId image, Fence after, Site site = Site::here());

    /// Waits for the submissions that used the resource, and makes its contents at this point a
    /// result of the trace. With no name, the output takes the resource's.
    void mark_output(BufferSlice buffer, std::string_view name = {}, Site site = Site::here());
    void mark_output(ImageSlice image, std::string_view name = {}, Site site = Site::here());

    /// A call outside command buffers that the Recorder has nothing for.
    void unsupported(std::string_view name, Site site = Site::here());

    /// Ends the trace. Nothing can be recorded afterwards.
    void finish(Site site = Site::here());

protected:
    Recorder(const Destination& destination, std::unique_ptr<recording::Rules> rules);
    [[nodiscard]] recording::Device& device() const { return *device_; }

private:
    std::shared_ptr<recording::Device> device_;
};

} // namespace barrier

#include "format/macros/restore.h"
