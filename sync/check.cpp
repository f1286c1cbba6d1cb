#include "sync/check.h"

#include <fmt/core.h>

#include "format/commands.h"
#include "format/error.h"
#include "sync/advice/waste_log.h"
#include "sync/plan/analysis.h"

namespace barrier::sync {
namespace {

/// What is counted by frame, under one rule.
struct FrameTally {
    void add(std::uint64_t frame, const Plan* plan, std::size_t hazards) {
        first_frames.resize(hazards, frame);
        if (plan == nullptr) {
            return;
        }
        if (current.frame != frame) {
            current = {frame, 0};
        }
        current.barrier_calls +=
            std::count_if(plan->commands.begin(), plan->commands.end(),
                          [](const Command* command) { return barrier_call(*command) != nullptr; });
        busiest = current.barrier_calls > busiest.barrier_calls ? current : busiest;
    }

    FrameLoad current;
    FrameLoad busiest;
    std::vector<std::uint64_t> first_frames; ///< of each hazard
};

} // namespace

Findings check(TraceReader& trace) { return check_frames(trace, std::nullopt).findings; }

CheckResult check_frames(TraceReader& trace, const std::optional<CheckedFrames>& frames) {
    Lookahead lookahead;
    Analysis analysis(trace.objects(), trace.info().contract, lookahead, Goal::Keep);
    HazardLog& log = analysis.survey.log();
    WasteLog waste(trace.objects(), analysis.survey.parties());
    // Only the trace's end shows which rule holds.
    FrameCounters counters;
    FrameTally tallies[2];
    std::uint64_t last_with_work = 0;
    while (const Record* record = trace.next()) {
        counters.take(*record);
        const std::uint64_t frame = frames ? counters.under(frames->rule).frame() : 0;
        const bool counts = !frames || (frame >= frames->first && frame <= frames->last);
        log.set_counting(counts);
        const bool is_work = analysis.take(*record, trace.late_writes()) != nullptr;
        last_with_work = is_work ? frame : last_with_work;
        if (is_work && counts) {
            waste.add(analysis.plan, log.dialect());
        }
        for (const FrameRule rule : {FrameRule::Presents, FrameRule::HostWaits}) {
            tallies[raw(rule)].add(counters.under(rule).frame(),
                                   is_work && counts ? &analysis.plan : nullptr,
                                   log.hazard_count());
        }
        waste.withdraw(analysis.survey.late_pins());
        for (const StepId id : analysis.planner.relied_on()) {
            waste.withdraw({id, id + 1});
        }
        // There is no second pass to use it.
        lookahead.found = {};
    }
    const std::vector<Record> stuck = trace.stuck();
    log.set_counting(true);
    analysis.survey.finish(stuck);
    waste.withdraw(analysis.survey.late_pins());

    FrameTally& tally = tallies[raw(counters.rule())];
    const FrameCounter& counter = counters.under(counters.rule());
    const std::uint64_t total = std::max(counter.whole_frames(), last_with_work);
    if (frames && frames->last > total && stuck.empty()) {
        throw BadInput(fmt::format("{}: there is no frame {}; the trace has {}", trace.name(),
                                   frames->last, total));
    }
    tally.first_frames.resize(log.hazard_count(),
                              stuck.empty() ? counter.frame() : counter.frame_of(stuck.front()));
    CheckResult result{{.waste = waste.finish()}, tally.busiest};
    log.move_into(result.findings, tally.first_frames);
    return result;
}

} // namespace barrier::sync
