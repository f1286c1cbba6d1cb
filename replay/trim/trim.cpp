#include "replay/trim/trim.h"

#include <deque>

#include "format/io/trace_output.h"
#include "platform/paths.h"
#include "replay/trim/cut.h"
#include "replay/trim/plan.h"
#include "sync/cut/writer.h"

namespace barrier::replay {
namespace {

/// The trace up to the end of the kept part, with the plan's fetches at the cut.
class FetchingSource final : public RecordSource {
public:
    FetchingSource(const std::filesystem::path& input, const TrimPlan& plan)
        : plan_(plan), reader_(input, plan.cut), waiting_{plan.info}, last_id_(plan.last_id) {
        waiting_.insert(waiting_.end(), plan.rebuilds.inputs.begin(), plan.rebuilds.inputs.end());
    }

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
        if (const Record* record = cut_ ? reader_.next_kept() : reader_.next_before()) {
            const bool is_output =
                std::holds_alternative<Output>(*record) || std::holds_alternative<Present>(*record);
            outputs_before_cut += is_output && !cut_ ? 1 : 0;
            const auto* submission = std::get_if<Submission>(record);
            if (submission == nullptr || !add_with_copies(*submission)) {
                waiting_.push_back(*record);
            }
        } else if (!std::exchange(cut_, true)) {
            HostWait wait;
            for (const auto& [queue, serial] : plan_.state.serials) {
                wait.work.push_back({queue, serial});
            }
            waiting_.emplace_back(std::move(wait));
            waiting_.insert(waiting_.end(), plan_.fetches.begin(), plan_.fetches.end());
        }
    }

    /// False if no build of the submission has inputs to save.
    bool add_with_copies(Submission submission) {
        sync::CommandPosition position{submissions_++, 0};
        auto copies = plan_.rebuilds.copies.lower_bound(position);
        const auto end = plan_.rebuilds.copies.lower_bound({submissions_, 0});
        if (copies == end) {
            return false;
        }
        CommandList list{static_cast<CommandListId>(sync::new_id(last_id_))};
        for_each_command(reader_.trace.objects(), submission, [&](const Command& command) {
            if (copies != end && copies->first == position) {
                list.commands.insert(list.commands.end(), copies->second.begin(),
                                     copies->second.end());
                ++copies;
            }
            list.commands.push_back(command);
            ++position.second;
        });
        submission.lists = {list.id};
        waiting_.insert(waiting_.end(), {list, submission, Retire{{object_id(list.id)}}});
        return true;
    }

    const TrimPlan& plan_;
    CutReader reader_;
    std::deque<Record> waiting_;
    std::uint32_t last_id_;
    std::uint64_t submissions_ = 0;
    bool cut_ = false;
};

/// Replays the input, writes what is fetched, and returns the outputs of the kept part.
std::vector<ReplayedOutput> fetch_contents(const std::filesystem::path& input, const TrimPlan& plan,
                                           const ReplayOptions& options, sync::CutWriter& writer,
                                           TrimResult& result) {
    auto owned = std::make_unique<FetchingSource>(input, plan);
    const FetchingSource& source = *owned;
    TraceReader reader(std::move(owned), platform::to_utf8(input));
    std::size_t index = 0;
    std::vector<ReplayedOutput> outputs =
        replay(reader, options, [&](OutputData output) {
            const std::size_t fetch = index++ - source.outputs_before_cut;
            if (index > source.outputs_before_cut && fetch < plan.fetches.size()) {
                result.restored_bytes += output.bytes.size();
                writer.write_contents(plan.fetches[fetch], &output.bytes);
            }
        }).outputs;
    const std::size_t early =
        std::min(outputs.size(), source.outputs_before_cut + plan.fetches.size());
    outputs.erase(outputs.begin(), outputs.begin() + static_cast<std::ptrdiff_t>(early));
    return outputs;
}

} // namespace

TrimResult trim(const std::filesystem::path& input, const std::filesystem::path& output,
                const TrimRange& range, const ReplayOptions& options) {
    const TrimPlan plan = plan_trim(input, range);
    TraceOutput file(output);
    sync::CutWriter writer(plan, file);
    TrimResult result;
    std::vector<ReplayedOutput> expected;
    if (plan.info.contents && plan.cut.begin != 0) {
        expected = fetch_contents(input, plan, options, writer, result);
    } else {
        for (const Output& fetch : plan.fetches) {
            writer.write_contents(fetch, nullptr);
        }
    }
    for (CutReader reader(input, plan.cut); const Record* record = reader.next_kept();) {
        writer.write(*record, reader.trace.objects());
    }
    file.write(End{});
    // A dependence that no use shows can't be carried over, so the result is held to its outputs.
    if (!expected.empty()) {
        TraceReader trimmed(open_records(file.close()), platform::to_utf8(output));
        const std::vector<ReplayedOutput> got = replay(trimmed, options, {}).outputs;
        for (std::size_t index = 0; index < expected.size(); ++index) {
            if (index >= got.size() || got[index].hash != expected[index].hash) {
                result.changed_outputs.push_back(expected[index].name);
            }
        }
    }
    // Such an image is often loaded only to be drawn over, which equal outputs show.
    if (plan.lost_image && plan.info.contents && plan.cut.begin != 0 &&
        (expected.empty() || !result.changed_outputs.empty())) {
        refuse_cut(input, plan.cut, *plan.lost_image,
                   "is multisampled, and its contents come from before that");
    }
    file.commit();
    return result;
}

} // namespace barrier::replay
