#include "sync/check.h"

#include "sync/analysis.h"
#include "sync/waste_log.h"

namespace barrier {

Findings check(TraceReader& trace) {
    Lookahead lookahead;
    Analysis analysis(trace.objects(), trace.info().contract, lookahead, Goal::Keep);
    WasteLog waste(trace.objects(), analysis.survey.actors());
    while (const Record* record = trace.next()) {
        if (analysis.take(*record) != nullptr) {
            waste.add(analysis.plan, analysis.survey.log().dialect());
        }
        waste.withdraw(analysis.survey.late_pins());
        for (const std::uint32_t id : analysis.planner.relied_on()) {
            waste.withdraw({id, id + 1});
        }
        // There is no second pass to use it.
        lookahead.found = {};
    }
    analysis.survey.finish(trace.stuck());
    waste.withdraw(analysis.survey.late_pins());
    Findings findings{.waste = waste.finish()};
    analysis.survey.log().move_into(findings);
    return findings;
}

} // namespace barrier
