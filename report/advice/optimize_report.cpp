#include "report/advice/optimize_report.h"

#include <fmt/core.h>

#include "report/advice/advice_report.h"
#include "report/common/text.h"
#include "report/findings/party_text.h"

namespace barrier::report {
namespace {

Json counts_json(const sync::BarrierCounts& counts) {
    return Json::object({{"barrier_calls", counts.barrier_calls},
                         {"dependencies", counts.dependencies},
                         {"transitions", counts.transitions}});
}

Json piece_json(std::string_view kind, const sync::Party& where, const std::string& text) {
    return Json::object({{"kind", kind},
                         {"where", party_json(where)},
                         {"when", Json()},
                         {"text", text},
                         {"code", Json::array()},
                         {"calls_saved", 0},
                         {"scratch_bytes", 0}});
}

/// One flat list, of edits and of the patterns that need another layout or more memory.
Json pieces_json(const sync::Advice& advice) {
    Json pieces = Json::array();
    for (const sync::Change& change : advice.changes) {
        for (const sync::Edit& edit : change.edits) {
            const bool is_gone =
                edit.action == sync::EditAction::Delete || edit.action == sync::EditAction::Move;
            pieces.push(piece_json(is_gone ? "delete" : sync::action_name(edit.action), edit.where,
                                   edit.text)
                            .set("code", Json::array(edit.code))
                            .set("calls_saved", is_gone ? edit.runs : 0)
                            .set("change", change.id));
        }
    }
    for (const sync::Pattern& pattern : advice.patterns) {
        const bool has_own_kind =
            pattern.kind == sync::PatternKind::Layout || pattern.kind == sync::PatternKind::Scratch;
        std::string text = pattern.title;
        for (const std::string& detail : pattern.details) {
            text += '\n' + detail;
        }
        pieces.push(
            piece_json(has_own_kind ? sync::kind_name(pattern.kind) : "varies", pattern.where, text)
                .set("calls_saved", pattern.barrier_calls_saved)
                .set("scratch_bytes", pattern.scratch_bytes));
    }
    return pieces;
}

} // namespace

std::string optimize_text(const sync::OptimizeResult& result, const sync::Advice& advice) {
    std::string text =
        fmt::format("barrier calls  {} -> {} (lower bound {}; {} kept as written)\n"
                    "dependencies   {} -> {}\ntransitions    {} -> {}\n",
                    result.before.barrier_calls, result.after.barrier_calls, result.lower_bound,
                    result.pinned, result.before.dependencies, result.after.dependencies,
                    result.before.transitions, result.after.transitions);
    if (result.hazards != 0) {
        text += fmt::format("{} left; `check` explains, and --fix mends what a barrier can\n",
                            counted(result.hazards, "hazard"));
    }
    if (!result.complete) {
        text += "the trace is cut off, and so is the result\n";
    }
    const bool has_advice = !advice.changes.empty() || !advice.patterns.empty();
    return text + (has_advice ? "\nIn the program's source, as `advise` has it:\n\n" +
                                    advice_text(advice, false)
                              : "");
}

Json optimize_json(const sync::OptimizeResult& result, const sync::Advice& advice) {
    return Json::object({{"before", counts_json(result.before)},
                         {"after", counts_json(result.after)},
                         {"lower_bound", result.lower_bound},
                         {"pinned", result.pinned},
                         {"hazards", result.hazards},
                         {"complete", result.complete},
                         {"advice", pieces_json(advice)}});
}

} // namespace barrier::report
