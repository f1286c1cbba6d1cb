#include "sync/cut/writer.h"

#include <algorithm>
#include <utility>

#include "format/error.h"
#include "format/formats.h"
#include "format/reflect.h"
#include "sync/cut/needs.h"

namespace barrier::sync {
namespace {

void collect_named(const Record& record, const Objects& objects, std::set<ObjectId>& named) {
    for (const ObjectId id : references(record)) {
        if (named.insert(id).second) {
            collect_named(*objects.find_record(id), objects, named);
        }
    }
}

} // namespace

std::uint32_t new_id(std::uint32_t& last_id) {
    if (last_id == INT32_MAX) {
        throw BadInput("the trace has run out of object ids");
    }
    return ++last_id;
}

CutWriter::CutWriter(const CutPlan& plan, RecordSink& sink)
    : plan_(plan), state_(plan.state), sink_(sink), last_id_(plan.last_id), queries_(plan.queries),
      first_halves_(plan.state.first_halves) {
    sink_.write(plan.info);
    for (Record record : plan.early) {
        if (auto* image = std::get_if<Image>(&record)) {
            restore_layouts(*image);
        } else if (auto* semaphore = std::get_if<Semaphore>(&record)) {
            restore_value(*semaphore);
        }
        sink_.write(record);
        restore_host_state(record);
    }
    if (!plan.rebuilds.commands.empty()) {
        rebuilds_ = write_list("structures from before the cut", plan.rebuilds.commands);
    }
}

void CutWriter::write_contents(const Output& fetch, std::vector<std::uint8_t>* bytes) {
    const BlobId blob = bytes == nullptr ? BlobId::None : static_cast<BlobId>(new_id(last_id_));
    if (bytes != nullptr) {
        sink_.write(Blob{blob, std::move(*bytes)});
    }
    if (fetch.buffer != BufferId::None) {
        sink_.write(HostWrite{fetch.buffer, fetch.ranges, blob});
    } else {
        const Extent3 extent =
            mip_extent(images_.at(fetch.image), fetch.layers.mip, fetch.layers.aspects);
        sink_.write(HostImageWrite{fetch.image, fetch.layers, {}, extent, blob});
    }
    if (bytes != nullptr) {
        sink_.write(Retire{{object_id(blob)}});
    }
}

void CutWriter::write(Record record, const Objects& objects) {
    const auto is_dropped = [&](ObjectId id) { return plan_.kept && !plan_.kept->contains(id); };
    ObjectId subject = defined_id(record);
    if (const auto* rename = std::get_if<Rename>(&record)) {
        subject = rename->object;
    } else if (const ObjectId target = host_write_target(record); target != ObjectId::None) {
        subject = target;
    } else if (auto* retire = std::get_if<Retire>(&record)) {
        std::erase_if(retire->objects, is_dropped);
    } else if (auto* image = std::get_if<Image>(&record)) {
        // It must stay identical to its twins from before the cut.
        if (const auto first = first_layouts_.find(state_.twins.first_of(image->id));
            first != first_layouts_.end()) {
            image->initial_layout = first->second;
        }
    } else if (auto* present = std::get_if<Present>(&record)) {
        std::erase_if(present->waits, [&](SemaphoreId id) { return signalled_.erase(id) != 0; });
    } else if (const auto* reset = std::get_if<HostResetQueries>(&record)) {
        follow_queries(ResetQueries{reset->pool, reset->first, reset->count}, false, queries_);
    } else if (auto* wait = std::get_if<HostWait>(&record)) {
        std::erase_if(wait->work, [&](const QueuePoint& point) {
            const auto last = state_.serials.find(point.queue);
            return last != state_.serials.end() && point.serial <= last->second && !point.idle;
        });
    } else if (auto* submission = std::get_if<Submission>(&record)) {
        std::erase_if(submission->waits,
                      [&](const SemaphoreOp& op) { return signalled_.erase(op.semaphore) != 0; });
        const std::vector<CommandListId> openings = openings_for(*submission, objects);
        mend_second_halves(*submission, objects);
        submission->lists.insert(submission->lists.begin(), openings.begin(), openings.end());
    }
    if ((subject == ObjectId::None || !is_dropped(subject)) && record != Record(Retire{})) {
        sink_.write(record);
    }
}

CommandListId CutWriter::write_list(std::string name, std::vector<Command> commands) {
    const auto id = static_cast<CommandListId>(new_id(last_id_));
    sink_.write(CommandList{id, std::move(name), std::move(commands)});
    return id;
}

/// An image has one initial layout. Parts that had another get it before their first use.
void CutWriter::restore_layouts(Image& image) {
    const Image& original = images_[image.id] = image;
    const ImageId first_twin = state_.twins.first_of(image.id);
    transitions_.erase(first_twin);
    image.initial_layout = Layout::Undefined;
    for (const ImagePart& part : image_parts(original, whole_range(original))) {
        const Layout layout = state_.layout(original, part);
        if (image.initial_layout == Layout::Undefined) {
            image.initial_layout = layout;
        } else if (layout != Layout::Undefined && layout != image.initial_layout) {
            const auto [id, aspect, mip, layer] = part;
            transitions_[first_twin].push_back(
                {.src_stages = Stage::AllCommands,
                 .dst_stages = Stage::AllCommands,
                 .dst_access = Access::MemoryRead | Access::MemoryWrite,
                 .image = id,
                 .range = {aspect, mip, 1, layer, 1},
                 .old_layout = image.initial_layout,
                 .new_layout = layout});
        }
    }
    first_layouts_[first_twin] = image.initial_layout;
}

void CutWriter::restore_value(Semaphore& semaphore) {
    const auto found = state_.values.find(semaphore.id);
    if (found != state_.values.end() && semaphore.timeline) {
        semaphore.initial_value = std::max(semaphore.initial_value, found->second);
    } else if (found != state_.values.end()) {
        signalled_.insert(semaphore.id);
    }
}

void CutWriter::restore_host_state(const Record& record) {
    const auto* image = std::get_if<Image>(&record);
    const auto* event = std::get_if<Event>(&record);
    if (image != nullptr && state_.acquired.contains(image->id)) {
        sink_.write(Acquire{image->id});
        sink_.write(HostWait{.acquired = {image->id}});
    } else if (event != nullptr && state_.set_events.contains(event->id)) {
        sink_.write(HostSetEvent{event->id, true});
    } else if (const auto* pool = std::get_if<QueryPool>(&record)) {
        sink_.write(HostResetQueries{pool->id, 0, pool->count});
    }
}

/// They stand in for the earlier queries whose results the submission copies.
std::vector<Command> CutWriter::empty_queries_for(const Submission& submission,
                                                  const Objects& objects) {
    std::vector<Command> commands;
    for_each_command(objects, submission, [&](const Command& command) {
        follow_queries(command.op, false, queries_);
        const auto* copy = std::get_if<CopyQueryResults>(&command.op);
        if (copy == nullptr) {
            return;
        }
        const Span copied{copy->first, std::uint64_t{copy->first} + copy->count};
        queries_[copy->pool].for_each(copied, [&](Span earlier) {
            for (auto query = static_cast<std::uint32_t>(earlier.begin); query < earlier.end;
                 ++query) {
                if (objects.get(copy->pool).type == QueryType::Timestamp) {
                    commands.push_back({WriteTimestamp{copy->pool, query, Stage::AllCommands}});
                } else {
                    commands.push_back({BeginQuery{copy->pool, query}});
                    commands.push_back({EndQuery{copy->pool, query}});
                }
            }
        });
        queries_[copy->pool].erase(copied);
    });
    return commands;
}

/// The lists that restore what this submission is the first to need.
std::vector<CommandListId> CutWriter::openings_for(const Submission& submission,
                                                   const Objects& objects) {
    std::vector<CommandListId> lists;
    std::erase_if(queries_, [](const auto& each) { return each.second.empty(); });
    if (auto queries =
            queries_.empty() ? std::vector<Command>() : empty_queries_for(submission, objects);
        !queries.empty()) {
        lists.push_back(write_list("queries from before the cut", std::move(queries)));
    }
    std::set<ObjectId> named;
    if (rebuilds_ != CommandListId::None) {
        // Instances may lead to structures that no command names.
        NeedsAfterCut needs(objects);
        needs.add(submission);
        named = std::move(needs.named);
    } else if (!transitions_.empty()) {
        collect_named(submission, objects, named);
    }
    Barrier barrier{.dialect = Dialect::Derived, .origin = BarrierOrigin::Engine};
    for (const ObjectId id : named) {
        const auto image = static_cast<ImageId>(id);
        if (const auto waiting = transitions_.extract(state_.twins.first_of(image))) {
            for (const Dependency& transition : waiting.mapped()) {
                barrier.dependencies.emplace_back(transition).image = image;
            }
        } else if (rebuilds_ != CommandListId::None &&
                   plan_.rebuilds.structures.contains(static_cast<StructureId>(id))) {
            lists.push_back(std::exchange(rebuilds_, CommandListId::None));
        }
    }
    if (!barrier.dependencies.empty()) {
        lists.push_back(write_list("layouts from before the cut", {{barrier}}));
    }
    return lists;
}

/// Where the cut takes away the first half of an ownership transfer or a split barrier, the
/// resource starts out transferred, and the second half becomes an ordinary dependency.
void CutWriter::mend_second_halves(Submission& submission, const Objects& objects) {
    const std::uint32_t family = objects.get(submission.queue).family;
    for (auto id = submission.lists.begin(); id != submission.lists.end() && !first_halves_.empty();
         ++id) {
        CommandList list = objects.get(*id);
        const std::size_t open = first_halves_.size();
        for (Command& command : list.commands) {
            auto* barrier = std::get_if<Barrier>(&command.op);
            for (Dependency& each :
                 barrier != nullptr ? std::span(barrier->dependencies) : std::span<Dependency>()) {
                if (close_first_half(first_halves_, each, family)) {
                    each = {.src_stages = Stage::AllCommands,
                            .dst_stages = each.dst_stages,
                            .dst_access = each.dst_access,
                            .buffer = each.buffer,
                            .bytes = each.bytes,
                            .image = each.image,
                            .range = each.range,
                            .old_layout = each.new_layout,
                            .new_layout = each.new_layout};
                }
            }
        }
        if (first_halves_.size() != open) {
            *id = write_list(list.name, std::move(list.commands));
        }
    }
}

} // namespace barrier::sync
