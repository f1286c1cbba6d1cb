#include "replay/trim_state.h"

#include <algorithm>

#include "format/formats.h"
#include "format/reflect.h"

namespace barrier {
namespace {

/// The barrier that takes effect at a command, if any.
const Barrier* barrier_of(const Command& command) {
    const auto* wait = std::get_if<WaitEvent>(&command.op);
    return wait != nullptr ? &wait->barrier : std::get_if<Barrier>(&command.op);
}

template <class T> void set_member(std::set<T>& set, T value, bool is_member) {
    if (is_member) {
        set.insert(value);
    } else {
        set.erase(value);
    }
}

} // namespace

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

Layout StateAtCut::layout(const Image& image, const ImagePart& part) const {
    const auto found = layouts.find(part);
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
        if (each.image != ImageId::None && each.old_layout != each.new_layout) {
            for (const ImagePart& part : image_parts(objects.get(each.image), each.range)) {
                layouts[part] = each.new_layout;
            }
        }
        const auto is_ours = [](std::uint32_t it) { return it != 0 && it != external_family; };
        const bool transfers = each.src_family != each.dst_family && is_ours(each.src_family) &&
                               is_ours(each.dst_family);
        if (transfers || each.split != Split::Whole) {
            set_member(in_transfer,
                       each.image != ImageId::None ? object_id(each.image) : object_id(each.buffer),
                       transfers ? each.src_family == family : each.split == Split::Begin);
        }
    }
}

void StateAtCut::add_submission(const Submission& submission, const Objects& objects) {
    serials[submission.queue] = submission.serial;
    for (const SemaphoreOp& wait : submission.waits) {
        if (!objects.get(wait.semaphore).timeline) {
            values.erase(wait.semaphore);
        }
    }
    for_each_command(objects, submission, [&](const Command& command) {
        if (const Barrier* barrier = barrier_of(command)) {
            add_barrier(*barrier, objects.get(submission.queue).family, objects);
        } else if (const auto* set = std::get_if<SetEvent>(&command.op)) {
            set_events.insert(set->event);
        } else if (const auto* reset = std::get_if<ResetEvent>(&command.op)) {
            set_events.erase(reset->event);
        }
    });
    for (const SemaphoreOp& op : submission.signals) {
        signal(op.semaphore, op.value, objects);
    }
}

void StateAtCut::add(const Record& record, const Objects& objects) {
    if (const auto* submission = std::get_if<Submission>(&record)) {
        add_submission(*submission, objects);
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
            values.erase(static_cast<SemaphoreId>(id));
            if (const Image* image = objects.find(static_cast<ImageId>(id))) {
                for (const ImagePart& part : image_parts(*image, whole_range(*image))) {
                    layouts.erase(part);
                }
            }
        }
    }
}

void NeedsAfterCut::name_all(const Record& record) {
    for (const ObjectId id : references(record)) {
        if (named.insert(id).second) {
            name_all(*objects_.find_record(id));
        }
    }
}

void NeedsAfterCut::touch_bytes(BufferId buffer, ByteRange range, bool needs_contents) {
    const std::uint64_t size = objects_.get(buffer).size;
    std::uint64_t from = std::min(range.offset, size);
    std::uint64_t to = from + std::min(range.size, size - from);
    const std::uint64_t end = to;
    std::uint64_t unsettled = from;
    const auto need_up_to = [&](std::uint64_t stop) {
        if (needs_contents && unsettled < stop) {
            bytes[buffer].push_back({unsettled, stop - unsettled});
        }
    };
    std::map<std::uint64_t, std::uint64_t>& settled = settled_bytes_[buffer];
    auto run = settled.upper_bound(from);
    if (run != settled.begin() && std::prev(run)->second >= from) {
        --run;
    }
    for (; run != settled.end() && run->first <= end; run = settled.erase(run)) {
        need_up_to(run->first);
        unsettled = run->second;
        from = std::min(from, run->first);
        to = std::max(to, run->second);
    }
    need_up_to(end);
    settled[from] = to;
}

void NeedsAfterCut::touch(const Use& use) {
    const bool needs_contents = use.reads || !(use.overwrites || use.discards) || use.box != Box{};
    if (use.buffer != BufferId::None) {
        touch_bytes(use.buffer, use.bytes, needs_contents);
        return;
    }
    for (const ImagePart& part : image_parts(objects_.get(use.image), use.range)) {
        if (settled_parts_.insert(part).second && needs_contents) {
            parts.insert(part);
        }
    }
}

void NeedsAfterCut::add_command(const Command& command) {
    for (const Use& use : finder_.uses(command)) {
        touch(use);
    }
    if (const Barrier* barrier = barrier_of(command)) {
        for (const Dependency& each : barrier->dependencies) {
            const bool from_nothing =
                each.old_layout == Layout::Undefined && each.new_layout != Layout::Undefined;
            if (each.image != ImageId::None && (from_nothing || each.discard)) {
                touch({.image = each.image, .range = each.range, .discards = true});
            }
        }
    }
}

void NeedsAfterCut::add(const Record& record) {
    if (const auto* retire = std::get_if<Retire>(&record)) {
        finder_.forget(*retire);
        return;
    }
    if (defined_id(record) != ObjectId::None || std::holds_alternative<Rename>(record)) {
        return;
    }
    name_all(record);
    if (const auto* submission = std::get_if<Submission>(&record)) {
        for_each_command(objects_, *submission, [&](const Command& each) { add_command(each); });
    } else if (const auto* write = std::get_if<HostWrite>(&record)) {
        for (const ByteRange& range : write->ranges) {
            touch_bytes(write->buffer, range, false);
        }
    } else if (const auto* texels = std::get_if<HostImageWrite>(&record)) {
        Use use = image_region(objects_.get(texels->image), texels->layers, texels->offset,
                               texels->extent);
        use.overwrites = true;
        touch(use);
    } else if (const auto* present = std::get_if<Present>(&record)) {
        touch({.image = present->image, .range = {Aspect::Color, 0, 1, 0, 1}});
    } else if (const auto* output = std::get_if<Output>(&record)) {
        if (output->image != ImageId::None) {
            touch({.image = output->image, .range = to_range(output->layers)});
            return;
        }
        for (const ByteRange& range : output->ranges) {
            touch_bytes(output->buffer, range, true);
        }
    }
}

} // namespace barrier
