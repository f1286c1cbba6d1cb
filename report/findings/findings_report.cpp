#include "report/findings/findings_report.h"

#include <fmt/core.h>

#include "report/common/text.h"
#include "sync/hazards/party_table.h"

namespace barrier::report {
namespace {

std::string location(const sync::Party& party) {
    return printable(party.stack.empty() ? sync::place_text(party)
                                         : sync::frame_text(party.stack.front()));
}

/// A line for each caller up to main(): what tells apart the calls that go through one wrapper.
std::string callers(const sync::Party& party) {
    std::string text;
    const std::vector<StackFrame>& stack = party.stack;
    for (std::size_t index = 1; index < stack.size() && stack[index - 1].function != "main";
         ++index) {
        const std::string& function = stack[index].function;
        text += fmt::format("    called from {}{}\n", printable(sync::frame_text(stack[index])),
                            function.empty() ? "" : " in " + printable(function));
    }
    return text;
}

std::string party_line(std::string_view role, const sync::Party& party) {
    if (party.what.empty()) {
        return {};
    }
    const bool has_function =
        !party.stack.empty() && !party.stack[0].module.empty() && !party.stack[0].function.empty();
    const std::string function = has_function ? " in " + printable(party.stack[0].function) : "";
    const std::string masks =
        any(party.stage) ? fmt::format("  {}, {}", to_string(party.stage), to_string(party.access))
                         : "";
    return fmt::format("  {:<11} {}  {}{}{}\n{}", role, party_name(party), location(party),
                       function, masks, callers(party));
}

std::string subject(const std::string& resource, const std::string& part = {}) {
    return resource.empty() ? "" : " on " + in_quotes(resource) + (part.empty() ? "" : ' ' + part);
}

Json frame_json(const StackFrame& frame) {
    Json json = Json::object();
    if (!frame.function.empty() || !frame.file.empty()) {
        json.set("function", frame.function);
    }
    if (!frame.file.empty()) {
        json.set("file", frame.file).set("line", frame.line);
    }
    if (!frame.module.empty()) {
        json.set("module", frame.module).set("offset", frame.offset);
    }
    return json;
}

Json party_json(const sync::Party& party) {
    if (party.what.empty()) {
        return {};
    }
    return Json::object({{"what", party.what},
                         {"label", party.label},
                         {"pipeline", party.pipeline},
                         {"site", party.stack.empty() ? "" : sync::frame_text(party.stack[0])},
                         {"stack", Json::array(party.stack, frame_json)},
                         {"submission", party.place.serial},
                         {"command", party.place.serial != 0 ? party.place.command + 1 : 0},
                         {"stage", to_string(party.stage)},
                         {"access", to_string(party.access)}});
}

Json hazard_json(const sync::Hazard& hazard) {
    return Json::object({{"kind", sync::kind_name(hazard.kind)},
                         {"resource", hazard.resource},
                         {"also_on", Json::array(hazard.also_on)},
                         {"part", hazard.part},
                         {"count", hazard.count},
                         {"first_frame", hazard.first_frame},
                         {"earlier", party_json(hazard.earlier)},
                         {"later", party_json(hazard.later)},
                         {"cause", hazard.cause},
                         {"rests_on_binding", hazard.rests_on_binding},
                         {"fix", hazard.fix}});
}

Json occasion_json(const sync::Occasion& when) {
    return Json::object({{"after", when.after},
                         {"before", when.before},
                         {"resource", when.resource},
                         {"mip", when.range.first_mip},
                         {"layer", when.range.first_layer},
                         {"old_layout", to_string(when.old_layout)},
                         {"new_layout", to_string(when.new_layout)}});
}

Json counts_json(const sync::BarrierCounts& counts) {
    return Json::object({{"barrier_calls", counts.barrier_calls},
                         {"dependencies", counts.dependencies},
                         {"transitions", counts.transitions}});
}

} // namespace

std::string party_name(const sync::Party& party) {
    const std::string& name = party.label.empty() ? party.pipeline : party.label;
    const bool has_both = !party.label.empty() && !party.pipeline.empty() && name != party.pipeline;
    return party.what + (name.empty() ? "" : ' ' + in_quotes(name)) +
           (has_both ? " with " + in_quotes(party.pipeline) : "");
}

std::string finding_text(const sync::Hazard& hazard) {
    std::string_view earlier = "after";
    std::string_view later = "at";
    if (hazard.kind <= sync::HazardKind::WriteAfterWrite) {
        earlier = hazard.kind == sync::HazardKind::WriteAfterRead ? "read by" : "written by";
        later = hazard.kind == sync::HazardKind::ReadAfterWrite ? "read by" : "written by";
    }
    std::string others;
    for (const std::string& name : hazard.also_on) {
        others += (others.empty() ? "  the same goes for " : ", ") + in_quotes(name);
    }
    return fmt::format(
        "{}{}{} ({}, first in frame {})\n{}{}  {}\n{}{}  fix: {}\n",
        hazard.is_warning ? "warning: " : "", sync::kind_name(hazard.kind),
        subject(hazard.resource, hazard.part), counted(hazard.count, "time"), hazard.first_frame,
        party_line(earlier, hazard.earlier), party_line(later, hazard.later),
        printable(hazard.cause), others.empty() ? "" : others + '\n',
        hazard.rests_on_binding ? "  this rests on the bound range; less of it may be touched\n"
                                : "",
        printable(hazard.fix));
}

std::string finding_text(const sync::Waste& waste) {
    return fmt::format("waste: {} {}{} ({})\n{}  fix: {}\n", sync::kind_name(waste.kind),
                       party_name(waste.where), subject(waste.resource),
                       counted(waste.count, "time"), callers(waste.where), printable(waste.fix));
}

std::string finding_text(const sync::Unanalyzed& entry) {
    return fmt::format("not analyzed: {}{} ({})\n{}  {}\n", party_name(entry.where),
                       subject(entry.resource), counted(entry.count, "time"), callers(entry.where),
                       printable(entry.reason));
}

std::string findings_text(const sync::Findings& findings) {
    std::string text;
    for (const sync::Hazard& hazard : findings.hazards) {
        text += location(hazard.later) + ": " + finding_text(hazard) + '\n';
    }
    for (const sync::Hazard& warning : findings.warnings) {
        text += location(warning.later) + ": " + finding_text(warning) + '\n';
    }
    for (const sync::Waste& waste : findings.waste) {
        text += location(waste.where) + ": " + finding_text(waste) + '\n';
    }
    for (const sync::Unanalyzed& entry : findings.unanalyzed) {
        text += location(entry.where) + ": " + finding_text(entry) + '\n';
    }
    return text +
           fmt::format(
               "{}, {}{} of waste, {} not analyzed\n", counted(findings.hazards.size(), "hazard"),
               findings.warnings.empty() ? "" : counted(findings.warnings.size(), "warning") + ", ",
               counted(findings.waste.size(), "cause"), findings.unanalyzed.size());
}

Json findings_json(const sync::Findings& findings) {
    const auto waste_json = [](const sync::Waste& waste) {
        return Json::object({{"kind", sync::kind_name(waste.kind)},
                             {"resource", waste.resource},
                             {"count", waste.count},
                             {"where", party_json(waste.where)},
                             {"fix", waste.fix}});
    };
    const auto unanalyzed_json = [](const sync::Unanalyzed& entry) {
        return Json::object({{"reason", entry.reason},
                             {"resource", entry.resource},
                             {"count", entry.count},
                             {"where", party_json(entry.where)}});
    };
    return Json::object({{"hazards", Json::array(findings.hazards, hazard_json)},
                         {"warnings", Json::array(findings.warnings, hazard_json)},
                         {"waste", Json::array(findings.waste, waste_json)},
                         {"unanalyzed", Json::array(findings.unanalyzed, unanalyzed_json)}});
}

std::string optimize_text(const sync::OptimizeResult& result) {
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
    if (!result.advice.empty()) {
        text += "\nThese changes belong together, and rest on the recorded frames only.\n";
    }
    for (const sync::Advice& advice : result.advice) {
        text += fmt::format("\n{}: {}: {}\n{}", location(advice.where), party_name(advice.where),
                            printable(advice.text), callers(advice.where));
        for (const std::string& line : advice.code) {
            text += "    " + printable(line) + '\n';
        }
    }
    return text;
}

Json optimize_json(const sync::OptimizeResult& result) {
    const auto advice_json = [](const sync::Advice& advice) {
        return Json::object({{"kind", sync::kind_name(advice.kind)},
                             {"where", party_json(advice.where)},
                             {"when", advice.when ? occasion_json(*advice.when) : Json{}},
                             {"text", advice.text},
                             {"code", Json::array(advice.code)},
                             {"calls_saved", advice.calls_saved},
                             {"scratch_bytes", advice.scratch_bytes}});
    };
    return Json::object({{"before", counts_json(result.before)},
                         {"after", counts_json(result.after)},
                         {"lower_bound", result.lower_bound},
                         {"pinned", result.pinned},
                         {"hazards", result.hazards},
                         {"advice", Json::array(result.advice, advice_json)}});
}

} // namespace barrier::report
