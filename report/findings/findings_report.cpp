#include "report/findings/findings_report.h"

#include <algorithm>

#include <fmt/core.h>

#include "report/common/text.h"

namespace barrier::report {
namespace {

std::string party_line(std::string_view role, const sync::Party& party) {
    if (party.what.empty()) {
        return {};
    }
    const std::string masks =
        any(party.stage) ? fmt::format("  {}, {}", to_string(party.stage), to_string(party.access))
                         : "";
    const std::string queue = party.queue.empty() ? "" : " on " + printable(party.queue);
    return wrapped(fmt::format("  {:<11} {}{}  {}{}{}", role, party_name(party), queue,
                               location(party), in_function(party), masks),
                   14) +
           shader_line(party) + caller_lines(party, 2, 4);
}

std::string subject(const std::string& resource, const std::string& part = {}) {
    return resource.empty() ? "" : " on " + in_quotes(resource) + (part.empty() ? "" : ' ' + part);
}

std::string heading(const sync::Hazard& hazard, const std::string& lead) {
    // Resources may share a name.
    const std::size_t others = std::max(hazard.also_on.size() + 1, hazard.objects.size()) - 1;
    return wrapped(fmt::format("{}{}: {}{}{} ({}, first in frame {})", lead,
                               hazard.is_warning ? "warning" : "error",
                               sync::kind_name(hazard.kind), subject(hazard.resource, hazard.part),
                               others == 0 ? "" : fmt::format(" and {} more", others),
                               counted(hazard.count, "time"), hazard.first_frame),
                   4);
}

std::string heading(const sync::Waste& waste, const std::string& lead) {
    return wrapped(fmt::format("{}waste: {} {}{} ({})", lead, sync::kind_name(waste.kind),
                               party_name(waste.where), subject(waste.resource),
                               counted(waste.count, "time")),
                   4);
}

std::string heading(const sync::Unanalyzed& entry, const std::string& lead) {
    return wrapped(fmt::format("{}not analyzed: {}{} ({})", lead,
                               party_name(entry.where) + in_function(entry.where),
                               subject(entry.resource), counted(entry.count, "time")),
                   4);
}

std::string sentence(const std::string& text) { return wrapped("  " + printable(text), 4); }

std::string lead_of(const sync::Hazard& hazard) { return location(hazard.later) + ": "; }
std::string lead_of(const auto& finding) { return location(finding.where) + ": "; }

/// Spends a number of lines on the findings of one list: whole ones, then only their headings.
template <class Finding>
std::string listed(const std::vector<Finding>& findings, std::size_t whole_lines,
                   std::size_t heading_lines) {
    std::string text;
    std::size_t shown = 0;
    const auto take = [&](std::size_t lines, const auto& text_of) {
        for (std::size_t used = 0; shown < findings.size() && used < lines; ++shown) {
            const std::string more = text_of(findings[shown], lead_of(findings[shown]));
            used += std::ranges::count(more, '\n');
            text += more;
        }
    };
    take(whole_lines, [](const Finding& each, const std::string& lead) {
        return finding_text(each, lead) + '\n';
    });
    const std::size_t whole = shown;
    take(heading_lines,
         [](const Finding& each, const std::string& lead) { return heading(each, lead); });
    if (whole < findings.size() && (whole_lines != 0 || shown < findings.size())) {
        text += shown == findings.size()
                    ? "--all explains these too\n"
                    : fmt::format("and {} more; --all shows them\n", findings.size() - shown);
    }
    return text + (whole < findings.size() ? "\n" : "");
}

/// The sentence, and below it the whole code.
std::string fix_with_code(std::string fix, const sync::CodeLines& code) {
    for (const std::string& line : code) {
        fix += '\n' + line;
    }
    return fix;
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
                         {"fix", fix_with_code(hazard.fix, hazard.code)},
                         {"fix_is_proved", hazard.is_proved}});
}

} // namespace

std::string finding_text(const sync::Hazard& hazard, const std::string& lead) {
    std::string_view earlier = "after";
    std::string_view later = "at";
    if (hazard.kind <= sync::HazardKind::WriteAfterWrite) {
        earlier = hazard.kind == sync::HazardKind::WriteAfterRead ? "read by" : "written by";
        later = hazard.kind == sync::HazardKind::ReadAfterWrite ? "read by" : "written by";
    }
    std::string text = heading(hazard, lead) + party_line(earlier, hazard.earlier) +
                       party_line(later, hazard.later) + sentence(hazard.cause);
    constexpr std::size_t most_names = 4;
    std::string others;
    for (std::size_t index = 0; index < std::min(hazard.also_on.size(), most_names); ++index) {
        others += (index == 0 ? "the same goes for " : ", ") + in_quotes(hazard.also_on[index]);
    }
    if (!others.empty()) {
        text += sentence(others + (hazard.also_on.size() > most_names ? " and more" : ""));
    }
    if (hazard.rests_on_binding) {
        text += sentence("this rests on the bound range; less of it may be touched");
    }
    const bool is_untried = !hazard.code.empty() && !hazard.is_proved;
    return text +
           sentence((is_untried ? "fix, which the trace can't prove: " : "fix: ") + hazard.fix) +
           code_lines(hazard.difference.empty() ? hazard.code : hazard.difference, 4);
}

std::string finding_text(const sync::Waste& waste, const std::string& lead) {
    return heading(waste, lead) + caller_lines(waste.where, 2, 4) + sentence("fix: " + waste.fix) +
           code_lines(waste.code, 4);
}

std::string finding_text(const sync::Unanalyzed& entry, const std::string& lead) {
    return heading(entry, lead) + caller_lines(entry.where, 1, 4) + sentence(entry.reason);
}

std::string findings_text(const sync::Findings& findings, bool all) {
    const auto lines = [&](std::size_t most) { return all ? SIZE_MAX : most; };
    std::vector<sync::Waste> waste = findings.waste;
    std::ranges::stable_sort(waste, std::greater(), &sync::Waste::count);
    const bool has_hazards = !findings.hazards.empty();
    return listed(findings.hazards, lines(45), 10) +
           listed(findings.warnings, lines(has_hazards ? 1 : 35), 5) +
           listed(findings.unanalyzed, lines(has_hazards ? 6 : 24), 3) +
           listed(waste, lines(0), 5) +
           (findings.may_gain_by_observing()
                ? "`check --observe` replays the trace, to judge by what is really touched\n"
                : "") +
           fmt::format(
               "{}, {}{} of waste, {} not analyzed\n{}", counted(findings.hazards.size(), "hazard"),
               findings.warnings.empty() ? "" : counted(findings.warnings.size(), "warning") + ", ",
               counted(waste.size(), "cause"), findings.unanalyzed.size(),
               waste.empty() ? "" : "`barrier-tool advise` says what to do about the waste\n");
}

Json findings_json(const sync::Findings& findings) {
    const auto waste_json = [](const sync::Waste& waste) {
        return Json::object({{"kind", sync::kind_name(waste.kind)},
                             {"resource", waste.resource},
                             {"count", waste.count},
                             {"where", party_json(waste.where)},
                             {"fix", fix_with_code(waste.fix, waste.code)}});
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

} // namespace barrier::report
