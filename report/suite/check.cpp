#include "report/suite/check.h"

#include "format/error.h"
#include "replay/observe/observe.h"
#include "report/common/text.h"
#include "report/findings/check_report.h"
#include "report/findings/findings_report.h"
#include "report/html/trace_page.h"
#include "report/runs/trace_study.h"
#include "report/symbols/trace_set.h"
#include "sync/hazards/party_table.h"

namespace barrier::report {
namespace {

/// Fewer than on a trace's own page, since many cases share one.
constexpr std::size_t most_case_events = 20'000;

} // namespace

replay::CaseFindings check_case(const std::filesystem::path& trace,
                                const replay::CaseSettings& settings,
                                const std::string& vulkan_device, bool with_timeline) {
    std::optional<Baseline> baseline;
    if (!settings.baseline.empty()) {
        baseline.emplace(settings.baseline);
    }
    replay::CaseFindings found;
    const auto observe = [&](const OpenInput& open, const sync::CheckOptions& checked,
                             sync::Findings& findings) {
        try {
            if (findings.may_gain_by_observing() && open().info().contents) {
                replay::observe(open, checked, findings, {.device = vulkan_device});
            }
        } catch (const Unavailable& error) {
            found.note =
                std::string("it is judged by its bindings, as it could not be observed: ") +
                error.what();
        }
    };
    const CheckReport report = judge(TraceSet({trace}).check({}, observe), baseline,
                                     {settings.max_barrier_calls, settings.max_waste});
    for (const sync::Hazard& hazard : report.reported.hazards) {
        const std::vector<StackFrame>& stack = hazard.later.stack;
        std::string text = (stack.empty() ? "" : printable(sync::frame_text(stack[0])) + ": ") +
                           finding_text(hazard);
        text.pop_back();
        found.failures.push_back(std::move(text));
    }
    for (const ExceededBudget& budget : report.exceeded) {
        found.failures.push_back("over budget: " + budget.text);
    }
    if (with_timeline && !report.passes()) {
        found.timeline = trace_page(study_trace(trace, {}), most_case_events).compact();
    }
    return found;
}

} // namespace barrier::report
