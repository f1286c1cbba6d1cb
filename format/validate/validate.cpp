// The records of the timeline, and the way from any record to its checks.
#include "format/validate/validate.h"

#include "format/validate/support.h"

namespace barrier::validation {
namespace {

void require_data(BlobId data, std::uint64_t size, const Objects& objects) {
    const Blob* blob = objects.find(data);
    if (blob != nullptr && blob->bytes.size() != size) {
        reject("it writes {} bytes, and its blob holds {}", size, blob->bytes.size());
    }
}

std::uint64_t total_size(const Buffer& buffer, const std::vector<ByteRange>& ranges,
                         const char* doing) {
    std::uint64_t total = 0;
    for (const ByteRange& range : ranges) {
        require_bytes(buffer, range, doing);
        total += range.size;
        require_at_most(total, limits::resource_bytes, "the size of its ranges");
    }
    return total;
}

void require_timeline(SemaphoreId id, const Objects& objects) {
    require(need(objects, id, "its semaphore").timeline, "the host can't use a binary semaphore");
}

void validate_event(const HostWrite& write, const Objects& objects) {
    const Buffer& buffer = need(objects, write.buffer, "its buffer");
    require_data(write.data, total_size(buffer, write.ranges, "it writes"), objects);
}

void validate_event(const HostImageWrite& write, const Objects& objects) {
    const Image& image = need(objects, write.image, "its image");
    require_plain_texels(image, write.layers.aspects, "it writes");
    require_box(image, write.layers, write.offset, write.extent, "it writes");
    require_data(write.data,
                 packed_size(image.format, write.layers.aspects, write.extent, write.layers.layers),
                 objects);
}

void validate_event(const HostWait& wait, const Objects& objects) {
    for (const QueuePoint& point : wait.work) {
        need(objects, point.queue, "a queue");
    }
    for (const SemaphoreOp& op : wait.semaphores) {
        require_timeline(op.semaphore, objects);
    }
    for (const ImageId image : wait.acquired) {
        need(objects, image, "an acquired image");
    }
    for (const EventId event : wait.events) {
        need(objects, event, "a polled event");
    }
}

void validate_event(const HostSignal& signal, const Objects& objects) {
    require_timeline(signal.semaphore, objects);
}

void validate_event(const HostSetEvent& set, const Objects& objects) {
    need(objects, set.event, "its event");
}

void validate_event(const HostResetQueries& reset, const Objects& objects) {
    require_queries(need(objects, reset.pool, "its query pool"), reset.first, reset.count);
}

void validate_event(const Acquire& acquire, const Objects& objects) {
    need(objects, acquire.image, "its image");
}

void validate_event(const Present& present, const Objects& objects) {
    need(objects, present.queue, "its queue");
    const Image& image = need(objects, present.image, "its image");
    require(aspects_of(image.format) == Aspect::Color, "only a colour image can be presented");
    require_plain_texels(image, Aspect::Color, "it shows");
    for (const SemaphoreId semaphore : present.waits) {
        need(objects, semaphore, "a semaphore");
    }
}

void validate_event(const Output& output, const Objects& objects) {
    require((output.buffer == BufferId::None) != (output.image == ImageId::None),
            "it must name either a buffer or an image");
    if (const Buffer* buffer = objects.find(output.buffer)) {
        total_size(*buffer, output.ranges, "it reads");
        return;
    }
    const Image& image = objects.get(output.image);
    require_plain_texels(image, output.layers.aspects, "it reads");
    require_box(image, output.layers, {}, {}, "it reads");
    require(output.layers.layers != 0, "it reads no layer");
}

/// Runs the checks of one record, and says in an error which record it is.
struct Validator {
    template <class T> void object(const char* kind, const T& value) const {
        try {
            validate_object(value, objects);
        } catch (const BadInput& error) {
            std::string name;
            if constexpr (requires { value.name; }) {
                name = value.name;
            }
            reject("{}: {}", named(kind, raw(value.id), name), error.what());
        }
    }

    template <class T> void event(const char* kind, const T& value) const {
        try {
            validate_event(value, objects);
        } catch (const BadInput& error) {
            reject("{}: {}", kind, error.what());
        }
    }

    void operator()(const Buffer& value) const { object("buffer", value); }
    void operator()(const Structure& value) const { object("acceleration structure", value); }
    void operator()(const Image& value) const { object("image", value); }
    void operator()(const ImageView& value) const { object("image view", value); }
    void operator()(const Shader& value) const { object("shader", value); }
    void operator()(const BindGroupLayout& value) const { object("bind group layout", value); }
    void operator()(const PipelineLayout& value) const { object("pipeline layout", value); }
    void operator()(const Pipeline& value) const { object("pipeline", value); }
    void operator()(const RenderState& value) const { object("render state", value); }
    void operator()(const DynamicState& value) const { object("dynamic state", value); }
    void operator()(const Geometry& value) const { object("geometry", value); }
    void operator()(const BindGroup& value) const { object("bind group", value); }
    void operator()(const HostWrite& value) const { event("a host write", value); }
    void operator()(const HostImageWrite& value) const { event("a host write", value); }
    void operator()(const HostWait& value) const { event("a host wait", value); }
    void operator()(const HostSignal& value) const { event("a host signal", value); }
    void operator()(const HostSetEvent& value) const { event("a host event", value); }
    void operator()(const HostResetQueries& value) const { event("a host query reset", value); }
    void operator()(const Acquire& value) const { event("an acquire", value); }
    void operator()(const Present& value) const { event("a present", value); }
    void operator()(const Output& value) const { event("an output", value); }
    void operator()(const Submission& value) const { validate_submission(value, objects); }

    void operator()(const Heap& heap) const {
        require_at_most(heap.size, limits::resource_bytes, "a heap's size");
    }

    void operator()(const QueryPool& pool) const {
        require_at_most(pool.count, limits::queries, "a query pool's size");
    }

    void operator()(const CommandList& list) const {
        for (std::size_t index = 0; index < list.commands.size(); ++index) {
            try {
                validate(list.commands[index], objects);
            } catch (const BadInput& error) {
                reject("{}, command {}: {}", named("command list", raw(list.id), list.name),
                       index + 1, error.what());
            }
        }
    }

    /// The other records hold only ids, enums and text.
    template <class T> void operator()(const T& /*value*/) const {}

    const Objects& objects;
};

} // namespace
} // namespace barrier::validation

void barrier::validate(const Record& record, const Objects& objects) {
    std::visit(validation::Validator{objects}, record);
}
