// The recording of one device.
#pragma once

#include <set>
#include <unordered_map>

#include "capture/d3d12/objects/objects.h"

#include "capture/common/call_sites.h"
#include "capture/common/trace_file.h"
#include "capture/recorder/d3d12.h"
#include "capture/recorder/internal/device.h"
#include "platform/system.h"

namespace barrier::interposer {

/// Needs the lock of the interposer. Its functions throw BadInput.
class Capture {
public:
    Capture(ID3D12Device* of_device, layer::Settings chosen);

    /// The program's call that is being observed.
    Site site() { return site_at(caller); }
    Site site_at(const platform::Caller& place);

    /// Each defines the resource at its first use.
    BufferId buffer_id(ResourceState& resource);
    ImageId image_id(ResourceState& resource);
    QueueId queue_id(QueueState& queue);
    SamplerId sampler_id(const Sampler& sampler);
    /// The buffer that has an address, and the offset there.
    [[nodiscard]] std::pair<ResourceState*, std::uint64_t> locate(D3D12_GPU_VIRTUAL_ADDRESS address,
                                                                  std::uint64_t size) const;

    void add(ResourceState& resource);
    void remove(Object& object);
    void rename(Object& object, std::string name);
    void note_enhanced_barriers() { sink_.info.dialect = Dialect::D3d12Enhanced; }
    /// Lists a call once, until the next submission.
    void list_unsupported(const std::string& call);
    void start_submission();
    void present(QueueState& queue, ResourceState& image, std::uint64_t hash);

    [[nodiscard]] recording::Device& internals() const { return recorder.device(); }
    [[nodiscard]] bool has_ended() const { return has_failed_ || file_.has_ended(); }
    [[nodiscard]] bool has_failed() const { return has_failed_; }
    [[nodiscard]] bool has_all_frames() const { return file_.has_all_frames(); }
    void finish();
    /// Call it in a handler of the exception.
    void give_up() noexcept;

    ID3D12Device* const device;
    const layer::Settings settings;
    const platform::ProcessId process = platform::own_process();
    platform::Caller caller;
    /// vkd3d 1.2 takes names in the C library's wide characters.
    std::size_t name_unit_bytes = 2;
    /// By the handle of their first descriptor.
    std::map<SIZE_T, DescriptorHeapState*> descriptor_heaps;
    std::set<FenceState*> awaited_fences;
    /// The mappable buffers that work in flight writes.
    std::set<ResourceState*> written_buffers;
    /// What work that waits for a later signal reads of mappable buffers.
    std::map<ResourceState*, RangeSet> held_back_reads;
    std::vector<ResourceState*> back_buffers;

private:
    /// Holds the first records back until it is known in which words the program's barriers are.
    struct Sink final : RecordSink {
        Sink(layer::TraceFile& to, TraceInfo about) : file(to), info(std::move(about)) {}
        void write(const Record& record) override;
        void flush() override { file.flush(); }

        layer::TraceFile& file;
        TraceInfo info;
        std::optional<std::vector<Record>> early{std::in_place};
        std::uint64_t next_frame_hash = 0;
        /// After a failure, the trace must not get an end.
        bool is_closed = false;
    };
    struct OpenRecorder : d3d12::Recorder {
        using d3d12::Recorder::device;
        using d3d12::Recorder::Recorder;
    };

    HeapId heap_id(const ResourceState& resource);

    layer::TraceFile file_;
    Sink sink_;

public:
    OpenRecorder recorder;

private:
    layer::CallSites call_sites_;
    std::multimap<D3D12_GPU_VIRTUAL_ADDRESS, ResourceState*> buffers_;
    std::uint64_t largest_buffer_ = 0;
    std::vector<Sampler> samplers_;
    std::map<QueueKind, std::uint32_t> queue_counts_;
    std::set<std::string> listed_since_submission_;
    bool has_failed_ = false;
};

} // namespace barrier::interposer
