#include <algorithm>
#include <utility>

#include "sync/shuffle/shuffle.h"

namespace barrier::sync {
namespace {

/// Bounds the memory, and the size that a joined submission can reach.
constexpr std::size_t window_submissions = 16;

/// Holds submissions back until the host does something that depends on them.
class SubmissionShuffle final : public RecordSource {
public:
    SubmissionShuffle(std::unique_ptr<RecordSource> source, std::uint64_t seed)
        : source_(std::move(source)), overtakes_(seed % 2 == 1) {}

    std::optional<Record> next() override {
        while (ready_.empty() && !ended_) {
            if (std::optional<Record> record = source_->next()) {
                take(std::move(*record));
            } else {
                ended_ = true;
                release();
            }
        }
        if (ready_.empty()) {
            return std::nullopt;
        }
        Record record = std::move(ready_.front());
        ready_.pop_front();
        return record;
    }

private:
    void take(Record record) {
        if (const auto* info = std::get_if<TraceInfo>(&record)) {
            joins_ = info->contract == Contract::Vulkan;
        } else if (std::holds_alternative<Event>(record)) {
            joins_ = false; // the host may set it only once it has seen the earlier submission end
        }
        const bool defines = std::visit([]<class T>(const T&) { return Object<T>; }, record);
        if (auto* submission = std::get_if<Submission>(&record)) {
            hold(std::move(*submission));
        } else if (std::holds_alternative<Retire>(record) && !held_.empty()) {
            retirements_.push_back(std::move(record));
        } else {
            if (!defines && !std::holds_alternative<HostWrite>(record)) {
                release();
            }
            ready_.push_back(std::move(record));
        }
    }

    void hold(Submission later) {
        auto place = held_.end();
        while (overtakes_ && place != held_.begin() && place[-1].queue != later.queue &&
               (later.waits.empty() || place[-1].signals.empty())) {
            --place;
        }
        // The emptied submission stays, for its signals and for the host waits that name it.
        for (auto earlier = place; joins_ && later.waits.empty() && earlier != held_.begin();) {
            --earlier;
            if (earlier->queue != later.queue || !earlier->signals.empty()) {
                break;
            }
            if (!earlier->lists.empty()) {
                earlier->lists.insert(earlier->lists.end(), later.lists.begin(), later.lists.end());
                later.lists.clear();
            }
            if (!earlier->waits.empty() || later.lists.empty()) {
                break;
            }
        }
        held_.insert(place, std::move(later));
        if (held_.size() == window_submissions) {
            release();
        }
    }

    void release() {
        std::move(held_.begin(), held_.end(), std::back_inserter(ready_));
        std::move(retirements_.begin(), retirements_.end(), std::back_inserter(ready_));
        held_.clear();
        retirements_.clear();
    }

    std::unique_ptr<RecordSource> source_;
    bool overtakes_;
    bool joins_ = false;
    bool ended_ = false;
    std::vector<Submission> held_;
    std::vector<Record> retirements_;
    std::deque<Record> ready_;
};

} // namespace

std::unique_ptr<RecordSource> shuffle_submissions(std::unique_ptr<RecordSource> source,
                                                  std::uint64_t seed) {
    return std::make_unique<SubmissionShuffle>(std::move(source), seed);
}

} // namespace barrier::sync
