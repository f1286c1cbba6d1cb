#include "format/io/trace_reader.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>

#include <fmt/core.h>

#include "format/error.h"
#include "format/file/chunk_file.h"
#include "format/footprint.h"
#include "format/io/execution_order.h"
#include "format/io/read_ahead.h"
#include "format/io/valid_shaders.h"
#include "format/reflect.h"
#include "format/text/text_form.h"
#include "format/validate/known_values.h"
#include "format/validate/validate.h"
#include "platform/paths.h"

namespace barrier {

/// Counts what a reader holds, so that a small file can't unpack to fill the machine's memory.
class LiveBytes {
public:
    void add(ObjectId id, std::uint64_t bytes) {
        total_ += std::max(bytes, least);
        if (bytes > least) {
            large_.emplace(id, bytes);
        }
    }

    void remove(ObjectId id) {
        const auto large = large_.extract(id);
        total_ -= large ? large.mapped() : least;
    }

    void require_room(std::uint64_t more) const {
        if (total_ + more > std::uint64_t{4} << 30U) {
            throw BadInput("the objects that are alive at once, and the records that wait, are "
                           "past the limit of 4 GiB");
        }
    }

private:
    static constexpr std::uint64_t least = 1024;
    std::uint64_t total_ = 0;
    std::unordered_map<ObjectId, std::uint64_t> large_;
};

namespace {

void validate_once(const Record& record, const Objects& objects) {
    const auto* shader = std::get_if<Shader>(&record);
    if (shader == nullptr || !is_known_valid(*shader)) {
        validate(record, objects);
        if (shader != nullptr) {
            note_valid(*shader);
        }
    }
}

/// The first command of a list that fails `test` by itself.
template <class F> std::optional<std::size_t> failing_command(const Record& record, F test) {
    const auto* list = std::get_if<CommandList>(&record);
    std::optional<std::size_t> index;
    try {
        if (list != nullptr) {
            test(CommandList{list->id});
            for (index = 0; *index < list->commands.size(); ++*index) {
                test(CommandList{list->id, {}, {list->commands[*index]}});
            }
        }
    } catch (const BadInput&) {
        return index;
    }
    return std::nullopt;
}

template <class F> auto naming_errors(const std::string& name, F&& work) {
    try {
        return work();
    } catch (const BadInput& error) {
        throw BadInput(name + ": " + error.what());
    }
}

} // namespace

std::unique_ptr<RecordSource> open_records(const std::filesystem::path& path) {
    std::error_code error;
    if (!std::filesystem::is_regular_file(path, error)) {
        throw BadInput(error ? error.message() : "not a trace: it is not a regular file");
    }
    std::ifstream file(path, std::ios::binary);
    if (!file) {
        throw BadInput(std::strerror(errno));
    }
    std::string start(4096, '\0');
    start.resize(file.read(start.data(), static_cast<std::streamsize>(start.size())).gcount());
    if (start.empty()) {
        throw BadInput("not a trace: the file is empty");
    }
    if (starts_like_chunk_file(start)) {
        return read_ahead(open_chunk_file(path));
    }
    if (starts_like_text_form(start)) {
        return open_text_form(path);
    }
    throw BadInput("not a trace");
}

struct TraceReader::State {
    const Record* next() {
        if (const auto* retire = std::get_if<Retire>(&current)) {
            objects.erase(retire->objects);
            for (const ObjectId id : retire->objects) {
                order.forget(id);
                live.remove(id);
            }
            current = End{};
        }
        while (true) {
            if (std::optional<Record> released = order.release()) {
                may_retire = true;
                return &(current = std::move(*released));
            }
            if (std::exchange(may_retire, false) && retire_unheld()) {
                return &current;
            }
            std::optional<Record> record = at_end ? std::nullopt : source->next();
            if (!record) {
                at_end = true;
                return nullptr;
            }
            check(*record);
            if (const Record* result = take(std::move(*record))) {
                return result;
            }
        }
    }

    void check(const Record& record) {
        ++records;
        try {
            if (complete || std::holds_alternative<TraceInfo>(record) != (records == 1)) {
                throw BadInput("a trace starts with one TraceInfo, and nothing follows its End");
            }
            live.require_room(order.held_bytes());
            require_known_values(record, objects);
            if (const auto* submission = std::get_if<Submission>(&record)) {
                std::uint64_t& last = last_serials[submission->queue];
                if (submission->serial <= std::exchange(last, submission->serial)) {
                    throw BadInput("serials must be above 0 and rise on each queue");
                }
            }
        } catch (const BadInput& error) {
            const auto command = failing_command(
                record, [&](const Record& part) { require_known_values(part, objects); });
            throw BadInput(fmt::format(
                "{}record {} ({}){}: {}", line_prefix(*source, command), records, type_name(record),
                command ? fmt::format(", command {}", *command + 1) : "", error.what()));
        }
        try {
            validate_once(record, objects);
        } catch (const BadInput& error) {
            const auto command =
                failing_command(record, [&](const Record& part) { validate(part, objects); });
            throw BadInput(line_prefix(*source, command) + error.what());
        }
    }

    /// Null if the record is not for the consumer, or not yet.
    const Record* take(Record record) {
        if (const ObjectId id = defined_id(record); id != ObjectId::None) {
            Footprint kept = footprint(record);
            live.add(id, kept.bytes);
            return &objects.add(std::move(record), std::move(kept.named));
        }
        if (const auto* retire = std::get_if<Retire>(&record)) {
            retiring.insert(retiring.end(), retire->objects.begin(), retire->objects.end());
            may_retire = true;
            return nullptr;
        }
        if (std::holds_alternative<End>(record)) {
            complete = true;
            return nullptr;
        }
        if (const auto* rename = std::get_if<Rename>(&record)) {
            if (rename->object == ObjectId::None) {
                return nullptr;
            }
            objects.rename(*rename);
        }
        return order.admit(record) ? &(current = std::move(record)) : nullptr;
    }

    /// An object that a held record names is retired only once that record has run.
    bool retire_unheld() {
        std::erase(retiring, ObjectId::None);
        const auto free = std::stable_partition(retiring.begin(), retiring.end(),
                                                [&](ObjectId id) { return order.holds(id); });
        std::vector<ObjectId> dead =
            objects.retire(std::span(retiring).last(retiring.end() - free));
        retiring.erase(free, retiring.end());
        if (dead.empty()) {
            return false;
        }
        current = Retire{std::move(dead)};
        return true;
    }

    std::unique_ptr<RecordSource> source;
    std::string name;
    TraceInfo info;
    Objects objects;
    ExecutionOrder order{objects};
    LiveBytes live;
    Record current;
    std::vector<ObjectId> retiring;
    std::unordered_map<QueueId, std::uint64_t> last_serials;
    std::uint64_t records = 0;
    bool may_retire = false;
    bool complete = false;
    bool at_end = false;
};

TraceReader::TraceReader(const std::filesystem::path& path)
    : TraceReader(naming_errors(platform::to_utf8(path), [&] { return open_records(path); }),
                  platform::to_utf8(path)) {}

TraceReader::TraceReader(std::vector<Record> records)
    : TraceReader(std::make_unique<MemorySource>(std::move(records)), "trace") {}

TraceReader::TraceReader(std::unique_ptr<RecordSource> source, std::string name)
    : state_(std::make_unique<State>()) {
    state_->source = std::move(source);
    state_->name = std::move(name);
    state_->info = naming_errors(state_->name, [&] {
        std::optional<Record> first = state_->source->next();
        if (!first) {
            throw BadInput("the trace is cut off before its first record");
        }
        state_->check(*first);
        return std::get<TraceInfo>(std::move(*first));
    });
}

TraceReader::TraceReader(TraceReader&& other) noexcept = default;
TraceReader::~TraceReader() = default;

const Record* TraceReader::next() {
    return naming_errors(state_->name, [&] { return state_->next(); });
}

const std::string& TraceReader::name() const { return state_->name; }
const TraceInfo& TraceReader::info() const { return state_->info; }
const Objects& TraceReader::objects() const { return state_->objects; }
bool TraceReader::complete() const { return state_->complete; }

std::span<const HostWrite> TraceReader::late_writes() const {
    return state_->order.overtaking_writes();
}

std::vector<Record> TraceReader::stuck() const { return state_->order.held(); }

} // namespace barrier
