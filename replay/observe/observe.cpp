#include "replay/observe/observe.h"

#include "replay/observe/instrumented_trace.h"
#include "sync/observe/observed_check.h"

namespace barrier::replay {
namespace {

ReplayResult replay_instrumented(TraceReader trace, const sync::Preview& preview,
                                 InstrumentedTrace::Room room, const ObserveOptions& options,
                                 sync::Observations& observations) {
    const std::string name = trace.name();
    auto source =
        std::make_unique<InstrumentedTrace>(std::move(trace), preview, room, observations);
    InstrumentedTrace& instrumented = *source;
    TraceReader reader(std::move(source), name);
    std::vector<bool> is_the_programs;
    ReplayResult result = replay(
        reader,
        {.device = options.device,
         .validate = options.validate,
         .serialize = true,
         .as_discrete = options.as_discrete,
         .allows_stray_addresses = true},
        [&](const OutputData& output) { is_the_programs.push_back(instrumented.take(output)); });
    std::vector<ReplayedOutput> all = std::exchange(result.outputs, {});
    for (std::size_t index = 0; index < all.size(); ++index) {
        if (is_the_programs[index]) {
            result.outputs.push_back(std::move(all[index]));
        }
    }
    return result;
}

} // namespace

ReplayResult observe(const OpenInput& trace, const sync::CheckOptions& checked,
                     sync::Findings& findings, const ObserveOptions& options) {
    TraceReader previewed = trace();
    const sync::Preview preview = sync::preview(previewed);
    for (std::size_t attempt = 0;; ++attempt) {
        const InstrumentedTrace::Room room{options.table_sizes.at(attempt),
                                           attempt + 1 < options.table_sizes.size()};
        sync::Observations observations;
        try {
            ReplayResult result =
                replay_instrumented(trace(), preview, room, options, observations);
            sync::apply_observations(trace, checked, preview.suspects, observations, findings);
            return result;
        } catch (const TableTooSmall&) {
            continue;
        }
    }
}

} // namespace barrier::replay
