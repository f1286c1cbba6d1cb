#include "report/html/trace_page.h"

#include "platform/paths.h"
#include "report/common/text.h"
#include "report/html/cards.h"
#include "report/html/page.h"
#include "report/runs/diff_report.h"

namespace barrier::report {
namespace {

Json counts_page(const sync::BarrierCounts& counts) {
    return Json::object({{"barrier_calls", counts.barrier_calls},
                         {"dependencies", counts.dependencies},
                         {"transitions", counts.transitions}});
}

Json times_page(const replay::Timing& timing) {
    const auto median = [](const replay::Spread& spread) { return spread.median; };
    const auto label = [](const auto& entry) {
        return Json::array().push(printable(entry.first)).push(entry.second.median);
    };
    return Json::object({{"runs", timing.runs},
                         {"median", timing.total.median},
                         {"low", timing.total.low},
                         {"high", timing.total.high},
                         {"frames", Json::array(timing.frames, median)},
                         {"labels", Json::array(timing.labels, label)}});
}

Json comparison_page(const replay::DiffResult& result) {
    Json differing = Json::array();
    for (const replay::OutputDiff& output : result.outputs) {
        if (!output.passes()) {
            differing.push(printable(output.name + ": " +
                                     replay::describe(output, "the expected", "the actual")));
        }
    }
    return Json::object(
        {{"outputs", result.outputs.size()},
         {"differing", differing},
         {"shortfalls", Json::array(result.shortfalls, printable)},
         {"warnings", Json::array(result.warnings, printable)},
         {"first_step", result.first_step ? first_step_text(*result.first_step) : ""},
         {"shown", Json::array(result.shown, difference_page)}});
}

} // namespace

Json trace_page(const TraceStudy& study, std::size_t most_events) {
    const sync::Findings& findings = study.findings;
    const sync::OptimizeResult& result = study.optimization;
    TimelineTables tables;
    TraceReader recorded = study.symbols->open();
    TraceReader rewritten(study.optimized);
    const TimelineTrack before =
        lay_out(recorded, study.frames, study.wrappers, most_events, tables);
    const TimelineTrack after =
        lay_out(rewritten, study.frames, study.wrappers, most_events, tables);
    Cards cards(before, tables);
    Json page = Json::object({{"page", "trace"},
                              {"name", printable(platform::to_utf8(study.trace.filename()))},
                              {"program", printable(study.info.program)},
                              {"device", printable(study.info.device)},
                              {"complete", study.complete},
                              {"is_stuck", study.is_stuck},
                              {"before", counts_page(result.before)},
                              {"after", counts_page(result.after)},
                              {"lower_bound", result.lower_bound},
                              {"hazards", cards.causes(findings.hazards)},
                              {"warnings", cards.causes(findings.warnings)},
                              {"unanalyzed", Json::array(findings.unanalyzed, cards)},
                              {"changes", Json::array(study.advice.changes, cards)},
                              {"patterns", Json::array(study.advice.patterns, cards)},
                              {"left_alone", Json::array(study.advice.left_alone, cards)},
                              {"saw_one_frame", study.advice.saw_one_frame}});
    page.set("recorded", track_json(before)).set("optimized", track_json(after));
    tables.add_to(page);
    if (study.comparison) {
        page.set("comparison", comparison_page(*study.comparison));
    }
    if (study.times) {
        page.set("times", Json::object({{"device", printable(study.times->device)},
                                        {"noise", study.times->noise},
                                        {"before", times_page(study.times->before)},
                                        {"after", times_page(study.times->after)}}));
    }
    return page;
}

} // namespace barrier::report
