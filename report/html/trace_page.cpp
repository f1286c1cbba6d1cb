#include "report/html/trace_page.h"

#include "platform/paths.h"
#include "report/common/text.h"
#include "report/findings/findings_report.h"
#include "report/html/page.h"
#include "report/html/timeline_track.h"
#include "report/runs/diff_report.h"
#include "report/symbols/source_lines.h"
#include "sync/hazards/party_table.h"

namespace barrier::report {
namespace {

/// Puts findings into the page's words, and ties them to the events of the recorded track.
class FindingCards {
public:
    FindingCards(const TimelineTrack& track, TimelineTables& tables) : finder_(track, tables) {}

    Json operator()(const sync::Hazard& hazard) {
        const EventFinder::Ends ends = finder_.find(hazard);
        return Json::object({{"kind", sync::kind_name(hazard.kind)},
                             {"subject", printable(hazard.resource +
                                                   (hazard.part.empty() ? "" : " ") + hazard.part)},
                             {"resource", ends.resource},
                             {"count", hazard.count},
                             {"first_frame", hazard.first_frame},
                             {"earlier", party(hazard.earlier, ends.earlier)},
                             {"later", party(hazard.later, ends.later)},
                             {"cause", printable(hazard.cause)},
                             {"rests_on_binding", hazard.rests_on_binding},
                             {"fix", printable(hazard.fix)}});
    }

    Json operator()(const sync::Change& change) {
        const sync::Edit& edit = change.edits.front();
        return Json::object({{"kind", sync::action_name(edit.action)},
                             {"where", party(edit.where, finder_.find(edit.where))},
                             {"text", printable(change.title)},
                             {"code", Json::array(edit.code, printable)},
                             {"calls_saved", change.barrier_calls_saved}});
    }

    Json operator()(const sync::Unanalyzed& entry) {
        return Json::object({{"where", party(entry.where, finder_.find(entry.where))},
                             {"subject", printable(entry.resource)},
                             {"count", entry.count},
                             {"reason", printable(entry.reason)}});
    }

private:
    Json party(const sync::Party& party, std::int64_t event) {
        if (party.what.empty()) {
            return {};
        }
        const bool has_masks = any(party.stage);
        return Json::object(
            {{"name", party_name(party)},
             {"site", printable(sync::place_text(party))},
             {"masks", has_masks ? to_string(party.stage) + ", " + to_string(party.access) : ""},
             {"source", party.stack.empty() ? Json() : sources_.around(*party.site())},
             {"event", event}});
    }

    EventFinder finder_;
    SourceLines sources_;
};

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
    const TimelineTrack before = lay_out(recorded, study.frames, most_events, tables);
    const TimelineTrack after = lay_out(rewritten, study.frames, most_events, tables);
    FindingCards cards(before, tables);
    Json page = Json::object({{"page", "trace"},
                              {"name", printable(platform::to_utf8(study.trace.filename()))},
                              {"program", printable(study.info.program)},
                              {"device", printable(study.info.device)},
                              {"complete", study.complete},
                              {"before", counts_page(result.before)},
                              {"after", counts_page(result.after)},
                              {"lower_bound", result.lower_bound},
                              {"hazards", Json::array(findings.hazards, cards)},
                              {"warnings", Json::array(findings.warnings, cards)},
                              {"unanalyzed", Json::array(findings.unanalyzed, cards)},
                              {"advice", Json::array(study.advice.changes, cards)}});
    page.set("recorded", track_json(before)).set("optimized", track_json(after));
    tables.add_to(page);
    if (study.comparison) {
        page.set("comparison", comparison_page(*study.comparison));
    }
    if (study.times) {
        page.set("times", Json::object({{"device", printable(study.times->device)},
                                        {"before", times_page(study.times->before)},
                                        {"after", times_page(study.times->after)}}));
    }
    return page;
}

} // namespace barrier::report
