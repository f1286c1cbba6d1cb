#include "replay/trim/excerpt.h"

#include <algorithm>
#include <cstring>

#include "format/commands.h"
#include "format/error.h"
#include "format/reflect.h"
#include "sync/cut/needs.h"

namespace barrier::replay {
namespace {

/// Drops the waits of a timeline whose signals were taken away.
class OrphanWaits {
public:
    template <class F> void mend(Record& record, const F& semaphore_of) {
        const auto is_orphan = [&](const SemaphoreOp& op) {
            const Semaphore& semaphore = semaphore_of(op.semaphore);
            return semaphore.timeline
                       ? op.value > std::max(semaphore.initial_value, values_[op.semaphore])
                       : values_.erase(op.semaphore) == 0;
        };
        if (auto* submission = std::get_if<Submission>(&record)) {
            std::erase_if(submission->waits, is_orphan);
            for (const SemaphoreOp& op : submission->signals) {
                signal(op.semaphore, op.value);
            }
        } else if (auto* present = std::get_if<Present>(&record)) {
            std::erase_if(present->waits, [&](SemaphoreId id) { return is_orphan({id}); });
        } else if (auto* wait = std::get_if<HostWait>(&record)) {
            std::erase_if(wait->semaphores, is_orphan);
        } else if (const auto* host = std::get_if<HostSignal>(&record)) {
            signal(host->semaphore, host->value);
        } else if (const auto* acquire = std::get_if<Acquire>(&record)) {
            signal(acquire->semaphore, 0);
        }
    }

private:
    void signal(SemaphoreId semaphore, std::uint64_t value) {
        values_[semaphore] = std::max(values_[semaphore], value);
    }

    std::map<SemaphoreId, std::uint64_t> values_;
};

bool has_address(const Record& record) {
    const auto* buffer = std::get_if<Buffer>(&record);
    return buffer != nullptr ? buffer->address != 0 : std::holds_alternative<Structure>(record);
}

/// The blob with zeros for all but its device addresses, if it has any.
std::optional<Blob> addresses_in(const Blob& blob, const Objects& objects) {
    std::optional<Blob> kept;
    std::uint64_t value = 0;
    for (std::size_t at = 0; !objects.addressed().empty() && at + sizeof value <= blob.bytes.size();
         at += sizeof(std::uint32_t)) {
        std::memcpy(&value, &blob.bytes[at], sizeof value);
        if (objects.buffer_at(value) != nullptr) {
            if (!kept) {
                kept = Blob{blob.id, std::vector<std::uint8_t>(blob.bytes.size())};
            }
            std::memcpy(&kept->bytes[at], &value, sizeof value);
        }
    }
    return kept;
}

/// A submission's commands without those whose pass, query or label no longer begins.
CommandList whole_commands(const ExcerptStep& step, std::uint64_t serial, ExcerptTrace& trace) {
    CommandList list;
    std::uint32_t pass = 0;
    std::size_t labels = 0;
    std::set<std::pair<QueryPoolId, std::uint32_t>> queries;
    for (const ExcerptCommand& each : step.commands) {
        const Operation& op = each.command.op;
        pass = std::holds_alternative<BeginPass>(op) ? each.pass : pass;
        const auto* end = std::get_if<EndQuery>(&op);
        if ((each.pass != 0 && each.pass != pass) ||
            (end != nullptr && queries.erase({end->pool, end->query}) == 0) ||
            (std::holds_alternative<EndLabel>(op) && labels == 0)) {
            continue;
        }
        labels += std::holds_alternative<BeginLabel>(op) ? 1 : 0;
        labels -= std::holds_alternative<EndLabel>(op) ? 1 : 0;
        if (const auto* begin = std::get_if<BeginQuery>(&op)) {
            queries.emplace(begin->pool, begin->query);
        }
        if (each.is_party) {
            trace.parties.push_back({serial, static_cast<std::uint32_t>(list.commands.size())});
        }
        list.commands.push_back(each.command);
    }
    list.commands.resize(list.commands.size() + labels, {EndLabel{}});
    trace.commands += list.commands.size();
    return list;
}

/// The layout in which each image is expected before any transition has set one.
class FirstLayouts {
public:
    explicit FirstLayouts(const Objects& objects) : objects_(objects), finder_(objects) {}

    void add(const Record& record) {
        twins.take(record);
        if (const auto* submission = std::get_if<Submission>(&record)) {
            for_each_command(objects_, *submission, [&](const Command& each) { add(each); });
        } else if (const auto* present = std::get_if<Present>(&record)) {
            expect(present->image, {Aspect::Color, 0, 1, 0, 1}, Layout::Present);
        }
    }

    ImageTwins twins;
    /// By the first twin.
    std::map<ImageId, Layout> layouts;

private:
    void add(const Command& command) {
        for (const sync::Use& use : finder_.uses(command)) {
            if (use.grade != sync::Grade::Possible) {
                expect(use.image, use.range, use.layout);
            }
        }
        if (const Barrier* barrier = barrier_in(command)) {
            for (const Dependency& each : barrier->dependencies) {
                if (is_transition(each)) {
                    expect(each.image, each.range, each.old_layout);
                }
            }
        }
    }

    void expect(ImageId image, const ImageRange& range, Layout layout) {
        if (image == ImageId::None || layouts.contains(twins.first_of(image))) {
            return;
        }
        for (const sync::ImagePart& part : sync::image_parts(objects_.get(image), range)) {
            if (met_.insert(sync::shared_part(twins, part)).second && layout != Layout::Undefined) {
                layouts.try_emplace(twins.first_of(image), layout);
            }
        }
    }

    const Objects& objects_;
    sync::UseFinder finder_;
    std::set<sync::ImagePart> met_;
};

} // namespace

bool Excerpt::take_definition(const Record& record) {
    const ObjectId id = defined_id(record);
    if (id == ObjectId::None) {
        return false;
    }
    last_id_ = raw(id) <= INT32_MAX ? std::max(last_id_, raw(id)) : last_id_;
    if (!std::holds_alternative<Blob>(record) && !std::holds_alternative<CommandList>(record)) {
        definitions_.insert_or_assign(id, Definition{defined_++, record});
    }
    if (has_address(record)) {
        addressed.push_back(id);
    }
    return true;
}

void Excerpt::skip(const Record& record, const Objects& objects) {
    if (const auto* retire = std::get_if<Retire>(&record)) {
        for (const ObjectId id : retire->objects) {
            definitions_.erase(id);
        }
    } else if (const auto* rename = std::get_if<Rename>(&record);
               rename != nullptr && definitions_.contains(rename->object)) {
        definitions_.at(rename->object).record = *objects.find_record(rename->object);
    } else {
        take_definition(record);
    }
}

void Excerpt::add(const Record& record, const Objects& objects) {
    // An object has its last name from the start, unless the hazard knows it by the one before.
    if (const auto* rename = std::get_if<Rename>(&record)) {
        const auto found = definitions_.find(rename->object);
        const auto is_subject = [&](const auto& object) {
            if constexpr (requires { object.name; }) {
                return object.name == hazard_.resource;
            }
            return false;
        };
        if (found != definitions_.end() && !std::visit(is_subject, found->second.record)) {
            skip(record, objects);
        }
        return;
    }
    if (take_definition(record)) {
        return;
    }
    ExcerptStep& step = steps.emplace_back(ExcerptStep{record});
    if (auto* write = std::get_if<HostWrite>(&step.record)) {
        const Blob* blob = objects.find(write->data);
        if (const auto kept = blob != nullptr ? addresses_in(*blob, objects) : std::nullopt) {
            definitions_.insert_or_assign(object_id(blob->id), Definition{defined_++, *kept});
        } else {
            write->data = BlobId::None;
        }
    } else if (auto* texels = std::get_if<HostImageWrite>(&step.record)) {
        texels->data = BlobId::None;
    } else if (auto* output = std::get_if<Output>(&step.record)) {
        output->hash = 0;
    } else if (auto* present = std::get_if<Present>(&step.record)) {
        present->hash = 0;
    } else if (auto* submission = std::get_if<Submission>(&step.record)) {
        std::uint32_t passes = 0;
        bool in_pass = false;
        for_each_command(objects, *submission, [&](const Command& command) {
            const sync::Place place{submission->serial,
                                    static_cast<std::uint32_t>(step.commands.size())};
            if (std::holds_alternative<BeginPass>(command.op)) {
                in_pass = true;
                ++passes;
            }
            step.commands.push_back(
                {command, in_pass ? passes : 0,
                 place == hazard_.earlier.place || place == hazard_.later.place});
            in_pass = in_pass && !std::holds_alternative<EndPass>(command.op);
            // The query may be taken away, and a wait for its result would then never end.
            if (auto* copy = std::get_if<CopyQueryResults>(&step.commands.back().command.op)) {
                copy->flags &= ~QueryResult::Wait;
            }
        });
        submission->lists.clear();
    }
}

std::vector<Record> Excerpt::definitions_for(const std::vector<Record>& timeline) const {
    std::map<std::uint64_t, const Record*> needed;
    const Record by_address = Retire{addressed};
    std::vector<const Record*> unvisited = {&by_address};
    for (const Record& record : timeline) {
        if (!std::holds_alternative<Retire>(record)) {
            unvisited.push_back(&record);
        }
    }
    while (!unvisited.empty()) {
        const std::vector<ObjectId> named = references(*unvisited.back());
        unvisited.pop_back();
        for (const ObjectId id : named) {
            const auto found = definitions_.find(id);
            if (found != definitions_.end() &&
                needed.emplace(found->second.order, &found->second.record).second) {
                unvisited.push_back(&found->second.record);
            }
        }
    }
    std::vector<Record> records;
    records.reserve(needed.size());
    for (const auto& [order, record] : needed) {
        records.push_back(*record);
    }
    return records;
}

/// Where the hazard is about a resource's state, that resource must get there by the steps.
void Excerpt::restore_first_states(std::vector<Record>& records, std::size_t timeline_start) const {
    TraceReader reader(records);
    sync::NeedsAfterCut needs(reader.objects());
    FirstLayouts first(reader.objects());
    std::set<ObjectId> subjects;
    const bool is_about_state = hazard_.kind == sync::HazardKind::LayoutMismatch ||
                                hazard_.kind == sync::HazardKind::UndefinedContents;
    while (const Record* record = reader.next()) {
        needs.add(*record);
        first.add(*record);
        if (const ObjectId id = defined_id(*record);
            is_about_state && reader.objects().name(id) == hazard_.resource) {
            subjects.insert(object_id(first.twins.first_of(static_cast<ImageId>(id))));
        }
    }
    std::vector<Record> writes;
    for (Record& record : std::span(records).first(timeline_start)) {
        auto* image = std::get_if<Image>(&record);
        const auto* buffer = std::get_if<Buffer>(&record);
        const ImageId first_twin = first.twins.first_of(static_cast<ImageId>(defined_id(record)));
        if (subjects.contains(object_id(first_twin))) {
            continue;
        }
        if (image != nullptr && first.layouts.contains(first_twin)) {
            image->initial_layout = first.layouts.at(first_twin);
        } else if (buffer != nullptr && !buffer->host_visible) {
            if (std::vector<ByteRange> ranges = needs.bytes_of(buffer->id); !ranges.empty()) {
                writes.emplace_back(HostWrite{buffer->id, std::move(ranges)});
            }
        }
    }
    records.insert(records.begin() + static_cast<std::ptrdiff_t>(timeline_start), writes.begin(),
                   writes.end());
}

ExcerptTrace Excerpt::trace() const {
    ExcerptTrace trace;
    std::vector<Record> timeline;
    OrphanWaits waits;
    std::uint32_t last_id = last_id_;
    for (const ExcerptStep& step : steps) {
        Record record = step.record;
        if (!step.is_stuck) {
            waits.mend(record, [&](SemaphoreId id) -> const Semaphore& {
                const auto* semaphore =
                    std::get_if<Semaphore>(&definitions_.at(object_id(id)).record);
                return semaphore != nullptr ? *semaphore : throw BadInput("an id is used twice");
            });
        }
        if (auto* submission = std::get_if<Submission>(&record); !step.commands.empty()) {
            CommandList list = whole_commands(step, submission->serial, trace);
            submission->lists = {list.id = static_cast<CommandListId>(++last_id)};
            timeline.emplace_back(std::move(list));
        }
        timeline.push_back(std::move(record));
    }
    trace.records = definitions_for(timeline);
    std::set<ObjectId> defined;
    std::transform(trace.records.begin(), trace.records.end(),
                   std::inserter(defined, defined.end()), defined_id);
    trace.records.insert(trace.records.begin(), info_);
    const std::size_t timeline_start = trace.records.size();
    for (Record& record : timeline) {
        if (auto* retire = std::get_if<Retire>(&record)) {
            std::erase_if(retire->objects, [&](ObjectId id) { return !defined.contains(id); });
        }
        trace.records.push_back(std::move(record));
    }
    trace.records.emplace_back(End{});
    restore_first_states(trace.records, timeline_start);
    return trace;
}

} // namespace barrier::replay
