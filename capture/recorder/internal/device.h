// What a Recorder and its command buffers share: the trace, and the objects that are alive in it.
#pragma once

#include <functional>
#include <mutex>
#include <unordered_map>

#include "capture/recorder/internal/misuse.h"
#include "capture/recorder/internal/pipeline_slots.h"
#include "capture/recorder/internal/resource.h"
#include "capture/recorder/internal/schedule.h"
#include "capture/recorder/recorder.h"
#include "format/bind_group_parts.h"
#include "format/objects.h"
#include "format/ranges.h"
#include "format/trace_builder.h"
#include "format/validate/validate.h"

namespace barrier::recording {

class Rules;

/// The bindings that a pipeline uses in one set. Equal ones are one object.
struct SetLayout {
    BindGroupLayoutId id;
    std::map<std::uint32_t, Slot> slots;
};

struct PipelineData {
    PipelineId id{};
    std::string name;
    PipelineKind kind{};
    bool follows_addresses = false;
    std::vector<GroupHandle> handles;
    /// Null for a set that it doesn't use.
    std::vector<const SetLayout*> sets;
    std::uint32_t constant_bytes = 0;
    RenderState state;
    /// Nothing if it takes sets by their bindings.
    std::optional<std::vector<RegisterSlot>> registers;
    /// The objects that die with it.
    std::vector<ObjectId> owned;
    std::atomic<bool> alive = true;
};

/// A value that is written when a submission needs it, and again if the trace has dropped it since.
template <class T> struct Shared {
    T value;
    decltype(T::id) id{};
    std::uint64_t epoch = 0;
};

/// Everything but lock(), guard() and run() needs the lock.
class Device {
public:
    Device(const Destination& destination, std::unique_ptr<Rules> rules);
    ~Device();

    /// Recursive, as the last owner of a command buffer may be a submission that was held back.
    [[nodiscard]] std::unique_lock<std::recursive_mutex> lock() { return std::unique_lock(mutex_); }

    /// Runs the body of a public call, and reports its misuse.
    template <class F> auto guard(const Site& site, F&& body) -> decltype(body()) {
        try {
            return body();
        } catch (const BadInput& error) {
            report(site, error.what());
            return decltype(body())();
        }
    }

    /// The same under the lock.
    template <class F> auto run(const Site& site, F&& body) {
        return guard(site, [&] {
            const auto held = lock();
            if (finished_) {
                misuse("the trace is finished");
            }
            return body();
        });
    }

    std::function<void(const std::string&)> on_error;
    Schedule schedule{*this};
    /// For each pool, the queries that a submission has ended.
    std::unordered_map<QueryPoolId, RangeSet> ended_queries;
    /// Those of clear_storage, by their SPIR-V's text.
    std::map<std::string, PipelineId> clearing_pipelines;

    [[nodiscard]] Rules& rules() const { return *rules_; }
    [[nodiscard]] TraceBuilder& builder() { return builder_; }
    [[nodiscard]] const Objects& objects() const { return objects_; }

    /// Validates an object, and writes it under a new id.
    template <Object T> auto define(T object) {
        object.id = {};
        validate(Record(object), objects_);
        const auto id = object.id = builder_.define(object);
        objects_.add(std::move(object), {});
        return id;
    }

    template <class T> auto id_of(Shared<T>& shared) {
        if (shared.epoch != epoch_) {
            if (!builder_.is_shared(shared.id)) {
                shared.id = share(shared.value);
            }
            shared.epoch = epoch_;
        }
        return shared.id;
    }

    CallSiteId id_of(const Site& site);
    ImageViewId view(Resource& image, ImageViewType type, const ImageSlice& slice);

    const std::shared_ptr<Resource>& create(Buffer buffer);
    const std::shared_ptr<Resource>& create(Image image);
    StructureId create(Structure structure);
    PipelineId create(const PipelineDescription& description);
    void write(const Resource& buffer, std::uint64_t offset, Bytes bytes, const Site& site);

    // Each throws BadInput if there is no such object.
    [[nodiscard]] const std::shared_ptr<Resource>& get(BufferId id) const;
    [[nodiscard]] const std::shared_ptr<Resource>& get(ImageId id) const;
    [[nodiscard]] const std::shared_ptr<PipelineData>& get(PipelineId id) const;
    [[nodiscard]] const Structure& get(StructureId id) const;
    template <Id I> void require(I id, const char* kind) const {
        if (objects_.find(id) == nullptr) {
            stale(kind, raw(id));
        }
    }

    /// The resource that a dependency is on; null for a global one.
    [[nodiscard]] Resource* resource_of(const Dependency& dependency) const;
    [[nodiscard]] const std::vector<Resource*>& placed_in(HeapId heap) { return placed_[heap]; }

    /// Direct3D 12's pointers.
    void tie(Resource& resource, const void* native);
    [[nodiscard]] Resource& tied(const void* native) const;

    void destroy(const std::shared_ptr<Resource>& resource);
    void destroy(PipelineId id);
    void retire(ObjectId id);

    struct QueueState {
        QueueId id;
        QueueKind kind;
        std::uint32_t index;
        /// Each submission signals it with its serial.
        SemaphoreId semaphore;
        /// Of the last submission in the trace, and of the last that it was given.
        std::uint64_t last_serial = 0;
        std::uint64_t given_serial = 0;
    };
    QueueState& queue(QueueKind kind, std::uint32_t index);
    QueueState& queue(QueueId id);
    [[nodiscard]] const std::list<QueueState>& queues() const { return queues_; }
    [[nodiscard]] std::uint64_t last_serial() const { return last_serial_; }
    std::uint64_t next_serial() { return ++last_serial_; }

    /// Puts the submission that was just written into the file.
    void end_submission();
    void finish();
    [[nodiscard]] bool finished() const { return finished_; }

private:
    struct SiteHash {
        std::size_t operator()(const Site& site) const {
            return std::hash<const void*>()(site.file) + site.line;
        }
    };

    void report(const Site& site, std::string_view cause);
    [[noreturn]] static void stale(const char* kind, std::uint32_t id);
    const std::shared_ptr<Resource>& add(ObjectId id, std::shared_ptr<Resource> resource);
    template <class T> auto share(const T& value) { return builder_.share(value); }
    BindGroupId share(const BindGroup& group) { return share_in_parts(builder_, group); }
    /// Defines the shaders of a pipeline and lists them in it, with its groups.
    PipelineSlots add_shaders(const PipelineDescription& description, Pipeline& pipeline,
                              PipelineData& data);
    const SetLayout* set_layout(const std::map<std::uint32_t, Slot>& slots);

    std::recursive_mutex mutex_;
    std::unique_ptr<Rules> rules_;
    std::unique_ptr<RecordSink> file_;
    std::unique_ptr<RecordSink> deriver_;
    TraceBuilder builder_;
    Objects objects_;
    std::unordered_map<ObjectId, std::shared_ptr<Resource>> resources_;
    std::unordered_map<PipelineId, std::shared_ptr<PipelineData>> pipelines_;
    std::unordered_map<HeapId, std::vector<Resource*>> placed_;
    std::unordered_map<const void*, Resource*> tied_;
    std::unordered_map<Site, CallSiteId, SiteHash> sites_;
    std::list<SetLayout> set_layouts_;
    std::list<QueueState> queues_;
    std::uint64_t last_serial_ = 0;
    /// Made-up addresses lie above those of real devices, and are never used again.
    std::uint64_t next_address_ = std::uint64_t{0x7a} << 48U;
    std::uint64_t last_handle_ = 0;
    /// Rises whenever the builder may have dropped a shared value.
    std::uint64_t epoch_ = 1;
    bool contents_;
    bool finished_ = false;
};

} // namespace barrier::recording
