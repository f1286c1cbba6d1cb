// Plans a trace with no device, and has the rule checker judge the result.
#pragma once

#include <gmock/gmock.h>

#include "format/io/trace_reader.h"
#include "tests/support/scenario/scenario.h"

#include "backends/d3d12/barriers/planner.h"
#include "backends/d3d12/barriers/text.h"
#include "backends/d3d12/rules/rules.h"

namespace barrier::backends::d3d12 {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

inline constexpr bool legacy = true;
inline constexpr bool enhanced = false;

/// Sees, and may spoil, each of the trace's own executions before the rule checker does.
using Meddler = std::function<void(Execution& execution, const Objects& objects)>;

class Plan final : public ExecutionSink {
public:
    Plan(const std::vector<Record>& records, bool uses_legacy, Meddler meddler = {})
        : Plan(TraceReader(records), uses_legacy, std::move(meddler)) {}

    Plan(TraceReader reader, bool uses_legacy, Meddler meddler = {})
        : reader_(std::move(reader)), rules_(uses_legacy), meddler_(std::move(meddler)) {
        Planner planner(reader_.objects(), {.legacy = uses_legacy}, *this);
        while (const Record* record = reader_.next()) {
            plan(planner, *record);
        }
        planner.flush();
        for (const ValidationMessage& message : rules_.messages()) {
            faults.push_back(message.id);
            complaints += message.text + '\n';
        }
    }

    void execute(const Execution& planned) override {
        Execution execution = planned;
        if (execution.submission != nullptr) {
            if (meddler_) {
                meddler_(execution, reader_.objects());
            }
            note(execution);
        }
        rules_.execute(execution);
    }

    void forget(const Resource& resource) override { rules_.forget(resource); }

    /// Those in the trace's submissions. One that the trace lacks starts with a plus.
    std::vector<std::string> barriers;

    std::vector<QueueKind> queues;
    std::vector<std::string> faults;
    std::string complaints;

private:
    void note(const Execution& execution) {
        queues.push_back(execution.queue);

        const auto list = [&](const auto& group) {
            for (const auto& each : group) {
                barriers.push_back((each.added ? "+" : "") + text_of(each));
            }
        };
        for (const BarrierCall& call : execution.barriers) {
            list(call.legacy);
            list(call.buffers);
            list(call.textures);
        }
    }

    TraceReader reader_;
    RuleChecker rules_;
    Meddler meddler_;
};

inline void drop_barriers(Execution& execution, const Objects& /*objects*/) {
    execution.barriers.clear();
}

} // namespace barrier::backends::d3d12
