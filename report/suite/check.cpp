#include "report/suite/check.h"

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
                                const replay::CaseSettings& settings, bool with_timeline) {
    std::optional<Baseline> baseline;
    if (!settings.baseline.empty()) {
        baseline.emplace(settings.baseline);
    }
    const CheckReport report = judge(TraceSet({trace}).check({}), baseline,
                                     {settings.max_barrier_calls, settings.max_waste});
    replay::CaseFindings found;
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
