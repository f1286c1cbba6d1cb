#include "report/suite/check.h"

#include <fmt/core.h>

#include "format/error.h"
#include "format/file/atomic_file.h"
#include "platform/paths.h"
#include "replay/observe/observe.h"
#include "report/common/text.h"
#include "report/findings/findings_report.h"
#include "report/findings/sarif.h"
#include "report/html/trace_page.h"
#include "report/runs/trace_study.h"
#include "report/symbols/trace_set.h"

namespace barrier::report {
namespace {

/// Fewer than on a trace's own page, since many cases share one.
constexpr std::size_t most_case_events = 20'000;

std::string without_line_end(std::string text) {
    text.pop_back();
    return text;
}

std::string lead_of(const sync::Party& party) {
    return party.stack.empty() ? "" : location(party) + ": ";
}

/// With `strict` each is a reason to fail. Otherwise the first few are named.
void add_doubts(const sync::Findings& findings, bool strict, replay::CaseFindings& found) {
    constexpr std::size_t most_notes = 3;
    std::vector<std::string> texts;
    for (const sync::Hazard& warning : findings.warnings) {
        texts.push_back(finding_text(warning, lead_of(warning.later)));
    }
    for (const sync::Unanalyzed& entry : findings.unanalyzed) {
        texts.push_back(finding_text(entry, lead_of(entry.where)));
    }
    for (const std::string& text : texts) {
        if (strict) {
            found.failures.push_back(without_line_end(text));
        } else if (found.notes.size() < most_notes) {
            found.notes.push_back(text.substr(0, text.find('\n')));
        }
    }
    if (!strict && !texts.empty()) {
        found.notes.push_back(fmt::format("{}, {} not analyzed; --strict fails on these",
                                          counted(findings.warnings.size(), "warning"),
                                          findings.unanalyzed.size()));
    }
}

/// Observes a trace only where that may settle something. Whether it must replay at all is for
/// the rest of the case to say.
TraceSet::Observer observer_for(const replay::CasePlan& plan, std::vector<std::string>& notes) {
    const std::string device =
        plan.device.backend == backends::default_backend() ? plan.options.device : "";
    return [device, &notes](const OpenInput& open, const sync::CheckOptions& checked,
                            sync::Findings& findings) {
        try {
            if (findings.may_gain_by_observing() && open().info().contents) {
                replay::observe(open, checked, findings, {.device = device});
            }
        } catch (const Unavailable& error) {
            notes.push_back(std::string("it is judged by its bindings, as it can't be observed: ") +
                            error.what());
        }
    };
}

} // namespace

replay::CaseFindings check_case(const std::vector<std::filesystem::path>& traces,
                                const replay::CasePlan& plan) {
    const replay::CaseSettings& settings = plan.settings;
    std::optional<Baseline> baseline;
    if (!settings.baseline.empty() && !plan.options.update_baseline) {
        baseline.emplace(settings.baseline);
    }
    const FrameRange budgeted{settings.first_budget_frame, settings.last_budget_frame};
    replay::CaseFindings found;
    const sync::CheckResult result = TraceSet(traces).check(
        {.budgeted = budgeted != FrameRange(1, UINT64_MAX) ? std::optional(budgeted) : std::nullopt,
         .hazards_only =
             !settings.max_waste && !plan.options.update_baseline && !plan.options.wants_sarif},
        observer_for(plan, found.notes));
    if (plan.options.update_baseline) {
        baseline.emplace().update(baseline_keys(result.findings));
        found.summary.baseline_entries = baseline->entries();
    }
    const CheckReport report =
        judge(result, baseline, {settings.max_barrier_calls, settings.max_waste});
    for (const sync::Hazard& hazard : report.reported.hazards) {
        found.failures.push_back(without_line_end(finding_text(hazard, lead_of(hazard.later))));
    }
    for (const ExceededBudget& budget : report.exceeded) {
        found.failures.push_back(without_line_end(budget_text(budget)));
    }
    // The replay says that a trace is cut off.
    if (result.is_stuck && !result.is_cut_off && report.reported.hazards.empty()) {
        found.failures.push_back(report.gap);
    }
    add_doubts(report.reported, settings.strict, found);
    found.summary.is_complete = report.gap.empty();
    found.summary.warnings = report.reported.warnings.size();
    found.summary.unanalyzed = report.reported.unanalyzed.size();
    if (plan.options.wants_sarif) {
        found.summary.sarif =
            sarif_results(report, plan.suite / (plan.program ? replay::manifest_name : plan.name),
                          std::filesystem::current_path())
                .compact();
    }
    if (plan.options.keep_evidence && !report.passes(settings.strict)) {
        found.timeline = trace_page(study_trace(traces.front(), {}), most_case_events).compact();
    }
    return found;
}

void update_baselines(const std::vector<replay::SuiteCase>& cases, bool is_whole_suite) {
    struct Needs {
        std::vector<FindingKey> keys;
        bool is_whole = true;
    };
    std::map<std::filesystem::path, Needs> files;
    for (const replay::SuiteCase& each : cases) {
        Needs& needs = files[each.baseline.lexically_normal()];
        std::map<std::string, std::size_t> counts;
        for (const std::string& entry : each.result.check.baseline_entries) {
            needs.keys.push_back({entry, counts[entry]++});
        }
        const bool is_its_own = platform::to_utf8(each.baseline).ends_with(replay::baseline_suffix);
        needs.is_whole &= each.result.check.is_complete && (is_whole_suite || is_its_own);
    }
    for (const auto& [file, needs] : files) {
        const bool is_optional = platform::to_utf8(file).ends_with(replay::baseline_suffix);
        if (exists(file) || !needs.keys.empty() || !is_optional) {
            Baseline baseline = exists(file) ? Baseline(file) : Baseline();
            baseline.update(needs.keys, needs.is_whole);
            write_file_atomically(file, baseline.text());
        }
    }
}

Json suite_sarif(const std::vector<replay::SuiteCase>& cases) {
    std::vector<SarifPart> parts;
    for (const replay::SuiteCase& each : cases) {
        // An empty run would close the alerts of a case that was not checked.
        if (const replay::CheckSummary& check = each.result.check; !check.sarif.empty()) {
            parts.push_back({each.name, Json::parse(check.sarif), check.is_complete});
        }
    }
    return sarif_log(parts, std::filesystem::current_path());
}

} // namespace barrier::report
