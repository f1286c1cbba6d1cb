#include "sync/observe/suspects.h"

#include "format/reflect.h"
#include "sync/hazards/checker.h"
#include "sync/hazards/severity.h"

namespace barrier::sync {
namespace {

ObjectId memory_of(const Buffer& buffer) {
    return buffer.heap != HeapId::None ? object_id(buffer.heap) : object_id(buffer.id);
}

bool holds_any(const Suspects& suspects, ObjectId memory, Span span) {
    bool found = false;
    if (const auto ranges = suspects.memories.find(memory); ranges != suspects.memories.end()) {
        ranges->second.for_each(span, [&](Span /*part*/) { found = true; });
    }
    return found;
}

class SuspectFinder final : public CheckListener {
public:
    SuspectFinder(const Objects& objects, Suspects& found) : objects_(objects), found_(found) {}

private:
    void on_conflict(const Conflict& conflict) override {
        const PastAccess& earlier = conflict.earlier;
        const Use& later = conflict.later;
        const bool is_open =
            !conflict.ordering.is_sure() && !is_harmless(conflict) &&
            (earlier.grade != Grade::Exact || later.grade != Grade::Exact) &&
            !(earlier.atomic && later.atomic) &&
            // No replay shows whether the host reads a mapping.
            !(later.stage == Stage::Host && later.reads && conflict.ordering.ordered);
        if (is_open || BindingAccesses::uncovered_read(conflict)) {
            add(conflict.resource, conflict.span, earlier.aliased);
        }
    }

    void on_fault(const Fault& fault) override {
        if (fault.resource != nullptr && fault.use != nullptr && fault.use->grade != Grade::Exact) {
            add(*fault.resource, fault.span, false);
        }
    }

    void on_command(const Command& command, std::span<const Use> /*uses*/, bool opaque,
                    const Origin& /*origin*/) override {
        found_.has_all_addressed |= opaque && bindings_of(command.op) != nullptr;
    }

    void add(const Resource& resource, Span span, bool is_aliased) {
        if (!resource.is_image) {
            const Buffer& buffer = objects_.get(static_cast<BufferId>(resource.id));
            found_.memories[memory_of(buffer)].assign(span);
            return;
        }
        const Image& image = objects_.get(static_cast<ImageId>(resource.id));
        found_.images.insert(image.id);
        if (image.heap != HeapId::None && (is_aliased || any(image.flags & ImageCreate::Alias))) {
            found_.memories[object_id(image.heap)].assign(resource.placement);
        }
    }

    const Objects& objects_;
    Suspects& found_;
};

} // namespace

bool Suspects::has(const Objects& objects, BufferId buffer, ByteRange bytes) const {
    const Buffer* placed = objects.find(buffer);
    return placed != nullptr &&
           ((has_all_addressed && placed->address != 0) ||
            holds_any(*this, memory_of(*placed),
                      span_of(ByteRange{placed->heap_offset + bytes.offset, bytes.size})));
}

bool Suspects::has(const Objects& objects, ImageId image) const {
    const Image& placed = objects.get(image);
    return images.contains(image) ||
           holds_any(*this, object_id(placed.heap),
                     span_of(ByteRange{placed.heap_offset, placed.heap_size}));
}

bool Suspects::has(const Objects& objects, const Use& use) const {
    return use.image != ImageId::None ? has(objects, use.image)
                                      : has(objects, use.buffer, use.bytes);
}

bool Suspects::has(const Objects& objects, const Descriptor& descriptor) const {
    return descriptor.view != ImageViewId::None
               ? has(objects, objects.get(descriptor.view).image)
               : has(objects, descriptor.buffer, {descriptor.offset, descriptor.size});
}

Preview preview(TraceReader& trace) {
    Preview found;
    SuspectFinder finder(trace.objects(), found.suspects);
    Checker checker(trace.objects(), trace.info(), &finder);
    checker.log().set_counting(false);
    while (const Record* record = trace.next()) {
        found.last_id = std::max(found.last_id, defined_id(*record));
        checker.take(*record, trace.late_writes());
    }
    return found;
}

} // namespace barrier::sync
