// The tracker's part for what the host and the presentation engine do.
#include "sync/tracker/tracker.h"

#include "format/commands.h"
#include "format/formats.h"

namespace barrier::sync {
namespace {

Use as_host(Use use, bool writes) {
    use.stage = Stage::Host;
    use.access = writes ? Access::HostWrite : Access::HostRead;
    use.reads = !writes;
    use.writes = writes;
    return use;
}

PastAccess presentation_read(Time time, const Origin& origin) {
    return {.time = time, .queue = presentation_engine, .stage = no_stage, .origin = origin};
}

} // namespace

void Tracker::host(const Record& record, const Origin& origin) {
    tick();
    const bool joins_last = present_call_.includes(record);
    present_call_.take(record);
    std::visit(
        Overloaded{[&](const HostWrite& write) {
                       for (const ByteRange& bytes : write.ranges) {
                           host_access(as_host({.buffer = write.buffer, .bytes = bytes}, true),
                                       false, origin);
                       }
                   },
                   [&](const HostImageWrite& write) {
                       const Image& image = objects_.get(write.image);
                       host_access(
                           as_host(image_region(image, write.layers, write.offset, write.extent),
                                   true),
                           false, origin);
                   },
                   [&](const HostWait& wait) {
                       queue_order_.host_wait(wait);
                       for (const EventId event : wait.events) {
                           queue_order_.host_learns(events_.before_set(event));
                       }
                       for (const ImageId image : wait.acquired) {
                           end_presentation(image, nullptr);
                       }
                   },
                   [&](const HostSignal& host) {
                       signal({host.semaphore, host.value}, {queue_order_.host()},
                              presentation_engine, origin);
                   },
                   [&](const HostSetEvent& change) { events_.set_on_host(change, origin); },
                   [&](const Acquire& event) { acquire(event, origin); },
                   [&](const Present& event) { present(event, joins_last, origin); },
                   [&](const Output& event) { output(event, origin); },
                   [&](const Retire& retire) {
                       for (const ObjectId id : retire.objects) {
                           memory_.forget(id);
                           queue_order_.forget(id);
                           events_.forget(static_cast<EventId>(id));
                       }
                   },
                   [](const auto& /*definition*/) {}},
        record);
}

void Tracker::output(const Output& output, const Origin& origin) {
    const bool needs_visibility = output.mapped && contract_ == Contract::Vulkan;
    if (output.image != ImageId::None) {
        host_access(as_host({.image = output.image, .range = to_range(output.layers)}, false),
                    needs_visibility, origin);
        return;
    }
    for (const ByteRange& bytes : output.ranges) {
        host_access(as_host({.buffer = output.buffer, .bytes = bytes}, false), needs_visibility,
                    origin);
    }
}

void Tracker::host_access(const Use& use, bool needs_visibility, const Origin& origin) {
    Resource& resource = memory_.resource(resource_of(use));
    const auto is_visible = [&](const PastAccess& write) {
        for (QueueIndex queue = 0; queue < queues_.size(); ++queue) {
            if (queues_[queue]
                    .guarantees.judge(write, {queue, host_stage, Access::HostRead})
                    .safe) {
                return true;
            }
        }
        return false;
    };
    resource.for_each_span(use, [&](Span whole) {
        resource.cells().update(whole, [&](Span span, Cell& cell) {
            if (use.writes) {
                drop_finished(cell);
                cell.defined = true;
                cell.owner = 0;
            }
            const Clock& host = queue_order_.host();
            cell.for_each_overlapping(use.box, [&](PastAccess& earlier) {
                if (use.writes ? events_.holds_for_host(earlier) : !earlier.writes) {
                    return;
                }
                const auto is_ordered = [&](Trust trust) { return host.follows(earlier, trust); };
                const Ordering ordering = ordering_by(now_, is_ordered, [&](Trust trust) {
                    return !earlier.writes ? is_ordered(trust)
                                           : host.has_available(earlier, trust) &&
                                                 (!needs_visibility || is_visible(earlier));
                });
                const HazardKind kind = !use.writes      ? HazardKind::ReadAfterWrite
                                        : earlier.writes ? HazardKind::WriteAfterWrite
                                                         : HazardKind::WriteAfterRead;
                listener_.on_conflict(
                    {earlier, use, origin, resource, span, kind, ordering, nullptr, false});
                earlier.dead = use.writes && ordering.safe && use.box.contains(earlier.box);
            });
            cell.drop([](const PastAccess& access) { return access.dead; });
        });
    });
}

void Tracker::present(const Present& present, bool joins_last, const Origin& origin) {
    const Clock before = queue_order_.present(present, joins_last, origin);
    Resource& resource = memory_.resource(object_id(present.image));
    const Use use{.image = present.image, .layout = Layout::Present, .reads = true};
    resource.cells().update(resource.subresources.all(), [&](Span span, Cell& cell) {
        if (cell.layout != Layout::Present) {
            listener_.on_fault({.kind = HazardKind::LayoutMismatch,
                                .object = resource.id,
                                .resource = &resource,
                                .span = span,
                                .earlier = cell.changed,
                                .later = origin,
                                .use = &use,
                                .found = cell.layout,
                                .needed = Layout::Present});
        }
        for (PastAccess& earlier : cell.accesses) {
            if (earlier.writes) {
                const Ordering ordering{before.follows(earlier, Trust::WithLuck),
                                        before.has_available(earlier, Trust::WithLuck), now_};
                listener_.on_conflict({earlier, use, origin, resource, span,
                                       HazardKind::ReadAfterWrite, ordering, nullptr, false});
            }
            // The next acquire follows this present, and so whatever this present follows.
            earlier.dead = earlier.writes || earlier.queue == presentation_engine ||
                           before.follows(earlier, Trust::WithLuck);
        }
        cell.remember(presentation_read(now_, origin));
    });
}

void Tracker::acquire(const Acquire& acquire, const Origin& origin) {
    Clock presented = queue_order_.acquire(acquire.image);
    Resource& resource = memory_.resource(object_id(acquire.image));
    resource.cells().update(resource.subresources.all(), [&](Span /*span*/, Cell& cell) {
        cell.remember(presentation_read(now_, origin));
    });
    if (acquire.semaphore != SemaphoreId::None) {
        signal({acquire.semaphore}, {std::move(presented), acquire.image}, presentation_engine,
               origin);
    }
}

/// `wait` is a submission's wait for the acquire; null if the host waited.
void Tracker::end_presentation(ImageId image, const AccessGuarantee* wait) {
    if (objects_.find(image) == nullptr) {
        return;
    }
    Resource& resource = memory_.resource(object_id(image));
    resource.cells().update(resource.subresources.all(), [&](Span /*span*/, Cell& cell) {
        for (PastAccess& access : cell.accesses) {
            if (access.queue == presentation_engine && wait != nullptr) {
                access.marks.push_back(*wait);
            }
        }
        cell.drop([&](const PastAccess& access) {
            return access.queue == presentation_engine && wait == nullptr;
        });
    });
}

} // namespace barrier::sync
