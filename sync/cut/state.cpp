#include "sync/cut/state.h"

#include <algorithm>

#include "format/commands.h"
#include "format/formats.h"

namespace barrier::sync {
namespace {

bool changes_family(const Dependency& dependency) {
    return transfers_ownership(dependency) && dependency.src_family != external_family &&
           dependency.dst_family != external_family;
}

template <class T> void set_member(std::set<T>& set, T value, bool is_member) {
    if (is_member) {
        set.insert(value);
    } else {
        set.erase(value);
    }
}

} // namespace

void follow_queries(const Operation& op, bool writes_count,
                    std::map<QueryPoolId, RangeSet>& queries) {
    const auto write = [&](QueryPoolId pool, std::uint64_t query) {
        if (writes_count) {
            queries[pool].assign({query, query + 1});
        } else {
            queries[pool].erase({query, query + 1});
        }
    };
    if (const auto* reset = std::get_if<ResetQueries>(&op)) {
        queries[reset->pool].erase({reset->first, std::uint64_t{reset->first} + reset->count});
    } else if (const auto* end = std::get_if<EndQuery>(&op)) {
        write(end->pool, end->query);
    } else if (const auto* stamp = std::get_if<WriteTimestamp>(&op)) {
        write(stamp->pool, stamp->query);
    }
}

std::vector<ImagePart> image_parts(const Image& image, const ImageRange& range) {
    const Aspect present = aspects_of(image.format);
    const bool all_planes = any(present & Aspect::Plane0) && any(range.aspects & Aspect::Color);
    std::vector<ImagePart> parts;
    for_each_flag(all_planes ? present : present & range.aspects, [&](Aspect aspect) {
        for (std::uint32_t mip = 0; mip < range.mips; ++mip) {
            for (std::uint32_t layer = 0; layer < range.layers; ++layer) {
                parts.emplace_back(image.id, aspect, range.first_mip + mip,
                                   range.first_layer + layer);
            }
        }
    });
    return parts;
}

ImagePart shared_part(const ImageTwins& twins, ImagePart part) {
    std::get<ImageId>(part) = twins.first_of(std::get<ImageId>(part));
    return part;
}

bool close_first_half(std::vector<Dependency>& open, const Dependency& second,
                      std::uint32_t family) {
    if (second.split != Split::End && (!changes_family(second) || second.dst_family != family)) {
        return false;
    }
    return std::erase_if(open, [&](const Dependency& first) {
               return first.buffer == second.buffer && first.bytes == second.bytes &&
                      first.image == second.image && first.range == second.range;
           }) != 0;
}

Layout StateAtCut::layout(const Image& image, const ImagePart& part) const {
    const auto found = layouts.find(shared_part(twins, part));
    return found == layouts.end() ? image.initial_layout : found->second;
}

void StateAtCut::signal(SemaphoreId semaphore, std::uint64_t value, const Objects& objects) {
    if (const Semaphore* object = objects.find(semaphore)) {
        std::uint64_t& current = values[semaphore];
        current = object->timeline ? std::max(current, value) : 1;
    }
}

void StateAtCut::add_barrier(const Barrier& barrier, std::uint32_t family, const Objects& objects) {
    for (const Dependency& each : barrier.dependencies) {
        if (is_transition(each)) {
            for (const ImagePart& part : image_parts(objects.get(each.image), each.range)) {
                layouts[shared_part(twins, part)] = each.new_layout;
            }
        }
        if (each.split == Split::Begin || (changes_family(each) && each.src_family == family)) {
            first_halves.push_back(each);
        } else {
            close_first_half(first_halves, each, family);
        }
    }
}

void StateAtCut::forget(ObjectId id, const Objects& objects) {
    values.erase(static_cast<SemaphoreId>(id));
    serials.erase(static_cast<QueueId>(id));
    set_events.erase(static_cast<EventId>(id));
    acquired.erase(static_cast<ImageId>(id));
    std::erase_if(first_halves, [&](const Dependency& each) {
        return object_id(each.buffer) == id || object_id(each.image) == id;
    });
    const Image* image = objects.find(static_cast<ImageId>(id));
    if (image != nullptr && twins.retire(id) != ObjectId::None) {
        for (const ImagePart& part : image_parts(*image, whole_range(*image))) {
            layouts.erase(shared_part(twins, part));
        }
    }
}

void StateAtCut::add(const Command& command, std::uint32_t family, const Objects& objects) {
    if (const Barrier* barrier = barrier_in(command)) {
        add_barrier(*barrier, family, objects);
    } else if (const auto* set = std::get_if<SetEvent>(&command.op)) {
        set_events.insert(set->event);
    } else if (const auto* reset = std::get_if<ResetEvent>(&command.op)) {
        set_events.erase(reset->event);
    }
}

void StateAtCut::add_submission(const Submission& submission, const Objects& objects) {
    serials[submission.queue] = submission.serial;
    for (const SemaphoreOp& wait : submission.waits) {
        if (!objects.get(wait.semaphore).timeline) {
            values.erase(wait.semaphore);
        }
    }
    const std::uint32_t family = objects.get(submission.queue).family;
    for_each_command(objects, submission,
                     [&](const Command& command) { add(command, family, objects); });
    for (const SemaphoreOp& op : submission.signals) {
        signal(op.semaphore, op.value, objects);
    }
}

void StateAtCut::add(const Record& record, const Objects& objects) {
    if (const auto* submission = std::get_if<Submission>(&record)) {
        add_submission(*submission, objects);
    } else if (const auto* image = std::get_if<Image>(&record)) {
        twins.define(*image);
    } else if (const auto* host = std::get_if<HostSignal>(&record)) {
        signal(host->semaphore, host->value, objects);
    } else if (const auto* event = std::get_if<HostSetEvent>(&record)) {
        set_member(set_events, event->event, event->set);
    } else if (const auto* acquire = std::get_if<Acquire>(&record)) {
        acquired.insert(acquire->image);
        signal(acquire->semaphore, 0, objects);
    } else if (const auto* present = std::get_if<Present>(&record)) {
        acquired.erase(present->image);
        for (const SemaphoreId wait : present->waits) {
            values.erase(wait);
        }
    } else if (const auto* retire = std::get_if<Retire>(&record)) {
        for (const ObjectId id : retire->objects) {
            forget(id, objects);
        }
    }
}

} // namespace barrier::sync
