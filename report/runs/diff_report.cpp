#include "report/runs/diff_report.h"

#include <fmt/core.h>

#include "platform/paths.h"
#include "report/common/terminal.h"
#include "report/common/text.h"
#include "report/findings/findings_report.h"
#include "report/symbols/module_symbols.h"
#include "sync/hazards/party_table.h"

namespace barrier::report {
namespace {

/// By DiffVerdict.
constexpr const char* verdict_names[] = {"equal",      "within-tolerance", "different",
                                         "mismatched", "only-in-a",        "only-in-b"};

Json output_json(const replay::OutputDiff& diff) {
    Json json = Json::object({{"name", diff.name},
                              {"equal", diff.passes()},
                              {"verdict", verdict_names[raw(diff.verdict)]}});
    if (diff.verdict == replay::DiffVerdict::Mismatched) {
        json.set("a", diff.shape_a).set("b", diff.shape_b);
    } else if (diff.is_picture) {
        json.set("pixels", diff.total).set("differing_pixels", diff.differing);
        json.set("largest_error", diff.largest_error).set("psnr", diff.psnr);
        if (diff.flip || diff.verdict == replay::DiffVerdict::Equal) {
            const replay::FlipScore score = diff.flip.value_or(replay::FlipScore());
            json.set("flip", score.mean).set("largest_flip", score.largest);
        }
        if (diff.differing != 0) {
            json.set("first", Json::object({{"x", diff.first_x}, {"y", diff.first_y}}));
        }
    } else if (diff.verdict == replay::DiffVerdict::Equal ||
               diff.verdict == replay::DiffVerdict::Different) {
        json.set("bytes", diff.total).set("differing_bytes", diff.differing);
        if (diff.differing != 0) {
            json.set("first_offset", diff.first_x);
        }
    }
    if (!diff.heat_map.empty()) {
        json.set("heat_map", platform::to_utf8(diff.heat_map));
    }
    return json;
}

/// By FirstDifference::Kind.
constexpr const char* search_results[] = {"found", "other-commands", "in-no-step",
                                          "past-the-limit"};

std::string step_site(const sync::Party& step) {
    if (step.stack.empty()) {
        return {};
    }
    const StackFrame& frame = step.stack[0];
    return sync::frame_text(frame.file.empty() && !frame.module.empty()
                                ? ModuleSymbols(frame.module).frames_at(frame.offset).at(0)
                                : frame);
}

Json first_step_json(const replay::FirstDifference& first) {
    Json json = Json::object({{"result", search_results[raw(first.kind)]}});
    if (const sync::Party& step = first.step; !step.what.empty()) {
        json.set("what", step.what).set("label", step.label).set("pipeline", step.pipeline);
        json.set("site", step_site(step)).set("submission", step.place.serial);
        json.set("command", step.place.command + 1).set("resource", first.resource);
    }
    return json;
}

} // namespace

std::string first_step_text(const replay::FirstDifference& first) {
    using enum replay::FirstDifference::Kind;
    if (first.kind == InNoStep) {
        return "with a wait after each pass, dispatch and transfer, all that they write is equal; "
               "look at the synchronization and at what the host writes";
    }
    if (first.kind == PastTheLimit) {
        return "the search for the first pass that differs reached its limit; trim both traces";
    }
    const std::string site = step_site(first.step);
    const std::string step = fmt::format("{}{} (submission {}, command {})", party_name(first.step),
                                         site.empty() ? "" : " at " + printable(site),
                                         first.step.place.serial, first.step.place.command + 1);
    return first.kind == Found
               ? fmt::format("they first differ after {}, in {}", step, in_quotes(first.resource))
               : "they are equal until their commands differ, at " + step;
}

std::string diff_text(const replay::DiffResult& result, std::string_view a, std::string_view b) {
    std::string text;
    std::size_t failed = 0;
    for (const replay::OutputDiff& diff : result.outputs) {
        if (diff.verdict != replay::DiffVerdict::Equal) {
            text += printable(diff.name + ": " + replay::describe(diff, a, b)) + '\n';
        }
        failed += diff.passes() ? 0 : 1;
    }
    if (result.first_step) {
        text += first_step_text(*result.first_step) + '\n';
    }
    for (const std::string& line : result.shortfalls) {
        text += printable(line) + '\n';
    }
    const std::string all = counted(result.outputs.size(), "output");
    if (failed != 0) {
        return text + fmt::format("{}: {} of {}\n", tinted("different", Tint::Bad), failed, all);
    }
    if (!result.shortfalls.empty()) {
        return text +
               fmt::format("{}: no difference in {}\n", tinted("incomplete", Tint::Bad), all);
    }
    return text + fmt::format("{}{}: {}\n", tinted("equal", Tint::Good),
                              text.empty() ? "" : " within the tolerance", all);
}

Json diff_json(const replay::DiffResult& result) {
    return Json::object(
        {{"equal", result.equal()},
         {"outputs", Json::array(result.outputs, output_json)},
         {"first_difference", result.first_step ? first_step_json(*result.first_step) : Json()},
         {"complete", result.shortfalls.empty()},
         {"shortfalls", Json::array(result.shortfalls)},
         {"warnings", Json::array(result.warnings)}});
}

} // namespace barrier::report
