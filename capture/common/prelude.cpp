#include "capture/common/prelude.h"

#include <algorithm>
#include <tuple>

#include "format/commands.h"

namespace barrier::layer {
namespace {

/// Far above those that the recording goes on to hand out.
constexpr std::uint32_t first_id_of_the_cut = 0x70000000;

} // namespace

void Prelude::note(const Command& command) {
    sync::follow_queries(command.op, true, plan_.queries);
    if (const auto* call = std::get_if<Unsupported>(&command.op)) {
        unsupported_.insert(call->name);
    } else if (const Barrier* barrier = barrier_in(command)) {
        for (const Dependency& dependency : barrier->dependencies) {
            if (is_transition(dependency)) {
                last_transitions_[dependency.image] = ++transitions_;
            }
        }
    }
}

void Prelude::skim(const Command& command, std::uint32_t family, const Objects& objects) {
    plan_.state.add(command, family, objects);
    note(command);
}

void Prelude::take(const Record& record, const Objects& objects) {
    plan_.state.add(record, objects);
    if (const auto* submission = std::get_if<Submission>(&record)) {
        for_each_command(objects, *submission, [&](const Command& command) { note(command); });
    } else if (const auto* info = std::get_if<TraceInfo>(&record)) {
        plan_.info = *info;
    } else if (const auto* call = std::get_if<Unsupported>(&record)) {
        unsupported_.insert(call->name);
    } else if (const auto* reset = std::get_if<HostResetQueries>(&record)) {
        note({ResetQueries{reset->pool, reset->first, reset->count}});
    } else if (const auto* dead = std::get_if<Retire>(&record)) {
        for (const ObjectId id : dead->objects) {
            plan_.queries.erase(static_cast<QueryPoolId>(id));
            last_transitions_.erase(static_cast<ImageId>(id));
        }
    }
}

std::set<ImageId> Prelude::overlaid_images(const Objects& objects) const {
    std::vector<const Image*> images;
    images.reserve(last_transitions_.size());
    for (const auto& [id, time] : last_transitions_) {
        images.push_back(&objects.get(id));
    }
    std::sort(images.begin(), images.end(), [](const Image* a, const Image* b) {
        return std::tie(a->heap, a->heap_offset) < std::tie(b->heap, b->heap_offset);
    });
    std::set<ImageId> overlaid;
    for (auto low = images.begin(); low != images.end(); ++low) {
        const Image& one = **low;
        for (auto high = low + 1; high != images.end() && (*high)->heap == one.heap &&
                                  (*high)->heap_offset < one.heap_offset + one.heap_size;
             ++high) {
            const ImageId other = (*high)->id;
            const ImageTwins& twins = plan_.state.twins;
            if (twins.first_of(one.id) != twins.first_of(other)) {
                overlaid.insert(last_transitions_.at(one.id) < last_transitions_.at(other) ? one.id
                                                                                           : other);
            }
        }
    }
    return overlaid;
}

sync::CutPlan Prelude::into_plan(const Objects& objects, std::uint64_t first_frame) {
    plan_.info.first_frame = first_frame;
    plan_.last_id = first_id_of_the_cut;
    if (!objects.structures().empty()) {
        unsupported_.insert("acceleration structures that were built before the trace starts");
    }
    for (const std::string& name : unsupported_) {
        plan_.early.emplace_back(Unsupported{name});
    }
    // An object names only those that were defined before it.
    for (const ObjectId id : objects.ids()) {
        plan_.early.push_back(*objects.find_record(id));
    }
    return std::move(plan_);
}

} // namespace barrier::layer
