// Finds what the host wrote to mapped memory, and what it can read back from there.
#pragma once

#include <cstdlib>
#include <functional>
#include <memory>
#include <unordered_map>

#include "format/ranges.h"
#include "format/trace_builder.h"
#include "sync/uses/uses.h"

namespace barrier::layer {

/// One aspect of one layer of one mip of a linear image, in its memory.
struct LinearSubresource {
    ImageLayers layers;
    Extent3 extent;
    std::uint32_t block_height;
    std::uint64_t row_bytes;
    std::uint64_t row_pitch;
    std::uint64_t slice_pitch;
    Span bytes;

    [[nodiscard]] std::uint32_t rows() const {
        return (extent.height + block_height - 1) / block_height;
    }

    [[nodiscard]] Span row(std::uint32_t slice, std::uint32_t index) const {
        const std::uint64_t begin = bytes.begin + slice * slice_pitch + index * row_pitch;
        return {begin, begin + row_bytes};
    }
};

/// What a submission does to one resource, in offsets of its memory.
struct Touch {
    RangeSet reads; ///< with what it writes only in part
    RangeSet writes;
    RangeSet overwritten;
    RangeSet bounded_writes;  ///< those of `writes` where a shader may leave bytes to the host
    RangeSet possible_writes; ///< not among `writes`
    RangeSet scrambled;       ///< by a build: bytes that mean nothing on another device
    RangeSet uploads;         ///< those of `writes` that look like data for the device's own use
    bool is_shown_to_host = false; ///< by a barrier
};
/// Under the id None stands a barrier that shows all memory to the host.
using Touches = std::map<ObjectId, Touch>;

/// Numbers the submissions of all queues, from 1.
using Ticket = std::uint64_t;

/// Keeps a shadow of host-visible memory: what a replay of the trace so far would hold there.
class HostMemory {
public:
    /// With `trusts_bounds`, the host is taken to leave alone what is bound for a shader to write.
    HostMemory(TraceBuilder& builder, bool contents, bool outputs_end_frames, bool trusts_bounds)
        : builder_(builder), contents_(contents), outputs_end_frames_(outputs_end_frames),
          trusts_bounds_(trusts_bounds) {}

    /// For a trace that starts here: it knows no bytes yet, and no work is in flight.
    void restart(bool contents);
    /// Whether all of a resource is where its bytes can be recorded when they are first read.
    [[nodiscard]] bool can_read(ObjectId id) const;

    /// A buffer's first byte, if the program has ever mapped its memory.
    [[nodiscard]] const std::uint8_t* live_bytes(BufferId id) const {
        const Resource* resource = find_resource(object_id(id));
        return resource != nullptr && resource->heap->live != nullptr
                   ? resource->heap->live + resource->bytes.begin
                   : nullptr;
    }

    /// `invalidate` makes the device's writes visible, and is empty for coherent memory.
    void add_heap(HeapId id, std::uint64_t size, std::function<void(Span)> invalidate);
    /// The program's own memory, which it can always address.
    void import_heap(HeapId id, std::uint64_t size, const void* base);
    void remove_heap(HeapId id);
    [[nodiscard]] bool has_heap(HeapId id) const { return heaps_.contains(id); }

    /// Does nothing if the heap isn't host-visible.
    void add_resource(ObjectId id, bool is_buffer, HeapId heap, Span bytes,
                      std::vector<LinearSubresource> subresources = {});
    void remove_resource(ObjectId id);

    /// The bytes of an acceleration structure are the driver's, and are never recorded.
    void add_structure(StructureId id, HeapId heap, Span bytes);
    void remove_structure(StructureId id, HeapId heap, Span bytes);

    /// `base` is the heap's first byte, and stays valid until the heap is removed.
    void map(HeapId id, const void* base, Span span, CallSiteId site);
    void unmap(HeapId id, CallSiteId site);
    void flush(HeapId id, Span span, CallSiteId site);
    /// The program says that it is about to read these bytes.
    void announce_read(HeapId id, Span span, CallSiteId site);

    // Give these the commands of a submission in order.
    void note(Touches& touches, const sync::Use& use) const;
    void note(Touches& touches, const Barrier& barrier) const;
    /// Call it after the command's uses.
    void note_uploads(Touches& touches, const Operation& op, const Objects& objects) const;
    void note_reads_of_everything(Touches& touches) const;
    /// For a shader that may read and write any buffer with a device address.
    void note_all_addresses(Touches& touches, const Objects& objects) const;

    /// Records the host's writes to what a submission reads.
    void record_writes(const Touches& touches, CallSiteId site);
    /// Returns true if the host may go on writing where a shader may write too. Then one of the
    /// next two must follow before another submission starts.
    [[nodiscard]] bool start(const Touches& touches, Ticket ticket);
    /// The work has just run, unknown to the program: what has changed is the device's, and what
    /// changes from now on is the host's. Of several, settle the latest first.
    void settle(const Touches& touches, Ticket ticket);
    /// The same for bound ranges alone, which may wait until the program maps them.
    void settle_bounded(const Touches& touches, Ticket ticket);
    /// Whether some work that has not been settled writes what is mapped of the heap.
    [[nodiscard]] bool has_unsettled_mapping(HeapId id) const;
    /// Whether a shader of this work may.
    [[nodiscard]] bool writes_mapping(const Touches& touches, Ticket ticket, HeapId id) const;
    /// All that changes there until the work has finished is taken for the device's.
    void leave_unsettled(const Touches& touches, Ticket ticket);
    /// Call it for all that a wait covers, and then record_outputs().
    void finish(const Touches& touches, Ticket ticket);
    void record_outputs(CallSiteId site);

private:
    /// Bytes without a state are unknown to the trace, and are recorded whole when first read.
    struct State {
        enum Kind : std::uint8_t {
            FromHost,   ///< the shadow holds what was recorded
            FromDevice, ///< the shadow holds what the device wrote
            Unrecorded, ///< first mapped while in use; the shadow holds what was there then
            Writing,    ///< `writer` is in flight
            Written,    ///< `writer` is in flight, but the shadow holds what it wrote
            Unread,     ///< the device has written them, and they have not been mapped since
            Unreported, ///< the same, but the shadow holds them
            Uploaded    ///< like FromDevice, but no output unless the program shows interest
        };
        Kind kind;
        Ticket writer = 0;

        [[nodiscard]] bool is_in_shadow() const { return kind != Writing && kind != Unread; }
        [[nodiscard]] bool awaits_output() const { return kind == Unread || kind == Unreported; }
        bool operator==(const State&) const = default;
    };

    struct Resource;
    struct Free {
        void operator()(void* bytes) const { std::free(bytes); }
    };

    struct HeapShadow {
        std::uint64_t size = 0;
        std::function<void(Span)> invalidate;
        const std::uint8_t* live = nullptr;
        std::unique_ptr<std::uint8_t[], Free> shadow;
        bool imported = false;
        Span mapped;
        RangeSet ever_mapped;
        RangeMap<State> states;
        RangeMap<Ticket> readers;
        RangeSet watched; ///< possible writes that are about to be settled
        RangeMap<StructureId> structures;
        RangeSet uploads; ///< of the writes that are in flight or await their output
        std::multimap<std::uint64_t, const Resource*> resources; ///< by their first bytes
        std::uint64_t largest_resource = 0;
    };

    struct Resource {
        ObjectId id;
        bool is_buffer;
        HeapShadow* heap;
        Span bytes;
        std::vector<LinearSubresource> subresources;

        [[nodiscard]] bool is_opaque() const { return !is_buffer && subresources.empty(); }
        /// The program has mapped it for its own sake, and not with an allocator's whole block.
        [[nodiscard]] bool fills_mapping() const {
            return heap->mapped.size() <= 2 * bytes.size() + (64 << 10);
        }
    };

    [[nodiscard]] const Resource* find_resource(ObjectId id) const;
    static std::vector<const Resource*> overlapping(const HeapShadow& heap, Span span);
    template <class F> void for_each_touch(const Touches& touches, F&& visit);
    template <class F> static void for_each_shared(const HeapShadow& heap, Span span, F&& visit);
    template <class F>
    static void for_each_unsettled(const HeapShadow& heap, Span span, Ticket ticket, F&& visit);
    static void take_written(HeapShadow& heap, Span span, Ticket ticket);
    static void find_changes(HeapShadow& heap, Span span, std::vector<Span>& changes);
    void record_changes(const Resource& resource, const RangeSet& read, Span span, CallSiteId site);
    void write_buffer(const Resource& resource, const std::vector<Span>& changes, CallSiteId site);
    void write_image(const Resource& resource, const std::vector<Span>& changes, CallSiteId site);
    void record_outputs(const Resource& resource, Span span, CallSiteId site);

    TraceBuilder& builder_;
    bool contents_;
    bool outputs_end_frames_;
    bool trusts_bounds_;
    BlobId zeros_{};
    std::unordered_map<HeapId, HeapShadow> heaps_;
    std::unordered_map<ObjectId, Resource> resources_;
    std::map<ObjectId, Span> finished_writes_;
    mutable const Resource* last_found_ = nullptr;
};

} // namespace barrier::layer
