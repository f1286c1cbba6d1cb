#include "sync/hazards/frame_tally.h"

#include <fmt/core.h>

#include "format/error.h"

namespace barrier::sync {
namespace {

constexpr FrameRule both_rules[] = {FrameRule::Presents, FrameRule::HostWaits};

} // namespace

bool FrameTally::holds(const std::optional<CheckedFrames>& frames) const {
    const std::uint64_t frame = frames ? counters_.under(frames->rule).frame() : 0;
    return !frames || (frame >= frames->first && frame <= frames->last);
}

void FrameTally::note_hazards() {
    for (const FrameRule rule : both_rules) {
        rules_.at(raw(rule)).first_frames.resize(log_.hazard_count(),
                                                 counters_.under(rule).frame());
    }
}

void FrameTally::begin(const Record& record) {
    note_hazards();
    counters_.take(record);
    log_.set_counting(holds(choice_.reported));
    is_budgeted_ = holds(choice_.reported) && holds(choice_.budgeted);
    if (std::holds_alternative<Submission>(record)) {
        for (const FrameRule rule : both_rules) {
            last_with_work_.at(raw(rule)) = counters_.under(rule).frame() - earlier_frames_;
        }
    }
}

void FrameTally::count_call(const Origin& origin) {
    for (const FrameRule rule : is_budgeted_ ? both_rules : std::span<const FrameRule>()) {
        auto& [current, busiest, first_frames] = rules_.at(raw(rule));
        if (const std::uint64_t frame = counters_.under(rule).frame(); frame != current.frame) {
            if (current.calls > busiest.calls) {
                busiest = std::move(current);
            }
            current = {frame};
        }
        ++current.calls;
        ++current.callers.try_emplace(origin.party, origin, 0).first->second.second;
    }
}

void FrameTally::end() {
    note_hazards();
    log_.set_counting(true);
}

CheckResult FrameTally::result(const TraceReader& trace) {
    const std::vector<Record> stuck = trace.stuck();
    auto& [current, busiest, first_frames] = rules_.at(raw(counters_.rule()));
    const FrameCounter& counter = counters_.under(counters_.rule());
    CheckResult result{
        .frames = std::max(counter.whole_frames(), last_with_work_.at(raw(counters_.rule()))),
        .is_cut_off = !trace.complete(),
        .is_stuck = !stuck.empty()};
    for (const std::optional<CheckedFrames>& frames : {choice_.reported, choice_.budgeted}) {
        const std::uint64_t needed = !frames                      ? 0
                                     : frames->last == UINT64_MAX ? frames->first
                                                                  : frames->last;
        if (frames && frames->last <= earlier_frames_) {
            throw BadInput(fmt::format("{}: there is no frame {}; the trace starts at frame {}",
                                       trace.name(), needed, earlier_frames_ + 1));
        }
        if (needed > earlier_frames_ + result.frames && stuck.empty()) {
            throw BadInput(fmt::format("{}: there is no frame {}; the trace has {}", trace.name(),
                                       needed, earlier_frames_ + result.frames));
        }
    }
    first_frames.resize(log_.hazard_count(),
                        stuck.empty() ? counter.frame() : counter.frame_of(stuck.front()));
    log_.move_into(result.findings, first_frames);
    const Load& most = current.calls > busiest.calls ? current : busiest;
    result.busiest = {std::max(most.frame, earlier_frames_ + 1), most.calls};
    for (const auto& [id, caller] : most.callers) {
        result.busiest.callers.emplace_back(parties_.party(caller.first), caller.second);
    }
    return result;
}

} // namespace barrier::sync
