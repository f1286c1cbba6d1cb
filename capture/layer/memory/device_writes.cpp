// Follows what the device writes to host-visible memory, from the submission to the output.
#include <cstring>

#define XXH_STATIC_LINKING_ONLY
#include <xxhash.h>

#include "capture/layer/memory/host_memory.h"

namespace barrier::layer {
namespace {

std::uint64_t hash_spans(const std::uint8_t* bytes, const std::vector<Span>& spans) {
    XXH3_state_t state;
    XXH3_INITSTATE(&state);
    XXH3_64bits_reset(&state);
    for (const Span span : spans) {
        XXH3_64bits_update(&state, bytes + span.begin, span.size());
    }
    return XXH3_64bits_digest(&state);
}

} // namespace

template <class F> void HostMemory::for_each_touch(const Touches& touches, F&& visit) {
    for (const auto& [id, touch] : touches) {
        if (const Resource* resource = find_resource(id)) {
            visit(*resource, *resource->heap, touch);
        }
    }
}

/// Calls `visit(part)` for the parts of `span` that the host and a shader could both write.
template <class F> void HostMemory::for_each_shared(const HeapShadow& heap, Span span, F&& visit) {
    if (!heap.invalidate) {
        heap.ever_mapped.for_each(span,
                                  [&](Span part) { heap.structures.for_each_gap(part, visit); });
    }
}

template <class F>
void HostMemory::for_each_unsettled(const HeapShadow& heap, Span span, Ticket ticket, F&& visit) {
    for_each_shared(heap, span, [&](Span shared) {
        heap.states.for_each_part(shared, [&](Span part, const State* state) {
            if (state != nullptr && *state == State{State::Writing, ticket}) {
                visit(part);
            }
        });
    });
}

void HostMemory::take_written(HeapShadow& heap, Span span, Ticket ticket) {
    std::memcpy(&heap.shadow[span.begin], heap.live + span.begin, span.size());
    heap.states.assign(span, {State::Written, ticket});
}

bool HostMemory::start(const Touches& touches, Ticket ticket) {
    bool is_unclear = false;
    for_each_touch(touches, [&](const Resource& resource, HeapShadow& heap, const Touch& touch) {
        const auto give_to_device = [&](Span part) {
            heap.states.assign(part, {State::Writing, ticket});
        };
        touch.reads.for_each(all_bytes, [&](Span part) { heap.readers.assign(part, ticket); });
        touch.writes.for_each(all_bytes, give_to_device);
        touch.scrambled.for_each(all_bytes, give_to_device);
        touch.writes.for_each(all_bytes, [&](Span part) { heap.uploads.erase(part); });
        touch.uploads.for_each(all_bytes, [&](Span part) { heap.uploads.assign(part); });
        if (touch.is_shown_to_host) {
            heap.uploads.erase(resource.bytes);
        }
        touch.bounded_writes.for_each(trusts_bounds_ ? Span{} : heap.mapped, [&](Span span) {
            for_each_shared(heap, span, [&](Span /*part*/) { is_unclear = true; });
        });
        touch.possible_writes.for_each(all_bytes, [&](Span span) {
            for_each_shared(heap, span, [&](Span part) {
                heap.watched.assign(part);
                is_unclear = true;
            });
            heap.watched.for_each_gap(
                span, [&](Span part) { heap.structures.for_each_gap(part, give_to_device); });
        });
    });
    if (touches.contains(ObjectId::None)) {
        for (auto& [id, heap] : heaps_) {
            heap.uploads = {};
        }
    }
    return is_unclear;
}

void HostMemory::settle(const Touches& touches, Ticket ticket) {
    for_each_touch(touches, [&](const Resource& /*resource*/, HeapShadow& heap,
                                const Touch& touch) {
        const auto for_each_state = [&](Span span, auto&& visit) {
            for_each_shared(heap, span, [&](Span shared) {
                heap.states.for_each_part(shared, [&](Span part, const State* state) {
                    if (state != nullptr && state->writer <= ticket) {
                        visit(part, *state);
                    }
                });
            });
        };
        touch.possible_writes.for_each(all_bytes, [&](Span span) {
            heap.watched.erase(span);
            bool has_changed = false;
            for_each_state(span, [&](Span part, State state) {
                has_changed =
                    has_changed ||
                    (state.is_in_shadow() && std::memcmp(&heap.shadow[part.begin],
                                                         heap.live + part.begin, part.size()) != 0);
            });
            for_each_state(has_changed ? span : Span{}, [&](Span part, State state) {
                if (state.is_in_shadow()) {
                    take_written(heap, part, ticket);
                }
            });
        });
    });
    settle_bounded(touches, ticket);
}

void HostMemory::settle_bounded(const Touches& touches, Ticket ticket) {
    for_each_touch(touches,
                   [&](const Resource& /*resource*/, HeapShadow& heap, const Touch& touch) {
                       touch.bounded_writes.for_each(all_bytes, [&](Span span) {
                           for_each_unsettled(heap, span, ticket,
                                              [&](Span part) { take_written(heap, part, ticket); });
                       });
                   });
}

bool HostMemory::has_unsettled_mapping(HeapId id) const {
    const auto heap = heaps_.find(id);
    bool has = false;
    if (heap != heaps_.end() && !trusts_bounds_) {
        heap->second.states.for_each_part(
            heap->second.mapped, [&](Span /*part*/, const State* state) {
                has = has || (state != nullptr && state->kind == State::Writing);
            });
    }
    return has;
}

bool HostMemory::writes_mapping(const Touches& touches, Ticket ticket, HeapId id) const {
    const auto heap = heaps_.find(id);
    bool writes = false;
    for (const auto& [touched, touch] : touches) {
        const Resource* resource = find_resource(touched);
        if (resource != nullptr && heap != heaps_.end() && resource->heap == &heap->second) {
            touch.bounded_writes.for_each(resource->heap->mapped, [&](Span span) {
                for_each_unsettled(*resource->heap, span, ticket,
                                   [&](Span /*part*/) { writes = true; });
            });
        }
    }
    return writes;
}

void HostMemory::leave_unsettled(const Touches& touches, Ticket ticket) {
    for_each_touch(touches,
                   [&](const Resource& /*resource*/, HeapShadow& heap, const Touch& touch) {
                       touch.possible_writes.for_each(all_bytes, [&](Span span) {
                           heap.watched.for_each(span, [&](Span part) {
                               heap.states.assign(part, {State::Writing, ticket});
                               heap.watched.erase(part);
                           });
                       });
                   });
}

void HostMemory::finish(const Touches& touches, Ticket ticket) {
    for_each_touch(touches, [&](const Resource& resource, HeapShadow& heap, const Touch& touch) {
        touch.reads.for_each(all_bytes, [&](Span read) {
            heap.readers.for_each_part(read, [&](Span part, const Ticket* reader) {
                if (reader != nullptr && *reader == ticket) {
                    heap.readers.erase(part);
                }
            });
        });
        const auto end_write = [&](Span written, bool is_output) {
            heap.states.for_each_part(written, [&](Span part, const State* state) {
                if (state == nullptr || state->writer != ticket) {
                    return;
                }
                if (!is_output) {
                    heap.states.erase(part);
                    return;
                }
                Span& hull = finished_writes_.try_emplace(resource.id, part).first->second;
                hull = {std::min(hull.begin, part.begin), std::max(hull.end, part.end)};
                heap.states.assign(part,
                                   {state->is_in_shadow() ? State::Unreported : State::Unread});
            });
        };
        touch.scrambled.for_each(all_bytes, [&](Span span) { end_write(span, false); });
        for (const RangeSet* writes : {&touch.writes, &touch.possible_writes}) {
            writes->for_each(all_bytes, [&](Span span) { end_write(span, !resource.is_opaque()); });
        }
    });
}

void HostMemory::record_outputs(CallSiteId site) {
    for (const auto& [id, span] : std::exchange(finished_writes_, {})) {
        if (const Resource* resource = find_resource(id); resource && !resource->is_opaque()) {
            record_outputs(*resource, span.within(resource->heap->mapped), site);
        }
    }
}

void HostMemory::record_outputs(const Resource& resource, Span span, CallSiteId site) {
    HeapShadow& heap = *resource.heap;
    std::vector<Span> fresh;
    heap.states.for_each_part(span, [&](Span part, const State* state) {
        if (state == nullptr || !state->awaits_output()) {
            return;
        }
        if (!state->is_in_shadow()) {
            if (heap.invalidate) {
                heap.invalidate(part);
            }
            std::memcpy(&heap.shadow[part.begin], heap.live + part.begin, part.size());
        }
        heap.states.assign(part, {State::Uploaded});
        if (resource.fills_mapping()) {
            heap.uploads.erase(part);
        }
        heap.uploads.for_each_gap(part, [&](Span result) {
            heap.states.assign(result, {State::FromDevice});
            append_span(fresh, result);
        });
        heap.uploads.erase(part);
    });
    const auto emit = [&](Output output, const std::vector<Span>& spans) {
        output.mapped = true;
        output.hash = contents_ ? hash_spans(heap.shadow.get(), spans) : 0;
        output.site = site;
        output.ends_frame = outputs_end_frames_;
        builder_.write(std::move(output));
    };
    if (resource.is_buffer && !fresh.empty()) {
        Output output{.buffer = static_cast<BufferId>(resource.id)};
        for (const Span part : fresh) {
            output.ranges.push_back({part.begin - resource.bytes.begin, part.size()});
        }
        emit(std::move(output), fresh);
    }
    for (const LinearSubresource& part : resource.subresources) {
        if (std::any_of(fresh.begin(), fresh.end(),
                        [&](Span bytes) { return bytes.within(part.bytes) == part.bytes; })) {
            std::vector<Span> rows;
            for (std::uint32_t i = 0; i < part.extent.depth * part.rows(); ++i) {
                rows.push_back(part.row(i / part.rows(), i % part.rows()));
            }
            emit({.image = static_cast<ImageId>(resource.id), .layers = part.layers}, rows);
        }
    }
}

} // namespace barrier::layer
