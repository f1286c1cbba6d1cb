#include "replay/diff/steps.h"

#include <algorithm>
#include <deque>

#include "format/commands.h"
#include "format/formats.h"
#include "format/io/trace_reader.h"
#include "platform/paths.h"
#include "sync/uses/uses.h"

namespace barrier::replay {
namespace {

/// Each probe is a wait and a readback, so these bound the time that a search takes.
constexpr std::size_t most_probes = 20'000;
constexpr std::uint64_t most_probed_bytes = std::uint64_t{8} << 30;

/// A look at one thing that a step wrote.
struct Probe {
    sync::Party step;
    std::string resource;
    std::uint64_t size = 0;
    std::uint64_t hash = 0;
};

/// A trace whose submissions are cut after each step, and whose outputs are the probes.
class ProbingSource final : public RecordSource {
public:
    ProbingSource(const std::filesystem::path& trace, std::size_t last_output)
        : reader_(trace), objects_(reader_.objects()), finder_(objects_),
          outputs_left_(last_output + 1), waiting_{reader_.info()} {}

    std::optional<Record> next() override {
        while (waiting_.empty()) {
            const Record* record = outputs_left_ == 0 || at_limit() ? nullptr : reader_.next();
            if (record == nullptr) {
                return std::nullopt;
            }
            take(*record);
        }
        Record record = std::move(waiting_.front());
        waiting_.pop_front();
        return record;
    }

    [[nodiscard]] bool at_limit() const {
        return probes.size() >= most_probes || probed_bytes_ >= most_probed_bytes;
    }

    std::vector<Probe> probes;

private:
    void take(const Record& record) {
        if (const auto* submission = std::get_if<Submission>(&record)) {
            cut_up(*submission);
        } else if (const auto* wait = std::get_if<HostWait>(&record)) {
            // The serials have changed, and all work is waited for anyway.
            waiting_.emplace_back(HostWait{{}, wait->semaphores, wait->acquired});
        } else if (std::holds_alternative<Output>(record)) {
            --outputs_left_;
        } else {
            outputs_left_ -= std::holds_alternative<Present>(record) ? 1 : 0;
            finder_.take(record);
            waiting_.push_back(record);
        }
    }

    void cut_up(const Submission& submission) {
        Submission piece{.queue = submission.queue, .waits = submission.waits};
        std::vector<std::string>& labels = labels_[submission.queue];
        sync::Place place{submission.serial};
        sync::Party step;
        int open = 0;
        for_each_command(objects_, submission, [&](const Command& command) {
            const Operation& op = command.op;
            if (const auto* label = std::get_if<BeginLabel>(&op)) {
                labels.push_back(label->name);
            } else if (!std::holds_alternative<EndLabel>(op)) {
                commands_.push_back(command);
            } else if (!labels.empty()) {
                labels.pop_back();
            }
            const std::span<const sync::Use> uses = finder_.uses(command);
            if (step.what.empty() && (!uses.empty() || std::holds_alternative<BeginPass>(op))) {
                step = party_of(command, labels, place);
            }
            std::for_each(uses.begin(), uses.end(), [&](const sync::Use& use) { note(use); });
            ++place.command;
            // Neither a pass nor a query can span submissions.
            open += std::holds_alternative<BeginPass>(op) || std::holds_alternative<BeginQuery>(op);
            open -= std::holds_alternative<EndPass>(op) || std::holds_alternative<EndQuery>(op);
            if (open == 0) {
                if (!written_.empty() && !at_limit()) {
                    submit(std::exchange(piece, {.queue = submission.queue}));
                    probe(step);
                }
                written_.clear();
                step = {};
            }
        });
        piece.signals = submission.signals;
        submit(std::move(piece));
    }

    [[nodiscard]] sync::Party party_of(const Command& command,
                                       const std::vector<std::string>& labels,
                                       sync::Place place) const {
        sync::Party party{.what =
                              std::holds_alternative<BeginPass>(command.op) ? "pass" : "transfer",
                          .label = labels.empty() ? "" : labels.back(),
                          .place = place};
        if (const auto* bindings = bindings_of(command.op)) {
            party.what = "dispatch";
            party.pipeline = objects_.name(bindings->pipeline);
        }
        if (const CallSite* site = objects_.find(command.site)) {
            party.stack = site->frames;
        }
        return party;
    }

    void note(const sync::Use& use) {
        const auto note_output = [&](const Output& output) {
            std::erase(written_, output);
            if (!use.discards) {
                written_.push_back(output);
            }
        };
        if (use.writes && use.buffer != BufferId::None && use.bytes.size != 0) {
            note_output({.buffer = use.buffer, .ranges = {use.bytes}});
        } else if (use.writes && use.image != ImageId::None && use.range.layers != 0 &&
                   objects_.get(use.image).samples == 1) {
            const ImageRange& range = use.range;
            for_each_flag(range.aspects & aspects_of(objects_.get(use.image).format),
                          [&](Aspect aspect) {
                              for (std::uint32_t mip = 0; mip < range.mips; ++mip) {
                                  note_output({.image = use.image,
                                               .layers = {aspect, range.first_mip + mip,
                                                          range.first_layer, range.layers}});
                              }
                          });
        }
    }

    void submit(Submission piece) {
        const auto list = static_cast<CommandListId>(--last_id_);
        const QueuePoint done{piece.queue, ++serial_};
        piece.serial = done.serial;
        piece.lists = {list};
        waiting_.emplace_back(CommandList{.id = list, .commands = std::exchange(commands_, {})});
        waiting_.emplace_back(std::move(piece));
        waiting_.emplace_back(HostWait{{done}});
        waiting_.emplace_back(Retire{{object_id(list)}});
    }

    void probe(const sync::Party& step) {
        for (Output& output : written_) {
            Probe& added = probes.emplace_back(Probe{step});
            if (const Image* image = objects_.find(output.image)) {
                const auto [aspect, mip, first_layer, layers] = output.layers;
                added.resource = objects_.name(output.image);
                added.size =
                    packed_size(image->format, aspect, mip_extent(*image, mip, aspect), layers);
            } else {
                added.resource = objects_.name(output.buffer);
                added.size = output.ranges[0].size;
            }
            probed_bytes_ += added.size;
            output.name = "probe";
            waiting_.emplace_back(std::move(output));
        }
    }

    TraceReader reader_;
    const Objects& objects_;
    sync::UseFinder finder_;
    std::size_t outputs_left_;
    std::deque<Record> waiting_;
    std::map<QueueId, std::vector<std::string>> labels_;
    std::vector<Command> commands_;
    std::vector<Output> written_;
    /// Traces count their ids upwards.
    std::uint32_t last_id_ = UINT32_MAX;
    std::uint64_t serial_ = 0;
    std::uint64_t probed_bytes_ = 0;
};

struct Probed {
    std::vector<Probe> probes;
    bool at_limit;
};

Probed run_probes(const TraceToReplay& trace, std::size_t last_output) {
    auto owned = std::make_unique<ProbingSource>(trace.path, last_output);
    ProbingSource& source = *owned;
    TraceReader reader(std::move(owned), platform::to_utf8(trace.path));
    std::size_t next = 0;
    for (const ReplayedOutput& output : replay(reader, trace.options, {}).outputs) {
        if (output.name.starts_with("probe")) {
            source.probes.at(next++).hash = output.hash;
        }
    }
    return {std::move(source.probes), source.at_limit()};
}

} // namespace

FirstDifference find_first_difference(const TraceToReplay& a, const TraceToReplay& b,
                                      std::size_t last_output) {
    using enum FirstDifference::Kind;
    const Probed first = run_probes(a, last_output);
    const Probed second = run_probes(b, last_output);
    const std::size_t shared = std::min(first.probes.size(), second.probes.size());
    for (std::size_t index = 0; index < shared; ++index) {
        const Probe& x = first.probes[index];
        const Probe& y = second.probes[index];
        if (x.step.what != y.step.what || x.size != y.size) {
            return {OtherCommands, x.step};
        }
        if (x.hash != y.hash) {
            return {Found, x.step, x.resource};
        }
    }
    if (first.probes.size() != second.probes.size()) {
        return {OtherCommands, (first.probes.size() > shared ? first : second).probes[shared].step};
    }
    return {first.at_limit ? PastTheLimit : InNoStep};
}

} // namespace barrier::replay
