// The earlier frames give way to host writes of what they left. Images are created in the layouts
// that they had, so the result needs no submission of its own and keeps its frame count.
#include "replay/trim.h"

#include <algorithm>
#include <deque>

#include <fmt/core.h>

#include "format/atomic_file.h"
#include "format/chunk_file.h"
#include "format/error.h"
#include "format/formats.h"
#include "format/reflect.h"
#include "format/trace_reader.h"
#include "replay/frames.h"
#include "replay/trim_state.h"

namespace barrier {
namespace {

constexpr std::uint64_t largest_piece = 64 << 20;

/// What the passes after the first need to know.
struct TrimPlan {
    FrameReader::Rule rule{};
    FrameRange frames;
    TraceInfo info;
    StateAtCut state;
    std::set<ObjectId> kept;
    /// The kept objects from before the cut, as they are at the cut, each after those it names.
    std::vector<Record> early;
    /// The contents to carry over the cut.
    std::vector<Output> fetches;
    std::uint32_t last_id = 0;
};

void plan_fetches(TrimPlan& plan, const NeedsAfterCut& needs, const Record& record) {
    if (const auto* buffer = std::get_if<Buffer>(&record);
        buffer != nullptr && needs.bytes.contains(buffer->id)) {
        for (const ByteRange& range : needs.bytes.at(buffer->id)) {
            for (std::uint64_t done = 0; done < range.size; done += largest_piece) {
                const ByteRange piece{range.offset + done,
                                      std::min(range.size - done, largest_piece)};
                plan.fetches.push_back({.buffer = buffer->id, .ranges = {piece}});
            }
        }
    } else if (const auto* image = std::get_if<Image>(&record)) {
        for (const ImagePart& part : image_parts(*image, whole_range(*image))) {
            if (needs.parts.contains(part) &&
                plan.state.layout(*image, part) != Layout::Undefined) {
                const auto [id, aspect, mip, layer] = part;
                plan.fetches.push_back({.image = id, .layers = {aspect, mip, layer, 1}});
            }
        }
    }
}

void collect_early_objects(TrimPlan& plan, const NeedsAfterCut& needs,
                           const std::filesystem::path& input) {
    FrameReader reader(input, plan.rule);
    std::vector<ObjectId> ids;
    while (const Record* record = reader.next_up_to(plan.frames.first - 1)) {
        if (plan.kept.contains(defined_id(*record))) {
            ids.push_back(defined_id(*record));
        }
    }
    const Objects& objects = reader.trace.objects();
    for (const ObjectId id : ids) {
        const auto refuse = [&](const char* cause) {
            throw BadInput(fmt::format("{}: can't cut before frame {}: \"{}\" {}", input.string(),
                                       plan.frames.first, objects.name(id), cause));
        };
        if (plan.state.in_transfer.contains(id)) {
            refuse("is between the halves of an ownership transfer or a split barrier");
        }
        // An id that died before the cut may be defined again after it.
        const Record* record = objects.find_record(id);
        if (record == nullptr) {
            continue;
        }
        const std::size_t fetches = plan.fetches.size();
        plan_fetches(plan, needs, plan.early.emplace_back(*record));
        const auto* image = std::get_if<Image>(record);
        if (image != nullptr && image->samples > 1 && plan.fetches.size() > fetches) {
            refuse("is multisampled, and its contents come from an earlier frame");
        }
    }
}

TrimPlan plan_trim(const std::filesystem::path& input, FrameRange frames) {
    TrimPlan plan{FrameReader::rule_of(input), frames};
    FrameReader reader(input, plan.rule);
    const Objects& objects = reader.trace.objects();
    plan.info = reader.trace.info();
    NeedsAfterCut needs(objects);
    while (const Record* record = reader.next_up_to(frames.last)) {
        plan.last_id = std::max(plan.last_id, raw(defined_id(*record)));
        if (reader.frame() < frames.first) {
            plan.state.add(*record, objects);
        } else {
            needs.add(*record);
        }
    }
    if (reader.whole_frames() < frames.last) {
        throw BadInput(fmt::format("{}: there is no frame {}; the trace has {}", input.string(),
                                   frames.last, reader.whole_frames()));
    }
    plan.kept = std::move(needs.named);
    collect_early_objects(plan, needs, input);
    return plan;
}

/// The trace up to the last kept frame, with the plan's fetches at the cut.
class FetchingSource final : public RecordSource {
public:
    FetchingSource(const std::filesystem::path& input, const TrimPlan& plan)
        : plan_(plan), reader_(input, plan.rule), waiting_{plan.info} {}

    std::optional<Record> next() override {
        if (waiting_.empty()) {
            refill();
        }
        if (waiting_.empty()) {
            return std::nullopt;
        }
        Record record = std::move(waiting_.front());
        waiting_.pop_front();
        return record;
    }

    /// Final by the time that the first fetch comes out of a replay.
    std::size_t outputs_before_cut = 0;

private:
    void refill() {
        if (const Record* record =
                reader_.next_up_to(cut_ ? plan_.frames.last : plan_.frames.first - 1)) {
            const bool is_output =
                std::holds_alternative<Output>(*record) || std::holds_alternative<Present>(*record);
            outputs_before_cut += is_output && !cut_ ? 1 : 0;
            waiting_.push_back(*record);
        } else if (!std::exchange(cut_, true)) {
            HostWait wait;
            for (const auto& [queue, serial] : plan_.state.serials) {
                if (reader_.trace.objects().find(queue) != nullptr) {
                    wait.work.push_back({queue, serial});
                }
            }
            waiting_.emplace_back(std::move(wait));
            waiting_.insert(waiting_.end(), plan_.fetches.begin(), plan_.fetches.end());
        }
    }

    const TrimPlan& plan_;
    FrameReader reader_;
    std::deque<Record> waiting_;
    bool cut_ = false;
};

class TrimWriter {
public:
    TrimWriter(const TrimPlan& plan, RecordSink& sink)
        : plan_(plan), state_(plan.state), sink_(sink), last_id_(plan.last_id) {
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
    }

    /// `bytes` is null in a trace without contents.
    void write_contents(const Output& fetch, std::vector<std::uint8_t>* bytes) {
        const BlobId blob = bytes == nullptr ? BlobId::None : static_cast<BlobId>(new_id());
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

    /// Takes a record from after the cut.
    void write(Record record, const Objects& objects) {
        const auto is_dropped = [&](ObjectId id) { return !plan_.kept.contains(id); };
        ObjectId subject = defined_id(record);
        if (const auto* rename = std::get_if<Rename>(&record)) {
            subject = rename->object;
        } else if (auto* retire = std::get_if<Retire>(&record)) {
            std::erase_if(retire->objects, is_dropped);
        } else if (auto* present = std::get_if<Present>(&record)) {
            std::erase_if(present->waits,
                          [&](SemaphoreId id) { return signalled_.erase(id) != 0; });
        } else if (auto* wait = std::get_if<HostWait>(&record)) {
            std::erase_if(wait->work, [&](const QueuePoint& point) {
                const auto last = state_.serials.find(point.queue);
                return last != state_.serials.end() && point.serial <= last->second;
            });
        } else if (auto* submission = std::get_if<Submission>(&record)) {
            std::erase_if(submission->waits, [&](const SemaphoreOp& op) {
                return signalled_.erase(op.semaphore) != 0;
            });
            add_transitions(*submission, objects);
        }
        if ((subject == ObjectId::None || !is_dropped(subject)) && record != Record(Retire{})) {
            sink_.write(record);
        }
    }

private:
    std::uint32_t new_id() {
        if (last_id_ == UINT32_MAX) {
            throw BadInput("the trace has run out of object ids");
        }
        return ++last_id_;
    }

    /// An image has one initial layout. Parts that had another get it before their first use.
    void restore_layouts(Image& image) {
        const Image& original = images_[image.id] = image;
        image.initial_layout = Layout::Undefined;
        for (const ImagePart& part : image_parts(original, whole_range(original))) {
            const Layout layout = state_.layout(original, part);
            if (image.initial_layout == Layout::Undefined) {
                image.initial_layout = layout;
            } else if (layout != Layout::Undefined && layout != image.initial_layout) {
                const auto [id, aspect, mip, layer] = part;
                transitions_[id].push_back({.src_stages = Stage::AllCommands,
                                            .dst_stages = Stage::AllCommands,
                                            .dst_access = Access::MemoryRead | Access::MemoryWrite,
                                            .image = id,
                                            .range = {aspect, mip, 1, layer, 1},
                                            .old_layout = image.initial_layout,
                                            .new_layout = layout});
            }
        }
    }

    void restore_value(Semaphore& semaphore) {
        const auto found = state_.values.find(semaphore.id);
        if (found != state_.values.end() && semaphore.timeline) {
            semaphore.initial_value = std::max(semaphore.initial_value, found->second);
        } else if (found != state_.values.end()) {
            signalled_.insert(semaphore.id);
        }
    }

    void restore_host_state(const Record& record) {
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

    void add_transitions(Submission& submission, const Objects& objects) {
        if (transitions_.empty()) {
            return;
        }
        NeedsAfterCut needs(objects);
        needs.add(submission);
        Barrier barrier{.dialect = Dialect::Derived, .origin = BarrierOrigin::Engine};
        for (const ObjectId id : needs.named) {
            if (const auto node = transitions_.extract(static_cast<ImageId>(id))) {
                barrier.dependencies.insert(barrier.dependencies.end(), node.mapped().begin(),
                                            node.mapped().end());
            }
        }
        if (!barrier.dependencies.empty()) {
            const auto list = static_cast<CommandListId>(new_id());
            sink_.write(CommandList{list, "layouts from before the cut", {{barrier}}});
            submission.lists.insert(submission.lists.begin(), list);
        }
    }

    const TrimPlan& plan_;
    const StateAtCut& state_;
    RecordSink& sink_;
    std::uint32_t last_id_;
    std::map<ImageId, Image> images_;
    std::map<ImageId, std::vector<Dependency>> transitions_;
    /// Binary semaphores whose signal came before the cut; their first wait is dropped.
    std::set<SemaphoreId> signalled_;
};

/// Replays the input, writes what is fetched, and returns the outputs of the kept frames.
std::vector<ReplayedOutput> fetch_contents(const std::filesystem::path& input, const TrimPlan& plan,
                                           const ReplayOptions& options, TrimWriter& writer,
                                           TrimResult& result) {
    auto owned = std::make_unique<FetchingSource>(input, plan);
    const FetchingSource& source = *owned;
    TraceReader reader(std::move(owned), input.string());
    std::size_t index = 0;
    std::vector<ReplayedOutput> outputs =
        replay(reader, options, [&](OutputData output) {
            const std::size_t fetch = index++ - source.outputs_before_cut;
            if (index > source.outputs_before_cut && fetch < plan.fetches.size()) {
                result.restored_bytes += output.bytes.size();
                writer.write_contents(plan.fetches[fetch], &output.bytes);
            }
        }).outputs;
    outputs.erase(outputs.begin(),
                  outputs.begin() +
                      static_cast<std::ptrdiff_t>(source.outputs_before_cut + plan.fetches.size()));
    return outputs;
}

} // namespace

TrimResult trim(const std::filesystem::path& input, const std::filesystem::path& output,
                FrameRange frames, const ReplayOptions& options) {
    const TrimPlan plan = plan_trim(input, frames);
    AtomicFile file(output);
    const std::unique_ptr<RecordSink> sink =
        create_chunk_file(file.temporary(), Compression::Small);
    TrimWriter writer(plan, *sink);
    TrimResult result;
    std::vector<ReplayedOutput> expected;
    if (plan.info.contents && frames.first > 1) {
        expected = fetch_contents(input, plan, options, writer, result);
    } else {
        for (const Output& fetch : plan.fetches) {
            writer.write_contents(fetch, nullptr);
        }
    }
    FrameReader reader(input, plan.rule);
    while (const Record* record = reader.next_up_to(frames.last)) {
        if (reader.frame() >= frames.first) {
            writer.write(*record, reader.trace.objects());
        }
    }
    sink->write(End{});
    // What no use names, such as memory behind a device address, can't be carried over.
    if (!expected.empty()) {
        TraceReader trimmed(open_records(file.temporary()), output.string());
        const std::vector<ReplayedOutput> got = replay(trimmed, options, {}).outputs;
        for (std::size_t index = 0; index < expected.size(); ++index) {
            if (index >= got.size() || got[index].hash != expected[index].hash) {
                result.changed_outputs.push_back(expected[index].name);
            }
        }
    }
    file.commit();
    return result;
}

} // namespace barrier
